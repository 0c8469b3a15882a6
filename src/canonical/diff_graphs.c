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
    return dd_label_excerpt(&dd_proc_of(profile, pd)->label);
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
    const dd_run x = w->a->nodes[a].counts;
    const dd_run y = w->b->nodes[b].counts;
    for (uint32_t i = 0; i < x.count && x.count == y.count; i++) {
        if (dd_count_at(w->a, x.first + i) != dd_count_at(w->b, y.first + i)) {
            append_place(w);
            dd_append_text(w->out, "coverage count %" PRIu32 " is %" PRIu64 " -> %" PRIu64 "\n", i,
                           dd_count_at(w->a, x.first + i), dd_count_at(w->b, y.first + i));
            return false;
        }
    }
    return true;
}

/* Returns NULL past the PD's last CSD. */
static const dd_call *csd_of(const dd_profile *profile, uint32_t pd, uint32_t nth)
{
    const dd_run csds = profile->nodes[pd].calls;
    return nth < csds.count ? &profile->calls[csds.first + nth] : NULL;
}

static bool same_callee(const walk *w, const dd_call *x, const dd_call *y)
{
    int order = x == NULL ? 1 : y == NULL ? -1 : dd_compare_numbers(x->slot, y->slot);
    if (order == 0) {
        order = dd_compare_labels(&dd_proc_of(w->a, w->a->edges[x->edge].callee)->label,
                                  &dd_proc_of(w->b, w->b->edges[y->edge].callee)->label);
    }
    if (order != 0) {
        const dd_profile *p = order < 0 ? w->a : w->b;
        const dd_call *extra = order < 0 ? x : y;
        append_place(w);
        dd_append_text(w->out, "only the %s has a call from slot %" PRIu32 " to %s\n",
                       order < 0 ? "first" : "second", extra->slot,
                       name_of(p, p->edges[extra->edge].callee).text);
    }
    return order == 0;
}

static bool follow(walk *w, const dd_call *x, const dd_call *y)
{
    const dd_edge *a = &w->a->edges[x->edge];
    const dd_edge *b = &w->b->edges[y->edge];
    dd_counter i = 0;
    while (i < DD_COUNTER_COUNT && a->counters[i] == b->counters[i]) {
        i++;
    }
    const bool both_new = w->partner_of_a[a->callee] == 0 && w->partner_of_b[b->callee] == 0;
    if (i == DD_COUNTER_COUNT && (both_new || w->partner_of_a[a->callee] == b->callee)) {
        return !both_new || enter(w, a->callee, b->callee);
    }
    append_place(w);
    dd_append_text(w->out, "the call from slot %" PRIu32 " to %s ", x->slot,
                   name_of(w->a, a->callee).text);
    if (i < DD_COUNTER_COUNT) {
        dd_append_text(w->out, "has %s %" PRIu32 " -> %" PRIu32 "\n", dd_counter_name(i),
                       a->counters[i], b->counters[i]);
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
        const dd_call *x = csd_of(a, top->a, top->next_csd);
        const dd_call *y = csd_of(b, top->b, top->next_csd++);
        if (x == NULL && y == NULL) {
            w.depth--;
        } else {
            alike = same_callee(&w, x, y) && follow(&w, x, y);
        }
    }
}
