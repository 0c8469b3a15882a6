/* Compares the PSs of two profiles, label by label. */
#include "base/sort.h"
#include "canonical/diff.h"
#include "data/label.h"

enum {
    MOST_SHOWN = 8,
    PD_COUNT = DD_COUNTER_COUNT,
    SUM_COUNT
};

typedef struct {
    uint64_t of[SUM_COUNT];
} sums;

/* A position in one profile's PSs, which are sorted by label. */
typedef struct {
    const dd_profile *profile;
    const uint32_t *next;
    const uint32_t *end;
    sums *by_ps;
} side;

/* The PSs that have one label in one profile. There is nearly always one, or none. */
typedef struct {
    const uint32_t *pss;
    size_t count;
    sums total;
} label_group;

typedef struct {
    const dd_label *label;
    sums a;
    sums b;
} change;

static side side_of(dd_task *task, const dd_ordered *ordered)
{
    const dd_profile *p = &ordered->profile;
    sums *by_ps = dd_alloc(task, (size_t)dd_last(p, DD_PS) + 1, sizeof *by_ps);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        by_ps[p->pd[id].ps].of[PD_COUNT]++;
    }
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        const dd_counters counters = dd_counters_of(p, id);
        for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
            by_ps[p->pd[p->callee[id]].ps].of[i] += dd_true_count(&counters, i);
        }
    }
    return (side){p, ordered->ranks.sorted, ordered->ranks.sorted + dd_last(p, DD_PS), by_ps};
}

static const dd_label *next_label(const side *s)
{
    return &s->profile->ps[*s->next].label;
}

static label_group take(side *s, const dd_label *label)
{
    label_group found = {.pss = s->next};
    for (; s->next < s->end && dd_compare_labels(next_label(s), label) == 0; s->next++) {
        found.count++;
        for (size_t i = 0; i < SUM_COUNT; i++) {
            found.total.of[i] += s->by_ps[*s->next].of[i];
        }
    }
    return found;
}

static uint64_t distance(const change *c, size_t i)
{
    return c->a.of[i] > c->b.of[i] ? c->a.of[i] - c->b.of[i] : c->b.of[i] - c->a.of[i];
}

static uint64_t size_of(const change *c)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < SUM_COUNT; i++) {
        largest = distance(c, i) > largest ? distance(c, i) : largest;
    }
    return largest;
}

static int larger_first(const void *context, uint32_t a, uint32_t b)
{
    const change *changes = context;
    return dd_compare_numbers(size_of(&changes[b]), size_of(&changes[a]));
}

static void append_changes(dd_output *out, const change *changes, size_t count)
{
    const uint32_t *order = dd_sorted_range(out->task, 0, count, larger_first, changes);
    for (size_t n = 0; n < count && n < MOST_SHOWN; n++) {
        const change *c = &changes[order[n]];
        const char *separator = ":";
        dd_append_text(out, "counters: %s", dd_label_excerpt(c->label).text);
        for (size_t i = 0; i < SUM_COUNT; i++) {
            if (distance(c, i) > 0) {
                dd_append_text(out, "%s %s %" PRIu64 " -> %" PRIu64, separator,
                               i == PD_COUNT ? "contexts" : dd_counter_name((dd_counter)i),
                               c->a.of[i], c->b.of[i]);
                separator = ",";
            }
        }
        dd_append_text(out, "\n");
    }
    if (count > MOST_SHOWN) {
        dd_append_text(out, "counters: and %zu more, with smaller changes\n", count - MOST_SHOWN);
    }
}

typedef struct {
    const char *heading;
    dd_output lines;
    size_t count;
} name_list;

static void list_name(name_list *list, const dd_label *label)
{
    if (list->count++ < MOST_SHOWN) {
        dd_append_text(&list->lines, "%s: %s\n", list->heading, dd_label_excerpt(label).text);
    }
}

/* Twins are in no particular order, so their callees cannot be compared. */
static void list_fields(name_list *list, const dd_profile *a, const label_group *x,
                        const dd_profile *b, const label_group *y)
{
    for (size_t i = 0; i < x->count; i++) {
        list->count += dd_diff_fields(list->count < MOST_SHOWN ? &list->lines : NULL,
                                      (dd_compared_ps){a, &a->ps[x->pss[i]]},
                                      (dd_compared_ps){b, &b->ps[y->pss[i]]}, x->count == 1);
    }
}

static void append_list(dd_output *out, const name_list *list)
{
    dd_append(out, dd_gathered(&list->lines));
    if (list->count > MOST_SHOWN) {
        dd_append_text(out, "%s: and %zu more\n", list->heading, list->count - MOST_SHOWN);
    }
}

void dd_diff_pss(dd_output *out, const dd_ordered *a, const dd_ordered *b)
{
    dd_task *task = out->task;
    side left = side_of(task, a);
    side right = side_of(task, b);
    name_list removed = {"removed", {.task = task}, 0};
    name_list added = {"added", {.task = task}, 0};
    name_list edited = {"changed", {.task = task}, 0};
    change *changes = NULL;
    size_t change_count = 0;
    while (left.next < left.end || right.next < right.end) {
        const bool left_first =
            right.next == right.end ||
            (left.next < left.end && dd_compare_labels(next_label(&left), next_label(&right)) < 0);
        const dd_label *label = next_label(left_first ? &left : &right);
        const label_group x = take(&left, label);
        const label_group y = take(&right, label);
        if (x.count != y.count) {
            list_name(x.count > y.count ? &removed : &added, label);
        } else {
            list_fields(&edited, left.profile, &x, right.profile, &y);
        }
        if (memcmp(&x.total, &y.total, sizeof x.total) != 0) {
            changes = dd_grow(task, changes, change_count + 1, sizeof *changes);
            changes[change_count++] = (change){label, x.total, y.total};
        }
    }
    append_list(out, &removed);
    append_list(out, &added);
    append_list(out, &edited);
    append_changes(out, changes, change_count);
}
