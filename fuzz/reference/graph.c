/* The rules under "Ids" and "The graph" in spec/rules.md. */
#include "rules.h"

#include <stdlib.h>

/* Ids */

static uint64_t id_of(const void *record)
{
    return *(const uint64_t *)record;
}

static int compare_ids(const void *a, const void *b)
{
    return (id_of(a) > id_of(b)) - (id_of(a) < id_of(b));
}

/* Sorts a table by id. If it passes, the record with id n is then at index n - 1. */
static bool sort_and_check_table(void *records, size_t count, size_t record_size, uint64_t declared)
{
    if (count > 0) {
        qsort(records, count, record_size, compare_ids);
    }
    bool ok = count == declared;
    for (size_t i = 0; i < count; i++) {
        ok = ok && id_of((const char *)records + i * record_size) == i + 1;
    }
    return ok;
}

static bool sort_and_check_tables(ref_profile *p)
{
    return sort_and_check_table(p->csss, p->css_count, sizeof *p->csss, p->declared_csss) &&
           sort_and_check_table(p->csds, p->csd_count, sizeof *p->csds, p->declared_csds) &&
           sort_and_check_table(p->pss, p->ps_count, sizeof *p->pss, p->declared_pss) &&
           sort_and_check_table(p->pds, p->pd_count, sizeof *p->pds, p->declared_pds);
}

static bool in_table(uint64_t id, size_t count)
{
    return id >= 1 && id <= count;
}

static bool all_in_table(ref_numbers ids, size_t count)
{
    bool ok = true;
    for (size_t i = 0; i < ids.count; i++) {
        ok = ok && in_table(ids.items[i], count);
    }
    return ok;
}

static bool references_ok(const ref_profile *p)
{
    bool ok = in_table(p->root, p->pd_count);
    for (size_t i = 0; i < p->csd_count; i++) {
        ok = ok && in_table(p->csds[i].callee, p->pd_count);
    }
    for (size_t i = 0; i < p->pd_count; i++) {
        ok = ok && in_table(p->pds[i].ps, p->ps_count);
        for (size_t slot = 0; slot < p->pds[i].slot_count; slot++) {
            ok = ok && all_in_table(p->pds[i].slots[slot].csds, p->csd_count);
        }
    }
    for (size_t i = 0; i < p->ps_count; i++) {
        ok = ok && all_in_table(p->pss[i].csss, p->css_count);
    }
    for (size_t i = 0; i < p->css_count; i++) {
        ok = ok && (p->csss[i].kind != CALL_NORMAL || in_table(p->csss[i].callee, p->ps_count));
    }
    return ok;
}

void ref_check_ids(ref_profile *p)
{
    ref_require(p, RULE_BAD_ID, sort_and_check_tables(p) && references_ok(p));
}

static void count_uses(ref_numbers ids, size_t *uses)
{
    for (size_t i = 0; i < ids.count; i++) {
        uses[ids.items[i] - 1]++;
    }
}

static void check_csd_owners(ref_profile *p)
{
    size_t *uses = reference_allocate(p, p->csd_count, sizeof *uses);
    for (size_t i = 0; i < p->pd_count; i++) {
        for (size_t slot = 0; slot < p->pds[i].slot_count; slot++) {
            count_uses(p->pds[i].slots[slot].csds, uses);
        }
    }
    for (size_t i = 0; i < p->csd_count; i++) {
        ref_require(p, RULE_SHARED_CSD, uses[i] <= 1);
        ref_require_of(p, TAG_CSD, i + 1, RULE_UNOWNED_CSD, uses[i] >= 1);
    }
}

static void check_css_owners(ref_profile *p)
{
    size_t *uses = reference_allocate(p, p->css_count, sizeof *uses);
    for (size_t i = 0; i < p->ps_count; i++) {
        count_uses(p->pss[i].csss, uses);
    }
    for (size_t i = 0; i < p->css_count; i++) {
        ref_require(p, RULE_SHARED_CSS, uses[i] <= 1);
        ref_require_of(p, TAG_CSS, i + 1, RULE_UNOWNED_CSS, uses[i] >= 1);
    }
}

void ref_check_owners(ref_profile *p)
{
    check_csd_owners(p);
    check_css_owners(p);
}

/* The graph */

static void check_slot(ref_profile *p, const ref_pd *pd, const ref_slot *slot, const ref_css *css)
{
    ref_require_of(p, TAG_PD, pd->id, RULE_SLOT_KIND_MISMATCH, slot->kind == css->kind);
    if (slot->kind == CALL_NORMAL && css->kind == CALL_NORMAL && slot->csds.count > 0) {
        const ref_csd *csd = &p->csds[slot->csds.items[0] - 1];
        ref_require_of(p, TAG_CSD, csd->id, RULE_CALLEE_MISMATCH,
                       p->pds[csd->callee - 1].ps == css->callee);
    }
}

static void check_against_ps(ref_profile *p, const ref_pd *pd)
{
    const ref_ps *ps = &p->pss[pd->ps - 1];
    ref_require_of(p, TAG_PD, pd->id, RULE_SLOT_COUNT_MISMATCH, pd->slot_count == ps->csss.count);
    ref_require_of(p, TAG_PD, pd->id, RULE_COVERAGE_COUNT_MISMATCH,
                   p->coverage != COVERAGE_DYNAMIC || pd->coverage_counts.count == ps->point_count);
    for (size_t i = 0; i < pd->slot_count && i < ps->csss.count; i++) {
        check_slot(p, pd, &pd->slots[i], &p->csss[ps->csss.items[i] - 1]);
    }
}

