/* A shortcut that is switched off leaves the canonical bytes alone, so the work is counted too. */
#ifndef FUZZ_ENGINES_HOOK_WORK_H
#define FUZZ_ENGINES_HOOK_WORK_H

#include <stddef.h>

typedef struct {
    size_t rounds; /* Of refinement. */
    size_t searches;
    size_t reference_searches;
} ordering_work;

/* Returns the work done since the last call. */
ordering_work take_work(void);

#endif
