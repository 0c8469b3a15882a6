/* Splits ties by colour refinement: step 3 of spec/canonical.md. A vertex that decided arcs lead to
 * is identified by its number. Every other vertex gets a colour, which is a hash of the vertices
 * above and below it. Colours only choose an order, so a collision cannot make the bytes wrong. */
#include "canonical/order_graph.h"

enum {
    MOST_ROUNDS = 16
};

#define UNREACHED UINT32_MAX

typedef struct {
    uint64_t colour; /* A numbered vertex has its number here. */
    uint64_t next;   /* sweep_down sums the sources here; sweep_up puts the new colour. */
    uint32_t level;  /* The distance in arcs from the nearest numbered vertex. */
} vertex_state;

typedef struct {
    dd_order_graph *graph;
    uint32_t *numbers;   /* By vertex; 0 if it is unnumbered. */
    vertex_state *state; /* By vertex. */
    uint32_t *by_level;  /* The numbered vertices that have a tie, and then all unnumbered ones. */
    uint32_t count;
} refiner;

static uint64_t first_colour(const dd_order_graph *graph, uint32_t vertex)
{
    const dd_profile *p = graph->profile;
    if (dd_ps_at(graph, vertex) != 0) {
        return dd_mix(1, graph->ranks.rank[dd_ps_at(graph, vertex)]);
    }
    const dd_pd_row *pd = &p->pd[vertex];
    uint64_t hash = dd_mix(2, graph->ranks.rank[pd->ps]);
    for (uint32_t i = 0; i < dd_shape_of(p, vertex)->point_count; i++) {
        hash = dd_mix(hash, dd_coverage_count(p, vertex, i));
    }
    for (uint32_t at = dd_first_csd(graph, vertex); at < graph->first[vertex + 1]; at++) {
        hash = dd_mix(hash, p->entries[graph->arcs[at]].slot);
        for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
            hash = dd_mix(hash, dd_counters_at(p, graph->arcs[at]).of[i]);
        }
    }
    return hash;
}

static bool has_tie(const dd_order_graph *graph, uint32_t vertex)
{
    uint8_t marks = DD_DECIDED;
    for (uint32_t at = graph->first[vertex]; at < graph->first[vertex + 1]; at++) {
        marks |= graph->tie[at];
    }
    return marks != DD_DECIDED;
}

/* Of the numbered vertices, only those with a tie can have an arc to an unnumbered one. */
static void start_round(refiner *r, bool is_first)
{
    dd_number_vertices(r->graph, r->numbers);
    r->count = 0;
    for (uint32_t v = 1; v <= r->graph->top; v++) {
        if (r->numbers[v] == 0) {
            const uint64_t colour = is_first ? first_colour(r->graph, v) : r->state[v].colour;
            r->state[v] = (vertex_state){.colour = colour, .level = UNREACHED};
        } else {
            r->state[v] = (vertex_state){.colour = r->numbers[v]};
            r->by_level[r->count] = v;
            r->count += has_tie(r->graph, v);
        }
    }
}

static void find_levels(refiner *r)
{
    const dd_order_graph *graph = r->graph;
    for (uint32_t i = 0; i < r->count; i++) {
        const uint32_t from = r->by_level[i];
        for (uint32_t at = graph->first[from]; at < graph->first[from + 1]; at++) {
            vertex_state *to = &r->state[graph->target[at]];
            if (to->level == UNREACHED) {
                to->level = r->state[from].level + 1;
                r->by_level[r->count++] = graph->target[at];
            }
        }
    }
}

/* Adds a vertex's colour to its targets at a deeper level, or else to its other targets. */
static void send_colour(const refiner *r, uint32_t vertex, bool deeper)
{
    const dd_order_graph *graph = r->graph;
    const vertex_state from = r->state[vertex];
    uint32_t place = 0;
    for (uint32_t at = graph->first[vertex]; at < graph->first[vertex + 1]; at++) {
        place = dd_place_of(graph, vertex, at, place);
        vertex_state *to = &r->state[graph->target[at]];
        if ((to->level > from.level) == deeper) {
            to->next += dd_mix(from.colour, place);
        }
    }
}

static void sweep_down(const refiner *r)
{
    for (uint32_t v = 1; v < r->graph->top; v++) {
        if (r->numbers[v] == 0) {
            send_colour(r, v, false);
        }
    }
    for (uint32_t i = 0; i < r->count; i++) {
        vertex_state *v = &r->state[r->by_level[i]];
        if (v->level > 0) {
            v->colour = dd_mix(v->colour, v->next);
        }
        send_colour(r, r->by_level[i], true);
    }
}

static uint64_t sum_of_targets(const refiner *r, uint32_t vertex)
{
    const dd_order_graph *graph = r->graph;
    uint64_t sum = 0;
    uint32_t place = 0;
    for (uint32_t at = graph->first[vertex]; at < graph->first[vertex + 1]; at++) {
        place = dd_place_of(graph, vertex, at, place);
        const vertex_state *to = &r->state[graph->target[at]];
        sum += dd_mix(to->level > r->state[vertex].level ? to->next : to->colour, place);
    }
    return sum;
}

static void sweep_up(const refiner *r)
{
    for (uint32_t i = r->count; i-- > 0;) {
        const uint32_t v = r->by_level[i];
        r->state[v].next = dd_mix(r->state[v].colour, sum_of_targets(r, v));
    }
    for (uint32_t v = 1; v < r->graph->top; v++) {
        if (r->numbers[v] == 0) {
            r->state[v].colour = r->state[v].next;
        }
    }
}

static int compare_targets(const void *context, uint32_t a, uint32_t b)
{
    const refiner *r = context;
    const uint32_t x = dd_target_of(r->graph, a);
    const uint32_t y = dd_target_of(r->graph, b);
    const int order = dd_compare_numbers(r->numbers[x], r->numbers[y]);
    return order != 0 ? order : dd_compare_numbers(r->state[x].colour, r->state[y].colour);
}

static void split_ties(const refiner *r)
{
    for (uint32_t at = 0; at < r->graph->arc_count; at++) {
        if (r->graph->tie[at] == DD_TIE_START) {
            const uint32_t end = dd_tie_end(r->graph, at);
            dd_sort_arcs(r->graph, at, end, compare_targets, r);
            at = end - 1;
        }
    }
}

static uint32_t refine_then_search(refiner *r)
{
    uint32_t unsettled = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        start_round(r, round == 0);
        find_levels(r);
        sweep_down(r);
        sweep_up(r);
        split_ties(r);
        unsettled = dd_find_unexchangeable(r->graph);
        if (unsettled == 0) {
            return 0;
        }
    }
    dd_number_vertices(r->graph, r->numbers);
    if (!dd_number_by_search(r->graph, r->numbers)) {
        return unsettled;
    }
    split_ties(r);
    return 0;
}

uint32_t dd_settle_ties(dd_order_graph *graph)
{
    if (memchr(graph->tie, DD_TIE_START, graph->arc_count) == NULL) {
        return 0;
    }
    refiner r = {.graph = graph,
                 .numbers = dd_alloc_by_vertex(graph, sizeof *r.numbers),
                 .state = dd_alloc_by_vertex(graph, sizeof *r.state),
                 .by_level = dd_alloc_by_vertex(graph, sizeof *r.by_level)};
    const uint32_t unsettled = refine_then_search(&r);
    dd_free(r.numbers);
    dd_free(r.state);
    dd_free(r.by_level);
    return unsettled;
}
