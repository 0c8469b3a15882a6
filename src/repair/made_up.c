/* The records that salvage has to make up, and adding calls to slots. */
#include "base/sort.h"
#include "data/goal_path.h"
#include "data/placeholders.h"
#include "repair/salvage.h"

static uint32_t make_row(dd_salvage *s, dd_kind kind)
{
    const uint32_t row = dd_add_row(s->task, s->profile, kind);
    s->profile->marks[kind][row] = DD_DEFINED | DD_MADE_UP;
    return row;
}

dd_bytes dd_path_to_nowhere(dd_salvage *s, uint64_t nth)
{
    return dd_format_bytes(s->task, DD_NOWHERE "o%" PRIu64 ";", nth + 1);
}

uint32_t dd_make_css(dd_salvage *s, dd_run kinds, uint32_t slot)
{
    dd_profile *p = s->profile;
    const uint32_t row = make_row(s, DD_CSS);
    p->css[row].kind = slot < kinds.count ? p->kinds[kinds.first + slot] : DD_NORMAL;
    p->css[row].goal_path = dd_path_to_nowhere(s, slot);
    p->marks[DD_CSS][row] |= DD_OWNED;
    return row;
}

void dd_add_csss(dd_salvage *s, uint32_t ps, uint32_t count, dd_run kinds)
{
    dd_profile *p = s->profile;
    const dd_run old = p->ps[ps].csss;
    const dd_run csss = dd_take_run(s->task, &p->used.css_ids, (size_t)old.count + count);
    p->css_ids = dd_grow(s->task, p->css_ids, p->used.css_ids, sizeof *p->css_ids);
    for (uint32_t slot = 0; slot < csss.count; slot++) {
        p->css_ids[csss.first + slot] =
            slot < old.count ? p->css_ids[old.first + slot] : dd_make_css(s, kinds, slot);
    }
    p->ps[ps].csss = csss;
}

dd_point *dd_make_points(dd_salvage *s, uint32_t ps, uint32_t count)
{
    dd_profile *p = s->profile;
    p->ps[ps].points = dd_take_run(s->task, &p->used.points, count);
    p->points = dd_grow(s->task, p->points, p->used.points, sizeof *p->points);
    return p->points + p->ps[ps].points.first;
}

static dd_ps_row placeholder(dd_bytes name)
{
    const dd_bytes module = dd_bytes_of(DD_PLACEHOLDER_MODULE);
    return (dd_ps_row){
        .label = {.kind = DD_PREDICATE, .module = module, .def_module = module, .name = name},
        .file = module};
}

uint32_t dd_make_placeholder(dd_salvage *s, const char *name)
{
    const uint32_t row = make_row(s, DD_PS);
    s->profile->ps[row] = placeholder(dd_bytes_of(name));
    return row;
}

void dd_fill_ps(dd_salvage *s, uint32_t row, dd_shape shape)
{
    s->profile->ps[row] = placeholder(dd_format_bytes(s->task, "placeholder_%" PRIu32, row));
    s->profile->marks[DD_PS][row] |= DD_DEFINED | DD_MADE_UP;
    dd_add_csss(s, row, shape.kinds.count, shape.kinds);
    dd_point *points = dd_make_points(s, row, shape.point_count);
    for (uint32_t i = 0; i < shape.point_count; i++) {
        points[i] = (dd_point){.goal_path = dd_path_to_nowhere(s, i)};
    }
}

uint32_t dd_unknown_callee(dd_salvage *s)
{
    if (s->unknown_callee == 0) {
        s->unknown_callee = dd_make_placeholder(s, "placeholder_for_unknown_callee");
    }
    return s->unknown_callee;
}

/* Without the allowance, many small PDs of one huge PS could make the output quadratic.
 * The PD's shape stays stale until dd_finish_statics, so later steps take slot kinds from the CSSs.
 */
void dd_fill_pd(dd_salvage *s, uint32_t row, uint32_t ps)
{
    dd_profile *p = s->profile;
    const uint64_t cost = (uint64_t)p->ps[ps].csss.count + dd_counts_due(p, &p->ps[ps]);
    const uint32_t chosen = cost <= s->allowance ? ps : dd_unknown_callee(s);
    const uint32_t had = dd_shape_of(p, row)->point_count;
    const uint32_t old = p->first_count[row];
    const uint32_t due = dd_counts_due(p, &p->ps[chosen]);
    const uint32_t first = dd_make_counts(s->task, p, row, due);
    for (uint32_t i = 0; i < due; i++) {
        p->counts[first + i] = i < had ? p->counts[old + i] : 0;
    }
    s->allowance -= chosen == ps && cost <= s->allowance ? cost : 0;
    s->any_unnamed |= chosen != ps;
    p->pd[row].ps = chosen;
    p->marks[DD_PD][row] |= dd_is_defined(p, DD_PD, row) ? 0 : DD_DEFINED | DD_MADE_UP;
}

