/* Numbers the vertices that refinement left, by trying each choice: step 5 of spec/canonical.md.
 *
 * The unnumbered vertices fall into components that no arc joins. Each is searched alone, so the
 * costs of independent symmetries add up instead of multiplying. A trial numbers one target of a
 * tie, and what remains of the component falls into smaller components in turn.
 *
 * No trial is skipped because of what an earlier one found. That would save work, but how much
 * would depend on the order of the input, and so would passing the budget. */
#include "base/sort.h"
#include "canonical/incidences.h"

enum {
    BASE_BUDGET = 1 << 24,
    BUDGET_PER_SIZE = 32
};

typedef struct {
    dd_vertices vertices;  /* A slice of the parent's. Its search leaves it in the best order. */
    dd_output description; /* The least so far. */
} component;

/* The search of one component. */
typedef struct {
    component *whole;
    uint32_t base;       /* The component's numbers start after this one. */
    dd_vertices choices; /* Those that no trial has taken yet. */
    uint32_t per_trial;  /* How many choices a trial takes. */
    uint32_t *best;      /* The order that gave the least description. */

    /* The current trial. */
    uint32_t numbered; /* How many vertices it numbered itself. */
    component *rest;   /* The components of the other vertices. */
    uint32_t rest_count;
    uint32_t rest_done;
} frame;

typedef struct {
    dd_task *task;
    dd_incidences incidences;
    uint64_t budget;
    uint64_t cost;
    uint32_t *scratch; /* It has room for every vertex of the search. */
    frame *stack;
    size_t depth;
} search;

static uint64_t size_of(const search *s, dd_vertices vertices)
{
    uint64_t size = vertices.count;
    for (uint32_t i = 0; i < vertices.count; i++) {
        size += s->incidences.first[vertices.items[i] + 1] - s->incidences.first[vertices.items[i]];
    }
    return size;
}

static void clear_numbers(const search *s, dd_vertices vertices)
{
    for (uint32_t i = 0; i < vertices.count; i++) {
        s->incidences.numbers[vertices.items[i]] = 0;
    }
}

/* Appends a vertex to `order` and numbers it, unless it has a number. */
static void take(const search *s, const frame *f, dd_vertices *order, uint32_t vertex)
{
    if (s->incidences.numbers[vertex] == 0) {
        order->items[order->count++] = vertex;
        s->incidences.numbers[vertex] = f->base + order->count;
    }
}

/* Takes the target of each decided arc, and of each tie that has one unnumbered target left. */
static void take_targets(const search *s, const frame *f, dd_vertices *order, uint32_t vertex)
{
    const dd_order_graph *graph = s->incidences.graph;
    for (uint32_t at = graph->first[vertex]; at < graph->first[vertex + 1];) {
        uint32_t found = 0;
        bool several = false;
        for (const uint32_t end = dd_tie_end(graph, at); at < end; at++) {
            const uint32_t target = graph->target[at];
            if (s->incidences.numbers[target] == 0) {
                several |= found != 0 && found != target;
                found = target;
            }
        }
        if (found != 0 && !several) {
            take(s, f, order, found);
        }
    }
}

/* Appends the component of an unnumbered vertex to `order`. Its numbers only mark it as visited. */
static void take_component(const search *s, frame *f, dd_vertices *order, uint32_t vertex)
{
    const uint32_t start = order->count;
    take(s, f, order, vertex);
    for (uint32_t next = start; next < order->count; next++) {
        const uint32_t v = order->items[next];
        for (uint32_t i = s->incidences.first[v]; i < s->incidences.first[v + 1]; i++) {
            take(s, f, order, s->incidences.all[i].other);
        }
    }
    f->rest = dd_grow(s->task, f->rest, (size_t)f->rest_count + 1, sizeof *f->rest);
    f->rest[f->rest_count++] =
        (component){{order->items + start, order->count - start}, {.task = s->task}};
}

static void start_trial(const search *s, frame *f)
{
    const dd_vertices all = f->whole->vertices;
    dd_vertices order = {all.items, 0};
    memcpy(s->scratch, all.items, all.count * sizeof *all.items);
    clear_numbers(s, all);
    f->choices.count -= f->per_trial;
    for (uint32_t i = 0; i < f->per_trial; i++) {
        take(s, f, &order, f->choices.items[f->choices.count + i]);
    }
    for (uint32_t i = 0; i < order.count; i++) {
        take_targets(s, f, &order, order.items[i]);
    }
    f->numbered = order.count;
    f->rest_count = 0;
    f->rest_done = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        if (s->incidences.numbers[s->scratch[i]] == 0) {
            take_component(s, f, &order, s->scratch[i]);
        }
    }
}

static int compare_descriptions(const void *context, uint32_t a, uint32_t b)
{
    const component *rest = context;
    return dd_compare_bytes(dd_gathered(&rest[a].description), dd_gathered(&rest[b].description));
}

/* Numbers the searched components in the order of their descriptions. Equal ones can be exchanged,
 * so their order does not matter. Returns the trial's whole order, which lies in `scratch`. */
static dd_vertices join_rest(const search *s, const frame *f)
{
    uint32_t *sorted = dd_sorted_range(s->task, 0, f->rest_count, compare_descriptions, f->rest);
    dd_vertices order = {s->scratch, f->numbered};
    memcpy(order.items, f->whole->vertices.items, order.count * sizeof *order.items);
    for (uint32_t i = 0; i < f->rest_count; i++) {
        const component *c = &f->rest[sorted[i]];
        clear_numbers(s, c->vertices);
        for (uint32_t k = 0; k < c->vertices.count; k++) {
            take(s, f, &order, c->vertices.items[k]);
        }
        dd_free(c->description.data);
    }
    dd_free(sorted);
    return order;
}

