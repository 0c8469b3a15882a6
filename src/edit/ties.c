/* Breaking ties by colour refinement. A vertex that decided arcs lead to has an identity already,
 * its anchor. Each of the others, the loose ones, gets a hash of what lies above and below it.
 * The hash only chooses an order: swap.c proves, exactly, that the ties left do not matter. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/output.h"
#include "edit/web.h"

enum {
    MOST_ROUNDS = 16
};

typedef struct {
    uint32_t vertex;
    uint32_t level; /* Arcs from the nearest anchored vertex. */
    uint64_t colour;
    uint64_t next; /* What flows in, on the way down; the new colour, on the way up. */
} loose_vertex;

typedef struct {
    dd_web *web;
    uint32_t *anchors;   /* By vertex; 0 if it is loose. */
    uint32_t *index;     /* By vertex: its place in `loose`, if it has ever had one. */
    loose_vertex *loose; /* From 1. */
    uint32_t loose_count;
    uint32_t *by_level; /* The places of those that are loose now. */
    uint32_t level_count;
} refiner;

__attribute__((flatten)) static uint64_t mix(uint64_t hash, uint64_t word)
{
    uint8_t bytes[sizeof word];
    dd_put_u64(bytes, word);
    return XXH64(bytes, sizeof bytes, hash);
}

static uint64_t first_colour(const dd_web *web, uint32_t vertex)
{
    const dd_profile *p = web->profile;
    if (dd_proc_at(web, vertex) != 0) {
        return mix(1, web->ranks.rank[dd_proc_at(web, vertex)]);
    }
    const dd_node *node = &p->nodes[vertex];
    uint64_t hash = mix(2, web->ranks.rank[node->proc]);
    for (uint32_t i = node->counts.first; i < dd_run_end(node->counts); i++) {
        hash = mix(hash, dd_count_at(p, i));
    }
    for (uint32_t at = dd_first_call(web, vertex); at < web->first[vertex + 1]; at++) {
        hash = mix(hash, p->calls[web->arcs[at]].slot);
        for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
            hash = mix(hash, dd_edge_of(p, web->arcs[at])->counters[i]);
        }
    }
    return hash;
}

/* NULL for an anchored vertex. */
static loose_vertex *loose_at(const refiner *r, uint32_t vertex)
{
    return r->anchors[vertex] == 0 ? &r->loose[r->index[vertex]] : NULL;
}

static void reach_targets(refiner *r, uint32_t from, uint32_t level)
{
    dd_task *task = r->web->task;
    for (uint32_t at = r->web->first[from]; at < r->web->first[from + 1]; at++) {
        const uint32_t v = dd_target_at(r->web, at);
        if (r->anchors[v] == 0 && r->index[v] == 0) {
            r->index[v] = ++r->loose_count;
            r->loose = dd_grow(task, r->loose, (size_t)r->loose_count + 1, sizeof *r->loose);
            r->loose[r->loose_count] =
                (loose_vertex){.vertex = v, .colour = first_colour(r->web, v)};
        }
        if (r->anchors[v] == 0 && r->loose[r->index[v]].level == 0) {
            r->loose[r->index[v]].level = level;
            r->by_level =
                dd_grow(task, r->by_level, (size_t)r->level_count + 1, sizeof *r->by_level);
            r->by_level[r->level_count++] = r->index[v];
        }
    }
}

/* Only a tie leads from an anchored vertex to a loose one. */
static void find_levels(refiner *r)
{
    for (uint32_t i = 1; i <= r->loose_count; i++) {
        r->loose[i].level = 0;
        r->loose[i].next = 0;
    }
    r->level_count = 0;
    for (size_t i = 0; i < r->web->tied_count; i++) {
        if (r->anchors[r->web->tied[i]] != 0) {
            reach_targets(r, r->web->tied[i], 1);
        }
    }
    for (uint32_t i = 0; i < r->level_count; i++) {
        const loose_vertex from = r->loose[r->by_level[i]];
        reach_targets(r, from.vertex, from.level + 1);
    }
}

/* An arc's place among its vertex's, which is that of the first arc of its tie. */
static uint32_t place_of(const dd_web *web, uint32_t vertex, uint32_t at, uint32_t previous)
{
    return web->tie[at] == DD_TIE_REST ? previous : at - web->first[vertex];
}

