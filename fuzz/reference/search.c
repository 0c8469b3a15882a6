/* Step 5 of spec/canonical.md. A set or an order of vertices is a list. */
#include <stdlib.h>

#include "order_graph.h"

enum {
    MOST_COST = 20000 /* Far less than the budget, to keep fuzzing quick. */
};

typedef struct {
    const ref_graph *g;
    size_t class[MOST_VERTICES];
    size_t cost;
} search;

typedef struct {
    ref_numbers description, order;
} result;

static void give_number(ref_numbering *numbers, uint64_t v)
{
    numbers->of[v] = ++numbers->last;
}

static ref_numbers component_of(const search *s, const ref_numbering *numbers, uint64_t v,
                                bool *seen)
{
    ref_numbers found = {0};
    ref_push(s->g->p, &found, v);
    seen[v] = true;
    for (size_t next = 0; next < found.count; next++) {
        const ref_numbers incidences = s->g->v[found.items[next]].incidences;
        for (size_t i = 1; i < incidences.count; i += 2) {
            if (numbers->of[incidences.items[i]] == 0 && !seen[incidences.items[i]]) {
                seen[incidences.items[i]] = true;
                ref_push(s->g->p, &found, incidences.items[i]);
            }
        }
    }
    return found;
}

static void colour_component(const search *s, ref_numbers component, const ref_numbering *numbers,
                             uint64_t *value)
{
    uint64_t sum[MOST_VERTICES];
    for (size_t v = 0; v < s->g->count; v++) {
        value[v] = numbers->of[v] != 0 ? numbers->of[v] : ref_mix(3, s->class[v]);
    }
    for (size_t round = 0; round < 4; round++) {
        for (size_t n = 0; n < component.count; n++) {
            const ref_numbers incidences = s->g->v[component.items[n]].incidences;
            sum[n] = 0;
            for (size_t i = 0; i < incidences.count; i += 2) {
                sum[n] += ref_mix(value[incidences.items[i + 1]], incidences.items[i]);
            }
        }
        for (size_t n = 0; n < component.count; n++) {
            value[component.items[n]] = ref_mix(value[component.items[n]], sum[n]);
        }
    }
}

static bool is_candidate(const ref_vertex *v, const ref_numbering *numbers)
{
    bool is = false;
    for (size_t i = 0; i < v->incidences.count; i += 2) {
        is |= v->incidences.items[i] % 2 == 1 && numbers->of[v->incidences.items[i + 1]] != 0;
    }
    return is;
}

typedef struct {
    uint64_t sharers, colour, vertex;
} candidate;

static int rarest_first(const void *first, const void *second)
{
    const candidate *a = first;
    const candidate *b = second;
    return ref_compare_lists((ref_numbers){(uint64_t[]){a->sharers, a->colour}, 2},
                             (ref_numbers){(uint64_t[]){b->sharers, b->colour}, 2});
}

/* Returns the vertices to choose: all in one trial, or each in its own. */
static ref_numbers choose(const search *s, ref_numbers component, const ref_numbering *numbers,
                          bool *in_one_trial)
{
    uint64_t value[MOST_VERTICES];
    candidate all[MOST_VERTICES] = {{0}};
    size_t count = 0;
    colour_component(s, component, numbers, value);
    for (size_t n = 0; n < component.count; n++) {
        if (is_candidate(&s->g->v[component.items[n]], numbers)) {
            all[count++] = (candidate){0, value[component.items[n]], component.items[n]};
        }
    }
    for (size_t i = 0; i < count * count; i++) {
        all[i / count].sharers += all[i / count].colour == all[i % count].colour;
    }
    qsort(all, count, sizeof *all, rarest_first);
    *in_one_trial = all[0].sharers == 1;
    ref_numbers chosen = {0};
    for (size_t i = 0; i < count; i++) {
        if (all[i].sharers == 1 || all[i].colour == all[0].colour) {
            ref_push(s->g->p, &chosen, all[i].vertex);
        }
    }
    return chosen;
}

