/* Orders PSs by their own fields: step 1 of spec/canonical.md. */
#include "base/sort.h"
#include "canonical/canonical.h"
#include "data/label.h"

static int compare_csss(dd_css a, dd_css b)
{
    int order = dd_compare_numbers(a.kind, b.kind);
    order = order != 0 ? order : dd_compare_bytes(a.type_subst, b.type_subst);
#define COMPARE(member, NAME, type, since, words)                                                  \
    order = order != 0 ? order : DD_COMPARE(a.member, b.member);
    DD_CSS_FIELDS(COMPARE)
#undef COMPARE
    return order;
}

static int compare_points(const dd_point *a, const dd_point *b, bool with_counts)
{
    int order = dd_compare_bytes(a->goal_path, b->goal_path);
    order = order != 0 ? order : dd_compare_numbers(a->type, b->type);
    return order != 0 || !with_counts ? order : dd_compare_numbers(a->count, b->count);
}

int dd_compare_ps_rows(const dd_profile *pa, const dd_ps_row *x, const dd_profile *pb,
                       const dd_ps_row *y, bool with_counts)
{
    int order = dd_compare_labels(&x->label, &y->label);
    order = order != 0 ? order : dd_compare_bytes(x->file, y->file);
    order = order != 0 ? order : dd_compare_numbers(x->line, y->line);
    order = order != 0 ? order : dd_compare_numbers(x->in_interface, y->in_interface);
    order = order != 0 ? order : dd_compare_numbers(x->csss.count, y->csss.count);
    order = order != 0 ? order : dd_compare_numbers(x->points.count, y->points.count);
    for (uint32_t i = 0; order == 0 && i < x->csss.count; i++) {
        order = compare_csss(dd_spelled_out(x, dd_css_of(pa, x, i)),
                             dd_spelled_out(y, dd_css_of(pb, y, i)));
    }
    for (uint32_t i = 0; order == 0 && i < x->points.count; i++) {
        order = compare_points(&pa->points[x->points.first + i], &pb->points[y->points.first + i],
                               with_counts);
    }
    return order;
}

static int compare_within(const void *profile, uint32_t a, uint32_t b)
{
    return dd_compare_pss(profile, a, profile, b);
}

dd_ranks dd_rank_pss(dd_task *task, const dd_profile *profile)
{
    const size_t count = dd_last(profile, DD_PS);
    dd_ranks ranks = {.sorted = dd_sorted_range(task, 1, count, compare_within, profile),
                      .rank = dd_alloc(task, count + 1, sizeof *ranks.rank),
                      .twin = dd_alloc(task, count + 1, sizeof *ranks.twin)};
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t previous = ranks.sorted[i - 1];
        const uint32_t id = ranks.sorted[i];
        const bool same = compare_within(profile, previous, id) == 0;
        ranks.rank[id] = same ? ranks.rank[previous] : i;
        ranks.twin[id] = same;
        ranks.twin[previous] |= same;
        ranks.any_twins |= same;
    }
    return ranks;
}
