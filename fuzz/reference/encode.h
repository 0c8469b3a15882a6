/* Writing a model out again, with no padded number. The tables must be sorted by id, and the result
 * lasts as long as the model. */
#ifndef REFERENCE_ENCODE_H
#define REFERENCE_ENCODE_H

#include "whole.h"

/* Keeps the order of `file`, from which the model came. */
ref_string ref_encode_like(ref_whole *whole, const uint8_t *file);

/* In the runtime's layout. `pss` has the ids of the PSs in order, or is null for rising ids. */
ref_string ref_encode_laid_out(ref_whole *whole, const uint64_t *pss);

/* Adds to a list that is empty, or that only this function has added to. */
void ref_push(ref_profile *p, ref_numbers *list, uint64_t number);

#endif
