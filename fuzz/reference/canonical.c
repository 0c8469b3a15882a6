/* Steps 1 to 4 and 6 of spec/canonical.md. */
#include <stdlib.h>
#include <string.h>

#include "order_graph.h"
#include "rules.h"

static uint64_t rotated(uint64_t value, unsigned bits)
{
    return value << bits | value >> (64 - bits);
}

uint64_t ref_mix(uint64_t seed, uint64_t word)
{
    static const uint64_t prime[] = {0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
                                     0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5};
    uint64_t h = (seed + prime[4] + 8) ^ rotated(word * prime[1], 31) * prime[0];
    h = rotated(h, 27) * prime[0] + prime[3];
    h = (h ^ h >> 33) * prime[1];
    h = (h ^ h >> 29) * prime[2];
    return h ^ h >> 32;
}

static int compare_words(const uint64_t *a, const uint64_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (a[i] != b[i]) {
            return a[i] < b[i] ? -1 : 1;
        }
    }
    return 0;
}

int ref_compare_lists(ref_numbers a, ref_numbers b)
{
    const int order = compare_words(a.items, b.items, a.count < b.count ? a.count : b.count);
    return order != 0 ? order : (a.count > b.count) - (a.count < b.count);
}

/* A valid string holds no 0, so ending it with one puts a prefix first. */
static void push_string(ref_profile *p, ref_numbers *key, ref_string string)
{
    for (size_t i = 0; i < string.size; i++) {
        ref_push(p, key, string.bytes[i]);
    }
    ref_push(p, key, 0);
}

static ref_numbers label_key(ref_profile *p, const ref_label *label)
{
    ref_numbers key = {0};
    push_string(p, &key, label->def_module);
    push_string(p, &key, label->module);
    push_string(p, &key, label->name);
    push_string(p, &key, label->type_name);
    ref_push(p, &key, label->kind);
    ref_push(p, &key, label->arity);
    ref_push(p, &key, label->mode);
    return key;
}

static ref_numbers ps_key(ref_whole *whole, const ref_ps *ps)
{
    ref_profile *p = &whole->p;
    ref_numbers key = label_key(p, &ps->label);
    push_string(p, &key, whole->ps[ps->id].file);
    ref_push(p, &key, whole->ps[ps->id].line);
    ref_push(p, &key, ps->in_interface);
    ref_push(p, &key, ps->csss.count);
    ref_push(p, &key, ps->point_count);
    for (size_t i = 0; i < ps->csss.count; i++) {
        const ref_css *css = &p->csss[ps->csss.items[i] - 1];
        ref_push(p, &key, css->kind);
        push_string(p, &key, whole->css[css->id].type_subst);
        ref_source source = whole->css[css->id];
        source.file = ref_file_of(whole, ps, css);
#define PUSH(member, production, since, name)                                                      \
    _Generic(source.member, ref_str : push_string, ref_num : ref_push)(p, &key, source.member);
        REF_SITE_FIELDS(PUSH)
        push_string(p, &key, css->goal_path);
    }
    for (size_t i = 0; i < ps->point_count; i++) {
        push_string(p, &key, ps->points[i].goal_path);
        ref_push(p, &key, ps->points[i].type);
        ref_push(p, &key, ps->points[i].count);
    }
    return key;
}

static size_t vertex_of_ps(const ref_graph *g, uint64_t id)
{
    return g->p->pd_count + (size_t)id;
}

static void rank_vertices(ref_graph *g)
{
    ref_profile *p = g->p;
    ref_numbers keys[MOST_VERTICES];
    for (size_t i = 0; i < p->ps_count; i++) {
        keys[i] = ps_key(g->whole, &p->pss[i]);
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        for (size_t other = 0; other < p->ps_count; other++) {
            const int order = other == i ? 1 : ref_compare_lists(keys[other], keys[i]);
            g->v[vertex_of_ps(g, i + 1)].rank += order < 0;
            g->v[vertex_of_ps(g, i + 1)].is_twin |= order == 0;
        }
    }
    for (size_t i = 0; i < p->pd_count; i++) {
        g->v[i + 1].rank = g->v[vertex_of_ps(g, p->pds[i].ps)].rank;
    }
}

static int compare_arcs(const void *first, const void *second)
{
    const ref_arc *a = first;
    const ref_arc *b = second;
    return a->place != b->place ? (a->place < b->place ? -1 : 1)
                                : compare_words(a->key, b->key, ARC_KEYS);
}

