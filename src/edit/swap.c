/* Proves that two tied arcs can be exchanged without changing the bytes: what lies below them
 * pairs off, vertex for vertex, and nothing else leads into it.
 *
 * If that holds for each tied arc and the next, it holds again after any such exchange, so every
 * order of the ties gives the same bytes. Paired parts nest, and each is twice the size of any
 * within it, so the work is at most n log n. */
#include "base/bytes.h"
#include "edit/web.h"

typedef struct {
    const dd_web *web;
    uint32_t *arcs_in; /* By vertex. */
    uint32_t *partner; /* By vertex; 0 if it has none. */
    uint32_t *paired;  /* One vertex of each pair. */
    size_t pair_count;
    int64_t unexplained; /* Arcs into paired vertices that the exchange has not mapped. */
} swapper;

static bool same_calls(const dd_web *web, uint32_t x, uint32_t y)
{
    const dd_profile *p = web->profile;
    const uint32_t *a = web->arcs + dd_first_call(web, x);
    const uint32_t *b = web->arcs + dd_first_call(web, y);
    bool same = p->nodes[x].calls.count == p->nodes[y].calls.count;
    for (uint32_t i = 0; same && i < p->nodes[x].calls.count; i++) {
        same = p->calls[a[i]].slot == p->calls[b[i]].slot &&
               memcmp(dd_edge_of(p, a[i])->counters, dd_edge_of(p, b[i])->counters,
                      sizeof p->edges->counters) == 0;
    }
    return same;
}

/* Vertices in like places are both nodes or both procedures. */
static bool same_content(const dd_web *web, uint32_t x, uint32_t y)
{
    const dd_profile *p = web->profile;
    const uint32_t *rank = web->ranks.rank;
    if (dd_proc_at(web, x) != 0) {
        return rank[dd_proc_at(web, x)] == rank[dd_proc_at(web, y)];
    }
    const dd_node *a = &p->nodes[x];
    const dd_node *b = &p->nodes[y];
    bool same = rank[a->proc] == rank[b->proc];
    for (uint32_t i = 0; same && i < a->counts.count; i++) {
        same = dd_count_at(p, a->counts.first + i) == dd_count_at(p, b->counts.first + i);
    }
    return same && same_calls(web, x, y);
}

/* Takes in one arc to each of two vertices. */
static bool pair(swapper *s, uint32_t x, uint32_t y)
{
    if (x == y) {
        return true;
    }
    s->unexplained -= 2;
    if (s->partner[x] != 0 || s->partner[y] != 0) {
        return s->partner[x] == y;
    }
    s->partner[x] = y;
    s->partner[y] = x;
    s->unexplained += (int64_t)s->arcs_in[x] + s->arcs_in[y];
    s->paired = dd_grow(s->web->task, s->paired, s->pair_count + 1, sizeof *s->paired);
    s->paired[s->pair_count++] = x;
    return same_content(s->web, x, y);
}

/* The two arcs are those of `owner` before and at `at`. The exchange must leave it in place. */
static bool can_exchange(swapper *s, uint32_t owner, uint32_t at)
{
    const dd_web *web = s->web;
    s->pair_count = 0;
    s->unexplained = 0;
    bool fine = pair(s, dd_target_at(web, at - 1), dd_target_at(web, at));
    for (size_t next = 0; fine && next < s->pair_count; next++) {
        const uint32_t x = s->paired[next];
        const uint32_t y = s->partner[x];
        for (uint32_t i = 0; fine && i < web->first[x + 1] - web->first[x]; i++) {
            fine =
                pair(s, dd_target_at(web, web->first[x] + i), dd_target_at(web, web->first[y] + i));
        }
    }
    fine &= s->partner[owner] == 0;
    for (size_t i = 0; i < s->pair_count; i++) {
        s->partner[s->partner[s->paired[i]]] = 0;
        s->partner[s->paired[i]] = 0;
    }
    return fine && s->unexplained == 0;
}

static uint32_t first_rigid(swapper *s)
{
    const dd_web *web = s->web;
    for (size_t i = 0; i < web->tied_count; i++) {
        const uint32_t v = web->tied[i];
        for (uint32_t at = web->first[v]; at < web->first[v + 1]; at++) {
            if (web->tie[at] == DD_TIE_REST && !can_exchange(s, v, at)) {
                return dd_target_at(web, at);
            }
        }
    }
    return 0;
}

uint32_t dd_find_rigid_tie(const dd_web *web)
{
    if (web->tied_count == 0) {
        return 0;
    }
    swapper s = {.web = web,
                 .arcs_in = dd_alloc(web->task, (size_t)web->top + 1, sizeof *s.arcs_in),
                 .partner = dd_alloc(web->task, (size_t)web->top + 1, sizeof *s.partner)};
    for (uint32_t at = 0; at < web->first[web->top + 1]; at++) {
        s.arcs_in[dd_target_at(web, at)]++;
    }
    const uint32_t rigid = first_rigid(&s);
    dd_free(s.arcs_in);
    dd_free(s.partner);
    dd_free(s.paired);
    return rigid;
}
