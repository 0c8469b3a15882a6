/* The unnumbered vertices as the search sees them: each has a class, which stands for its content,
 * and an incidence for each arc that leaves or enters it. */
#ifndef DD_CANONICAL_INCIDENCES_H
#define DD_CANONICAL_INCIDENCES_H

#include "base/output.h"
#include "canonical/order_graph.h"

typedef struct {
    uint32_t other; /* The vertex at the other end of the arc. */
    uint32_t label; /* Twice the arc's place, plus 1 if the arc enters. */
} dd_incidence;

typedef struct {
    const dd_order_graph *graph;
    uint32_t *numbers; /* By vertex; 0 if it is unnumbered. The search changes them. */
    uint32_t *classes; /* By vertex. */
    uint64_t *colours; /* By vertex. */
    uint32_t *first;   /* By vertex: the index of its first incidence. */
    dd_incidence *all;
} dd_incidences;

typedef struct {
    uint32_t *items;
    uint32_t count;
} dd_vertices;

/* `unnumbered` must hold every vertex whose number is 0. It is left in another order. */
dd_incidences dd_build_incidences(const dd_order_graph *graph, uint32_t *numbers,
                                  dd_vertices unnumbered);
void dd_incidences_free(dd_incidences *incidences);

/* Colours the vertices of a component, all of which must be unnumbered. */
void dd_colour_component(const dd_incidences *incidences, dd_vertices component);

/* Appends the description of a numbered vertex. It omits nothing that the file holds of it. */
void dd_describe_vertex(dd_output *out, const dd_incidences *incidences, uint32_t vertex);

#endif
