/* Properties of the pairs that dd_generate makes. */
#ifndef FUZZ_ORACLES_GENERATED_PAIR_H
#define FUZZ_ORACLES_GENERATED_PAIR_H

#include "harness.h"

/* Generates a pair from the seed, which must be as its recipe asks and draw no finding. A change to
 * a name, line or path must show as another build. Then its flow is checked with other counts. */
void check_generated_pair(uint64_t seed);

#endif
