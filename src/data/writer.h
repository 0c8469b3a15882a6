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

/* Two of its parts. */

static inline void dd_fetch_csd(const dd_edge *edge, dd_csd *csd)
{
    csd->callee = edge->callee;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        csd->counters[i] = edge->counters[i];
    }
    csd->stored_calls = 0;
    csd->mask = dd_mask_for(csd->counters);
}

static inline void dd_fetch_pd(dd_fetcher *f, const dd_node *node, dd_pd *pd)
{
    const dd_profile *p = f->profile;
    f->entries = dd_grow(f->task, f->entries, node->calls.count, sizeof *f->entries);
    for (uint32_t i = 0; i < node->calls.count; i++) {
        const dd_call call = p->calls[node->calls.first + i];
        f->entries[i] = (dd_entry){call.edge, call.slot};
    }
    f->numbers = dd_grow(f->task, f->numbers, node->counts.count, sizeof *f->numbers);
    for (uint32_t i = 0; i < node->counts.count; i++) {
        f->numbers[i] = dd_count_at(p, node->counts.first + i);
    }
    *pd = (dd_pd){.ps = node->proc,
                  .slots = p->slots + node->slots.first,
                  .slot_count = node->slots.count,
                  .entries = f->entries,
                  .entry_count = node->calls.count,
                  .counts = f->numbers,
                  .point_count = node->counts.count};
}

/* Appends the header and the records in the profile's own order and numbering. */
void dd_append_profile(dd_output *out, const dd_profile *profile);

#endif
