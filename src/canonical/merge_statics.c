/* Finds each procedure of a run in the sum. Two are the same if they differ at most in ids,
 * coverage counts and the call site that repair adds. The first run brings all the real procedures,
 * and a later one may bring only placeholders. But if a run has lost every name, its placeholders
 * are all that tells its program, and they count as real. */
#include "base/sort.h"
#include "canonical/canonical.h"
#include "canonical/merge.h"
#include "data/cliques.h"
#include "data/label.h"
#include "data/placeholders.h"

enum {
    TEXT_BLOCK = 1 << 16
};

dd_bytes dd_keep_text(dd_sum *sum, dd_bytes text)
{
    if (text.size >= sum->text_left) {
        sum->text_left = dd_max(text.size, TEXT_BLOCK);
        sum->text = dd_alloc(sum->task, sum->text_left, 1);
    }
    const dd_bytes copy = {sum->text, text.size};
    sum->text = dd_put_bytes(sum->text, text);
    sum->text_left -= text.size;
    return copy;
}

static int compare_procedures(const dd_profile *pa, uint32_t a, const dd_profile *pb, uint32_t b)
{
    dd_ps_row x = pa->ps[a];
    dd_ps_row y = pb->ps[b];
    x.csss.count -= dd_has_added_site(pa, &x);
    y.csss.count -= dd_has_added_site(pb, &y);
    int order = dd_compare_ps_rows(pa, &x, pb, &y, false);
    for (uint32_t i = 0; order == 0 && i < x.csss.count; i++) {
        order = dd_compare_labels(&pa->ps[dd_css_of(pa, &x, i)->callee].label,
                                  &pb->ps[dd_css_of(pb, &y, i)->callee].label);
    }
    return order;
}

static int compare_within(const void *profile, uint32_t a, uint32_t b)
{
    return compare_procedures(profile, a, profile, b);
}

/* Runs list their procedures in one order, so the `likely` one nearly always saves the search. */
static uint32_t find_procedure(const dd_sum *sum, const dd_profile *run, uint32_t ps,
                               uint32_t likely)
{
    size_t high = dd_last(sum->profile, DD_PS);
    if (likely <= high && compare_procedures(run, ps, sum->profile, likely) == 0) {
        return likely;
    }
    for (size_t low = 0; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = compare_procedures(run, ps, sum->profile, sum->sorted_pss[middle]);
        if (order == 0) {
            return sum->sorted_pss[middle];
        }
        low = order > 0 ? middle + 1 : low;
        high = order < 0 ? middle : high;
    }
    return 0;
}

static uint32_t add_site(dd_sum *sum, dd_css css)
{
    const uint32_t row = dd_add_row(sum->task, sum->profile, DD_CSS);
    css.type_subst = dd_keep_text(sum, css.type_subst);
    css.file = dd_keep_text(sum, css.file);
    css.goal_path = dd_keep_text(sum, css.goal_path);
    dd_store_in_row(sum->task, sum->profile, DD_CSS, row, &(dd_record){.css = css});
    return row;
}

/* Gives the sum's PS the call sites of the run's that it still lacks. */
static void add_sites(dd_sum *sum, const dd_profile *run, uint32_t ps, const uint32_t *pss)
{
    dd_profile *p = sum->profile;
    const dd_run old = p->ps[pss[ps]].csss;
    if (old.count >= run->ps[ps].csss.count) {
        return;
    }
    const dd_run csss = p->ps[pss[ps]].csss =
        dd_take_run(sum->task, &p->used.css_ids, run->ps[ps].csss.count);
    p->css_ids = dd_grow(sum->task, p->css_ids, p->used.css_ids, sizeof *p->css_ids);
    for (uint32_t slot = 0; slot < csss.count; slot++) {
        dd_css css = *dd_css_of(run, &run->ps[ps], slot);
        css.callee = pss[css.callee];
        p->css_ids[csss.first + slot] =
            slot < old.count ? p->css_ids[old.first + slot] : add_site(sum, css);
    }
}

/* The new PS has no call sites yet, and coverage counts of 0. */
static uint32_t add_procedure(dd_sum *sum, const dd_profile *run, const dd_ps_row *from)
{
    dd_profile *p = sum->profile;
    dd_ps ps = {.label = from->label,
                .file = from->file,
                .line = from->line,
                .in_interface = from->in_interface,
                .points = run->points + from->points.first,
                .point_count = from->points.count};
    dd_bytes *const strings[] = {&ps.label.type_name, &ps.label.module, &ps.label.def_module,
                                 &ps.label.name,      &ps.file,         NULL};
    for (dd_bytes *const *string = strings; *string != NULL; string++) {
        **string = dd_keep_text(sum, **string);
    }
    const uint32_t row = dd_add_row(sum->task, p, DD_PS);
    dd_store_in_row(sum->task, p, DD_PS, row, &(dd_record){.ps = ps});
    for (dd_point *point = p->points + p->ps[row].points.first; point < p->points + p->used.points;
         point++) {
        point->goal_path = dd_keep_text(sum, point->goal_path);
        point->count = 0;
    }
    return row;
}

