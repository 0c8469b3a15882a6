#include "data/store.h"

#include "base/output.h"

void dd_expect_records(dd_task *task, dd_profile *profile, const uint64_t *sizes)
{
    dd_profile *p = profile;
    uint64_t total = 0;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_reach_id(task, p, kind, sizes[kind]);
        total += sizes[kind];
    }
    p->calls = dd_grow(task, p->calls, (size_t)sizes[DD_CSD], sizeof *p->calls);
    p->order = dd_grow(task, p->order, dd_index32(task, total), sizeof *p->order);
}

dd_profile *dd_new_profile(dd_task *task, const dd_header *header)
{
    dd_profile *p = dd_alloc(task, 1, sizeof *p);
    p->header = *header;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_lengthen(task, p, kind, 0);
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

uint32_t dd_store_wide_count(dd_task *task, dd_profile *profile, uint64_t count)
{
    dd_profile *p = profile;
    const uint32_t marked = dd_index32(task, (uint64_t)DD_WIDE_COUNT + p->used.wide_counts++);
    p->wide_counts = dd_grow(task, p->wide_counts, p->used.wide_counts, sizeof *p->wide_counts);
    p->wide_counts[marked - DD_WIDE_COUNT] = count;
    return marked;
}

static void store_pd(dd_task *task, dd_profile *p, uint32_t id, const dd_pd *pd)
{
    const dd_node node = {(uint32_t)pd->ps, dd_take_run(task, &p->used.slots, pd->slot_count),
                          dd_take_run(task, &p->used.calls, pd->entry_count),
                          dd_make_counts(task, p, pd->point_count)};
    uint8_t *slots = p->slots = dd_grow(task, p->slots, p->used.slots, sizeof *slots);
    dd_call *calls = p->calls = dd_grow(task, p->calls, p->used.calls, sizeof *calls);
    dd_put_bytes(slots + node.slots.first, (dd_bytes){pd->slots, pd->slot_count});
    for (size_t i = 0; i < node.calls.count; i++) {
        calls[node.calls.first + i] =
            (dd_call){(uint32_t)pd->entries[i].csd, (uint32_t)pd->entries[i].slot};
    }
    for (uint32_t i = 0; i < node.counts.count; i++) {
        dd_store_count(task, p, node.counts.first + i, pd->counts[i]);
    }
    p->nodes[id] = node;
    dd_store_order(task, p, DD_PD, id);
}

void dd_store(dd_task *task, dd_profile *profile, const dd_record *record)
{
    if (record->kind == DD_END) {
        return;
    }
    dd_reach_id(task, profile, record->kind, record->id);
    const uint32_t id = (uint32_t)record->id;
    if (record->kind == DD_CSD) {
        dd_store_csd(task, profile, id, &record->csd);
    } else if (record->kind == DD_PD) {
        store_pd(task, profile, id, &record->pd);
    } else if (record->kind == DD_CSS) {
        profile->sites[id] = record->css;
        dd_store_order(task, profile, DD_CSS, id);
    } else {
        store_ps(task, profile, &profile->procs[id], &record->ps);
        dd_store_order(task, profile, DD_PS, id);
    }
}
