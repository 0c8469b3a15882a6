#include "oracles/reports.h"

typedef struct {
    const report_trial *trial;
    uint32_t percent_skipped;
    size_t stop_at; /* A context, or 0. */
    bool stopped;
    size_t current;                /* The innermost context that is entered and not left. */
    const call_figures *next_call; /* Those up to the end must come before anything else. */
    const call_figures *end_of_calls;
    size_t latest_entry[MOST_IDS]; /* By context: its call to the latest head below it, from 1. */
    bool entered[MOST_IDS];
    bool skipped[MOST_IDS];
} walk;

static void require_clique(const figures *f, const dd_context *c)
{
    int balance[MOST_IDS] = {0};
    REQUIRE((c->clique_procs != NULL) == (c->id == c->head));
    for (size_t i = 0; c->clique_procs != NULL && i < c->clique_size; i++) {
        REQUIRE(c->clique_procs[i] <= f->proc_count);
        balance[c->clique_procs[i]]++;
    }
    for (size_t id = 1; id <= f->context_count; id++) {
        REQUIRE(f->contexts[id].head != c->id || balance[f->contexts[id].proc]-- > 0);
    }
}

static void require_context(const figures *f, const dd_context *c)
{
    const context_figures *right = &f->contexts[c->id];
    const proc_figures *proc = &f->procs[right->proc];
    const ref_ps *ps = &f->model.pss[right->proc - 1];
    REQUIRE(c->proc == right->proc && same_label(c->label, &proc->label));
    REQUIRE(dd_same_bytes(c->file, proc->file) && c->line == proc->line);
    REQUIRE(c->parent == right->parent && c->depth == right->depth && c->size == right->size);
    REQUIRE(c->head == right->head && c->clique_size == right->clique_size);
    REQUIRE(c->calls == right->calls && c->calls_made == right->calls_made);
    REQUIRE(same_cost(c->own, right->own) && same_cost(c->total, right->total));
    REQUIRE(same_cost(c->clique_total, right->subtree) && same_ports(c->ports, right->ports));
    REQUIRE(c->point_count == ps->point_count && (c->points != NULL) == (c->point_count > 0));
    for (size_t i = 0; i < ps->point_count; i++) {
        REQUIRE(dd_same_bytes(c->points[i].goal_path, bytes_in(ps->points[i].goal_path)));
        REQUIRE(c->points[i].type == ps->points[i].type);
        REQUIRE(c->points[i].count == point_count_of(f, c->proc, c->id, i));
    }
    require_clique(f, c);
}

/* Below a context come the other members of its clique, and then the heads in order of call. */
static void require_order(walk *w, const dd_context *c)
{
    const context_figures *parent = &w->trial->right->contexts[c->parent];
    size_t entry = 0;
    for (const call_figures *call = parent->made; call != parent->made_end; call++) {
        entry = call->to == c->id && call->enters ? (size_t)(call - parent->made) + 1 : entry;
    }
    REQUIRE(c->parent == w->current && entry >= w->latest_entry[c->parent]);
    w->latest_entry[c->parent] = entry;
}

static dd_next enter(void *context, const dd_context *c)
{
    walk *w = context;
    const figures *f = w->trial->right;
    REQUIRE(c->id >= 1 && c->id <= f->context_count && !w->entered[c->id]);
    REQUIRE(!w->stopped && w->next_call == w->end_of_calls);
    require_context(f, c);
    require_order(w, c);
    w->entered[c->id] = true;
    w->stopped = c->id == w->stop_at;
    w->skipped[c->id] = dd_chance(w->trial->random, w->percent_skipped);
    if (w->stopped || w->skipped[c->id]) {
        return w->stopped ? DD_STOP : DD_SKIP;
    }
    w->current = c->id;
    w->next_call = f->contexts[c->id].made;
    w->end_of_calls = f->contexts[c->id].made_end;
    return DD_GO_ON;
}

static void see_call(void *context, const dd_context *caller, const dd_context_call *c)
{
    walk *w = context;
    const figures *f = w->trial->right;
    REQUIRE(w->next_call != w->end_of_calls && caller->id == w->current);
    const call_figures *right = w->next_call++;
    const dd_css *site = &f->sites[right->site].css;
    REQUIRE(c->id == right->id && c->callee == right->to && c->site_id == right->site);
    REQUIRE(c->callee_proc == f->contexts[right->to].proc && c->calls == right->calls);
    REQUIRE(c->site->kind == site->kind && c->site->line == site->line);
    REQUIRE(dd_same_bytes(c->site->goal_path, site->goal_path));
    REQUIRE(c->enters == right->enters && c->wrapped == right->wrapped);
    REQUIRE(same_cost(c->cost, right->cost) && same_ports(c->ports, right->ports));
}

static void leave(void *context, uint32_t id)
{
    walk *w = context;
    REQUIRE(!w->stopped && id != 0 && id == w->current && w->next_call == w->end_of_calls);
    w->current = w->trial->right->contexts[id].parent;
}

void check_walk(const report_trial *t)
{
    const figures *f = t->right;
    walk w = {.trial = t, .percent_skipped = dd_chance(t->random, 25) ? 15 : 0};
    w.stop_at = dd_chance(t->random, 10) ? 1 + dd_below(t->random, (uint32_t)f->context_count) : 0;
    const dd_status status =
        dd_walk(t->profile, &(dd_walker){enter, see_call, leave, &w}, t->options);
    REQUIRE(status == (w.stopped ? DD_STOPPED : DD_OK) && (w.stopped || w.current == 0));
    for (size_t id = 1; !w.stopped && id <= f->context_count; id++) {
        const size_t parent = f->contexts[id].parent;
        REQUIRE(w.entered[id] == (parent == 0 || (w.entered[parent] && !w.skipped[parent])));
    }
}
