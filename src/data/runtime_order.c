#include "data/runtime_order.h"

#include "data/encoder.h"
#include "data/writer.h"

/* The calls of a written node whose edges are still to write. */
typedef struct {
    uint32_t next_call;
    uint32_t end;
    uint32_t next_id;
} frame;

typedef struct {
    dd_output *out;
    const dd_profile *profile;
    dd_fetcher fetcher;
    uint32_t *new_id[DD_KIND_COUNT]; /* For PDs and PSs; 0 until mentioned. */
    uint32_t last_id[DD_KIND_COUNT];
    frame *stack;
    size_t depth;
} layout;

static uint32_t mention(layout *l, dd_kind kind, uint64_t id)
{
    uint32_t *new_id = &l->new_id[kind][id];
    if (*new_id == 0) {
        *new_id = ++l->last_id[kind];
    }
    return *new_id;
}

static void append_node(layout *l, uint32_t id)
{
    const dd_run calls = l->profile->nodes[id].calls;
    dd_record record;
    dd_fetch(&l->fetcher, dd_ref_to(DD_PD, id), &record);
    record.id = mention(l, DD_PD, id);
    record.pd.ps = mention(l, DD_PS, record.pd.ps);
    if (calls.count > 0) {
        l->stack = dd_grow(l->out->task, l->stack, l->depth + 1, sizeof *l->stack);
        l->stack[l->depth++] = (frame){calls.first, dd_run_end(calls), l->last_id[DD_CSD] + 1};
    }
    for (uint32_t i = 0; i < calls.count; i++) {
        l->fetcher.entries[i].csd = ++l->last_id[DD_CSD];
    }
    dd_append_record(l->out, &l->profile->header, &record);
}

static void append_graph(layout *l)
{
    append_node(l, dd_root(l->profile));
    while (l->depth > 0) {
        dd_tick(l->out->task, "writing", l->last_id[DD_CSD], dd_last(l->profile, DD_CSD));
        frame *top = &l->stack[l->depth - 1];
        dd_record record;
        dd_fetch(&l->fetcher, dd_ref_to(DD_CSD, l->profile->calls[top->next_call].edge), &record);
        const uint32_t callee = (uint32_t)record.csd.callee;
        const bool is_new = l->new_id[DD_PD][callee] == 0;
        record.id = top->next_id++;
        record.csd.callee = mention(l, DD_PD, callee);
        l->depth -= ++top->next_call == top->end;
        dd_append_record(l->out, &l->profile->header, &record);
        if (is_new) {
            append_node(l, callee);
        }
    }
}

static void append_proc(layout *l, uint32_t id)
{
    const dd_proc *proc = &l->profile->procs[id];
    dd_record record;
    dd_fetch(&l->fetcher, dd_ref_to(DD_PS, id), &record);
    record.id = mention(l, DD_PS, id);
    for (uint32_t slot = 0; slot < proc->sites.count; slot++) {
        l->fetcher.numbers[slot] = l->last_id[DD_CSS] + slot + 1;
    }
    dd_append_record(l->out, &l->profile->header, &record);
    for (uint32_t slot = 0; slot < proc->sites.count; slot++) {
        record = (dd_record){
            .kind = DD_CSS, .id = ++l->last_id[DD_CSS], .css = *dd_site_of(l->profile, proc, slot)};
        if (record.css.kind == DD_NORMAL) {
            record.css.callee = mention(l, DD_PS, record.css.callee);
        }
        dd_append_record(l->out, &l->profile->header, &record);
    }
}

void dd_append_in_runtime_order(dd_output *out, const dd_profile *profile, const uint32_t *procs,
                                size_t proc_count)
{
    layout l = {.out = out, .profile = profile, .fetcher = {.task = out->task, .profile = profile}};
    l.new_id[DD_PD] = dd_alloc(out->task, (size_t)dd_last(profile, DD_PD) + 1, sizeof(uint32_t));
    l.new_id[DD_PS] = dd_alloc(out->task, (size_t)dd_last(profile, DD_PS) + 1, sizeof(uint32_t));
    dd_header header = profile->header;
    header.root = 1;
    header.sizes[DD_PS] = proc_count;
    header.sizes[DD_CSS] = 0;
    for (size_t i = 0; i < proc_count; i++) {
        header.sizes[DD_CSS] += profile->procs[procs[i]].sites.count;
    }
    dd_append_header(out, &header);
    append_graph(&l);
    for (size_t i = 0; i < proc_count; i++) {
        append_proc(&l, procs[i]);
    }
    dd_free(l.new_id[DD_PD]);
    dd_free(l.stack);
}
