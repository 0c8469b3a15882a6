/* What repair promises of any input, checked with the reference alone. */
#ifndef FUZZ_ORACLES_REPAIR_H
#define FUZZ_ORACLES_REPAIR_H

#include "harness.h"

typedef struct {
    dd_status status;
    dd_outcome outcome;
    buffer out; /* Empty if nothing was saved. The caller frees it. */
} repair_result;

/* Repairs any input. Requires that the output is valid, that it is the input where that was
 * valid and has no witness, that the report's sums are the output's, and that memory is bounded. */
repair_result repaired(dd_bytes input, const dd_witnesses *witnesses, size_t their_size);

#endif
