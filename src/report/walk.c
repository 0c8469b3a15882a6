#include "report/tree.h"

typedef struct {
    uint32_t id;
    uint32_t next_member;
    uint32_t next_entry;
    uint32_t end;
    uint32_t clique_size;
} frame;

typedef struct {
    const dd_tree *tree;
    const dd_walker *walker;
    frame *stack;
    uint32_t depth;
    uint32_t entered;
    uint32_t *clique_pss;
    /* These are reused, since zeroing their reserved space for each callback is slow. */
    dd_context context;
    dd_context_call call;
} walk;

static bool enters_clique(const dd_tree *t, uint32_t caller, uint32_t callee)
{
    return t->subtrees[callee].head != t->subtrees[caller].head;
}

static void describe_clique(walk *w, dd_context *c)
{
    const dd_tree *t = w->tree;
    for (uint32_t member = c->id; member != 0; member = t->next_member[member]) {
        w->clique_pss =
            dd_grow(t->task, w->clique_pss, (size_t)c->clique_size + 1, sizeof(uint32_t));
        w->clique_pss[c->clique_size++] = t->profile->pd[member].ps;
        if (member != c->id) {
            dd_subtract_cost(&c->own, &t->subtrees[member].total);
        }
    }
    c->clique_procs = w->clique_pss;
}

/* Own costs are not stored: they are what the subtrees below leave of the total. */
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
    c->own = subtree->total;
    c->total = subtree->total;
    c->calls_made = 0;
    c->clique_size = 0;
    c->clique_procs = NULL;
    for (uint32_t i = pd->entries.first; i < dd_run_end(pd->entries); i++) {
        const uint32_t callee = dd_callee_at(t->profile, i);
        c->calls_made += dd_figures_at(t->profile, id, i, t->repaired).calls;
        if (enters_clique(t, id, callee)) {
            dd_subtract_cost(&c->own, &t->subtrees[callee].total);
        }
    }
    if (id == c->head || w->depth == 0) {
        describe_clique(w, c);
    } else {
        c->clique_size = w->stack[w->depth - 1].clique_size;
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
        const bool enters = enters_clique(t, caller->id, callee);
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
    const dd_run entries = t->profile->pd[id].entries;
    w->stack = dd_grow(t->task, w->stack, (size_t)w->depth + 1, sizeof *w->stack);
    w->stack[w->depth++] = (frame){id, id == context->head ? t->next_member[id] : 0, entries.first,
                                   dd_run_end(entries), context->clique_size};
}

/* The next PD that is below the one on top of the stack, or 0. */
static uint32_t next_child(const dd_tree *t, frame *top)
{
    const uint32_t member = top->next_member;
    if (member != 0) {
        top->next_member = t->next_member[member];
        return member;
    }
    while (top->next_entry < top->end) {
        const uint32_t callee = dd_callee_at(t->profile, top->next_entry++);
        if (enters_clique(t, top->id, callee)) {
            return callee;
        }
    }
    return 0;
}

void dd_walk_tree(const dd_tree *tree, const dd_walker *walker)
{
    walk w = {.tree = tree, .walker = walker};
    enter(&w, dd_root(tree->profile));
    while (w.depth > 0) {
        const uint32_t child = next_child(tree, &w.stack[w.depth - 1]);
        if (child != 0) {
            enter(&w, child);
            continue;
        }
        w.depth--;
        if (walker->leave != NULL) {
            walker->leave(walker->context, w.stack[w.depth].id);
        }
    }
    dd_free(w.stack);
    dd_free(w.clique_pss);
}

static dd_status walk_profile(dd_task *task, const dd_profile *profile, const dd_walker *walker)
{
    const dd_tree tree = dd_build_tree(task, profile);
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
