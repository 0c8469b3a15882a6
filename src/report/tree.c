#include "report/tree.h"

#include "data/lookup.h"

/* Gives each node its own cost and calls. Returns the head of each clique. */
static uint32_t *credit_callees(const dd_tree *t, const dd_cliques *cliques)
{
    const dd_profile *p = t->profile;
    uint32_t *heads = dd_alloc(t->task, cliques->count, sizeof *heads);
    heads[cliques->of[dd_root(p)]] = dd_root(p);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        const dd_run calls = p->nodes[id].calls;
        for (uint32_t call = calls.first; call < dd_run_end(calls); call++) {
            const dd_edge *edge = dd_edge_of(p, call);
            const dd_cost cost = dd_cost_of(edge);
            dd_add_cost(&t->branches[edge->callee].total, &cost);
            t->branches[edge->callee].calls += dd_calls_along(p, id, call);
            if (cliques->of[edge->callee] != cliques->of[id]) {
                heads[cliques->of[edge->callee]] = edge->callee;
            }
        }
    }
    return heads;
}

static void take_in(dd_branch *branch, const dd_branch *child)
{
    dd_add_cost(&branch->total, &child->total);
    branch->size += child->size;
}

/* The cliques that a node calls must be summed already. */
static void sum_member(const dd_tree *t, const dd_digraph *graph, const dd_cliques *cliques,
                       uint32_t id, uint32_t head)
{
    dd_branch *branch = &t->branches[id];
    branch->head = head;
    branch->size++;
    for (uint32_t arc = graph->first[id]; arc < graph->first[id + 1]; arc++) {
        if (cliques->of[graph->target[arc]] != cliques->of[id]) {
            take_in(branch, &t->branches[graph->target[arc]]);
        }
    }
    if (id != head) {
        take_in(&t->branches[head], branch);
        t->next_member[id] = t->next_member[head];
        t->next_member[head] = id;
    }
}

dd_tree dd_grow_tree(dd_task *task, const dd_profile *profile)
{
    dd_digraph graph = dd_digraph_of(task, profile);
    dd_cliques cliques = dd_find_cliques(task, &graph);
    dd_tree t = {.task = task,
                 .profile = profile,
                 .repaired = dd_has_placeholders(profile),
                 .branches = dd_alloc(task, graph.vertex_count, sizeof *t.branches),
                 .next_member = dd_alloc(task, graph.vertex_count, sizeof *t.next_member)};
    uint32_t *heads = credit_callees(&t, &cliques);
    for (uint32_t i = 0; i < graph.vertex_count; i++) {
        const uint32_t id = cliques.members[i];
        sum_member(&t, &graph, &cliques, id, heads[cliques.of[id]]);
    }
    dd_free(heads);
    dd_cliques_free(&cliques);
    dd_digraph_free(&graph);
    return t;
}
