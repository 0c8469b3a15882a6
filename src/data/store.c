#include "data/store.h"

#include "base/output.h"

/* Lengthens a column from `old` to `rows` rows, with zeros. */
static void *lengthened(dd_task *task, void *column, size_t old, size_t rows, size_t item_size)
{
    uint8_t *bytes = dd_grow(task, column, rows, item_size);
    memset(bytes + old * item_size, 0, (rows - old) * item_size);
    return bytes;
}

static void lengthen(dd_task *task, dd_profile *p, dd_kind kind, size_t old, size_t rows)
{
#define LENGTHEN(column) (column) = lengthened(task, (column), old, rows, sizeof *(column))
    LENGTHEN(p->marks[kind]);
    if (kind == DD_CSS) {
        LENGTHEN(p->css);
    } else if (kind == DD_PS) {
        LENGTHEN(p->ps);
        LENGTHEN(p->latest_shape);
    } else if (kind == DD_PD) {
        LENGTHEN(p->pd);
    } else {
        LENGTHEN(p->callee);
    }
    if (p->has_numbers && kind == DD_PD) {
        LENGTHEN(p->first_count);
    } else if (p->has_numbers && kind == DD_CSD) {
        LENGTHEN(p->present);
        LENGTHEN(p->first_counter);
    }
#undef LENGTHEN
    p->last[kind] = (uint32_t)(rows - 1);
}

void dd_reach_row(dd_task *task, dd_profile *profile, dd_kind kind, uint64_t row)
{
    if (row > DD_MAX_RECORDS) {
        dd_abandon(task, DD_TOO_LARGE);
    }
    if (row > profile->last[kind]) {
        lengthen(task, profile, kind, (size_t)profile->last[kind] + 1, (size_t)row + 1);
    }
}

uint32_t dd_add_row(dd_task *task, dd_profile *profile, dd_kind kind)
{
    dd_reach_row(task, profile, kind, (uint64_t)profile->last[kind] + 1);
    return profile->last[kind];
}

dd_profile *dd_new_profile(dd_task *task, const dd_header *header, dd_detail detail)
{
    dd_profile *p = dd_alloc(task, 1, sizeof *p);
    *p = (dd_profile){.header = *header,
                      .has_dynamics = detail >= DD_REFERENCES,
                      .has_numbers = detail == DD_EVERYTHING,
                      .used.shapes = 1};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        lengthen(task, p, kind, 0, 1);
    }
    /* No pool is NULL, so that even an empty run has an address. */
    p->css_ids = dd_alloc(task, 0, 1);
    p->points = dd_alloc(task, 0, 1);
    p->shapes = dd_alloc(task, 1, sizeof *p->shapes);
    p->kinds = dd_alloc(task, 0, 1);
    p->entries = dd_alloc(task, 0, 1);
    p->counters = dd_alloc(task, 1, sizeof *p->counters);
    p->counts = dd_alloc(task, 0, 1);
    return p;
}

void dd_store_ps(dd_task *task, dd_profile *profile, uint32_t row, const dd_ps *ps)
{
    dd_profile *p = profile;
    const dd_run csss = dd_take_run(task, &p->used.css_ids, ps->site_count);
    p->css_ids = dd_grow(task, p->css_ids, p->used.css_ids, sizeof *p->css_ids);
    for (size_t i = 0; i < ps->site_count; i++) {
        p->css_ids[csss.first + i] = (uint32_t)ps->sites[i];
    }
    const dd_run points = dd_take_run(task, &p->used.points, ps->point_count);
    p->points = dd_grow(task, p->points, p->used.points, sizeof *p->points);
    for (size_t i = 0; i < ps->point_count; i++) {
        p->points[points.first + i] = ps->points[i];
    }
    p->ps[row] = (dd_ps_row){ps->label, ps->file, ps->line, ps->in_interface, csss, points};
}

uint32_t dd_add_shape(dd_task *task, dd_profile *profile, const dd_pd *pd)
{
    dd_profile *p = profile;
    const dd_run kinds = dd_take_run(task, &p->used.kinds, pd->slot_count);
    p->kinds = dd_grow(task, p->kinds, p->used.kinds, 1);
    dd_put_bytes(p->kinds + kinds.first, (dd_bytes){pd->slots, pd->slot_count});
    const uint32_t shape = dd_take_run(task, &p->used.shapes, 1).first;
    p->shapes = dd_grow(task, p->shapes, p->used.shapes, sizeof *p->shapes);
    p->shapes[shape] = (dd_shape){(uint32_t)pd->ps, kinds, dd_index32(task, pd->point_count)};
    p->latest_shape[pd->ps] = shape;
    return shape;
}

uint32_t dd_add_wide_count(dd_task *task, dd_profile *profile, uint64_t count)
{
    dd_profile *p = profile;
    const uint32_t marked = dd_index32(task, (uint64_t)DD_WIDE_COUNT + p->used.wide_counts++);
    p->wide_counts = dd_grow(task, p->wide_counts, p->used.wide_counts, sizeof *p->wide_counts);
    p->wide_counts[marked - DD_WIDE_COUNT] = count;
    return marked;
}

void dd_store_high_halves(dd_task *task, dd_profile *profile, uint32_t csd, dd_counters counters)
{
    dd_profile *p = profile;
    size_t next = p->first_counter[csd];
    p->high_halves = lengthened(task, p->high_halves, p->high_halves != NULL ? next : 0,
                                (size_t)p->used.counters + 1, sizeof *p->high_halves);
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        p->high_halves[next] = (uint32_t)(counters.of[i] >> 32);
        next += counters.of[i] != 0;
    }
}

void dd_store(dd_task *task, dd_profile *profile, const dd_record *record)
{
    dd_reach_row(task, profile, record->kind, record->id);
    dd_reach_row(task, profile, DD_PS, record->kind == DD_PD ? record->pd.ps : 0);
    dd_store_in_row(task, profile, record->kind, (uint32_t)record->id, record);
    dd_store_order(task, profile, dd_ref_to(record->kind, (uint32_t)record->id));
}

static void copy_row(dd_profile *p, dd_kind kind, uint32_t from, uint32_t to)
{
    p->marks[kind][to] = p->marks[kind][from];
    if (kind == DD_CSS) {
        p->css[to] = p->css[from];
    } else if (kind == DD_PS) {
        p->ps[to] = p->ps[from];
    } else if (kind == DD_PD) {
        p->pd[to] = p->pd[from];
    } else {
        p->callee[to] = p->callee[from];
    }
    if (p->has_numbers && kind == DD_PD) {
        p->first_count[to] = p->first_count[from];
    } else if (p->has_numbers && kind == DD_CSD) {
        p->present[to] = p->present[from];
        p->first_counter[to] = p->first_counter[from];
    }
}

void dd_clear_row(dd_profile *profile, dd_kind kind, uint32_t row)
{
    copy_row(profile, kind, 0, row);
    profile->marks[kind][row] = 0;
}

void dd_move_row(dd_profile *profile, dd_kind kind, uint32_t from, uint32_t to)
{
    copy_row(profile, kind, from, to);
    dd_clear_row(profile, kind, from);
}
