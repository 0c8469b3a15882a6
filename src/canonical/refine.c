/* Splits ties by colour refinement: step 3 of spec/canonical.md. A vertex that decided arcs lead to
 * is identified by its number. Every other vertex gets a colour, which is a hash of the vertices
 * above and below it. Colours only choose an order, so a collision cannot make the bytes wrong. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/output.h"
#include "canonical/order_graph.h"

enum {
    MOST_ROUNDS = 16
};

typedef struct {
    uint32_t vertex;
    uint32_t level; /* The distance in arcs from the nearest numbered vertex. */
    uint64_t colour;
    uint64_t next; /* sweep_down sums the sources here; sweep_up puts the new colour. */
} coloured_vertex;

typedef struct {
    dd_order_graph *graph;
    uint32_t *numbers;         /* By vertex; 0 if it is unnumbered. */
    uint32_t *index;           /* By vertex: its index in `coloured`, or 0 if it has none. */
    coloured_vertex *coloured; /* Item 0 is unused. */
    uint32_t coloured_count;
    uint32_t *by_level; /* The indices in `coloured` of the vertices still unnumbered. */
    uint32_t level_count;
} refiner;

__attribute__((flatten)) uint64_t dd_mix(uint64_t hash, uint64_t word)
{
    uint8_t bytes[sizeof word];
    dd_put_u64(bytes, word);
    return XXH64(bytes, sizeof bytes, hash);
}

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

/* Returns NULL for a numbered vertex. */
static coloured_vertex *if_unnumbered(const refiner *r, uint32_t vertex)
{
    return r->numbers[vertex] == 0 ? &r->coloured[r->index[vertex]] : NULL;
}

static void reach_targets(refiner *r, uint32_t from, uint32_t level)
{
    dd_task *task = r->graph->task;
    for (uint32_t at = r->graph->first[from]; at < r->graph->first[from + 1]; at++) {
        const uint32_t v = dd_target_at(r->graph, at);
        if (r->numbers[v] == 0 && r->index[v] == 0) {
            r->index[v] = ++r->coloured_count;
            r->coloured =
                dd_grow(task, r->coloured, (size_t)r->coloured_count + 1, sizeof *r->coloured);
            r->coloured[r->coloured_count] =
                (coloured_vertex){.vertex = v, .colour = first_colour(r->graph, v)};
        }
        if (r->numbers[v] == 0 && r->coloured[r->index[v]].level == 0) {
            r->coloured[r->index[v]].level = level;
            r->by_level =
                dd_grow(task, r->by_level, (size_t)r->level_count + 1, sizeof *r->by_level);
            r->by_level[r->level_count++] = r->index[v];
        }
    }
}

/* The walk starts at the ties, since no other arc leads from a numbered vertex to an unnumbered. */
static void find_levels(refiner *r)
{
    for (uint32_t i = 1; i <= r->coloured_count; i++) {
        r->coloured[i].level = 0;
        r->coloured[i].next = 0;
    }
    r->level_count = 0;
    for (size_t i = 0; i < r->graph->tied_count; i++) {
        if (r->numbers[r->graph->tied[i]] != 0) {
            reach_targets(r, r->graph->tied[i], 1);
        }
    }
    for (uint32_t i = 0; i < r->level_count; i++) {
        const coloured_vertex from = r->coloured[r->by_level[i]];
        reach_targets(r, from.vertex, from.level + 1);
    }
}

/* Adds a vertex's value to its unnumbered targets: those at a deeper level, or else the others. */
static void send_value(const refiner *r, uint32_t from, uint32_t level, uint64_t value, bool deeper)
{
    uint32_t place = 0;
    for (uint32_t at = r->graph->first[from]; at < r->graph->first[from + 1]; at++) {
        place = dd_place_of(r->graph, from, at, place);
        coloured_vertex *to = if_unnumbered(r, dd_target_at(r->graph, at));
        if (to != NULL && (to->level > level) == deeper) {
            to->next += dd_mix(value, place);
        }
    }
}

