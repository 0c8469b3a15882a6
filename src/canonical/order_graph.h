/* The PDs and PSs of a profile as one graph whose arcs are sorted by content: step 2 of
 * spec/canonical.md. A PD's vertex is its id. The vertices of the PSs follow, and the last vertex
 * is the top, from which all others can be reached. */
#ifndef DD_CANONICAL_ORDER_GRAPH_H
#define DD_CANONICAL_ORDER_GRAPH_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/sort.h"
#include "canonical/canonical.h"

/* A tie is a run of arcs that no sort has told apart and that do not all have one target. */
enum {
    DD_DECIDED,
    DD_TIE_START,
    DD_TIE_REST
};

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_ranks ranks;
    uint32_t top;
    uint32_t *first;  /* By vertex: the position of its first arc. */
    uint32_t *target; /* By position. */
    uint32_t *arcs;   /* By position: a CSD's index in `profile->entries`. See dd_target_of. */
    uint8_t *tie;     /* By position. */
    uint32_t arc_count;
    uint32_t *weight; /* By PD, while building. It spares most large ties from refinement. */
} dd_order_graph;

dd_order_graph dd_build_order_graph(dd_task *task, const dd_profile *profile);
void dd_order_graph_free(dd_order_graph *graph);

/* Returns a zeroed array that any vertex can index. */
static inline void *dd_alloc_by_vertex(const dd_order_graph *graph, size_t item_size)
{
    return dd_alloc(graph->task, (size_t)graph->top + 1, item_size);
}

/* An item of `arcs` that is not a CSD is its target plus the number of entries. */
static inline uint32_t dd_target_of(const dd_order_graph *graph, uint32_t arc)
{
    const dd_profile *p = graph->profile;
    return arc < p->used.entries ? dd_callee_at(p, arc) : arc - p->used.entries;
}

/* Returns the id of the vertex's PS, or 0 if the vertex is a PD or the top. */
static inline uint32_t dd_ps_at(const dd_order_graph *graph, uint32_t vertex)
{
    const uint32_t pds = dd_last(graph->profile, DD_PD);
    return vertex > pds && vertex != graph->top ? vertex - pds : 0;
}

/* Returns the position of a PD's first CSD, which comes after any arc to the PD's PS. */
static inline uint32_t dd_first_csd(const dd_order_graph *graph, uint32_t pd)
{
    return graph->first[pd + 1] - graph->profile->pd[pd].entries.count;
}

/* Returns an arc's place in its vertex, given that of the arc before it. */
static inline uint32_t dd_place_of(const dd_order_graph *graph, uint32_t vertex, uint32_t at,
                                   uint32_t previous)
{
    return graph->tie[at] == DD_TIE_REST ? previous : at - graph->first[vertex];
}

/* Returns the position after the tie, or the decided arc, that starts at `at`. */
static inline uint32_t dd_tie_end(const dd_order_graph *graph, uint32_t at)
{
    while (++at < graph->arc_count && graph->tie[at] == DD_TIE_REST) {
    }
    return at;
}

/* Compares two vertices in all but the targets of their arcs. The context is the graph. */
int dd_compare_content(const void *context, uint32_t a, uint32_t b);

/* Sorts the arcs at the positions from `start` to `end`, and marks the ties that remain among
 * them. `compare` is given two items of `arcs`. */
void dd_sort_arcs(dd_order_graph *graph, uint32_t start, uint32_t end, dd_comparison *compare,
                  const void *context);

/* Numbers from 1 the vertices that decided arcs lead to from the top. The rest get 0. */
void dd_number_vertices(const dd_order_graph *graph, uint32_t *numbers);

/* The hash that the specification calls `mix`. */
__attribute__((flatten)) static inline uint64_t dd_mix(uint64_t hash, uint64_t word)
{
    uint8_t bytes[sizeof word];
    dd_put_u64(bytes, word);
    return XXH64(bytes, sizeof bytes, hash);
}

/* refine.c: steps 3 to 5. Returns 0 once no order of the remaining ties can change the bytes, and
 * otherwise the target of an arc in a tie that could not be settled. */
uint32_t dd_settle_ties(dd_order_graph *graph);

/* exchange.c: step 4. Returns 0 if each tied arc can be exchanged with the next, and otherwise the
 * target of an arc that cannot. */
uint32_t dd_find_unexchangeable(const dd_order_graph *graph);

/* search.c: step 5. Numbers the vertices that dd_number_vertices left at 0. Returns false, and
 * leaves meaningless numbers, if that costs more than the budget. */
bool dd_number_by_search(const dd_order_graph *graph, uint32_t *numbers);

#endif
