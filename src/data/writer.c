#include "data/writer.h"

#include "data/encoder.h"

static void fetch_csd(const dd_profile *profile, uint32_t row, dd_csd *csd)
{
    const dd_counters counters = dd_counters_of(profile, row);
    csd->callee = profile->callee[row];
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        csd->counters[i] = counters.of[i];
    }
    csd->stored_calls = 0;
    csd->mask = dd_mask_for(csd->counters);
}

static void fetch_pd(dd_fetcher *f, uint32_t row, dd_pd *pd)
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

static void fetch_ps(dd_fetcher *f, const dd_ps_row *row, dd_ps *ps)
{
    f->numbers = dd_grow(f->task, f->numbers, row->csss.count, sizeof *f->numbers);
    for (uint32_t i = 0; i < row->csss.count; i++) {
        f->numbers[i] = f->profile->css_ids[row->csss.first + i];
    }
    *ps = (dd_ps){.label = row->label,
                  .file = row->file,
                  .line = row->line,
                  .in_interface = row->in_interface,
                  .sites = f->numbers,
                  .site_count = row->csss.count,
                  .points = f->profile->points + row->points.first,
                  .point_count = row->points.count};
}

void dd_fetch(dd_fetcher *fetcher, dd_ref ref, dd_record *record)
{
    const dd_profile *p = fetcher->profile;
    const uint32_t id = dd_ref_row(ref);
    record->kind = dd_ref_kind(ref);
    record->id = id;
    if (record->kind == DD_CSD) {
        fetch_csd(p, id, &record->csd);
    } else if (record->kind == DD_PD) {
        fetch_pd(fetcher, id, &record->pd);
    } else if (record->kind == DD_CSS) {
        record->css = p->css[id];
    } else {
        fetch_ps(fetcher, &p->ps[id], &record->ps);
    }
}

/* The store holds just the counters that the file has, in the file's order, so they are copied
 * without being unpacked. */
static void append_csd(dd_output *out, const dd_profile *p, uint32_t row, uint32_t id,
                       uint32_t callee)
{
    const uint32_t present = p->present[row];
    size_t next = p->first_counter[row];
    uint32_t mask = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        mask |= (present >> i & 1) * dd_counter_bits[i];
    }
    uint8_t *at = dd_begin_csd(out, id, callee, mask);
    for (uint32_t left = present; left != 0; left &= left - 1) {
        at = dd_put_number(at, dd_pooled_counter(p, next++));
    }
    dd_commit(out, at);
}

DD_FLATTEN static dd_status write_profile(dd_task *task, const dd_profile *profile, dd_sink sink)
{
    const dd_coverage coverage = dd_coverage_of(&profile->header);
    dd_output out = {.task = task, .sink = sink};
    dd_fetcher fetcher = {.task = task, .profile = profile};
    dd_append_header(&out, &profile->header);
    for (uint32_t i = 0; i < profile->used.order; i++) {
        const uint32_t row = dd_ref_row(profile->order[i]);
        if (dd_ref_kind(profile->order[i]) == DD_CSD) {
            append_csd(&out, profile, row, row, profile->callee[row]);
        } else if (dd_ref_kind(profile->order[i]) == DD_PD) {
            dd_pd pd;
            fetch_pd(&fetcher, row, &pd);
            dd_append_pd(&out, coverage, row, &pd);
        } else {
            dd_record record;
            dd_fetch(&fetcher, profile->order[i], &record);
            dd_append_record(&out, &profile->header, &record);
        }
        dd_tick(task, "writing", i, profile->used.order);
    }
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_write(const dd_profile *profile, dd_sink sink, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, write_profile(task, profile, sink));
}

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

static void append_pd(layout *l, uint32_t id)
{
    const dd_profile *p = l->profile;
    dd_pd pd;
    fetch_pd(&l->fetcher, id, &pd);
    pd.ps = mention(l, DD_PS, pd.ps);
    l->depth += pd.entry_count;
    l->stack = dd_grow(l->out->task, l->stack, l->depth, sizeof *l->stack);
    for (size_t i = 0; i < pd.entry_count; i++) {
        dd_entry *entry = &l->fetcher.entries[i];
        l->stack[l->depth - 1 - i] = (listed_csd){(uint32_t)entry->csd, ++l->last_id[DD_CSD]};
        entry->csd = l->last_id[DD_CSD];
    }
    dd_append_pd(l->out, dd_coverage_of(&p->header), mention(l, DD_PD, id), &pd);
    dd_tick(l->out->task, "writing", l->last_id[DD_PD], dd_last(p, DD_PD));
}

DD_FLATTEN static void append_graph(layout *l)
{
    append_pd(l, dd_root(l->profile));
    while (l->depth > 0) {
        const listed_csd next = l->stack[--l->depth];
        const uint32_t callee = l->profile->callee[next.id];
        const bool is_new = l->new_id[DD_PD][callee] == 0;
        append_csd(l->out, l->profile, next.id, next.new_id, mention(l, DD_PD, callee));
        if (is_new) {
            append_pd(l, callee);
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
    layout l = {.out = out, .profile = profile, .fetcher = {.task = out->task, .profile = profile}};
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
