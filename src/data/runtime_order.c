#include "data/runtime_order.h"

#include "data/encoder.h"
#include "data/writer.h"

/* A CSD that a written PD lists, and that is still to be written. */
typedef struct {
    uint32_t id;
    uint32_t new_id;
} listed_csd;

typedef struct {
    dd_output *out;
    const dd_profile *profile;
    dd_fetcher fetcher;
    uint32_t *new_id[DD_KIND_COUNT]; /* For PDs and PSs; 0 until mentioned. */
    uint32_t last_id[DD_KIND_COUNT];
    dd_coverage coverage;
    listed_csd *stack; /* The next is on top. */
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

static void append_pd(layout *l, uint32_t id, uint32_t new_id)
{
    const dd_run entries = l->profile->pd[id].entries;
    dd_pd pd;
    dd_fetch_pd(&l->fetcher, id, &pd);
    pd.ps = mention(l, DD_PS, pd.ps);
    l->stack = dd_grow(l->out->task, l->stack, l->depth + entries.count, sizeof *l->stack);
    l->depth += entries.count;
    for (uint32_t i = 0; i < entries.count; i++) {
        dd_entry *entry = &l->fetcher.entries[i];
        l->stack[l->depth - 1 - i] = (listed_csd){(uint32_t)entry->csd, ++l->last_id[DD_CSD]};
        entry->csd = l->last_id[DD_CSD];
    }
    dd_append_pd(l->out, l->coverage, new_id, &pd);
    dd_tick(l->out->task, "writing", new_id, dd_last(l->profile, DD_PD));
}

DD_FLATTEN static void append_graph(layout *l)
{
    append_pd(l, dd_root(l->profile), mention(l, DD_PD, dd_root(l->profile)));
    while (l->depth > 0) {
        const listed_csd next = l->stack[--l->depth];
        const uint32_t callee = l->profile->callee[next.id];
        const bool is_new = l->new_id[DD_PD][callee] == 0;
        dd_csd csd;
        dd_fetch_csd(l->profile, next.id, &csd);
        csd.callee = mention(l, DD_PD, callee);
        dd_append_csd(l->out, next.new_id, &csd);
        if (is_new) {
            append_pd(l, callee, (uint32_t)csd.callee);
        }
    }
}

static void append_ps(layout *l, uint32_t id)
{
    const dd_ps_row *ps = &l->profile->ps[id];
    dd_record record;
    dd_fetch(&l->fetcher, dd_ref_to(DD_PS, id), &record);
    record.id = mention(l, DD_PS, id);
    for (uint32_t slot = 0; slot < ps->csss.count; slot++) {
        l->fetcher.numbers[slot] = l->last_id[DD_CSS] + slot + 1;
    }
    dd_append_record(l->out, &l->profile->header, &record);
    for (uint32_t slot = 0; slot < ps->csss.count; slot++) {
        record = (dd_record){
            .kind = DD_CSS, .id = ++l->last_id[DD_CSS], .css = *dd_css_of(l->profile, ps, slot)};
        if (record.css.kind == DD_NORMAL) {
            record.css.callee = mention(l, DD_PS, record.css.callee);
        }
        dd_append_record(l->out, &l->profile->header, &record);
    }
}

void dd_append_in_runtime_order(dd_output *out, const dd_profile *profile, const uint32_t *pss,
                                size_t ps_count)
{
    layout l = {.out = out,
                .profile = profile,
                .coverage = dd_coverage_of(&profile->header),
                .fetcher = {.task = out->task, .profile = profile}};
    l.new_id[DD_PD] = dd_alloc(out->task, (size_t)dd_last(profile, DD_PD) + 1, sizeof(uint32_t));
    l.new_id[DD_PS] = dd_alloc(out->task, (size_t)dd_last(profile, DD_PS) + 1, sizeof(uint32_t));
    dd_header header = profile->header;
    header.root = 1;
    header.sizes[DD_PS] = ps_count;
    header.sizes[DD_CSS] = header.sizes[DD_PD] = header.sizes[DD_CSD] = 0;
    for (uint32_t id = 1; id <= dd_last(profile, DD_PD); id++) {
        header.sizes[DD_PD] += profile->pd[id].ps != 0;
        header.sizes[DD_CSD] += profile->pd[id].entries.count;
    }
    for (size_t i = 0; i < ps_count; i++) {
        header.sizes[DD_CSS] += profile->ps[pss[i]].csss.count;
    }
    dd_append_header(out, &header);
    append_graph(&l);
    for (size_t i = 0; i < ps_count; i++) {
        append_ps(&l, pss[i]);
    }
    dd_free(l.new_id[DD_PD]);
    dd_free(l.stack);
}