uint32_t dd_make_pd(dd_salvage *s, uint32_t ps)
{
    const uint32_t row = make_row(s, DD_PD);
    dd_fill_pd(s, row, ps);
    return row;
}

uint32_t dd_make_link(dd_salvage *s, uint32_t callee)
{
    const uint32_t row = make_row(s, DD_CSD);
    s->profile->callee[row] = callee;
    dd_store_counters(s->task, s->profile, row, DD_LINK_COUNTERS);
    return row;
}

void dd_push_entry(dd_task *task, dd_new_entries *list, uint32_t pd, dd_slot_entry entry)
{
    list->items = dd_grow(task, list->items, (size_t)list->count + 1, sizeof *list->items);
    list->items[list->count++] = (dd_new_entry){pd, entry};
}

void dd_add_entry(dd_salvage *s, uint32_t pd, uint32_t slot, uint32_t csd)
{
    dd_push_entry(s->task, &s->new_entries, pd, (dd_slot_entry){csd, slot});
    dd_mark_owned(s->profile, csd, dd_css_at(s->profile, pd, slot)->kind);
}

/* A second repair finds the call site that the first one added. */
static uint32_t added_slot(dd_salvage *s, uint32_t ps)
{
    dd_profile *p = s->profile;
    if (!dd_has_added_site(p, &p->ps[ps])) {
        dd_add_csss(s, ps, 1, (dd_run){0});
        *dd_css_of(p, &p->ps[ps], p->ps[ps].csss.count - 1) = dd_added_site();
    }
    return p->ps[ps].csss.count - 1;
}

void dd_add_call(dd_salvage *s, uint32_t pd, uint32_t csd)
{
    const dd_profile *p = s->profile;
    const uint32_t ps = p->pd[pd].ps;
    dd_add_entry(s, pd, ps == p->pd[dd_root(p)].ps ? 0 : added_slot(s, ps), csd);
}

uint32_t dd_make_lost_caller(dd_salvage *s, uint32_t pd)
{
    if (s->lost_callers == 0) {
        s->lost_callers = dd_make_placeholder(s, "placeholder_for_lost_callers");
    }
    const uint32_t caller = dd_make_pd(s, s->lost_callers);
    dd_add_call(s, pd, dd_make_link(s, caller));
    return caller;
}

static int compare_new_entries(const void *context, uint32_t a, uint32_t b)
{
    const dd_new_entry *entries = context;
    const int order = dd_compare_numbers(entries[a].pd, entries[b].pd);
    return order != 0 ? order : dd_compare_numbers(entries[a].entry.slot, entries[b].entry.slot);
}

/* Each PD that gains entries gets a new run of the pool, with its old ones first in each slot. */
void dd_commit_entries(dd_salvage *s)
{
    dd_profile *p = s->profile;
    dd_new_entries all = {0};
    for (uint32_t i = 0; i < s->new_entries.count; i++) {
        const dd_new_entry added = s->new_entries.items[i];
        for (dd_run *old = &p->pd[added.pd].entries; old->count > 0; old->count--) {
            dd_push_entry(s->task, &all, added.pd, p->entries[old->first++]);
        }
        dd_push_entry(s->task, &all, added.pd, added.entry);
    }
    uint32_t *order = dd_sorted_range(s->task, 0, all.count, compare_new_entries, all.items);
    const uint32_t first = dd_take_run(s->task, &p->used.entries, all.count).first;
    p->entries = dd_grow(s->task, p->entries, p->used.entries, sizeof *p->entries);
    for (uint32_t i = 0; i < all.count; i++) {
        dd_run *run = &p->pd[all.items[order[i]].pd].entries;
        *run = (dd_run){first + i - run->count, run->count + 1};
        p->entries[first + i] = all.items[order[i]].entry;
    }
    dd_free(order);
    dd_free(all.items);
    s->new_entries.count = 0;
}
