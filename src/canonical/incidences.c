#include "canonical/incidences.h"

#include "base/sort.h"

enum {
    COLOUR_ROUNDS = 4
};

static uint32_t *find_classes(const dd_order_graph *graph, dd_vertices vertices)
{
    uint32_t *classes = dd_alloc_by_vertex(graph, sizeof *classes);
    uint32_t *v = vertices.items;
    dd_sort(graph->task, v, vertices.count, dd_compare_content, graph);
    for (uint32_t i = 1; i < vertices.count; i++) {
        classes[v[i]] = dd_compare_content(graph, v[i - 1], v[i]) == 0 ? classes[v[i - 1]] : i;
    }
    return classes;
}

static void add_incidence(const dd_incidences *incidences, uint32_t vertex, dd_incidence incidence)
{
    if (incidences->numbers[vertex] != 0) {
        return;
    }
    if (incidences->all == NULL) {
        incidences->first[vertex]++;
    } else {
        incidences->all[--incidences->first[vertex]] = incidence;
    }
}

/* Only counts each vertex's incidences while `all` is NULL. Otherwise stores them, from the end. */
static void add_incidences(const dd_incidences *incidences)
{
    const dd_order_graph *graph = incidences->graph;
    for (uint32_t v = 1; v <= graph->top; v++) {
        uint32_t place = 0;
        for (uint32_t at = graph->first[v]; at < graph->first[v + 1]; at++) {
            place = dd_place_of(graph, v, at, place);
            const uint32_t label = dd_index32(graph->task, 2 * (uint64_t)place);
            add_incidence(incidences, v, (dd_incidence){graph->target[at], label});
            add_incidence(incidences, graph->target[at], (dd_incidence){v, label + 1});
        }
    }
}

dd_incidences dd_build_incidences(const dd_order_graph *graph, uint32_t *numbers,
                                  dd_vertices unnumbered)
{
    dd_task *task = graph->task;
    dd_incidences incidences = {.graph = graph, .classes = find_classes(graph, unnumbered)};
    incidences.numbers = numbers;
    incidences.colours = dd_alloc_by_vertex(graph, sizeof *incidences.colours);
    incidences.first = dd_alloc(task, (size_t)graph->top + 2, sizeof *incidences.first);
    add_incidences(&incidences);
    for (uint32_t v = 1; v <= graph->top + 1; v++) {
        incidences.first[v] =
            dd_index32(task, (uint64_t)incidences.first[v - 1] + incidences.first[v]);
    }
    incidences.all = dd_alloc(task, incidences.first[graph->top + 1], sizeof *incidences.all);
    add_incidences(&incidences);
    return incidences;
}

void dd_incidences_free(dd_incidences *incidences)
{
    dd_free(incidences->classes);
    dd_free(incidences->colours);
    dd_free(incidences->first);
    dd_free(incidences->all);
}

static uint64_t next_colour(const dd_incidences *incidences, uint32_t vertex)
{
    uint64_t sum = 0;
    for (uint32_t i = incidences->first[vertex]; i < incidences->first[vertex + 1]; i++) {
        const dd_incidence incidence = incidences->all[i];
        const uint32_t number = incidences->numbers[incidence.other];
        sum += dd_mix(number != 0 ? number : incidences->colours[incidence.other], incidence.label);
    }
    return dd_mix(incidences->colours[vertex], sum);
}

void dd_colour_component(const dd_incidences *incidences, dd_vertices component)
{
    uint64_t *next = dd_alloc(incidences->graph->task, component.count, sizeof *next);
    for (int round = 0; round <= COLOUR_ROUNDS; round++) {
        for (uint32_t i = 0; i < component.count; i++) {
            const uint32_t v = component.items[i];
            next[i] = round == 0 ? dd_mix(3, incidences->classes[v]) : next_colour(incidences, v);
        }
        for (uint32_t i = 0; i < component.count; i++) {
            incidences->colours[component.items[i]] = next[i];
        }
    }
    dd_free(next);
}

static int compare_incidences(const void *context, uint32_t a, uint32_t b)
{
    const dd_incidences *incidences = context;
    const dd_incidence x = incidences->all[a];
    const dd_incidence y = incidences->all[b];
    const int order = dd_compare_numbers(x.label, y.label);
    return order != 0
               ? order
               : dd_compare_numbers(incidences->numbers[x.other], incidences->numbers[y.other]);
}

/* The high byte comes first, so that comparing the bytes compares the values. */
static void append_pair(dd_output *out, uint32_t first, uint32_t second)
{
    dd_append_u64(out, __builtin_bswap64((uint64_t)first << 32 | second));
}

void dd_describe_vertex(dd_output *out, const dd_incidences *incidences, uint32_t vertex)
{
    const uint32_t count = incidences->first[vertex + 1] - incidences->first[vertex];
    uint32_t *order = dd_sorted_range(out->task, incidences->first[vertex], count,
                                      compare_incidences, incidences);
    append_pair(out, incidences->classes[vertex], count);
    for (uint32_t i = 0; i < count; i++) {
        const dd_incidence incidence = incidences->all[order[i]];
        append_pair(out, incidence.label, incidences->numbers[incidence.other]);
    }
    dd_free(order);
}
