/* The records that salvage has to make up, and adding calls to slots. */
#include "base/sort.h"
#include "data/goal_path.h"
#include "repair/salvage.h"

static uint32_t make_row(dd_salvage *s, dd_kind kind)
{
    const uint32_t row = dd_add_row(s->task, s->profile, kind);
    s->profile->marks[kind][row] = DD_DEFINED | DD_MADE_UP;
    return row;
}

uint32_t dd_make_css(dd_salvage *s, dd_css css)
{
    const uint32_t row = make_row(s, DD_CSS);
    s->profile->css[row] = css;
    s->profile->marks[DD_CSS][row] |= DD_OWNED;
    return row;
}

dd_bytes dd_path_to_nowhere(dd_salvage *s, uint64_t nth)
{
    return dd_format_bytes(s->task, DD_NOWHERE "o%" PRIu64 ";", nth + 1);
}

dd_label dd_placeholder_label(dd_bytes name)
{
    const dd_bytes module = dd_bytes_of(DD_PLACEHOLDER_MODULE);
    return (dd_label){.kind = DD_PREDICATE, .module = module, .def_module = module, .name = name};
}

void dd_fill_ps(dd_salvage *s, uint32_t row, dd_label label, dd_shape shape)
{
    dd_profile *p = s->profile;
    const dd_run csss = dd_take_run(s->task, &p->used.css_ids, shape.kinds.count);
    const dd_run points = dd_take_run(s->task, &p->used.points, shape.point_count);
    p->css_ids = dd_grow(s->task, p->css_ids, p->used.css_ids, sizeof *p->css_ids);
    p->points = dd_grow(s->task, p->points, p->used.points, sizeof *p->points);
    for (uint32_t slot = 0; slot < csss.count; slot++) {
        p->css_ids[csss.first + slot] =
            dd_make_css(s, (dd_css){.kind = p->kinds[shape.kinds.first + slot],
                                    .goal_path = dd_path_to_nowhere(s, slot)});
    }
    for (uint32_t i = 0; i < points.count; i++) {
        p->points[points.first + i] = (dd_point){.goal_path = dd_path_to_nowhere(s, i)};
    }
    p->ps[row] = (dd_ps_row){.label = label, .file = label.module, .csss = csss, .points = points};
    p->marks[DD_PS][row] |= DD_DEFINED | DD_MADE_UP;
}

uint32_t dd_make_placeholder(dd_salvage *s, const char *name)
{
    const uint32_t row = make_row(s, DD_PS);
    dd_fill_ps(s, row, dd_placeholder_label(dd_bytes_of(name)), (dd_shape){0});
    return row;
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

void dd_add_entry(dd_salvage *s, uint32_t pd, uint32_t slot, uint32_t csd)
{
    s->new_entries =
        dd_grow(s->task, s->new_entries, (size_t)s->new_entry_count + 1, sizeof *s->new_entries);
    s->new_entries[s->new_entry_count++] = (dd_new_entry){pd, {csd, slot}};
    s->profile->marks[DD_CSD][csd] |= DD_OWNED;
}

/* The added call site is the last, and is told by its path. A second repair finds it there too. */
static uint32_t added_slot(dd_salvage *s, uint32_t ps)
{
    static const char path[] = DD_NOWHERE "o0;";
    dd_profile *p = s->profile;
    const dd_run old = p->ps[ps].csss;
    const dd_css *last = old.count > 0 ? dd_css_of(p, &p->ps[ps], old.count - 1) : NULL;
    if (last != NULL && last->kind == DD_HIGHER_ORDER && dd_is_text(last->goal_path, path)) {
        return old.count - 1;
    }
    const dd_run csss = dd_take_run(s->task, &p->used.css_ids, (size_t)old.count + 1);
    p->css_ids = dd_grow(s->task, p->css_ids, p->used.css_ids, sizeof *p->css_ids);
    memcpy(p->css_ids + csss.first, p->css_ids + old.first, old.count * sizeof *p->css_ids);
    p->css_ids[csss.first + old.count] =
        dd_make_css(s, (dd_css){.kind = DD_HIGHER_ORDER, .goal_path = dd_bytes_of(path)});
    p->ps[ps].csss = csss;
    return old.count;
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

/* Merges a PD's entries with `count` new ones, into a new run of the pool. */
static void merge_entries(dd_salvage *s, const uint32_t *added, uint32_t count)
{
    dd_profile *p = s->profile;
    dd_run *run = &p->pd[s->new_entries[*added].pd].entries;
    dd_run old = *run;
    *run = dd_take_run(s->task, &p->used.entries, (size_t)old.count + count);
    p->entries = dd_grow(s->task, p->entries, p->used.entries, sizeof *p->entries);
    for (uint32_t to = run->first; to < dd_run_end(*run); to++) {
        if (old.count > 0 &&
            (count == 0 || p->entries[old.first].slot <= s->new_entries[*added].entry.slot)) {
            p->entries[to] = p->entries[old.first++];
            old.count--;
        } else {
            p->entries[to] = s->new_entries[*added++].entry;
            count--;
        }
    }
}

void dd_commit_entries(dd_salvage *s)
{
    uint32_t *order =
        dd_sorted_range(s->task, 0, s->new_entry_count, compare_new_entries, s->new_entries);
    for (uint32_t from = 0, to = 0; from < s->new_entry_count; from = to) {
        while (to < s->new_entry_count &&
               s->new_entries[order[to]].pd == s->new_entries[order[from]].pd) {
            to++;
        }
        merge_entries(s, order + from, to - from);
    }
    dd_free(order);
    s->new_entry_count = 0;
}
