/* What a graph of a valid profile must show, by the rules of docs/graph.md. */
#ifndef FUZZ_PICTURE_H
#define FUZZ_PICTURE_H

#include "report_judges.h"

typedef struct {
    uint64_t count, cost;
    bool damaged, any_negligible;
} left_out;

typedef struct {
    size_t start; /* The head of the outermost clique above that holds the root, or 0. */
    bool drawn, hot, leads_to_damage;
    left_out below;
} planned_box;

typedef struct {
    const figures *f;
    dd_graph_query query;
    uint32_t half_percents; /* The query's least share. */
    bool is_root[MOST_IDS]; /* By PS. */

    size_t order[MOST_IDS]; /* The contexts in the order of the walk. */
    size_t ordered;
    uint64_t root_total, costliest_start;
    planned_box boxes[MOST_IDS];
    size_t box_count;
    bool limit_reached;
    left_out all_left_out;
} plan;

/* Fills in the second part of a plan from the first. */
void plan_picture(plan *p, const report_trial *t);

/* The cost in and below a context. */
static inline uint64_t subtree_cost(const plan *p, size_t context)
{
    return p->f->contexts[context].subtree.of[p->query.metric];
}

#endif
