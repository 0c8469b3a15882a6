/* Arranges the PDs as the tree that deepdata/walk.h describes, and walks it. */
#include "data/cliques.h"
#include "data/placeholders.h"
#include "report/tree.h"

static void prepend_child(dd_subtree *subtrees, uint32_t parent, uint32_t child)
{
    subtrees[child].next_sibling = subtrees[parent].first_child;
    subtrees[parent].first_child = child;
}

/* Adds each CSD of a PD to its callee, and hangs the cliques that they enter below the PD. */
static void add_csds(const dd_tree *t, const uint32_t *heads, uint32_t pd)
{
    const dd_run entries = t->profile->pd[pd].entries;
    for (uint32_t i = dd_run_end(entries); i-- > entries.first;) {
        const dd_csd_figures csd = dd_figures_at(t->profile, pd, i, t->repaired);
        const uint32_t callee = dd_callee_at(t->profile, i);
        dd_add_cost(&t->subtrees[callee].total, &csd.cost);
        t->subtrees[callee].calls += csd.calls;
        if (heads[callee] != heads[pd]) {
            prepend_child(t->subtrees, pd, callee);
        }
    }
}

/* The PD's children must be finished already. */
static void finish_subtree(dd_subtree *subtrees, uint32_t pd, uint32_t head)
{
    dd_subtree *subtree = &subtrees[pd];
    subtree->head = head;
    subtree->size = 1;
    for (uint32_t child = subtree->first_child; child != 0; child = subtrees[child].next_sibling) {
        dd_add_cost(&subtree->total, &subtrees[child].total);
        subtree->size += subtrees[child].size;
    }
    if (pd != head) {
        prepend_child(subtrees, head, pd);
    }
}

dd_tree dd_build_tree(dd_task *task, const dd_profile *profile)
{
    const uint32_t last = dd_last(profile, DD_PD);
    dd_rows finished = {0};
    uint32_t *heads = dd_find_cliques(task, profile, &finished).head;
    const dd_tree t = {.task = task,
                       .profile = profile,
                       .subtrees = dd_alloc(task, (size_t)last + 1, sizeof *t.subtrees),
                       .repaired = dd_has_placeholders(profile)};
    for (uint32_t pd = 1; pd <= last; pd++) {
        add_csds(&t, heads, pd);
    }
    for (uint32_t i = 0; i < finished.count; i++) {
        finish_subtree(t.subtrees, finished.items[i], heads[finished.items[i]]);
    }
    dd_free(heads);
    dd_free(finished.items);
    return t;
}

dd_tree dd_build_detailed_tree(dd_task *task, const dd_profile *profile)
{
    dd_tree t = dd_build_tree(task, profile);
    t.ports = dd_alloc(task, (size_t)dd_last(profile, DD_PD) + 1, sizeof *t.ports);
    for (uint32_t csd = 1; csd <= dd_last(profile, DD_CSD); csd++) {
        dd_add_ports(&t.ports[profile->callee[csd]], profile, csd);
    }
    return t;
}

typedef struct {
    uint32_t id;
    uint32_t next_child;
    uint32_t clique_size;
} frame;

typedef struct {
    const dd_tree *tree;
    const dd_walker *walker;
    frame *stack;
    uint32_t depth;
    uint32_t entered;
    dd_rows clique_pss;
    dd_point *points;
    /* These are reused, since zeroing their reserved space for each callback is slow. */
    dd_context context;
    dd_context_call call;
} walk;

/* Own costs and totals are not stored: they are what children leave of the subtree's cost. */
static void describe_from_children(walk *w, dd_context *c)
{
    const dd_tree *t = w->tree;
    c->own = c->total = c->clique_total;
    w->clique_pss.count = 0;
    dd_push_row(t->task, &w->clique_pss, c->proc);
    for (uint32_t child = t->subtrees[c->id].first_child; child != 0;
         child = t->subtrees[child].next_sibling) {
        dd_subtract_cost(&c->own, &t->subtrees[child].total);
        if (t->subtrees[child].head == c->id) {
            dd_subtract_cost(&c->total, &t->subtrees[child].total);
            dd_push_row(t->task, &w->clique_pss, t->profile->pd[child].ps);
        }
    }
    const bool is_head = c->id == c->head || w->depth == 0;
    c->clique_size = is_head ? w->clique_pss.count : w->stack[w->depth - 1].clique_size;
    c->clique_procs = is_head ? w->clique_pss.items : NULL;
}

