/* The library's ways of changing a profile (src/synth/mutate.h), each giving a buffer. */
#ifndef FUZZ_GENERATORS_MUTATOR_H
#define FUZZ_GENERATORS_MUTATOR_H

#include "base/random.h"
#include "harness.h"

/* What dd_mutate writes, or dd_mutate_pair for a profile with a procrep after it. Empty if that
 * refuses. */
buffer mutated(dd_bytes file, uint64_t seed);

/* Edits the model of a valid file, and usually mends sizes and sums. Empty for any other file. */
buffer edited(dd_bytes file, dd_random *random);

/* Edits one goal of a procrep. Empty if no body decodes. */
buffer with_goal_edited(dd_bytes file, dd_random *random);

/* A small profile and its procrep. */
void generate_pair(uint64_t seed, buffer files[DD_PAIR_FILES]);

#endif
