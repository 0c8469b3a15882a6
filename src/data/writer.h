/* Turning the model back into records and bytes. */
#ifndef DD_DATA_WRITER_H
#define DD_DATA_WRITER_H

#include "base/output.h"
#include "data/model.h"

/* Lends a record its lists, until the next one is fetched. */
typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_entry *entries;
    uint64_t *numbers;
} dd_fetcher;

/* The inverse of dd_store. */
void dd_fetch(dd_fetcher *fetcher, dd_ref ref, dd_record *record);

/* These two parts of dd_fetch are inline for the loops that write a whole profile. */

static inline void dd_fetch_csd(const dd_profile *profile, uint32_t row, dd_csd *csd)
{
    const dd_counters counters = dd_counters_of(profile, row);
    csd->callee = profile->callee[row];
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        csd->counters[i] = counters.of[i];
    }
    csd->stored_calls = 0;
    csd->mask = dd_mask_for(csd->counters);
}

static inline void dd_fetch_pd(dd_fetcher *f, uint32_t row, dd_pd *pd)
{
    const dd_profile *p = f->profile;
    const dd_run entries = p->pd[row].entries;
    const dd_shape shape = *dd_shape_of(p, row);
    f->entries = dd_grow(f->task, f->entries, entries.count, sizeof *f->entries);
    for (uint32_t i = 0; i < entries.count; i++) {
        const dd_slot_entry entry = p->entries[entries.first + i];
        f->entries[i] = (dd_entry){entry.csd, entry.slot};
    }
    f->numbers = dd_grow(f->task, f->numbers, shape.point_count, sizeof *f->numbers);
    for (uint32_t i = 0; i < shape.point_count; i++) {
        f->numbers[i] = dd_coverage_count(p, row, i);
    }
    *pd = (dd_pd){.ps = p->pd[row].ps,
                  .slots = p->kinds + shape.kinds.first,
                  .slot_count = shape.kinds.count,
                  .entries = f->entries,
                  .entry_count = entries.count,
                  .counts = f->numbers,
                  .point_count = shape.point_count};
}

#endif
