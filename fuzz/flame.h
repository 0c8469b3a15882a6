/* Reads exported stacks back, and adds up each name's inclusive cost as a flame graph would. */
#ifndef FUZZ_FLAME_H
#define FUZZ_FLAME_H

#include "harness.h"

typedef struct {
    dd_bytes name; /* It points into the export. */
    uint64_t cost;
    size_t latest_stack;
} flame_row;

typedef struct {
    flame_row *rows; /* The caller frees them. Cliques and names that cost nothing have none. */
    size_t row_count;
    size_t stacks;
    size_t deepest;
    uint64_t whole;
} flame;

/* These require the export to be well formed, and its text to be safe to show. */
flame read_folded(dd_bytes text);
flame read_pprof(dd_bytes message, dd_metric metric);

#endif
