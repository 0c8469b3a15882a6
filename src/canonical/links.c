#include "canonical/links.h"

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

static void add_link(const dd_links *links, uint32_t vertex, dd_link link)
{
    if (links->numbers[vertex] != 0) {
        return;
    }
    if (links->all == NULL) {
        links->first[vertex]++;
    } else {
        links->all[--links->first[vertex]] = link;
    }
}

/* Only counts each vertex's links while `all` is NULL. Otherwise stores them, from the end. */
static void add_links(const dd_links *links)
{
    const dd_order_graph *graph = links->graph;
    for (uint32_t v = 1; v <= graph->top; v++) {
        uint32_t place = 0;
        for (uint32_t at = graph->first[v]; at < graph->first[v + 1]; at++) {
            place = dd_place_of(graph, v, at, place);
            const uint32_t label = dd_index32(graph->task, 2 * (uint64_t)place);
            add_link(links, v, (dd_link){graph->target[at], label});
            add_link(links, graph->target[at], (dd_link){v, label + 1});
        }
    }
}

dd_links dd_build_links(const dd_order_graph *graph, uint32_t *numbers, dd_vertices unnumbered)
{
    dd_task *task = graph->task;
    dd_links links = {.graph = graph, .classes = find_classes(graph, unnumbered)};
    links.numbers = numbers;
    links.colours = dd_alloc_by_vertex(graph, sizeof *links.colours);
    links.first = dd_alloc(task, (size_t)graph->top + 2, sizeof *links.first);
    add_links(&links);
    for (uint32_t v = 1; v <= graph->top + 1; v++) {
        links.first[v] = dd_index32(task, (uint64_t)links.first[v - 1] + links.first[v]);
    }
    links.all = dd_alloc(task, links.first[graph->top + 1], sizeof *links.all);
    add_links(&links);
    return links;
}

void dd_links_free(dd_links *links)
{
    dd_free(links->classes);
    dd_free(links->colours);
    dd_free(links->first);
    dd_free(links->all);
}

static uint64_t next_colour(const dd_links *links, uint32_t vertex)
{
    uint64_t sum = 0;
    for (uint32_t i = links->first[vertex]; i < links->first[vertex + 1]; i++) {
        const dd_link link = links->all[i];
        const uint32_t number = links->numbers[link.other];
        sum += dd_mix(number != 0 ? number : links->colours[link.other], link.label);
    }
    return dd_mix(links->colours[vertex], sum);
}

void dd_colour_component(const dd_links *links, dd_vertices component)
{
    uint64_t *next = dd_alloc(links->graph->task, component.count, sizeof *next);
    for (int round = 0; round <= COLOUR_ROUNDS; round++) {
        for (uint32_t i = 0; i < component.count; i++) {
            const uint32_t v = component.items[i];
            next[i] = round == 0 ? dd_mix(3, links->classes[v]) : next_colour(links, v);
        }
        for (uint32_t i = 0; i < component.count; i++) {
            links->colours[component.items[i]] = next[i];
        }
    }
    dd_free(next);
}

static int compare_links(const void *context, uint32_t a, uint32_t b)
{
    const dd_links *links = context;
    const dd_link x = links->all[a];
    const dd_link y = links->all[b];
    const int order = dd_compare_numbers(x.label, y.label);
    return order != 0 ? order
                      : dd_compare_numbers(links->numbers[x.other], links->numbers[y.other]);
}

/* The high byte comes first, so that comparing the bytes compares the values. */
static void append_pair(dd_output *out, uint32_t first, uint32_t second)
{
    dd_append_u64(out, __builtin_bswap64((uint64_t)first << 32 | second));
}

void dd_describe_vertex(dd_output *out, const dd_links *links, uint32_t vertex)
{
    const uint32_t count = links->first[vertex + 1] - links->first[vertex];
    uint32_t *order = dd_sorted_range(out->task, links->first[vertex], count, compare_links, links);
    append_pair(out, links->classes[vertex], count);
    for (uint32_t i = 0; i < count; i++) {
        const dd_link link = links->all[order[i]];
        append_pair(out, link.label, links->numbers[link.other]);
    }
    dd_free(order);
}
