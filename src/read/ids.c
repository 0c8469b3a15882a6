#include "read/ids.h"

#include "base/random.h"
#include "data/store.h"

enum {
    NEAR = 64,         /* An id this far beyond the table still counts as dense. */
    MOST_STEP = 16384, /* The dense rows grow by at most this many beyond the id in hand. */
    NEIGHBOURS = 256,  /* Consecutive ids go to consecutive buckets, to spare the cache. */
};

/* The table's address seeds the hash, so that no file can be made to collide. */
static uint32_t *bucket_of(const dd_ids *ids, uint64_t id)
{
    dd_random hash = {id / NEIGHBOURS ^ (uintptr_t)ids->buckets};
    return &ids->buckets[(dd_random_bits(&hash) + id % NEIGHBOURS) & (ids->bucket_count - 1)];
}

uint32_t dd_find_row(const dd_ids *ids, uint64_t id)
{
    if (id <= ids->dense || ids->bucket_count == 0) {
        return id <= ids->dense ? (uint32_t)id : 0;
    }
    uint32_t row = *bucket_of(ids, id);
    while (row != 0 && dd_id_in_row(ids, row) != id) {
        row = ids->far[row - ids->dense - 1].next;
    }
    return row;
}

static void add_to_bucket(const dd_ids *ids, uint32_t row)
{
    dd_far_id *far = &ids->far[row - ids->dense - 1];
    far->next = *bucket_of(ids, far->id);
    *bucket_of(ids, far->id) = row;
}

uint32_t dd_spare_row(dd_task *task, dd_ids *ids, dd_profile *profile, dd_kind kind, uint64_t id)
{
    ids->rows = dd_add_row(task, profile, kind);
    ids->far = dd_grow(task, ids->far, ids->rows - ids->dense, sizeof *ids->far);
    ids->far[ids->rows - ids->dense - 1] = (dd_far_id){id, 0};
    return ids->rows;
}

static uint32_t add_far_id(dd_task *task, dd_ids *ids, dd_profile *profile, dd_kind kind,
                           uint64_t id)
{
    if (ids->rows - ids->dense >= ids->bucket_count) {
        dd_free(ids->buckets);
        ids->bucket_count = ids->bucket_count > 0 ? 2 * ids->bucket_count : NEAR;
        ids->buckets = dd_alloc(task, ids->bucket_count, sizeof *ids->buckets);
        for (uint32_t row = ids->dense + 1; row <= ids->rows; row++) {
            add_to_bucket(ids, row);
        }
    }
    add_to_bucket(ids, dd_spare_row(task, ids, profile, kind, id));
    return ids->rows;
}

uint32_t dd_far_row(dd_task *task, dd_ids *ids, dd_profile *profile, dd_kind kind, uint64_t id)
{
    const bool plausible = id <= ids->claimed || id <= (uint64_t)ids->dense + ids->dense / 8 + NEAR;
    if (ids->rows == ids->dense && id <= ids->most && plausible) {
        const uint64_t step = id + dd_min((size_t)id / 8 + NEAR, MOST_STEP);
        dd_reach_row(task, profile, kind,
                     id <= ids->claimed && ids->claimed < step ? ids->claimed : step);
        ids->rows = ids->dense = dd_last(profile, kind);
        return (uint32_t)id;
    }
    const uint32_t row = dd_find_row(ids, id);
    return row != 0 ? row : add_far_id(task, ids, profile, kind, id);
}
