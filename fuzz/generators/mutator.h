/* The library's ways of changing a profile (src/synth/mutate.h), each giving a buffer. */
#ifndef FUZZ_GENERATORS_MUTATOR_H
#define FUZZ_GENERATORS_MUTATOR_H

#include "base/random.h"
#include "harness.h"

/* What dd_mutate writes. Empty if it refuses the file. */
buffer mutated(dd_bytes file, uint64_t seed);

/* Edits the model of a valid file, and usually mends sizes and sums. Empty for any other file. */
buffer edited(dd_bytes file, dd_random *random);

#endif
