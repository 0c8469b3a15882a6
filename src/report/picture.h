/* The part of a profile's graph that is to be drawn. */
#ifndef DD_REPORT_PICTURE_H
#define DD_REPORT_PICTURE_H

#include "base/output.h"
#include "deepdata/caveats.h"
#include "deepdata/graph.h"
#include "report/tree.h"

/* PDs that are not drawn, and their cost. */
typedef struct {
    uint64_t count;
    uint64_t cost;
    bool damaged;
    bool any_negligible; /* Some cost less than the query's least share. */
} dd_left_out;

typedef struct {
    uint32_t id;
    uint32_t head;
    uint32_t clique_size;
    uint32_t level;
    bool damaged;
    bool is_hot;              /* It is on the path that always takes the costliest way down. */
    uint32_t costliest_below; /* The index of a box one level down; 0 if there is none. */
    uint64_t calls;
    uint64_t own;
    uint64_t total;
    uint64_t at_most; /* The cost in and below its clique. */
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
    const dd_graph_query *query;
    const char *const *names; /* By PS. */
    uint64_t whole;           /* The program's cost. */
    uint64_t root_cost;       /* The total of the query's root. */
    bool invalid;             /* The profile is what repair would keep of an invalid file. */
    dd_caveats caveats;
    dd_box *boxes; /* In the order of the walk. */
    uint32_t box_count;
    dd_arrow *arrows;
    uint32_t arrow_count;
    dd_left_out left_out;
    bool limit_reached;
} dd_picture;

static inline const char *dd_name_in(const dd_picture *p, uint32_t pd)
{
    return p->names[p->profile->pd[pd].ps];
}

/* choose.c. It leaves `names` and `caveats` to the caller. `is_root` is by PS, and NULL if the
 * query has no root. `at_fault` may be NULL. */
dd_picture dd_choose_picture(const dd_tree *tree, const bool *is_root, const bool *at_fault,
                             const dd_graph_query *query);

/* draw_dot.c and draw_tree.c */
void dd_append_dot(dd_output *out, const dd_picture *p);
void dd_append_tree(dd_output *out, const dd_picture *p);

/* draw_words.c */

/* A cost as a fraction of the root's, from 0 to 1. */
double dd_heat(const dd_picture *p, uint64_t cost);

void dd_append_count(dd_output *out, uint64_t count, const char *noun);
void dd_append_cost(dd_output *out, const dd_picture *p, const char *lead, uint64_t cost);
void dd_append_box_costs(dd_output *out, const dd_picture *p, const dd_box *box,
                         const char *separator);
void dd_append_left_out(dd_output *out, const dd_picture *p, dd_left_out left);
void dd_append_caption(dd_output *out, const dd_picture *p, const char *line_end);

/* Whole lines, or nothing. */
typedef struct {
    char text[DD_CAVEAT_CAPACITY + 80];
} dd_warnings;

dd_warnings dd_warnings_for(const dd_picture *p);

#endif