/* Sends a vertex's value along its arcs to loose vertices: the deeper ones, or all others. */
static void flow(const refiner *r, uint32_t from, uint32_t level, uint64_t value, bool deeper)
{
    uint32_t place = 0;
    for (uint32_t at = r->web->first[from]; at < r->web->first[from + 1]; at++) {
        place = place_of(r->web, from, at, place);
        loose_vertex *to = loose_at(r, dd_target_at(r->web, at));
        if (to != NULL && (to->level > level) == deeper) {
            to->next += mix(value, place);
        }
    }
}

static void sweep_down(const refiner *r)
{
    for (size_t i = 0; i < r->web->tied_count; i++) {
        const uint32_t v = r->web->tied[i];
        if (r->anchors[v] != 0) {
            flow(r, v, 0, r->anchors[v], true);
        }
    }
    for (uint32_t i = 0; i < r->level_count; i++) {
        const loose_vertex *v = &r->loose[r->by_level[i]];
        flow(r, v->vertex, v->level, v->colour, false);
    }
    for (uint32_t i = 0; i < r->level_count; i++) {
        loose_vertex *v = &r->loose[r->by_level[i]];
        v->colour = mix(v->colour, v->next);
        flow(r, v->vertex, v->level, v->colour, true);
    }
}

static uint64_t gather(const refiner *r, const loose_vertex *from)
{
    uint64_t sum = 0;
    uint32_t place = 0;
    for (uint32_t at = r->web->first[from->vertex]; at < r->web->first[from->vertex + 1]; at++) {
        place = place_of(r->web, from->vertex, at, place);
        const uint32_t target = dd_target_at(r->web, at);
        const loose_vertex *to = loose_at(r, target);
        const uint64_t value = to == NULL                ? r->anchors[target]
                               : to->level > from->level ? to->next
                                                         : to->colour;
        sum += mix(value, place);
    }
    return sum;
}

static void sweep_up(const refiner *r)
{
    for (uint32_t i = r->level_count; i-- > 0;) {
        loose_vertex *v = &r->loose[r->by_level[i]];
        v->next = mix(v->colour, gather(r, v));
    }
    for (uint32_t i = 0; i < r->level_count; i++) {
        r->loose[r->by_level[i]].colour = r->loose[r->by_level[i]].next;
    }
}

static int compare_targets(const void *context, uint32_t a, uint32_t b)
{
    const refiner *r = context;
    const uint32_t x = r->web->target[a];
    const uint32_t y = r->web->target[b];
    if (r->anchors[x] != 0 || r->anchors[y] != 0) {
        return dd_compare_numbers(r->anchors[x], r->anchors[y]);
    }
    return dd_compare_numbers(loose_at(r, x)->colour, loose_at(r, y)->colour);
}

static bool split_ties_of(refiner *r, uint32_t vertex)
{
    dd_web *web = r->web;
    const uint32_t end = web->first[vertex + 1];
    bool tied = false;
    for (uint32_t from = web->first[vertex], to = from; from < end; from = to) {
        while (++to < end && web->tie[to] == DD_TIE_REST) {
        }
        tied |= to - from > 1 && dd_sort_arcs(web, from, to, compare_targets, r);
    }
    return tied;
}

static void refine(refiner *r)
{
    dd_web *web = r->web;
    dd_anchor(web, r->anchors);
    find_levels(r);
    sweep_down(r);
    sweep_up(r);
    size_t still_tied = 0;
    for (size_t i = 0; i < web->tied_count; i++) {
        if (split_ties_of(r, web->tied[i])) {
            web->tied[still_tied++] = web->tied[i];
        }
    }
    web->tied_count = still_tied;
}

uint32_t dd_settle_ties(dd_web *web)
{
    if (web->tied_count == 0) {
        return 0;
    }
    refiner r = {.web = web,
                 .anchors = dd_alloc(web->task, (size_t)web->top + 1, sizeof *r.anchors),
                 .index = dd_alloc(web->task, (size_t)web->top + 1, sizeof *r.index),
                 .loose = dd_alloc(web->task, 1, sizeof *r.loose)};
    uint32_t rigid = 0;
    int round = 0;
    do {
        refine(&r);
        rigid = dd_find_rigid_tie(web);
    } while (rigid != 0 && ++round < MOST_ROUNDS);
    dd_free(r.anchors);
    dd_free(r.index);
    dd_free(r.loose);
    dd_free(r.by_level);
    return rigid;
}
