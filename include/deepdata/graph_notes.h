/* What dd_draw_graph tells its caller beside the picture. */
#ifndef DEEPDATA_GRAPH_NOTES_H
#define DEEPDATA_GRAPH_NOTES_H

#include "caveats.h"
#include "graph.h"
#include "procedure.h"

/* Always call dd_candidates_free on `candidates` afterwards. */
struct dd_graph_notes {
    bool has_graph; /* If not, all the rest is 0. */
    bool drawn;     /* If not, the query's root is to blame, and `candidates` says why. */
    uint64_t whole; /* The program's cost in the query's metric. */
    dd_caveats caveats;
    dd_candidates candidates;
    DD_RESERVED(8, 4);
};

#endif
