#include "report/tree.h"

#include "data/cliques.h"
#include "data/lookup.h"

/* Gives each PD its own cost and calls. */
static void credit_callees(const dd_tree *t)
{
    const dd_profile *p = t->profile;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            const dd_csd_figures csd = dd_figures_at(p, pd, i, t->repaired);
            dd_branch *callee = &t->branches[dd_callee_at(p, i)];
            dd_add_cost(&callee->total, &csd.cost);
            callee->calls += csd.calls;
        }
    }
}

static void take_in(dd_branch *branch, const dd_branch *child)
{
    dd_add_cost(&branch->total, &child->total);
    branch->size += child->size;
}

/* The cliques that a PD calls must be summed already. */
static void sum_member(const dd_tree *t, const uint32_t *heads, uint32_t pd)
{
    const dd_profile *p = t->profile;
    const uint32_t head = heads[pd];
    dd_branch *branch = &t->branches[pd];
    branch->head = head;
    branch->size++;
    for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
        if (heads[dd_callee_at(p, i)] != head) {
            take_in(branch, &t->branches[dd_callee_at(p, i)]);
        }
    }
    if (pd != head) {
        take_in(&t->branches[head], branch);
        t->next_member[pd] = t->next_member[head];
        t->next_member[head] = pd;
    }
}

dd_tree dd_grow_tree(dd_task *task, const dd_profile *profile)
{
    const size_t rows = (size_t)dd_last(profile, DD_PD) + 1;
    dd_rows finished = {0};
    const dd_cliques cliques = dd_find_cliques(task, profile, dd_root(profile), &finished);
    const dd_tree t = {.task = task,
                       .profile = profile,
                       .repaired = dd_has_placeholders(profile),
                       .branches = dd_alloc(task, rows, sizeof *t.branches),
                       .next_member = dd_alloc(task, rows, sizeof *t.next_member)};
    credit_callees(&t);
    for (uint32_t i = 0; i < finished.count; i++) {
        sum_member(&t, cliques.head, finished.items[i]);
    }
    dd_free(cliques.head);
    dd_free(finished.items);
    return t;
}
