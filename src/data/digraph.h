/* A directed graph in two arrays, and its strongly connected components. */
#ifndef DD_DATA_DIGRAPH_H
#define DD_DATA_DIGRAPH_H

#include "base/task.h"

/* The arcs of vertex v are first[v] up to first[v + 1]. */
typedef struct {
    uint32_t vertex_count;
    uint32_t *first;
    uint32_t *target;
} dd_digraph;

/* Cliques count from 0, and an arc between two of them always leads to the lower. */
typedef struct {
    uint32_t count;
    uint32_t *of;      /* By vertex. */
    uint32_t *members; /* All vertices, clique by clique. */
} dd_cliques;

dd_cliques dd_find_cliques(dd_task *task, const dd_digraph *graph);

void dd_digraph_free(dd_digraph *graph);
void dd_cliques_free(dd_cliques *cliques);

#endif