static void finish_trial(const search *s, frame *f)
{
    const dd_vertices order = join_rest(s, f);
    dd_output description = {.task = s->task};
    for (uint32_t i = 0; i < order.count; i++) {
        dd_tick(s->task, "searching", s->cost, s->budget);
        dd_describe_vertex(&description, &s->incidences, order.items[i]);
    }
    dd_output *least = &f->whole->description;
    if (f->best != NULL && dd_compare_bytes(dd_gathered(&description), dd_gathered(least)) >= 0) {
        dd_free(description.data);
        return;
    }
    dd_free(least->data);
    *least = description;
    f->best = dd_grow(s->task, f->best, order.count, sizeof *f->best);
    memcpy(f->best, order.items, order.count * sizeof *f->best);
}

static bool has_numbered_source(const dd_incidences *incidences, uint32_t vertex)
{
    for (uint32_t i = incidences->first[vertex]; i < incidences->first[vertex + 1]; i++) {
        if (incidences->all[i].label % 2 == 1 &&
            incidences->numbers[incidences->all[i].other] != 0) {
            return true;
        }
    }
    return false;
}

static int compare_colours(const void *context, uint32_t a, uint32_t b)
{
    const uint64_t *colours = context;
    return dd_compare_numbers(colours[a], colours[b]);
}

/* The choices are among the vertices that have a numbered source. If some of those have a colour of
 * their own, one trial takes them all. Otherwise each vertex of the rarest colour gets a trial. */
static void find_choices(const search *s, frame *f)
{
    const uint64_t *colours = s->incidences.colours;
    uint32_t *v = s->scratch;
    uint32_t count = 0;
    for (uint32_t i = 0; i < f->whole->vertices.count; i++) {
        v[count] = f->whole->vertices.items[i];
        count += has_numbered_source(&s->incidences, v[count]);
    }
    dd_sort(s->task, v, count, compare_colours, colours);
    dd_vertices unique = {v, 0};
    dd_vertices rarest = {v, count};
    for (uint32_t from = 0, to = 0; from < count; from = to) {
        while (++to < count && colours[v[to]] == colours[v[from]]) {
        }
        if (to - from == 1) {
            unique.items[unique.count++] = v[from];
        } else if (to - from < rarest.count) {
            rarest = (dd_vertices){v + from, to - from};
        }
    }
    const dd_vertices chosen = unique.count > 0 ? unique : rarest;
    f->per_trial = unique.count > 0 ? unique.count : 1;
    f->choices = (dd_vertices){dd_alloc(s->task, chosen.count, sizeof *v), chosen.count};
    memcpy(f->choices.items, chosen.items, chosen.count * sizeof *v);
}

/* All of a component's trials are charged at once, so that a hopeless search ends early. */
static void push(search *s, component *c, uint32_t base)
{
    s->stack = dd_grow(s->task, s->stack, s->depth + 1, sizeof *s->stack);
    frame *f = &s->stack[s->depth++];
    *f = (frame){.whole = c, .base = base};
    clear_numbers(s, c->vertices);
    dd_colour_component(&s->incidences, c->vertices);
    find_choices(s, f);
    s->cost += f->choices.count / f->per_trial * size_of(s, c->vertices);
    start_trial(s, f);
}

static void pop(search *s)
{
    const frame *f = &s->stack[--s->depth];
    memcpy(f->whole->vertices.items, f->best, f->whole->vertices.count * sizeof *f->best);
    dd_free(f->best);
    dd_free(f->choices.items);
    dd_free(f->rest);
}

/* The bottom frame holds all the vertices, and its one trial takes no choice. */
static bool run(search *s, component *all)
{
    s->stack = dd_alloc(s->task, 1, sizeof *s->stack);
    s->stack[s->depth++] =
        (frame){.whole = all, .base = s->incidences.graph->top - all->vertices.count};
    start_trial(s, s->stack);
    while (s->cost <= s->budget) {
        frame *f = &s->stack[s->depth - 1];
        if (f->rest_done < f->rest_count) {
            push(s, &f->rest[f->rest_done++], f->base + f->numbered);
        } else if (s->depth == 1) {
            join_rest(s, f);
            dd_free(f->rest);
            return true;
        } else {
            finish_trial(s, f);
            if (f->choices.count > 0) {
                start_trial(s, f);
            } else {
                pop(s);
            }
        }
    }
    return false; /* The task frees what the frames still hold. */
}

bool dd_number_by_search(const dd_order_graph *graph, uint32_t *numbers)
{
    dd_vertices all = {dd_alloc(graph->task, graph->top, sizeof *all.items), 0};
    for (uint32_t v = 1; v < graph->top; v++) {
        all.items[all.count] = v;
        all.count += numbers[v] == 0;
    }
    search s = {.task = graph->task,
                .incidences = dd_build_incidences(graph, numbers, all),
                .scratch = dd_alloc(graph->task, all.count, sizeof *s.scratch)};
    s.budget = BASE_BUDGET + BUDGET_PER_SIZE * size_of(&s, all);
    const bool finished = run(&s, &(component){.vertices = all});
    dd_incidences_free(&s.incidences);
    dd_free(s.stack);
    dd_free(s.scratch);
    dd_free(all.items);
    return finished;
}