static void describe_points(walk *w, dd_context *c)
{
    const dd_profile *p = w->tree->profile;
    const dd_ps_row *ps = &p->ps[c->proc];
    c->point_count = ps->points.count;
    c->points = c->point_count > 0 ? &p->points[ps->points.first] : NULL;
    if (dd_counts_due(p, ps) > 0) {
        w->points = dd_grow(w->tree->task, w->points, c->point_count, sizeof *w->points);
        for (uint32_t i = 0; i < c->point_count; i++) {
            w->points[i] = c->points[i];
            w->points[i].count = dd_coverage_count(p, c->id, i);
        }
        c->points = w->points;
    }
}

static const dd_context *describe(walk *w, uint32_t id)
{
    const dd_tree *t = w->tree;
    const dd_subtree *subtree = &t->subtrees[id];
    const dd_pd_row *pd = &t->profile->pd[id];
    const dd_ps_row *ps = &t->profile->ps[pd->ps];
    dd_context *c = &w->context;
    c->id = id;
    c->proc = pd->ps;
    c->label = &ps->label;
    c->file = ps->file;
    c->line = ps->line;
    c->parent = w->depth > 0 ? w->stack[w->depth - 1].id : 0;
    c->depth = w->depth;
    c->size = subtree->size;
    c->head = subtree->head;
    c->calls = subtree->calls;
    c->clique_total = subtree->total;
    c->calls_made = 0;
    for (uint32_t i = pd->entries.first; i < dd_run_end(pd->entries); i++) {
        c->calls_made += dd_figures_at(t->profile, id, i, t->repaired).calls;
    }
    describe_from_children(w, c);
    if (t->ports != NULL) {
        c->ports = t->ports[id];
        describe_points(w, c);
    }
    return c;
}

static void report_csds(walk *w, const dd_context *caller)
{
    const dd_tree *t = w->tree;
    const dd_profile *p = t->profile;
    const dd_run entries = p->pd[caller->id].entries;
    for (uint32_t i = entries.first; i < dd_run_end(entries); i++) {
        const uint32_t callee = dd_callee_at(p, i);
        const uint32_t css = p->css_ids[p->ps[caller->proc].csss.first + p->entries[i].slot];
        const bool enters = t->subtrees[callee].head != caller->head;
        const dd_csd_figures csd = dd_figures_at(p, caller->id, i, t->repaired);
        dd_context_call *call = &w->call;
        call->id = p->entries[i].csd;
        call->callee = callee;
        call->callee_proc = p->pd[callee].ps;
        call->site_id = css;
        call->site = &p->css[css];
        call->enters = enters;
        call->wrapped = csd.wrapped;
        call->calls = csd.calls;
        call->cost = enters ? t->subtrees[callee].total : csd.cost;
        if (t->ports != NULL) {
            call->ports = (dd_ports){0};
            dd_add_ports(&call->ports, p, call->id);
        }
        w->walker->call(w->walker->context, caller, call);
    }
}

static void enter(walk *w, uint32_t id)
{
    const dd_tree *t = w->tree;
    const dd_context *context = describe(w, id);
    dd_tick(t->task, "walking", w->entered++, dd_last(t->profile, DD_PD));
    const dd_next next = w->walker->enter(w->walker->context, context);
    if (next == DD_STOP) {
        dd_abandon(t->task, DD_STOPPED);
    }
    if (next == DD_SKIP) {
        return;
    }
    if (w->walker->call != NULL) {
        report_csds(w, context);
    }
    w->stack = dd_grow(t->task, w->stack, (size_t)w->depth + 1, sizeof *w->stack);
    w->stack[w->depth++] = (frame){id, t->subtrees[id].first_child, context->clique_size};
}

void dd_walk_tree(const dd_tree *tree, const dd_walker *walker)
{
    walk w = {.tree = tree, .walker = walker};
    enter(&w, dd_root(tree->profile));
    while (w.depth > 0) {
        frame *top = &w.stack[w.depth - 1];
        const uint32_t child = top->next_child;
        if (child != 0) {
            top->next_child = tree->subtrees[child].next_sibling;
            enter(&w, child);
            continue;
        }
        w.depth--;
        if (walker->leave != NULL) {
            walker->leave(walker->context, top->id);
        }
    }
    dd_free(w.stack);
    dd_free(w.points);
    dd_free(w.clique_pss.items);
}

static dd_status walk_profile(dd_task *task, const dd_profile *profile, const dd_walker *walker)
{
    const dd_tree tree = dd_build_detailed_tree(task, profile);
    dd_walk_tree(&tree, walker);
    return DD_OK;
}

dd_status dd_walk(const dd_profile *profile, const dd_walker *walker, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, walk_profile(task, profile, walker));
}

const char *dd_metric_name(dd_metric metric)
{
    static const char *const names[] = {"quanta", "call_seqs", "allocs", "words"};
    return DD_NAME_IN(names, metric);
}
