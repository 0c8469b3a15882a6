/* Makes the cliques a tree under a proper root. No edge is dropped or copied: one that may not
 * keep its callee gets an empty node of the same procedure, so its counts stay where they were. */
#include "data/label.h"
#include "repair/wreck.h"

static bool has_root_shape(const dd_profile *p, uint32_t node)
{
    const dd_proc *proc = dd_proc_of(p, node);
    return proc->sites.count == 1 && dd_site_of(p, proc, 0)->kind == DD_CALLBACK;
}

static bool is_proper_root(const dd_profile *p, uint32_t node)
{
    return has_root_shape(p, node) && dd_is_root_label(&dd_proc_of(p, node)->label);
}

static bool is_called(const dd_profile *p, uint32_t node)
{
    bool called = false;
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        called |= p->edges[id].callee == node;
    }
    return called;
}

static uint32_t find_root(dd_wreck *w)
{
    dd_profile *p = w->profile;
    const uint32_t stated = dd_root(p);
    const bool plausible = has_root_shape(p, stated) && !is_called(p, stated);
    dd_proc *proc = dd_proc_of(p, stated);
    if (plausible && dd_origin(w, DD_PS, p->nodes[stated].proc) == 0) {
        dd_note_fix(w->journal, FIX_ROOT_LABEL, dd_origin(w, DD_PD, stated));
        proc->label = dd_root_label();
        proc->file = proc->label.module;
        dd_site_of(p, proc, 0)->goal_path.size = 0;
        return stated;
    }
    dd_note_fix(w->journal, FIX_ROOT, dd_totals_offset(&p->header));
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        if (is_proper_root(p, id)) {
            return id;
        }
    }
    const uint32_t root = dd_new_proc_and_node(w, dd_root_label(), true);
    if (plausible) { /* The old root stays, empty, as evidence of its label. */
        p->nodes[root].calls = p->nodes[stated].calls;
        p->nodes[stated].calls.count = 0;
        for (uint32_t i = p->nodes[root].calls.first; i < dd_run_end(p->nodes[root].calls); i++) {
            w->caller[p->calls[i].edge] = root;
        }
    }
    return root;
}

static void redirect(dd_wreck *w, uint32_t edge, dd_fix fix)
{
    dd_profile *p = w->profile;
    const uint32_t node = dd_new_id(w, DD_PD);
    dd_fit_node(w, node, p->nodes[p->edges[edge].callee].proc);
    p->edges[edge].callee = node;
    dd_note_fix(w->journal, fix, dd_origin(w, DD_CSD, edge));
}

static bool is_live(const dd_wreck *w, uint32_t edge)
{
    return w->profile->edges[edge].callee != 0 && w->caller[edge] != DD_DROPPED;
}

typedef struct {
    dd_digraph graph;
    dd_cliques cliques;
    bool *reached; /* By clique: whether the root leads to it. NULL until that matters. */
} survey;

static bool is_reached(const dd_wreck *w, survey *s, uint32_t node)
{
    const uint32_t *clique = s->cliques.of;
    if (s->reached == NULL) {
        s->reached = dd_alloc(w->task, s->cliques.count, sizeof *s->reached);
        s->reached[clique[dd_root(w->profile)]] = true;
        for (uint32_t i = s->graph.vertex_count; i-- > 0;) {
            const uint32_t v = s->cliques.members[i];
            for (uint32_t arc = s->graph.first[v]; arc < s->graph.first[v + 1]; arc++) {
                s->reached[clique[s->graph.target[arc]]] |= s->reached[clique[v]];
            }
        }
    }
    return s->reached[clique[node]];
}

/* An entry from the root's side is best, and then the one that stands first in the file, as the
 * true entry does in the runtime's order. */