/* Returns the one unnumbered target of the arcs with a place, or else the top. */
static size_t only_target(const ref_vertex *v, size_t place, const ref_numbering *numbers)
{
    size_t found = TOP;
    for (size_t i = place; i < v->arc_count && v->arcs[i].place == place; i++) {
        if (numbers->of[v->arcs[i].target] == 0) {
            if (found != TOP && found != v->arcs[i].target) {
                return TOP;
            }
            found = v->arcs[i].target;
        }
    }
    return found;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The component has the last numbers. A incidence's label and number share one word. */
static result describe(const search *s, ref_numbers component, const ref_numbering *numbers)
{
    ref_profile *p = s->g->p;
    result r = {
        .order = {reference_allocate(p, component.count, sizeof(uint64_t)), component.count}};
    for (size_t n = 0; n < component.count; n++) {
        const size_t after = (size_t)(numbers->last - numbers->of[component.items[n]]);
        r.order.items[component.count - 1 - after] = component.items[n];
    }
    for (size_t n = 0; n < component.count; n++) {
        const ref_numbers incidences = s->g->v[r.order.items[n]].incidences;
        ref_push(p, &r.description, s->class[r.order.items[n]]);
        ref_push(p, &r.description, incidences.count / 2);
        for (size_t i = 0; i < incidences.count; i += 2) {
            ref_push(p, &r.description,
                     incidences.items[i] << 32 | numbers->of[incidences.items[i + 1]]);
        }
        qsort(r.description.items + r.description.count - incidences.count / 2,
              incidences.count / 2, sizeof(uint64_t), compare_numbers);
    }
    return r;
}

static int compare_results(const void *a, const void *b)
{
    return ref_compare_lists(((const result *)a)->description, ((const result *)b)->description);
}

/* NOLINTBEGIN(misc-no-recursion): each level numbers a vertex. */
static void complete(search *s, ref_numbers vertices, ref_numbering *numbers);

static result run_trial(search *s, ref_numbers component, ref_numbering numbers, ref_numbers chosen)
{
    uint64_t queue[MOST_VERTICES];
    size_t count = 0;
    for (; count < chosen.count; count++) {
        give_number(&numbers, queue[count] = chosen.items[count]);
    }
    for (size_t next = 0; next < count; next++) {
        const ref_vertex *v = &s->g->v[queue[next]];
        for (size_t place = 0; place < v->arc_count; place++) {
            const size_t target = only_target(v, place, &numbers);
            if (target != TOP) {
                give_number(&numbers, queue[count++] = target);
            }
        }
    }
    for (size_t n = 0; n < component.count; n++) {
        s->cost += 1 + s->g->v[component.items[n]].incidences.count / 2;
    }
    complete(s, component, &numbers);
    return describe(s, component, &numbers);
}

static result search_component(search *s, ref_numbers component, const ref_numbering *numbers)
{
    if (s->cost > MOST_COST) {
        return (result){.order = component};
    }
    bool in_one_trial = false;
    const ref_numbers chosen = choose(s, component, numbers, &in_one_trial);
    if (in_one_trial) {
        return run_trial(s, component, *numbers, chosen);
    }
    result least = {.order = component};
    for (size_t i = 0; i < chosen.count; i++) {
        const result r = run_trial(s, component, *numbers, (ref_numbers){chosen.items + i, 1});
        least = i == 0 || compare_results(&r, &least) < 0 ? r : least;
    }
    return least;
}

static void complete(search *s, ref_numbers vertices, ref_numbering *numbers)
{
    bool seen[MOST_VERTICES] = {false};
    result results[MOST_VERTICES];
    size_t count = 0;
    for (size_t n = 0; n < vertices.count; n++) {
        const uint64_t v = vertices.items[n];
        if (numbers->of[v] == 0 && !seen[v]) {
            results[count++] = search_component(s, component_of(s, numbers, v, seen), numbers);
        }
    }
    qsort(results, count, sizeof *results, compare_results);
    for (size_t i = 0; i < count; i++) {
        for (size_t n = 0; n < results[i].order.count; n++) {
            give_number(numbers, results[i].order.items[n]);
        }
    }
}
/* NOLINTEND(misc-no-recursion) */

bool ref_search(const ref_graph *g, ref_numbering *numbers)
{
    search s = {.g = g};
    ref_numbers all = {0};
    for (size_t v = 0; v < g->count; v++) {
        ref_push(g->p, &all, v);
        for (size_t other = 0; numbers->of[v] == 0 && other < g->count; other++) {
            s.class[v] += numbers->of[other] == 0 &&
                          ref_compare_lists(g->v[other].content, g->v[v].content) < 0;
        }
    }
    complete(&s, all, numbers);
    return s.cost <= MOST_COST;
}
