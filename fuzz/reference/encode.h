/* Writing a model out again, with no padded number. The tables must be sorted by id, and the result
 * lasts as long as the model. */
#ifndef REFERENCE_ENCODE_H
#define REFERENCE_ENCODE_H

#include "whole.h"

/* By tag and then by id: whether a record is left out. A table may be null. */
typedef struct {
    bool *of[TAG_PD + 1];
} ref_dropped;

/* Keeps the order of `file`, from which the model came. Ids move down past the dropped ones. */
ref_string ref_encode_like(ref_whole *whole, const uint8_t *file, ref_dropped dropped);

/* In the runtime's layout. `pss` has the ids of the PSs in order, or is null for rising ids. */
ref_string ref_encode_laid_out(ref_whole *whole, const uint64_t *pss);

/* Adds to a list that is empty, or that only this function has added to. */
void ref_push(ref_profile *p, ref_numbers *list, uint64_t number);

#endif
