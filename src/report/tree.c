#include "report/tree.h"

#include "data/cliques.h"
#include "data/lookup.h"

/* Gives each PD its own cost and calls. */
static void sum_csds_by_callee(const dd_tree *t)
{
    const dd_profile *p = t->profile;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            const dd_csd_figures csd = dd_figures_at(p, pd, i, t->repaired);
            dd_subtree *callee = &t->subtrees[dd_callee_at(p, i)];
            dd_add_cost(&callee->total, &csd.cost);
            callee->calls += csd.calls;
        }
    }
}

static void add_subtree(dd_subtree *subtree, const dd_subtree *child)
{
    dd_add_cost(&subtree->total, &child->total);
    subtree->size += child->size;
}

/* The cliques that a PD calls must be summed already. */
static void sum_member(const dd_tree *t, const uint32_t *heads, uint32_t pd)
{
    const dd_profile *p = t->profile;
    const uint32_t head = heads[pd];
    dd_subtree *subtree = &t->subtrees[pd];
    subtree->head = head;
    subtree->size++;
    for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
        if (heads[dd_callee_at(p, i)] != head) {
            add_subtree(subtree, &t->subtrees[dd_callee_at(p, i)]);
        }
    }
    if (pd != head) {
        add_subtree(&t->subtrees[head], subtree);
        t->next_member[pd] = t->next_member[head];
        t->next_member[head] = pd;
    }
}

dd_tree dd_build_tree(dd_task *task, const dd_profile *profile)
{
    const size_t rows = (size_t)dd_last(profile, DD_PD) + 1;
    dd_rows finished = {0};
    const dd_cliques cliques = dd_find_cliques(task, profile, dd_root(profile), &finished);
    const dd_tree t = {.task = task,
                       .profile = profile,
                       .repaired = dd_has_placeholders(profile),
                       .subtrees = dd_alloc(task, rows, sizeof *t.subtrees),
                       .next_member = dd_alloc(task, rows, sizeof *t.next_member)};
    sum_csds_by_callee(&t);
    for (uint32_t i = 0; i < finished.count; i++) {
        sum_member(&t, cliques.head, finished.items[i]);
    }
    dd_free(cliques.head);
    dd_free(finished.items);
    return t;
}
