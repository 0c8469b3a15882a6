/* Holds the repair of an injured profile to the original, using only the reference decoder. */
#ifndef FUZZ_INJURY_JUDGE_H
#define FUZZ_INJURY_JUDGE_H

#include "injuries.h"
#include "repair_judge.h"

/* Whether what the outcome says of a repair that succeeded is so. */
bool claim_is_true(dd_bytes original, const injured_file *file, const repair_result *result);

/* Whether the output has each call that lies whole in the first `size` bytes of the original. */
bool keeps_calls_before(dd_bytes original, size_t size, dd_bytes out);

#endif
