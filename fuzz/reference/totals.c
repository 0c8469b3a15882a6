#include "totals.h"

#include <stdlib.h>

#include "rules.h"

/* A PD's index here is its id less 1. */
typedef bool pd_set[REFERENCE_MOST_PDS];

typedef struct {
    size_t count;
    uint64_t own[REFERENCE_MOST_PDS];
    pd_set calls[REFERENCE_MOST_PDS];
    pd_set reaches[REFERENCE_MOST_PDS]; /* Each PD reaches itself. */
    pd_set stack[REFERENCE_MOST_PDS];
} graph;

/* Calls of 2^32 or more give the call_seqs that wrapped. */
static uint64_t cost_of(const ref_csd *csd, size_t counter)
{
    const uint64_t *c = csd->counters;
    const uint64_t left = c[EXITS] + c[FAILS] + c[EXCPS];
    const bool wrapped =
        left >= c[REDOS] + TWO_TO_THE_32 && (left - c[REDOS]) % TWO_TO_THE_32 == c[CALL_SEQS];
    return counter == CALL_SEQS && wrapped ? left - c[REDOS] : c[counter];
}

static void read_calls(graph *g, const ref_profile *p, size_t counter)
{
    for (size_t pd = 0; pd < g->count; pd++) {
        for (size_t slot = 0; slot < p->pds[pd].slot_count; slot++) {
            const ref_numbers csds = p->pds[pd].slots[slot].csds;
            for (size_t i = 0; i < csds.count; i++) {
                const ref_csd *csd = &p->csds[csds.items[i] - 1];
                g->own[csd->callee - 1] += cost_of(csd, counter);
                g->calls[pd][csd->callee - 1] = g->reaches[pd][csd->callee - 1] = true;
            }
        }
        g->reaches[pd][pd] = true;
    }
}

/* Warshall's algorithm. */
static void find_reach(graph *g)
{
    for (size_t via = 0; via < g->count; via++) {
        for (size_t from = 0; from < g->count; from++) {
            for (size_t to = 0; g->reaches[from][via] && to < g->count; to++) {
                g->reaches[from][to] |= g->reaches[via][to];
            }
        }
    }
}

/* A PD is on the stack of all that lies beyond its calls out of its clique. */
static void find_stacks(graph *g)
{
    for (size_t caller = 0; caller < g->count; caller++) {
        g->stack[caller][caller] = true;
        for (size_t callee = 0; callee < g->count; callee++) {
            const bool leaves = g->calls[caller][callee] && !g->reaches[callee][caller];
            for (size_t pd = 0; leaves && pd < g->count; pd++) {
                g->stack[pd][caller] |= g->reaches[callee][pd];
            }
        }
    }
}

static reference_costs costs_of(const graph *g, const size_t *members, size_t count)
{
    reference_costs costs = {0};
    for (size_t pd = 0; pd < g->count; pd++) {
        bool is_member = false;
        bool on_stack = false;
        bool reached = false;
        for (size_t i = 0; i < count; i++) {
            is_member |= members[i] == pd;
            on_stack |= g->stack[pd][members[i]];
            reached |= g->reaches[members[i]][pd];
        }
        costs.own += is_member ? g->own[pd] : 0;
        costs.total += on_stack ? g->own[pd] : 0;
        costs.at_most += reached ? g->own[pd] : 0;
    }
    return costs;
}

static bool share_row(const ref_profile *p, size_t a, size_t b, bool by_module)
{
    const ref_ps *first = &p->pss[p->pds[a].ps - 1];
    const ref_ps *second = &p->pss[p->pds[b].ps - 1];
    return by_module ? ref_same_string(first->label.module, second->label.module) : first == second;
}

static void add_rows(reference_totals *totals, const graph *g, const ref_profile *p, bool by_module)
{
    for (size_t pd = 0; pd < g->count; pd++) {
        size_t members[REFERENCE_MOST_PDS] = {0};
        size_t count = 0;
        for (size_t other = 0; other < g->count; other++) {
            if (share_row(p, pd, other, by_module)) {
                members[count++] = other;
            }
        }
        if (members[0] == pd) {
            totals->rows[totals->row_count++] = costs_of(g, members, count);
        }
        totals->pds[totals->pd_count++] = costs_of(g, &pd, 1);
    }
}

reference_totals reference_total_up(const uint8_t *data, size_t size, size_t metric, bool by_module)
{
    reference_totals totals = {0};
    ref_profile p = {0};
    if (!reference_decode(&p, data, size) || !ref_ids_ok(&p)) {
        abort();
    }
    for (size_t i = 0; i < p.csd_count; i++) {
        totals.whole += cost_of(&p.csds[i], QUANTA + metric);
    }
    if (p.pd_count <= REFERENCE_MOST_PDS) {
        graph *g = reference_allocate(&p, 1, sizeof *g);
        g->count = p.pd_count;
        read_calls(g, &p, QUANTA + metric);
        find_reach(g);
        find_stacks(g);
        add_rows(&totals, g, &p, by_module);
    }
    reference_release(&p);
    return totals;
}