static void sweep_down(const refiner *r)
{
    for (size_t i = 0; i < r->graph->tied_count; i++) {
        const uint32_t v = r->graph->tied[i];
        if (r->numbers[v] != 0) {
            send_value(r, v, 0, r->numbers[v], true);
        }
    }
    for (uint32_t i = 0; i < r->level_count; i++) {
        const coloured_vertex *v = &r->coloured[r->by_level[i]];
        send_value(r, v->vertex, v->level, v->colour, false);
    }
    for (uint32_t i = 0; i < r->level_count; i++) {
        coloured_vertex *v = &r->coloured[r->by_level[i]];
        v->colour = dd_mix(v->colour, v->next);
        send_value(r, v->vertex, v->level, v->colour, true);
    }
}

static uint64_t sum_of_targets(const refiner *r, const coloured_vertex *from)
{
    uint64_t sum = 0;
    uint32_t place = 0;
    for (uint32_t at = r->graph->first[from->vertex]; at < r->graph->first[from->vertex + 1];
         at++) {
        place = dd_place_of(r->graph, from->vertex, at, place);
        const uint32_t target = dd_target_at(r->graph, at);
        const coloured_vertex *to = if_unnumbered(r, target);
        const uint64_t value = to == NULL                ? r->numbers[target]
                               : to->level > from->level ? to->next
                                                         : to->colour;
        sum += dd_mix(value, place);
    }
    return sum;
}

static void sweep_up(const refiner *r)
{
    for (uint32_t i = r->level_count; i-- > 0;) {
        coloured_vertex *v = &r->coloured[r->by_level[i]];
        v->next = dd_mix(v->colour, sum_of_targets(r, v));
    }
    for (uint32_t i = 0; i < r->level_count; i++) {
        r->coloured[r->by_level[i]].colour = r->coloured[r->by_level[i]].next;
    }
}

static int compare_targets(const void *context, uint32_t a, uint32_t b)
{
    const refiner *r = context;
    const uint32_t x = r->graph->target[a];
    const uint32_t y = r->graph->target[b];
    if (r->numbers[x] != 0 || r->numbers[y] != 0) {
        return dd_compare_numbers(r->numbers[x], r->numbers[y]);
    }
    return dd_compare_numbers(if_unnumbered(r, x)->colour, if_unnumbered(r, y)->colour);
}

static bool split_ties_of(refiner *r, uint32_t vertex)
{
    dd_order_graph *graph = r->graph;
    bool tied = false;
    for (uint32_t from = graph->first[vertex], to = 0; from < graph->first[vertex + 1]; from = to) {
        to = dd_tie_end(graph, vertex, from);
        tied |= to - from > 1 && dd_sort_arcs(graph, from, to, compare_targets, r);
    }
    return tied;
}

static void split_ties(refiner *r)
{
    dd_order_graph *graph = r->graph;
    size_t still_tied = 0;
    for (size_t i = 0; i < graph->tied_count; i++) {
        if (split_ties_of(r, graph->tied[i])) {
            graph->tied[still_tied++] = graph->tied[i];
        }
    }
    graph->tied_count = still_tied;
}

static void refine(refiner *r)
{
    dd_number_vertices(r->graph, r->numbers);
    find_levels(r);
    sweep_down(r);
    sweep_up(r);
    split_ties(r);
}

static bool settle_by_search(refiner *r)
{
    dd_number_vertices(r->graph, r->numbers);
    const bool finished = dd_number_by_search(r->graph, r->numbers);
    if (finished) {
        split_ties(r);
    }
    return finished;
}

uint32_t dd_settle_ties(dd_order_graph *graph)
{
    if (graph->tied_count == 0) {
        return 0;
    }
    refiner r = {.graph = graph,
                 .numbers = dd_alloc(graph->task, (size_t)graph->top + 1, sizeof *r.numbers),
                 .index = dd_alloc(graph->task, (size_t)graph->top + 1, sizeof *r.index),
                 .coloured = dd_alloc(graph->task, 1, sizeof *r.coloured)};
    uint32_t unsettled = 0;
    int round = 0;
    do {
        refine(&r);
        unsettled = dd_find_unexchangeable(graph);
    } while (unsettled != 0 && ++round < MOST_ROUNDS);
    if (unsettled != 0 && settle_by_search(&r)) {
        unsettled = 0;
    }
    dd_free(r.numbers);
    dd_free(r.index);
    dd_free(r.coloured);
    dd_free(r.by_level);
    return unsettled;
}
