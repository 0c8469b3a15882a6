/* Properties of the pairs that dd_generate makes. */
#ifndef FUZZ_GENERATED_PAIR_H
#define FUZZ_GENERATED_PAIR_H

#include "harness.h"

/* Generates a pair from the seed, which must draw no finding. Then changes one coverage count: no
 * other may be blamed, and a count that just repeats a number of calls must be. Or it changes a
 * name or a line, which must show as another build. */
void check_generated_pair(uint64_t seed);

#endif
