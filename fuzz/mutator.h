/* Mutations that know the format. Raw ones nearly all fail the rules on ids and sums, and so never
 * reach the graph rules or the canonical form. */
#ifndef FUZZ_MUTATOR_H
#define FUZZ_MUTATOR_H

#include "base/random.h"
#include "harness.h"

/* Edits the model of a valid file, and usually mends sizes and sums. Empty for any other file. */
buffer edited(dd_bytes file, dd_random *random);

/* A copy with the table sizes 0, and one with each LF as CR LF. */
buffer unsized(dd_bytes file);
buffer as_text(dd_bytes file);

/* Damages any file in one of the ways that real ones are damaged. */
buffer injured(dd_bytes file, dd_random *random);

/* A valid profile whose few contexts differ only in their wiring: the hardest case for the
 * canonical form, and one that edits seldom arrive at. */
buffer tied_profile(dd_random *random);

/* One of the three, or now and then a generated profile. */
buffer mutated(dd_bytes file, uint64_t seed);

#endif
