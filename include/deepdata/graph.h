/* Drawing the calling contexts of a profile. See docs/graph.md. */
#ifndef DEEPDATA_GRAPH_H
#define DEEPDATA_GRAPH_H

#include "walk.h"

typedef struct dd_graph_notes dd_graph_notes; /* In graph_notes.h. */

typedef struct {
    bool as_tree;     /* Indented text, not DOT. */
    dd_metric metric; /* The cost to show and to prune by. */
    const char *root; /* A name as for dd_find_procedures; NULL for the program's root. */
    uint32_t depth;   /* The levels to draw below `root`; UINT32_MAX for all. */
    /* How many contexts to choose by cost, or 0 for all. As many again may be drawn to show
     * damage. */
    uint32_t limit;
    /* Contexts below this percentage of `root`'s total are drawn only to show damage. */
    double min_share;
    DD_RESERVED(15, 11);
    dd_graph_notes *notes; /* Filled in unless it is NULL. */
} dd_graph_query;

/* Checks `input` as dd_validate does, and draws it. With DD_INVALID it draws what dd_repair would
 * keep, if anything. Returns DD_NOT_FOUND if the file is valid and `root` names no procedure that
 * ran, or those of several modules. */
DD_API dd_status dd_draw_graph(dd_bytes input, const dd_graph_query *query, dd_sink sink,
                               dd_findings *findings, const dd_options *options);

#endif
