/* An edit changes a lambda's label, which holds its line. So procedures are sorted into families by
 * the rest of their labels, and the members of a family are paired in the order of their lines.
 *
 * If a family gained or lost a member, order alone would mislead. Say main had lambdas on lines 10
 * and 14, and now has them on 12, 15 and 19. A shift by 5 pairs two of them, and no other pairs as
 * many, so 10 is now 15, 14 is now 19, and the one on line 12 is new. */
#include "deepdata/builds.h"

#include "base/bytes.h"
#include "base/sort.h"
#include "data/label.h"
#include "data/model.h"

typedef struct {
    dd_label family;
    bool is_lambda;
    uint64_t line; /* A lambda's, and otherwise 0. */
    const dd_label *label;
} procedure;

/* A run of procedures in sorted order. */
typedef struct {
    const procedure *all;
    const uint32_t *order;
    size_t count;
} list;

typedef struct {
    dd_match_found *found;
    void *context;
} listener;

/* A lambda's arity counts the variables that it captures, which an edit can change too. */
static procedure describe(const dd_label *label)
{
    procedure p = {.family = *label, .label = label};
    dd_bytes line = {0};
    p.is_lambda = dd_split_lambda(label, &p.family.name, &line);
    if (p.is_lambda) {
        p.family.arity = p.family.mode = 0;
    } else if (dd_has_prefix(label->name, "TypeSpecOf__")) {
        p.family.name.size = dd_find(label->name, 0, "]_");
    }
    for (size_t i = 0; i < line.size; i++) {
        p.line = p.line * 10 + (line.data[i] & 0xfU);
    }
    return p;
}

static int compare_families(const procedure *a, const procedure *b)
{
    const int order = dd_compare_labels(&a->family, &b->family);
    return order != 0 ? order : dd_compare_numbers(a->is_lambda, b->is_lambda);
}

static int compare_procedures(const void *context, uint32_t a, uint32_t b)
{
    const procedure *all = context;
    int order = compare_families(&all[a], &all[b]);
    order = order != 0 ? order : dd_compare_numbers(all[a].line, all[b].line);
    return order != 0 ? order : dd_compare_labels(all[a].label, all[b].label);
}

/* A placeholder's number means nothing in another profile. */
static list sorted_procedures(dd_task *task, const dd_profile *p)
{
    procedure *all = dd_alloc(task, dd_last(p, DD_PS), sizeof *all);
    uint32_t count = 0;
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        all[count] = describe(&p->ps[ps].label);
        count += !dd_is_placeholder(&p->ps[ps].label);
    }
    return (list){all, dd_sorted_range(task, 0, count, compare_procedures, all), count};
}

static const procedure *nth(list l, size_t index)
{
    return &l.all[l.order[index]];
}

/* Removes the first family from a list, and returns it. */
static list take_family(list *l)
{
    list family = {l->all, l->order, 1};
    while (family.count < l->count && compare_families(nth(*l, 0), nth(*l, family.count)) == 0) {
        family.count++;
    }
    *l = (list){l->all, l->order + family.count, l->count - family.count};
    return family;
}

/* Returns how many members pair when lines move by `shift`, and reports them unless `to` is NULL.
 */
static size_t pair_shifted(list before, list after, uint64_t shift, const listener *to)
{
    size_t pairs = 0;
    for (size_t i = 0, j = 0; i < before.count && j < after.count;) {
        const procedure *a = nth(before, i);
        const procedure *b = nth(after, j);
        const int64_t order = a->is_lambda ? (int64_t)(a->line + shift - b->line)
                                           : dd_compare_labels(a->label, b->label);
        if (order == 0 && to != NULL) {
            to->found(to->context, a->label, b->label);
        }
        pairs += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return pairs;
}

static void pair_family(list before, list after, const listener *to)
{
    if (before.count == after.count) {
        for (size_t i = 0; i < before.count; i++) {
            to->found(to->context, nth(before, i)->label, nth(after, i)->label);
        }
        return;
    }
    const uint64_t shifts[] = {nth(after, 0)->line - nth(before, 0)->line,
                               nth(after, after.count - 1)->line -
                                   nth(before, before.count - 1)->line};
    const size_t pairs[] = {pair_shifted(before, after, shifts[0], NULL),
                            pair_shifted(before, after, shifts[1], NULL)};
    const size_t best = pairs[1] > pairs[0];
    const bool is_sure = pairs[best] > pairs[!best] || shifts[0] == shifts[1];
    const bool beats_no_shift = pairs[best] > pair_shifted(before, after, 0, NULL);
    pair_shifted(before, after, is_sure && beats_no_shift ? shifts[best] : 0, to);
}

static dd_status match_builds(dd_task *task, const dd_profile *before, const dd_profile *after,
                              const listener *to)
{
    list earlier = sorted_procedures(task, before);
    list later = sorted_procedures(task, after);
    while (earlier.count > 0 && later.count > 0) {
        const int order = compare_families(nth(earlier, 0), nth(later, 0));
        if (order == 0) {
            const list family = take_family(&earlier);
            pair_family(family, take_family(&later), to);
        } else {
            take_family(order < 0 ? &earlier : &later);
        }
    }
    return DD_OK;
}

dd_status dd_match_builds(const dd_profile *before, const dd_profile *after, dd_match_found *found,
                          void *context, const dd_options *options)
{
    const listener to = {found, context};
    DD_RETURN_AS_TASK(options, NULL, match_builds(task, before, after, &to));
}