/* Sorts the arcs that share a place by their keys, and gives them their new places. */
static void sort_arcs(ref_vertex *v)
{
    qsort(v->arcs, v->arc_count, sizeof *v->arcs, compare_arcs);
    for (size_t from = 0, to = 0; from < v->arc_count; from = to) {
        bool is_tie = false;
        for (; to < v->arc_count && compare_arcs(&v->arcs[from], &v->arcs[to]) == 0; to++) {
            is_tie |= v->arcs[to].target != v->arcs[from].target;
        }
        for (size_t i = from; i < to; i++) {
            v->arcs[i].place = is_tie ? from : i;
        }
    }
}

static bool is_decided(const ref_vertex *v, size_t i)
{
    return v->arcs[i].place == i && (i + 1 == v->arc_count || v->arcs[i + 1].place != i);
}

static ref_numbering number_vertices(const ref_graph *g, bool by_every_arc)
{
    ref_numbering numbers = {.of = {[TOP] = 1}, .last = 1};
    size_t stack[MOST_VERTICES] = {TOP};
    for (size_t depth = 1; depth > 0;) {
        const ref_vertex *v = &g->v[stack[--depth]];
        for (size_t i = v->arc_count; i-- > 0;) {
            if ((by_every_arc || is_decided(v, i)) && numbers.of[v->arcs[i].target] == 0) {
                numbers.of[v->arcs[i].target] = ++numbers.last;
                stack[depth++] = v->arcs[i].target;
            }
        }
    }
    return numbers;
}

static size_t count_csds(const ref_pd *pd)
{
    size_t count = 0;
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        count += pd->slots[slot].csds.count;
    }
    return count;
}

static uint32_t weight_of(const ref_profile *p, const ref_pd *pd)
{
    uint64_t weight = 0;
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        for (size_t i = 0; i < pd->slots[slot].csds.count; i++) {
            weight += 1 + p->csds[pd->slots[slot].csds.items[i] - 1].counters[EXITS];
        }
    }
    return (uint32_t)weight;
}

static void add_pd(ref_graph *g, const ref_pd *pd)
{
    ref_profile *p = g->p;
    ref_vertex *v = &g->v[pd->id];
    v->arcs = reference_allocate(p, 1 + count_csds(pd), sizeof *v->arcs);
    if (g->v[vertex_of_ps(g, pd->ps)].is_twin) {
        v->arcs[v->arc_count++].target = vertex_of_ps(g, pd->ps);
    }
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        for (size_t i = 0; i < pd->slots[slot].csds.count; i++) {
            const ref_csd *csd = &p->csds[pd->slots[slot].csds.items[i] - 1];
            ref_arc *arc = &v->arcs[v->arc_count++];
            *arc = (ref_arc){(size_t)csd->callee, 0, csd, slot, {1 + slot, g->v[csd->callee].rank}};
            memcpy(arc->key + 2, csd->counters, sizeof csd->counters);
            arc->key[2 + COUNTERS] = weight_of(p, &p->pds[csd->callee - 1]);
        }
    }
    sort_arcs(v);
    ref_push(p, &v->content, 2);
    ref_push(p, &v->content, v->rank);
    for (size_t i = 0; i < pd->coverage_counts.count; i++) {
        ref_push(p, &v->content, pd->coverage_counts.items[i]);
    }
    for (const ref_arc *arc = v->arcs; arc < v->arcs + v->arc_count; arc++) {
        for (size_t i = 0; arc->csd && i <= COUNTERS; i++) {
            ref_push(p, &v->content, i == 0 ? arc->slot : arc->csd->counters[i - 1]);
        }
    }
}

static void add_ps(ref_graph *g, const ref_ps *ps)
{
    ref_vertex *v = &g->v[vertex_of_ps(g, ps->id)];
    v->arcs = reference_allocate(g->p, ps->csss.count, sizeof *v->arcs);
    for (size_t i = 0; i < ps->csss.count; i++) {
        const ref_css *css = &g->p->csss[ps->csss.items[i] - 1];
        if (css->kind == CALL_NORMAL) {
            v->arcs[v->arc_count++] = (ref_arc){.target = vertex_of_ps(g, css->callee), .key = {i}};
        }
    }
    sort_arcs(v);
    ref_push(g->p, &v->content, 1);
    ref_push(g->p, &v->content, v->rank);
}

