/* What the walk works out before it starts, so that a report can walk several times. */
#ifndef DD_REPORT_TREE_H
#define DD_REPORT_TREE_H

#include "report/costs.h"

/* A PD and all that is below it in the tree. */
typedef struct {
    dd_cost total;
    uint64_t calls; /* To the PD itself. */
    uint32_t size;  /* In PDs. */
    uint32_t head;
} dd_subtree;

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_subtree *subtrees;  /* By PD. */
    uint32_t *next_member; /* By PD: a list of each clique's members, from the head; 0 ends it. */
    bool repaired;
} dd_tree;

dd_tree dd_build_tree(dd_task *task, const dd_profile *profile);

/* Abandons the task if the walker stops. */
void dd_walk_tree(const dd_tree *tree, const dd_walker *walker);

#endif