static bool has_names(const dd_profile *run)
{
    for (uint32_t ps = 1; ps <= dd_last(run, DD_PS); ps++) {
        if (ps != run->pd[dd_root(run)].ps && !dd_is_placeholder(&run->ps[ps].label)) {
            return true;
        }
    }
    return false;
}

/* Whether every run must have this PS. `is_named` is what has_names says of the run. */
static bool is_real(const dd_profile *run, uint32_t ps, bool is_named)
{
    return !is_named || !dd_is_placeholder(&run->ps[ps].label);
}

/* They keep the run's order. Of several that are the same, the first stands for all. */
static void add_procedures(dd_sum *sum, const dd_profile *run, bool is_named, dd_rows unknown,
                           uint32_t *pss)
{
    uint32_t *sorted = memcpy(dd_alloc(sum->task, unknown.count, sizeof *sorted), unknown.items,
                              unknown.count * sizeof *sorted);
    uint32_t *twin_before =
        dd_alloc(sum->task, (size_t)dd_last(run, DD_PS) + 1, sizeof *twin_before);
    dd_sort(sum->task, sorted, unknown.count, compare_within, run);
    for (uint32_t i = 1; i < unknown.count; i++) {
        twin_before[sorted[i]] =
            compare_within(run, sorted[i - 1], sorted[i]) == 0 ? sorted[i - 1] : 0;
    }
    for (uint32_t i = 0; i < unknown.count; i++) {
        const uint32_t ps = unknown.items[i];
        sum->real_pss += twin_before[ps] == 0 && is_real(run, ps, is_named);
        pss[ps] =
            twin_before[ps] != 0 ? pss[twin_before[ps]] : add_procedure(sum, run, &run->ps[ps]);
    }
    dd_free(sorted);
    dd_free(twin_before);
}

static const char *likely_cause(const dd_sum *sum, const dd_profile *run)
{
    return dd_has_placeholders(run) || dd_has_placeholders(sum->profile)
               ? "one is of another executable, or has lost names that repair --donor may bring "
                 "back"
               : "one is of another executable";
}

/* Fills in `pss` where it can, and returns the rest, in the order of the file. */
static dd_rows find_procedures(const dd_sum *sum, const dd_profile *run, bool is_named,
                               uint32_t *pss)
{
    dd_rows unknown = {0};
    uint32_t lacking = sum->real_pss;
    bool *is_found =
        dd_alloc(sum->task, (size_t)dd_last(sum->profile, DD_PS) + 1, sizeof *is_found);
    for (uint32_t i = 0, last = 0; i < run->used.order; i++) {
        const uint32_t ps = dd_ref_row(run->order[i]);
        if (dd_ref_kind(run->order[i]) != DD_PS) {
            continue;
        }
        last = pss[ps] = find_procedure(sum, run, ps, last + 1);
        if (last == 0 && is_real(run, ps, is_named) && sum->report->runs > 0) {
            dd_object(sum, true, "the first run lacks %s or has other code for it, so %s",
                      dd_label_excerpt(&run->ps[ps].label).text, likely_cause(sum, run));
        } else if (last == 0) {
            dd_push_row(sum->task, &unknown, ps);
        }
        lacking -= last != 0 && is_real(run, ps, is_named) && !is_found[last];
        is_found[last] = true;
    }
    if (lacking > 0) {
        dd_object(sum, true, "it lacks %" PRIu32 " of the first run's procedures, so %s", lacking,
                  likely_cause(sum, run));
    }
    dd_free(is_found);
    return unknown;
}

uint32_t *dd_add_statics(dd_sum *sum, const dd_profile *run)
{
    dd_profile *p = sum->profile;
    uint32_t *pss = dd_alloc(sum->task, (size_t)dd_last(run, DD_PS) + 1, sizeof *pss);
    const bool is_named = has_names(run);
    const dd_rows unknown = find_procedures(sum, run, is_named, pss);
    if (unknown.count > 0) {
        add_procedures(sum, run, is_named, unknown, pss);
    }
    for (uint32_t ps = 1; ps <= dd_last(run, DD_PS); ps++) {
        const dd_run points = run->ps[ps].points;
        add_sites(sum, run, ps, pss);
        for (uint32_t i = 0; i < points.count && dd_coverage_of(&p->header) == DD_COVERAGE_BY_PS;
             i++) {
            dd_add_coverage(sum, &p->points[p->ps[pss[ps]].points.first + i].count,
                            run->points[points.first + i].count);
        }
    }
    if (unknown.count > 0) {
        dd_free(sum->sorted_pss);
        sum->sorted_pss = dd_sorted_range(sum->task, 1, dd_last(p, DD_PS), compare_within, p);
    }
    dd_free(unknown.items);
    return pss;
}
