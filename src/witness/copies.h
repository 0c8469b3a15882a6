/* Making one file from several damaged copies of it. */
#ifndef DD_WITNESS_COPIES_H
#define DD_WITNESS_COPIES_H

#include "read/reading.h"

typedef struct {
    dd_bytes bytes;     /* Empty if no copy has a record. */
    size_t refused;     /* A copy that is of another file than those before it, or 0. */
    size_t disputed_at; /* The first record of which two versions are as good, or SIZE_MAX. */
    size_t doubted_at;  /* The first that rests on a single copy in doubt, or SIZE_MAX. */
} dd_merged;

/* The readings must have their numbers, or no profile at all. A tie goes to the earliest. */
dd_merged dd_merge_copies(dd_task *task, dd_reading *readings, size_t count);

#endif