static void add_top(ref_graph *g)
{
    bool is_wanted[MOST_VERTICES] = {false};
    for (size_t v = 1; v < g->count; v++) {
        for (size_t i = 0; i < g->v[v].arc_count; i++) {
            is_wanted[g->v[v].arcs[i].target] |= g->v[v].arcs[i].target != v;
        }
    }
    ref_vertex *top = &g->v[TOP];
    top->arcs = reference_allocate(g->p, 1 + g->p->ps_count, sizeof *top->arcs);
    top->arcs[top->arc_count++].target = (size_t)g->p->root;
    for (size_t v = vertex_of_ps(g, 1); v < g->count; v++) {
        if (!g->v[v].is_twin || !is_wanted[v]) {
            top->arcs[top->arc_count++] = (ref_arc){.target = v, .key = {1, g->v[v].rank}};
        }
    }
    const ref_numbering reached = number_vertices(g, true);
    for (size_t v = vertex_of_ps(g, 1); v < g->count; v++) {
        if (reached.of[v] == 0) {
            top->arcs[top->arc_count++] = (ref_arc){.target = v, .key = {1, g->v[v].rank}};
        }
    }
    sort_arcs(top);
}

/* Returns the highest level. */
static size_t find_levels(const ref_graph *g, const ref_numbering *numbers, size_t *level)
{
    for (size_t v = 0; v < g->count; v++) {
        level[v] = numbers->of[v] != 0 ? 0 : SIZE_MAX;
    }
    for (size_t now = 0;; now++) {
        bool found = false;
        for (size_t v = 0; v < g->count; v++) {
            for (size_t i = 0; level[v] == now && i < g->v[v].arc_count; i++) {
                if (level[g->v[v].arcs[i].target] == SIZE_MAX) {
                    level[g->v[v].arcs[i].target] = now + 1;
                    found = true;
                }
            }
        }
        if (!found) {
            return now;
        }
    }
}

/* Recolours one level at once, by the arcs into its vertices or by those out of them. */
static void recolour(const ref_graph *g, const size_t *level, size_t now, bool down,
                     uint64_t *value)
{
    uint64_t sum[MOST_VERTICES] = {0};
    for (size_t v = 0; v < g->count; v++) {
        for (const ref_arc *arc = g->v[v].arcs; arc < g->v[v].arcs + g->v[v].arc_count; arc++) {
            const size_t own = down ? arc->target : v;
            sum[own] += level[own] == now ? ref_mix(value[down ? v : arc->target], arc->place) : 0;
        }
    }
    for (size_t v = 0; v < g->count; v++) {
        value[v] = level[v] == now ? ref_mix(value[v], sum[v]) : value[v];
    }
}

static void split_ties(ref_graph *g, const ref_numbering *numbers, const uint64_t *value)
{
    for (ref_vertex *v = g->v; v < g->v + g->count; v++) {
        bool has_tie = false;
        for (size_t i = 0; i < v->arc_count; i++) {
            ref_arc *arc = &v->arcs[i];
            memset(arc->key, 0, sizeof arc->key);
            arc->key[0] = numbers->of[arc->target];
            arc->key[1] = value[arc->target];
            has_tie |= arc->place != i;
        }
        if (has_tie) {
            sort_arcs(v);
        }
    }
}

static void refine(ref_graph *g, uint64_t *value)
{
    const ref_numbering numbers = number_vertices(g, false);
    size_t level[MOST_VERTICES];
    const size_t highest = find_levels(g, &numbers, level);
    for (size_t v = 0; v < g->count; v++) {
        value[v] = numbers.of[v] != 0 ? numbers.of[v] : value[v];
    }
    for (size_t now = 1; now <= highest; now++) {
        recolour(g, level, now, true, value);
    }
    for (size_t now = highest; now >= 1; now--) {
        recolour(g, level, now, false, value);
    }
    split_ties(g, &numbers, value);
}

typedef struct {
    size_t partner[MOST_VERTICES];
    size_t followed[MOST_VERTICES];
} pairing;

/* NOLINTNEXTLINE(misc-no-recursion): each level pairs two more vertices. */
static bool follow(const ref_graph *g, pairing *s, size_t a, size_t b)
{
    if (a == b) {
        return true;
    }
    s->followed[a]++;
    s->followed[b]++;
    if (s->partner[a] != 0 || s->partner[b] != 0) {
        return s->partner[a] == b;
    }
    s->partner[a] = b;
    s->partner[b] = a;
    bool alike = ref_compare_lists(g->v[a].content, g->v[b].content) == 0;
    for (size_t i = 0; alike && i < g->v[a].arc_count; i++) {
        alike = follow(g, s, g->v[a].arcs[i].target, g->v[b].arcs[i].target);
    }
    return alike;
}

