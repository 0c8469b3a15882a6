/* Valid profiles whose procedures and contexts are equal or nearly so. Ordering and comparing those
 * takes code that few other inputs reach. */
#ifndef FUZZ_GENERATORS_LOOKALIKES_H
#define FUZZ_GENERATORS_LOOKALIKES_H

#include "harness.h"

/* One seed gives related profiles: each variant but 0 differs from that one in some choices. */
buffer lookalikes(uint64_t seed, uint64_t variant);

/* A PD that lists `count` equal PDs, each of which calls it back and calls the next in a ring. */
buffer ring_of(size_t count);

#endif
