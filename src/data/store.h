/* Putting records into a profile. */
#ifndef DD_DATA_STORE_H
#define DD_DATA_STORE_H

#include "data/model.h"

/* A profile with this header and empty tables, which belongs to the task until it is kept. */
dd_profile *dd_new_profile(dd_task *task, const dd_header *header);

DD_INLINE void *dd_lengthened(dd_task *task, void *table, uint64_t last, uint64_t id,
                              size_t item_size)
{
    size_t length = table != NULL ? (size_t)last + 1 : 0;
    return dd_extend(task, table, &length, (size_t)id, item_size);
}

DD_INLINE void dd_lengthen(dd_task *task, dd_profile *p, dd_kind kind, uint64_t id)
{
    const uint64_t last = p->header.sizes[kind];
    if (id > DD_MAX_RECORDS) {
        dd_abandon(task, DD_TOO_LARGE);
    }
    if (kind == DD_CSS) {
        p->sites = dd_lengthened(task, p->sites, last, id, sizeof *p->sites);
    } else if (kind == DD_CSD) {
        p->edges = dd_lengthened(task, p->edges, last, id, sizeof *p->edges);
    } else if (kind == DD_PS) {
        p->procs = dd_lengthened(task, p->procs, last, id, sizeof *p->procs);
    } else {
        p->nodes = dd_lengthened(task, p->nodes, last, id, sizeof *p->nodes);
    }
    p->header.sizes[kind] = id;
}

/* Lengthens a table, with zeroed items, until it has this id. */
DD_INLINE void dd_reach_id(dd_task *task, dd_profile *profile, dd_kind kind, uint64_t id)
{
    if (id > profile->header.sizes[kind]) {
        dd_lengthen(task, profile, kind, id);
    }
}

/* Lengthens a table by one item, and returns its id. */
DD_INLINE uint32_t dd_add_id(dd_task *task, dd_profile *profile, dd_kind kind)
{
    dd_lengthen(task, profile, kind, profile->header.sizes[kind] + 1);
    return dd_last(profile, kind);
}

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
