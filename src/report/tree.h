/* What the walk works out before it starts, so that a report can walk several times. */
#ifndef DD_REPORT_TREE_H
#define DD_REPORT_TREE_H

#include "report/costs.h"

/* A PD and all that is below it in the tree. Its children are the other members of its clique, if
 * it is the head, and then the heads of the cliques that it calls. */
typedef struct {
    dd_cost total;  /* What the walk calls `clique_total`. */
    uint64_t calls; /* To the PD itself. */
    uint32_t size;  /* In PDs. */
    uint32_t head;
    uint32_t first_child; /* 0 ends the list of children. */
    uint32_t next_sibling;
} dd_subtree;

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_subtree *subtrees; /* By PD. */
    dd_ports *ports;      /* By PD; NULL unless the tree is detailed. */
    bool repaired;
} dd_tree;

/* Only the walk of a detailed tree gives port counts and coverage points, which few reports need.
 */
dd_tree dd_build_tree(dd_task *task, const dd_profile *profile);
dd_tree dd_build_detailed_tree(dd_task *task, const dd_profile *profile);

/* Whether a PD heads a clique that has other members. */
static inline bool dd_heads_others(const dd_tree *tree, uint32_t pd)
{
    return tree->subtrees[tree->subtrees[pd].first_child].head == pd;
}

/* Abandons the task if the walker stops. */
void dd_walk_tree(const dd_tree *tree, const dd_walker *walker);

#endif