static bool is_better_entry(const dd_wreck *w, survey *s, uint32_t a, uint32_t b)
{
    const bool a_reached = is_reached(w, s, w->caller[a]);
    const bool b_reached = is_reached(w, s, w->caller[b]);
    return a_reached != b_reached ? a_reached : dd_origin(w, DD_CSD, a) < dd_origin(w, DD_CSD, b);
}

/* By clique: the one edge that is left to enter it; 0 if none does. */
static uint32_t *choose_entries(dd_wreck *w, survey *s)
{
    const dd_cliques *cliques = &s->cliques;
    const dd_profile *p = w->profile;
    uint32_t *entries = dd_alloc(w->task, cliques->count, sizeof *entries);
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        const uint32_t clique = cliques->of[p->edges[id].callee];
        if (!is_live(w, id) || clique == cliques->of[w->caller[id]]) {
            continue;
        }
        const uint32_t rival = entries[clique];
        entries[clique] = rival == 0 || is_better_entry(w, s, id, rival) ? id : rival;
        if (rival != 0) {
            redirect(w, entries[clique] == id ? rival : id, FIX_SECOND_ENTRY);
        }
        if (w->caller[id] == 0) {
            dd_push_id(w->task, &w->orphans, &w->orphan_count, id);
            dd_note_fix(w->journal, FIX_UNOWNED_EDGE, dd_origin(w, DD_CSD, id));
        }
    }
    return entries;
}

/* The new edge has no counts, because the file gives none. */
static void adopt_unentered(dd_wreck *w, const dd_cliques *cliques, uint32_t *entries,
                            uint32_t node_count)
{
    for (uint32_t id = 1; id < node_count; id++) {
        uint32_t *entry = &entries[cliques->of[id]];
        if (*entry == 0 && id != dd_root(w->profile)) {
            *entry = dd_new_id(w, DD_CSD);
            w->profile->edges[*entry].callee = id;
            dd_push_id(w->task, &w->orphans, &w->orphan_count, *entry);
            dd_note_fix(w->journal, FIX_UNREACHABLE, dd_origin(w, DD_PD, id));
        }
    }
}

void dd_relink(dd_wreck *w)
{
    dd_profile *p = w->profile;
    if (!is_proper_root(p, dd_root(p))) {
        p->header.root = find_root(w);
    }
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        if (p->edges[id].callee == dd_root(p) && is_live(w, id)) {
            redirect(w, id, FIX_ROOT_CALLED);
        }
    }
    survey s = {.graph = dd_digraph_of(w->task, p)};
    s.cliques = dd_find_cliques(w->task, &s.graph);
    uint32_t *entries = choose_entries(w, &s);
    adopt_unentered(w, &s.cliques, entries, s.graph.vertex_count);
    dd_free(entries);
    dd_free(s.reached);
    dd_digraph_free(&s.graph);
    dd_cliques_free(&s.cliques);
}

/* Adds edges to the first slot of a node that has no other. */
static void add_calls(dd_wreck *w, uint32_t node, const uint32_t *edges, size_t count)
{
    dd_profile *p = w->profile;
    const dd_run old = p->nodes[node].calls;
    const dd_run calls = dd_take_run(w->task, &p->used.calls, old.count + count);
    p->calls = dd_grow(w->task, p->calls, p->used.calls, sizeof *p->calls);
    for (uint32_t i = 0; i < calls.count; i++) {
        p->calls[calls.first + i] =
            i < old.count ? p->calls[old.first + i] : (dd_call){edges[i - old.count], 0};
    }
    p->nodes[node].calls = calls;
}

void dd_hang_orphans(dd_wreck *w)
{
    if (w->orphan_count == 0) {
        return;
    }
    const uint32_t node =
        dd_new_proc_and_node(w, dd_placeholder_label(w, "placeholder_for_lost_callers"), true);
    const uint32_t edge = dd_new_id(w, DD_CSD);
    w->profile->edges[edge].callee = node;
    add_calls(w, node, w->orphans, w->orphan_count);
    add_calls(w, dd_root(w->profile), &edge, 1);
}
