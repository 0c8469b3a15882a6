/* Putting records into a profile. */
#ifndef DD_DATA_STORE_H
#define DD_DATA_STORE_H

#include "data/model.h"

/* A profile with this header and empty tables, which belongs to the task until it is kept. */
dd_profile *dd_new_profile(dd_task *task, const dd_header *header);

/* Lengthens a table, with zeroed items, until it has this id. */
void dd_reach_id(dd_task *task, dd_profile *profile, dd_kind kind, uint64_t id);

/* Stores a record under its id. Its ids and CSD counters must fit in 32 bits. */
void dd_store(dd_task *task, dd_profile *profile, const dd_record *record);

/* Lengthens all tables at once, to these sizes by dd_kind. */
void dd_expect_records(dd_task *task, dd_profile *profile, const uint64_t *sizes);

/* The rest are the parts of dd_store, inline for the hot loop. The tables must reach the id. */

uint32_t dd_store_wide_count(dd_task *task, dd_profile *profile, uint64_t count);

static inline void dd_store_order(dd_task *task, dd_profile *p, dd_kind kind, uint32_t id)
{
    const dd_run place = dd_take_run(task, &p->used.order, 1);
    p->order = dd_grow(task, p->order, p->used.order, sizeof *p->order);
    p->order[place.first] = dd_ref_to(kind, id);
}

static inline void dd_store_csd(dd_task *task, dd_profile *p, uint32_t id, const dd_csd *csd)
{
    dd_edge *edge = &p->edges[id];
    edge->callee = (uint32_t)csd->callee;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        edge->counters[i] = (uint32_t)csd->counters[i];
    }
    dd_store_order(task, p, DD_CSD, id);
}

static inline dd_run dd_make_counts(dd_task *task, dd_profile *p, size_t count)
{
    const dd_run run = dd_take_run(task, &p->used.counts, count);
    p->counts = dd_grow(task, p->counts, p->used.counts, sizeof *p->counts);
    return run;
}

static inline void dd_store_count(dd_task *task, dd_profile *p, uint32_t index, uint64_t count)
{
    p->counts[index] =
        count < DD_WIDE_COUNT ? (uint32_t)count : dd_store_wide_count(task, p, count);
}

#endif
