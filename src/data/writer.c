#include "data/writer.h"

#include "data/encoder.h"

static void fetch_csd(const dd_edge *edge, dd_csd *csd)
{
    csd->callee = edge->callee;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        csd->counters[i] = edge->counters[i];
    }
    csd->mask = dd_mask_for(csd->counters);
}

static void fetch_pd(dd_fetcher *f, const dd_node *node, dd_pd *pd)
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
                  .count_count = node->counts.count};
}

static void fetch_ps(dd_fetcher *f, const dd_proc *proc, dd_ps *ps)
{
    f->numbers = dd_grow(f->task, f->numbers, proc->sites.count, sizeof *f->numbers);
    for (uint32_t i = 0; i < proc->sites.count; i++) {
        f->numbers[i] = f->profile->site_ids[proc->sites.first + i];
    }
    *ps = (dd_ps){.label = proc->label,
                  .file = proc->file,
                  .line = proc->line,
                  .in_interface = proc->in_interface,
                  .sites = f->numbers,
                  .site_count = proc->sites.count,
                  .points = f->profile->points + proc->points.first,
                  .point_count = proc->points.count};
}

void dd_fetch(dd_fetcher *fetcher, dd_ref ref, dd_record *record)
{
    const dd_profile *p = fetcher->profile;
    const uint32_t id = dd_ref_id(ref);
    record->kind = dd_ref_kind(ref);
    record->id = id;
    if (record->kind == DD_CSD) {
        fetch_csd(&p->edges[id], &record->csd);
    } else if (record->kind == DD_PD) {
        fetch_pd(fetcher, &p->nodes[id], &record->pd);
    } else if (record->kind == DD_CSS) {
        record->css = p->sites[id];
    } else {
        fetch_ps(fetcher, &p->procs[id], &record->ps);
    }
}

void dd_append_profile(dd_output *out, const dd_profile *profile)
{
    dd_fetcher fetcher = {.task = out->task, .profile = profile};
    dd_append_header(out, &profile->header);
    for (uint32_t i = 0; i < profile->used.order; i++) {
        dd_record record;
        dd_tick(out->task, "writing", i, profile->used.order);
        dd_fetch(&fetcher, profile->order[i], &record);
        dd_append_record(out, &profile->header, &record);
    }
}

typedef struct {
    const dd_profile *profile;
    dd_sink sink;
} write_call;

static dd_status write_profile(dd_task *task, void *arguments)
{
    const write_call *call = arguments;
    dd_output out = {.task = task, .sink = call->sink};
    dd_append_profile(&out, call->profile);
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_write(const dd_profile *profile, dd_sink sink, const dd_options *options)
{
    return dd_task_run(options, write_profile, &(write_call){profile, sink});
}
