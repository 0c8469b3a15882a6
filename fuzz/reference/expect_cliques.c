/* The findings `unreachable` and `clique-entries`. PDs go by their index in the survey's table. */
#include "expect.h"

typedef struct {
    size_t from, to;
    const ref_node *csd;
} call;

typedef struct {
    size_t pd_count, call_count;
    call *calls;   /* By caller, in the order of its slots. */
    size_t *first; /* By PD, and one more: where its calls start. */
    bool *reaches; /* At a * pd_count + b: whether a leads to b, or is b. */
} graph;

static graph graph_of(const ref_survey *s)
{
    const ref_table *pds = &s->tables[TAG_PD];
    graph g = {.pd_count = pds->count};
    g.calls = reference_allocate(s->p, s->p->field_count, sizeof *g.calls);
    g.first = reference_allocate(s->p, g.pd_count + 1, sizeof *g.first);
    for (size_t pd = 0; pd < g.pd_count; pd++) {
        const ref_node *node = &pds->items[pd];
        const bool counts = node->pd->ps != 0 || node == s->header.target;
        for (const ref_field *field = node->fields; counts && field < node->fields_end; field++) {
            const ref_node *csd = ref_table_named_by(node, field) == TAG_CSD
                                      ? ref_find_node(s, TAG_CSD, field->value)
                                      : NULL;
            if (csd != NULL && csd->target != NULL &&
                (csd->target->pd->ps != 0 || csd->target == s->header.target)) {
                g.calls[g.call_count++] = (call){pd, (size_t)(csd->target - pds->items), csd};
            }
        }
        g.first[pd + 1] = g.call_count;
    }
    return g;
}

/* Follows calls depth first, as the runtime writes them. Marks the PDs, and appends the calls to
 * `order`. Returns the end of that. */
static size_t *walk(const graph *g, size_t start, bool *seen, size_t *stack, size_t *order)
{
    size_t depth = 0;
    for (size_t pd = start;;) {
        for (size_t i = g->first[pd + 1]; !seen[pd] && i > g->first[pd]; i--) {
            stack[depth++] = i - 1;
        }
        seen[pd] = true;
        if (depth == 0) {
            return order;
        }
        *order = stack[--depth];
        pd = g->calls[*order++].to;
    }
}

/* A clique goes by its first PD. */
static size_t clique_of(const graph *g, size_t pd)
{
    size_t first = 0;
    while (!g->reaches[pd * g->pd_count + first] || !g->reaches[first * g->pd_count + pd]) {
        first++;
    }
    return first;
}

static void expect_unreachable(ref_survey *s, const graph *g, const size_t *entries, size_t root)
{
    ref_finding *const before = s->all->first;
    size_t parts = 0;
    for (size_t pd = 0; pd < g->pd_count; pd++) {
        const ref_node *node = &s->tables[TAG_PD].items[pd];
        if (entries[pd] == 0 && node->pd->ps != 0 && clique_of(g, pd) == pd &&
            clique_of(g, root) != pd) {
            REF_BLAME(s, "unreachable", node, ref_field_of(node, "id", 0), "from the root");
            parts++;
        }
    }
    if (parts <= s->broken_calls) {
        s->all->first = before;
    } else if (s->has_stray_id) {
        ref_leave_open(s, "unreachable");
    }
}

static void expect_second_entry(ref_survey *s, const ref_node *first, const ref_node *second)
{
    ref_relate(REF_BLAME(s, "clique-entries", second, ref_field_of(second, "callee", 0),
                         "proc dynamic %" PRIu64 "|call site dynamic %" PRIu64, second->csd->callee,
                         first->id),
               ref_field_of(first, "callee", 0)->place);
}

void ref_expect_of_cliques(ref_survey *s, const ref_node *root)
{
    graph g = graph_of(s);
    const size_t root_index = (size_t)(root - s->tables[TAG_PD].items);
    size_t *stack = reference_allocate(s->p, g.call_count, sizeof *stack);
    size_t *order = reference_allocate(s->p, g.call_count, sizeof *order);
    g.reaches = reference_allocate(s->p, g.pd_count, g.pd_count);
    for (size_t pd = 0; pd < g.pd_count; pd++) {
        walk(&g, pd, g.reaches + pd * g.pd_count, stack, order);
    }
    bool *seen = reference_allocate(s->p, g.pd_count, sizeof *seen);
    size_t *end = walk(&g, root_index, seen, stack, order);
    for (size_t pd = 0; pd < g.pd_count; pd++) {
        end = walk(&g, pd, seen, stack, end);
    }
    const bool calls_are_sound = s->broken_calls == 0 && !ref_has_expected(s, "bad-id") &&
                                 !ref_has_expected(s, "duplicate-id");
    size_t *entries = reference_allocate(s->p, g.pd_count, sizeof *entries);
    call *first_entry = reference_allocate(s->p, g.pd_count, sizeof *first_entry);
    for (; order < end; order++) {
        const call c = g.calls[*order];
        const size_t clique = clique_of(&g, c.to);
        const size_t nth = clique != clique_of(&g, c.from) ? ++entries[clique] : 0;
        if (nth == 1) {
            first_entry[clique] = c;
        } else if (nth == 2 && calls_are_sound) {
            expect_second_entry(s, first_entry[clique].csd, c.csd);
        }
    }
    if (s->has_stray_id && calls_are_sound) {
        ref_leave_open(s, "clique-entries");
    }
    expect_unreachable(s, &g, entries, root_index);
}
