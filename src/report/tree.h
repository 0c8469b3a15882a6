/* What the walk works out before it starts, so that a report can walk several times. */
#ifndef DD_REPORT_TREE_H
#define DD_REPORT_TREE_H

#include "data/model.h"
#include "deepdata/walk.h"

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

static inline void dd_add_cost(dd_cost *sum, const dd_cost *cost)
{
    for (size_t i = 0; i < DD_METRIC_COUNT; i++) {
        sum->of[i] += cost->of[i];
    }
}

static inline dd_cost dd_cost_at(const dd_profile *profile, uint32_t entry)
{
    const dd_counters counters = dd_counters_at(profile, entry);
    const uint32_t *c = counters.of;
    return (dd_cost){{c[DD_QUANTA], c[DD_CALL_SEQS], c[DD_ALLOCS], c[DD_WORDS]}};
}

/* The calls along one of the pool's calls, with a wrapped port count undone. */
static inline uint64_t dd_calls_along(const dd_profile *profile, uint32_t caller, uint32_t call)
{
    const dd_counters c = dd_counters_at(profile, call);
    const int64_t sum = dd_calls(c.of, dd_counting_at(profile, caller, call, &c));
    return sum >= 0 ? (uint64_t)sum : (uint32_t)sum;
}

#endif