static bool can_exchange(const ref_graph *g, size_t holder, size_t a, size_t b)
{
    pairing s = {{0}, {0}};
    bool can = follow(g, &s, a, b) && s.partner[holder] == 0;
    for (size_t v = 0; can && v < g->count; v++) {
        for (size_t i = 0; i < g->v[v].arc_count; i++) {
            const size_t target = g->v[v].arcs[i].target;
            can &= s.partner[target] == 0 || s.followed[target]-- > 0;
        }
    }
    return can;
}

static bool ties_matter(const ref_graph *g)
{
    for (size_t v = 0; v < g->count; v++) {
        const ref_arc *arcs = g->v[v].arcs;
        for (size_t i = 1; i < g->v[v].arc_count; i++) {
            if (arcs[i].place != i && !can_exchange(g, v, arcs[i - 1].target, arcs[i].target)) {
                return true;
            }
        }
    }
    return false;
}

static void list_incidences(ref_graph *g)
{
    for (size_t v = 0; v < g->count; v++) {
        for (const ref_arc *arc = g->v[v].arcs; arc < g->v[v].arcs + g->v[v].arc_count; arc++) {
            ref_push(g->p, &g->v[v].incidences, 2 * arc->place);
            ref_push(g->p, &g->v[v].incidences, arc->target);
            ref_push(g->p, &g->v[arc->target].incidences, 2 * arc->place + 1);
            ref_push(g->p, &g->v[arc->target].incidences, v);
        }
    }
}

/* A round changes nothing in a graph with no ties, so that needs no test. */
static bool settle(ref_graph *g)
{
    uint64_t value[MOST_VERTICES] = {0};
    for (size_t v = 1; v < g->count; v++) {
        value[v] = g->v[v].content.items[0];
        for (size_t i = 1; i < g->v[v].content.count; i++) {
            value[v] = ref_mix(value[v], g->v[v].content.items[i]);
        }
    }
    for (size_t round = 0; round < 16; round++) {
        refine(g, value);
        if (!ties_matter(g)) {
            return true;
        }
    }
    list_incidences(g);
    ref_numbering numbers = number_vertices(g, false);
    const bool found = ref_search(g, &numbers);
    split_ties(g, &numbers, value);
    return found;
}

static void order_slots(const ref_vertex *v, ref_pd *pd)
{
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        pd->slots[slot].csds.count = 0;
    }
    for (const ref_arc *arc = v->arcs; arc < v->arcs + v->arc_count; arc++) {
        if (arc->csd) {
            ref_numbers *list = &pd->slots[arc->slot].csds;
            list->items[list->count++] = arc->csd->id;
        }
    }
}

static ref_string write_in_order(const ref_graph *g)
{
    ref_profile *p = g->p;
    const ref_numbering numbers = number_vertices(g, true);
    const uint64_t first = p->pds[p->root - 1].ps;
    size_t key[MOST_VERTICES];
    uint64_t order[MOST_VERTICES];
    for (size_t i = 0; i < p->pd_count; i++) {
        order_slots(&g->v[i + 1], &p->pds[i]);
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        const ref_ps *ps = &p->pss[i];
        const size_t v = vertex_of_ps(g, ps->id);
        key[i] = ps->id == first ? 0 : g->v[v].rank * (MOST_VERTICES + 1) + numbers.of[v];
        for (size_t slot = 0; slot < ps->csss.count; slot++) {
            const ref_css *css = &p->csss[ps->csss.items[slot] - 1];
            const ref_string file = ref_file_of(g->whole, ps, css);
            const bool is_implied =
                ps->id != first && ref_same_string(file, g->whole->ps[ps->id].file);
            g->whole->css[css->id].file = is_implied ? (ref_string){0} : file;
        }
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        size_t lower = 0;
        for (size_t other = 0; other < p->ps_count; other++) {
            lower += key[other] < key[i];
        }
        order[lower] = i + 1;
    }
    return ref_encode_laid_out(g->whole, order);
}

ref_string ref_canonical(ref_whole *whole)
{
    ref_profile *p = &whole->p;
    ref_graph g = {.whole = whole, .p = p, .count = 1 + p->pd_count + p->ps_count};
    if (g.count > MOST_VERTICES) {
        return (ref_string){0};
    }
    rank_vertices(&g);
    for (size_t i = 0; i < p->pd_count; i++) {
        add_pd(&g, &p->pds[i]);
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        add_ps(&g, &p->pss[i]);
    }
    add_top(&g);
    return settle(&g) ? write_in_order(&g) : (ref_string){0};
}
