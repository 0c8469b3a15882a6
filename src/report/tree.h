/* What the walk works out before it starts, so that a report can walk several times. */
#ifndef DD_REPORT_TREE_H
#define DD_REPORT_TREE_H

#include "report/costs.h"

typedef struct {
    dd_cost total;
    uint64_t calls;
    uint32_t size;
    uint32_t head;
} dd_branch;

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_branch *branches;   /* By node. */
    uint32_t *next_member; /* By node: a list of each clique's members, from the head; 0 ends it. */
    bool repaired;
} dd_tree;

dd_tree dd_grow_tree(dd_task *task, const dd_profile *profile);

/* Abandons the task if the walker stops. */
void dd_walk_tree(const dd_tree *tree, const dd_walker *walker);

#endif
