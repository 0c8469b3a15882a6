#include "data/model.h"

static void *lengthened(dd_task *task, void *table, uint64_t last, uint64_t id, size_t item_size)
{
    size_t length = table != NULL ? (size_t)last + 1 : 0;
    return dd_extend(task, table, &length, (size_t)id, item_size);
}

static void lengthen(dd_task *task, dd_profile *p, dd_kind kind, uint64_t id)
{
    const uint64_t last = p->header.sizes[kind];
    if (id > DD_MAX_RECORDS) {
        dd_abandon(task, DD_TOO_LARGE);
    }
    if (kind == DD_CSS) {
        p->sites = lengthened(task, p->sites, last, id, sizeof *p->sites);
    } else if (kind == DD_CSD) {
        p->edges = lengthened(task, p->edges, last, id, sizeof *p->edges);
    } else if (kind == DD_PS) {
        p->procs = lengthened(task, p->procs, last, id, sizeof *p->procs);
    } else {
        p->nodes = lengthened(task, p->nodes, last, id, sizeof *p->nodes);
    }
    p->header.sizes[kind] = id;
}

void dd_reach_id(dd_task *task, dd_profile *profile, dd_kind kind, uint64_t id)
{
    if (id > profile->header.sizes[kind]) {
        lengthen(task, profile, kind, id);
    }
}

dd_profile *dd_new_profile(dd_task *task, const dd_header *header)
{
    dd_profile *p = dd_alloc(task, 1, sizeof *p);
    p->header = *header;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        lengthen(task, p, kind, 0);
    }
    /* No pool is NULL, so that even an empty run has an address. */
    p->site_ids = dd_alloc(task, 0, 1);
    p->points = dd_alloc(task, 0, 1);
    p->slots = dd_alloc(task, 0, 1);
    p->calls = dd_alloc(task, 0, 1);
    p->counts = dd_alloc(task, 0, 1);
    return p;
}

static void store_ps(dd_task *task, dd_profile *p, dd_proc *proc, const dd_ps *ps)
{
    *proc = (dd_proc){
        .label = ps->label, .file = ps->file, .line = ps->line, .in_interface = ps->in_interface};
    proc->sites = dd_take_run(task, &p->used.site_ids, ps->site_count);
    p->site_ids = dd_grow(task, p->site_ids, p->used.site_ids, sizeof *p->site_ids);
    for (size_t i = 0; i < ps->site_count; i++) {
        p->site_ids[proc->sites.first + i] = (uint32_t)ps->sites[i];
    }
    proc->points = dd_take_run(task, &p->used.points, ps->point_count);
    p->points = dd_grow(task, p->points, p->used.points, sizeof *p->points);
    for (size_t i = 0; i < ps->point_count; i++) {
        p->points[proc->points.first + i] = ps->points[i];
    }
}

static uint32_t narrow_count(dd_task *task, dd_profile *p, uint64_t count)
{
    if (count < DD_WIDE_COUNT) {
        return (uint32_t)count;
    }
    const uint32_t marked = dd_index32(task, (uint64_t)DD_WIDE_COUNT + p->used.wide_counts++);
    p->wide_counts = dd_grow(task, p->wide_counts, p->used.wide_counts, sizeof *p->wide_counts);
    p->wide_counts[marked - DD_WIDE_COUNT] = count;
    return marked;
}

static void store_pd(dd_task *task, dd_profile *p, dd_node *node, const dd_pd *pd)
{
    node->proc = (uint32_t)pd->ps;
    node->slots = dd_take_run(task, &p->used.slots, pd->slot_count);
    p->slots = dd_grow(task, p->slots, p->used.slots, sizeof *p->slots);
    for (size_t i = 0; i < pd->slot_count; i++) {
        p->slots[node->slots.first + i] = pd->slots[i];
    }
    node->calls = dd_take_run(task, &p->used.calls, pd->entry_count);
    p->calls = dd_grow(task, p->calls, p->used.calls, sizeof *p->calls);
    for (size_t i = 0; i < pd->entry_count; i++) {
        const dd_entry entry = pd->entries[i];
        p->calls[node->calls.first + i] = (dd_call){(uint32_t)entry.csd, (uint32_t)entry.slot};
    }
    node->counts = dd_take_run(task, &p->used.counts, pd->count_count);
    p->counts = dd_grow(task, p->counts, p->used.counts, sizeof *p->counts);
    for (size_t i = 0; i < pd->count_count; i++) {
        p->counts[node->counts.first + i] = narrow_count(task, p, pd->counts[i]);
    }
}

static void store_csd(dd_edge *edge, const dd_csd *csd)
{
    edge->callee = (uint32_t)csd->callee;
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        edge->counters[i] = (uint32_t)csd->counters[i];
    }
}

void dd_store(dd_task *task, dd_profile *profile, const dd_record *record)
{
    dd_profile *p = profile;
    if (record->kind == DD_END) {
        return;
    }
    dd_reach_id(task, p, record->kind, record->id);
    const uint32_t id = (uint32_t)record->id;
    if (record->kind == DD_CSD) {
        store_csd(&p->edges[id], &record->csd);
    } else if (record->kind == DD_PD) {
        store_pd(task, p, &p->nodes[id], &record->pd);
    } else if (record->kind == DD_CSS) {
        p->sites[id] = record->css;
    } else {
        store_ps(task, p, &p->procs[id], &record->ps);
    }
    const dd_run place = dd_take_run(task, &p->used.order, 1);
    p->order = dd_grow(task, p->order, p->used.order, sizeof *p->order);
    p->order[place.first] = dd_ref_to(record->kind, id);
}

dd_digraph dd_digraph_of(dd_task *task, const dd_profile *profile)
{
    dd_digraph graph = {.vertex_count = dd_last(profile, DD_PD) + 1};
    graph.first = dd_grow(task, NULL, (size_t)graph.vertex_count + 1, sizeof *graph.first);
    graph.target = dd_grow(task, NULL, profile->used.calls, sizeof *graph.target);
    uint32_t arc = 0;
    for (uint32_t id = 0; id < graph.vertex_count; id++) {
        const dd_run calls = profile->nodes[id].calls;
        graph.first[id] = arc;
        for (uint32_t call = calls.first; call < dd_run_end(calls); call++) {
            graph.target[arc++] = dd_edge_of(profile, call)->callee;
        }
    }
    graph.first[graph.vertex_count] = arc;
    return graph;
}

static void for_each_block(dd_profile *p, void (*action)(void *))
{
    void *const blocks[] = {p->procs, p->sites, p->nodes,  p->edges,       p->site_ids, p->points,
                            p->slots, p->calls, p->counts, p->wide_counts, p->order,    p};
    for (size_t i = 0; i < DD_COUNT_OF(blocks); i++) {
        action(blocks[i]);
    }
}

void dd_keep_profile(dd_profile *profile)
{
    for_each_block(profile, dd_keep);
}

void dd_profile_free(dd_profile *profile)
{
    if (profile != NULL) {
        for_each_block(profile, dd_free);
    }
}

const dd_header *dd_profile_header(const dd_profile *profile)
{
    return &profile->header;
}
