/* Small valid profiles that are dense in what reports find hard: recursion, cliques, equal costs,
 * names that display alike, inlined calls, placeholders and wrapped counters. */
#ifndef FUZZ_GENERATORS_MADE_UP_H
#define FUZZ_GENERATORS_MADE_UP_H

#include "base/random.h"
#include "harness.h"

enum {
    MOST_MADE_UP_PROCS = 48
};

/* The caller frees the results. */
buffer made_up_run(dd_random *random);

/* A program that links these procedures, which must be fewer than the most, and runs none. */
buffer made_up_program(const dd_label *labels, size_t count);

#endif
