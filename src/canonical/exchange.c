/* Proves that two tied arcs can be exchanged without changing the bytes: step 4 of
 * spec/canonical.md. The vertices below the two arcs must form pairs of equal content, and no other
 * arc may lead to them.
 *
 * If that holds for each tied arc and the next, it holds again after any such exchange, so every
 * order of the ties gives the same bytes. The paired subgraphs nest, and each is twice the size of
 * any within it, so the work is at most n log n. */
#include "canonical/order_graph.h"

typedef struct {
    const dd_order_graph *graph;
    uint32_t *arcs_in; /* By vertex. */
    uint32_t *partner; /* By vertex; 0 if it has none. */
    uint32_t *paired;  /* One vertex of each pair. */
    size_t pair_count;
    int64_t unfollowed; /* How many arcs into paired vertices the test has not followed. */
} exchange_test;

/* Follows one arc to x and one to y. Returns whether the two vertices can be partners. */
static bool pair(exchange_test *s, uint32_t x, uint32_t y)
{
    if (x == y) {
        return true;
    }
    s->unfollowed -= 2;
    if (s->partner[x] != 0 || s->partner[y] != 0) {
        return s->partner[x] == y;
    }
    s->partner[x] = y;
    s->partner[y] = x;
    s->unfollowed += (int64_t)s->arcs_in[x] + s->arcs_in[y];
    s->paired = dd_grow(s->graph->task, s->paired, s->pair_count + 1, sizeof *s->paired);
    s->paired[s->pair_count++] = x;
    return dd_compare_content(s->graph, x, y) == 0;
}

/* Tests the arcs of `owner` at the positions `at - 1` and `at`. The owner itself must not move. */
static bool can_exchange(exchange_test *s, uint32_t owner, uint32_t at)
{
    const dd_order_graph *graph = s->graph;
    s->pair_count = 0;
    s->unfollowed = 0;
    bool fine = pair(s, graph->target[at - 1], graph->target[at]);
    for (size_t next = 0; fine && next < s->pair_count; next++) {
        const uint32_t x = s->paired[next];
        const uint32_t y = s->partner[x];
        for (uint32_t i = 0; fine && i < graph->first[x + 1] - graph->first[x]; i++) {
            fine = pair(s, graph->target[graph->first[x] + i], graph->target[graph->first[y] + i]);
        }
    }
    fine &= s->partner[owner] == 0;
    for (size_t i = 0; i < s->pair_count; i++) {
        s->partner[s->partner[s->paired[i]]] = 0;
        s->partner[s->paired[i]] = 0;
    }
    return fine && s->unfollowed == 0;
}

static uint32_t first_failure(exchange_test *s)
{
    const dd_order_graph *graph = s->graph;
    uint32_t owner = 1;
    for (uint32_t at = 0; at < graph->arc_count; at++) {
        if (graph->tie[at] == DD_TIE_REST) {
            while (graph->first[owner + 1] <= at) {
                owner++;
            }
            if (!can_exchange(s, owner, at)) {
                return graph->target[at];
            }
        }
    }
    return 0;
}

uint32_t dd_find_unexchangeable(const dd_order_graph *graph)
{
    exchange_test s = {.graph = graph,
                       .arcs_in = dd_alloc_by_vertex(graph, sizeof *s.arcs_in),
                       .partner = dd_alloc_by_vertex(graph, sizeof *s.partner)};
    for (uint32_t at = 0; at < graph->arc_count; at++) {
        s.arcs_in[graph->target[at]]++;
    }
    const uint32_t unsettled = first_failure(&s);
    dd_free(s.arcs_in);
    dd_free(s.partner);
    dd_free(s.paired);
    return unsettled;
}