bool ref_is_root_label(const ref_label *label)
{
    static const char runtime[] = "Mercury runtime";
    return label->kind == LABEL_PREDICATE && ref_spells(label->module, runtime) &&
           ref_spells(label->def_module, runtime) && ref_spells(label->name, runtime) &&
           label->arity == 0 && label->mode == 0;
}

static bool root_ok(const ref_profile *p)
{
    const ref_pd *root = &p->pds[p->root - 1];
    return root->slot_count == 1 && root->slots[0].kind == CALL_CALLBACK &&
           ref_is_root_label(&p->pss[root->ps - 1].label);
}

typedef struct edge {
    size_t to;
    const struct edge *next;
} edge;

/* The calls in one direction. PDs go by id here, so that 0 can mean none. */
typedef struct {
    const edge *first;
    size_t reached_from; /* The start of the latest search that came here. */
} node;

typedef struct {
    node *forward, *backward;
    size_t *found; /* What the latest search reached. */
} graph;

static void add_edge(ref_profile *p, node *nodes, size_t from, size_t to)
{
    edge *added = reference_allocate(p, 1, sizeof *added);
    *added = (edge){to, nodes[from].first};
    nodes[from].first = added;
}

static void add_calls(ref_profile *p, graph *g, size_t caller, ref_numbers csds)
{
    for (size_t i = 0; i < csds.count; i++) {
        size_t callee = (size_t)p->csds[csds.items[i] - 1].callee;
        add_edge(p, g->forward, caller, callee);
        add_edge(p, g->backward, callee, caller);
    }
}

static graph build_graph(ref_profile *p)
{
    graph g;
    g.forward = reference_allocate(p, p->pd_count + 1, sizeof *g.forward);
    g.backward = reference_allocate(p, p->pd_count + 1, sizeof *g.backward);
    g.found = reference_allocate(p, p->pd_count, sizeof *g.found);
    for (size_t i = 0; i < p->pd_count; i++) {
        for (size_t slot = 0; slot < p->pds[i].slot_count; slot++) {
            add_calls(p, &g, i + 1, p->pds[i].slots[slot].csds);
        }
    }
    return g;
}

/* Marks, lists and counts what a PD reaches, itself included. Marks are never cleared, so the same
 * nodes must not be searched twice from one start. */
static size_t search(node *nodes, size_t start, size_t *found)
{
    size_t count = 0;
    nodes[start].reached_from = start;
    found[count++] = start;
    for (size_t i = 0; i < count; i++) {
        for (const edge *e = nodes[found[i]].first; e; e = e->next) {
            if (nodes[e->to].reached_from != start) {
                nodes[e->to].reached_from = start;
                found[count++] = e->to;
            }
        }
    }
    return count;
}

/* A PD's clique is what it both reaches and is reached by, and is named after its lowest id. */
static const size_t *find_cliques(ref_profile *p, const graph *g)
{
    size_t *clique = reference_allocate(p, p->pd_count + 1, sizeof *clique);
    for (size_t pd = 1; pd <= p->pd_count; pd++) {
        if (clique[pd] != 0) {
            continue;
        }
        search(g->forward, pd, g->found);
        size_t count = search(g->backward, pd, g->found);
        for (size_t i = 0; i < count; i++) {
            if (g->forward[g->found[i]].reached_from == pd) {
                clique[g->found[i]] = pd;
            }
        }
    }
    return clique;
}

static bool cliques_entered_once(ref_profile *p)
{
    graph g = build_graph(p);
    const size_t *clique = find_cliques(p, &g);
    size_t *entries = reference_allocate(p, p->pd_count + 1, sizeof *entries);
    for (size_t pd = 1; pd <= p->pd_count; pd++) {
        for (const edge *e = g.forward[pd].first; e; e = e->next) {
            if (clique[e->to] != clique[pd]) {
                entries[clique[e->to]]++;
            }
        }
    }
    bool ok = true;
    for (size_t pd = 1; pd <= p->pd_count; pd++) {
        ok = ok && (clique[pd] == clique[p->root] || entries[clique[pd]] == 1);
    }
    return ok;
}

static void check_reachable(ref_profile *p)
{
    graph g = build_graph(p);
    search(g.forward, (size_t)p->root, g.found);
    for (size_t pd = 1; pd <= p->pd_count; pd++) {
        ref_require_of(p, TAG_PD, pd, RULE_UNREACHABLE, g.forward[pd].reached_from == p->root);
    }
}

void ref_check_graph(ref_profile *p)
{
    ref_require_of(p, TAG_PD, p->root, RULE_BAD_ROOT, root_ok(p));
    for (size_t i = 0; i < p->pd_count; i++) {
        check_against_ps(p, &p->pds[i]);
    }
    for (size_t i = 0; i < p->csd_count; i++) {
        ref_require_of(p, TAG_CSD, i + 1, RULE_ROOT_CALLED, p->csds[i].callee != p->root);
    }
    check_reachable(p);
    ref_require(p, RULE_CLIQUE_ENTRIES, cliques_entered_once(p));
}
