/* From the ids in a file to the rows of a profile's table.
 *
 * An id is its own row for as long as the ids stay dense, which in a valid file is always. After a
 * large hole, or in a garbled record, an id can be far beyond the rows so far. From then on each
 * new id gets the next free row through a hash map. So any id can be believed, and memory still
 * follows the real size of the file. */
#ifndef DD_READ_IDS_H
#define DD_READ_IDS_H

#include "data/model.h"

typedef struct {
    uint64_t id;
    uint32_t next; /* The next row in its bucket, or 0. */
} dd_far_id;

typedef struct {
    uint32_t dense;   /* The ids up to this one are their own rows. */
    uint32_t rows;    /* How many rows stand for an id. */
    uint64_t claimed; /* The table's size in the header. */
    uint64_t most;    /* No file of this size has more records of one kind. */
    dd_far_id *far;   /* For the rows above `dense`. */
    uint32_t *buckets;
    uint32_t bucket_count; /* 0, or a power of two. */
} dd_ids;

/* The row of an id, or 0 if it has none yet. */
uint32_t dd_find_row(const dd_ids *ids, uint64_t id);

/* The row of an id above `dense`, which is added to the profile if it is new. */
DD_COLD uint32_t dd_far_row(dd_task *task, dd_ids *ids, dd_profile *profile, dd_kind kind,
                            uint64_t id);

/* A further row for an id, to which no reference leads. */
uint32_t dd_spare_row(dd_task *task, dd_ids *ids, dd_profile *profile, dd_kind kind, uint64_t id);

/* The id that a row stands for, or 0 for a row that was added after reading. */
static inline uint64_t dd_id_in_row(const dd_ids *ids, uint32_t row)
{
    return row <= ids->dense ? row : row <= ids->rows ? ids->far[row - ids->dense - 1].id : 0;
}

#endif
