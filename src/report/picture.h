/* The part of a profile's graph that is to be drawn. */
#ifndef DD_REPORT_PICTURE_H
#define DD_REPORT_PICTURE_H

#include "base/output.h"
#include "deepdata/report.h"
#include "report/tree.h"

/* PDs that are not drawn, and their cost. */
typedef struct {
    uint64_t count;
    uint64_t cost;
    bool damaged;
} dd_left_out;

typedef struct {
    uint32_t id;
    uint32_t head;
    uint32_t clique_size;
    uint32_t level;
    bool damaged;
    uint64_t calls;
    uint64_t own;
    uint64_t total;
    dd_left_out below;
    dd_run arrows;
} dd_box;

typedef struct {
    uint32_t callee; /* A PD. */
    bool enters;
    uint64_t calls;
    uint64_t cost;
} dd_arrow;

typedef struct {
    const dd_profile *profile;
    const char *metric;
    uint64_t whole; /* The program's cost. */
    bool invalid;   /* The profile is what repair would keep of an invalid file. */
    dd_box *boxes;  /* In the order of the walk. */
    uint32_t box_count;
    dd_arrow *arrows;
    uint32_t arrow_count;
    dd_left_out left_out;
} dd_picture;

/* choose.c. It has no boxes if the query's root never ran. `at_fault` may be NULL. */
dd_picture dd_choose_picture(const dd_tree *tree, const bool *at_fault,
                             const dd_graph_query *query);

#endif
