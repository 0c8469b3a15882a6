/* Walks two ordered graphs side by side. */
#include "canonical/diff.h"
#include "data/label.h"

enum {
    CALLERS_SHOWN = 6
};

typedef struct {
    uint32_t a;
    uint32_t b;
    uint32_t next_csd;
} frame;

typedef struct {
    dd_output *out;
    const dd_profile *a;
    const dd_profile *b;
    uint32_t *partner_of_a; /* By PD; 0 until it is visited. */
    uint32_t *partner_of_b;
    frame *path;
    size_t depth;
} walk;

static dd_excerpt name_of(const dd_profile *profile, uint32_t pd)
{
    return dd_label_excerpt(&dd_ps_of(profile, pd)->label);
}

/* Starts the account with the PDs on the path. The last line is left unfinished. */
static void append_place(const walk *w)
{
    const size_t first = w->depth > CALLERS_SHOWN ? w->depth - CALLERS_SHOWN : 0;
    dd_append_text(w->out, "the graphs first part in this calling context:\n");
    if (first > 0) {
        dd_append_text(w->out, "  (%zu outer caller%s)\n", first, dd_plural(first));
    }
    for (size_t i = first; i < w->depth; i++) {
        dd_append_text(w->out, "  %s\n", name_of(w->a, w->path[i].a).text);
    }
    dd_append_text(w->out, "  where ");
}

static bool enter(walk *w, uint32_t a, uint32_t b)
{
    w->partner_of_a[a] = b;
    w->partner_of_b[b] = a;
    w->path = dd_grow(w->out->task, w->path, w->depth + 1, sizeof *w->path);
    w->path[w->depth++] = (frame){a, b, 0};
    const uint32_t count = dd_shape_of(w->a, a)->point_count;
    for (uint32_t i = 0; i < count && count == dd_shape_of(w->b, b)->point_count; i++) {
        const uint64_t x = dd_coverage_count(w->a, a, i);
        const uint64_t y = dd_coverage_count(w->b, b, i);
        if (x != y) {
            append_place(w);
            dd_append_text(w->out, "coverage count %" PRIu32 " is %" PRIu64 " -> %" PRIu64 "\n", i,
                           x, y);
            return false;
        }
    }
    return true;
}

/* Returns NULL past the PD's last CSD. */
static const dd_slot_entry *csd_of(const dd_profile *profile, uint32_t pd, uint32_t nth)
{
    const dd_run csds = profile->pd[pd].entries;
    return nth < csds.count ? &profile->entries[csds.first + nth] : NULL;
}

static bool same_callee(const walk *w, const dd_slot_entry *x, const dd_slot_entry *y)
{
    int order = x == NULL ? 1 : y == NULL ? -1 : dd_compare_numbers(x->slot, y->slot);
    if (order == 0) {
        order = dd_compare_labels(&dd_ps_of(w->a, w->a->callee[x->csd])->label,
                                  &dd_ps_of(w->b, w->b->callee[y->csd])->label);
    }
    if (order != 0) {
        const dd_profile *p = order < 0 ? w->a : w->b;
        const dd_slot_entry *extra = order < 0 ? x : y;
        append_place(w);
        dd_append_text(w->out, "only the %s has a call from slot %" PRIu32 " to %s\n",
                       order < 0 ? "first" : "second", extra->slot,
                       name_of(p, p->callee[extra->csd]).text);
    }
    return order == 0;
}

static bool follow(walk *w, const dd_slot_entry *x, const dd_slot_entry *y)
{
    const dd_counters a = dd_counters_of(w->a, x->csd);
    const dd_counters b = dd_counters_of(w->b, y->csd);
    const uint32_t to_a = w->a->callee[x->csd];
    const uint32_t to_b = w->b->callee[y->csd];
    dd_counter i = 0;
    while (i < DD_COUNTER_COUNT && a.of[i] == b.of[i]) {
        i++;
    }
    const bool both_new = w->partner_of_a[to_a] == 0 && w->partner_of_b[to_b] == 0;
    if (i == DD_COUNTER_COUNT && (both_new || w->partner_of_a[to_a] == to_b)) {
        return !both_new || enter(w, to_a, to_b);
    }
    append_place(w);
    dd_append_text(w->out, "the call from slot %" PRIu32 " to %s ", x->slot,
                   name_of(w->a, to_a).text);
    if (i < DD_COUNTER_COUNT) {
        dd_append_text(w->out, "has %s %" PRIu64 " -> %" PRIu64 "\n", dd_counter_name(i),
                       dd_true_count(&a, i), dd_true_count(&b, i));
    } else {
        dd_append_text(w->out, "leads to another of its contexts\n");
    }
    return false;
}

void dd_diff_graphs(dd_output *out, const dd_profile *a, const dd_profile *b)
{
    walk w = {.out = out,
              .a = a,
              .b = b,
              .partner_of_a = dd_alloc(out->task, (size_t)dd_last(a, DD_PD) + 1, sizeof(uint32_t)),
              .partner_of_b = dd_alloc(out->task, (size_t)dd_last(b, DD_PD) + 1, sizeof(uint32_t))};
    for (bool alike = enter(&w, dd_root(a), dd_root(b)); alike && w.depth > 0;) {
        frame *top = &w.path[w.depth - 1];
        const dd_slot_entry *x = csd_of(a, top->a, top->next_csd);
        const dd_slot_entry *y = csd_of(b, top->b, top->next_csd++);
        if (x == NULL && y == NULL) {
            w.depth--;
        } else {
            alike = same_callee(&w, x, y) && follow(&w, x, y);
        }
    }
}
