/* Holds the repair of an injured profile to the original, using only the reference decoder. */
#ifndef FUZZ_ORACLES_CLAIMS_H
#define FUZZ_ORACLES_CLAIMS_H

#include "generators/injuries.h"
#include "oracles/repair.h"

/* Whether what the outcome says of a repair that succeeded is so. A donor vouches for no
 * measurement. */
bool claim_is_true(dd_bytes original, const injured_file *file, const repair_result *result,
                   bool had_donor);

/* Whether the output has each call that lies whole in the first `size` bytes of the original. */
bool keeps_calls_before(dd_bytes original, size_t size, dd_bytes out);

#endif
