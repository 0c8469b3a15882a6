/* The rules on the graph: the root has no caller, and every other clique has exactly one. */
#include "check/index.h"

#include "data/digraph.h"

typedef struct {
    uint32_t entry; /* The first CSD that enters it. */
    bool adopted;   /* A CSD with no sound owner enters it. */
    bool suspect;   /* It leads to a broken call, so it may be a piece of a larger clique. */
    bool reported;
} clique_state;

/* The PD that a CSD leaves from; 0 if there is none. */
static uint32_t caller_of(const dd_item *edge)
{
    return edge->owner != DD_SOME_OWNER ? edge->owner : 0;
}

static bool is_arc(const dd_item *edge)
{
    return edge->offset != 0 && !edge->broken && edge->link != 0;
}

static void note_breaks(dd_index *x)
{
    const dd_table *edges = &x->tables[DD_CSD];
    for (size_t id = 1; id < edges->length; id++) {
        dd_item *edge = &edges->items[id];
        if (edge->offset == 0) {
            continue;
        }
        if (!edge->broken && edge->link == x->checker->header.root) {
            const dd_record record = dd_stub_of(x, DD_CSD, id);
            dd_finding *finding =
                dd_blame(x->checker, DD_ROOT_CALLED, (dd_spot){&record, FIELD_CALLEE, 0},
                         "nothing may call its callee, which is the root");
            dd_blame_also(x->checker, finding, 0, FIELD_ROOT, 0);
            edge->broken = true;
        }
        if (edge->broken) {
            x->tables[DD_PD].items[caller_of(edge)].broken = true;
            x->breaks++;
        }
    }
}

static dd_digraph build_digraph(const dd_index *x)
{
    dd_task *task = x->checker->task;
    const dd_table *edges = &x->tables[DD_CSD];
    dd_digraph graph = {.vertex_count = (uint32_t)x->tables[DD_PD].length};
    graph.first = dd_alloc(task, (size_t)graph.vertex_count + 2, sizeof *graph.first);
    graph.target = dd_alloc(task, edges->length, sizeof *graph.target);
    for (size_t id = 1; id < edges->length; id++) {
        graph.first[caller_of(&edges->items[id]) + 2] += is_arc(&edges->items[id]);
    }
    for (uint32_t v = 2; v < graph.vertex_count + 2; v++) {
        graph.first[v] += graph.first[v - 1];
    }
    for (size_t id = 1; id < edges->length; id++) {
        const dd_item *edge = &edges->items[id];
        if (is_arc(edge)) {
            graph.target[graph.first[caller_of(edge) + 1]++] = edge->link;
        }
    }
    return graph;
}

static void mark_suspects(const dd_index *x, const dd_digraph *graph, const dd_cliques *cliques,
                          clique_state *states)
{
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        const uint32_t v = cliques->members[i];
        clique_state *state = &states[cliques->of[v]];
        state->suspect |= x->tables[DD_PD].items[v].broken;
        for (uint32_t arc = graph->first[v]; arc < graph->first[v + 1]; arc++) {
            state->suspect |= states[cliques->of[graph->target[arc]]].suspect;
        }
    }
}

static void report_second_entry(dd_index *x, uint32_t csd, uint32_t first)
{
    const dd_record record = dd_stub_of(x, DD_CSD, csd);
    const dd_item *edges = x->tables[DD_CSD].items;
    dd_finding *finding =
        dd_blame(x->checker, DD_CLIQUE_ENTRIES, (dd_spot){&record, FIELD_CALLEE, 0},
                 "it enters the clique of proc dynamic %" PRIu32 " from outside, which only one "
                 "call may; so does call site dynamic %" PRIu32,
                 edges[csd].link, first);
    dd_blame_also(x->checker, finding, edges[first].offset, FIELD_CALLEE, 0);
}

static void check_entries(dd_index *x, const dd_cliques *cliques, clique_state *states)
{
    const dd_table *edges = &x->tables[DD_CSD];
    for (uint32_t id = 1; id < edges->length; id++) {
        const dd_item *edge = &edges->items[id];
        if (!is_arc(edge) || cliques->of[caller_of(edge)] == cliques->of[edge->link]) {
            continue;
        }
        clique_state *state = &states[cliques->of[edge->link]];
        if (caller_of(edge) == 0) {
            state->adopted = true;
        } else if (state->entry == 0) {
            state->entry = id;
        } else if (!state->suspect && !state->reported) {
            state->reported = true;
            report_second_entry(x, id, state->entry);
        }
    }
}

/* Counts the cliques that nothing enters, and reports them if asked to. */
static uint64_t visit_unentered(dd_index *x, const dd_cliques *cliques, const clique_state *states,
                                bool report)
{
    const dd_table *nodes = &x->tables[DD_PD];
    const uint32_t root_clique = cliques->of[x->checker->header.root];
    uint64_t count = 0;
    for (size_t i = 0; i < nodes->length; i++) {
        const uint32_t v = cliques->members[i];
        const uint32_t clique = cliques->of[v];
        const bool is_head =
            i + 1 == nodes->length || cliques->of[cliques->members[i + 1]] != clique;
        if (!is_head || nodes->items[v].offset == 0 || clique == root_clique ||
            states[clique].entry != 0 || states[clique].adopted) {
            continue;
        }
        count++;
        if (report) {
            const dd_record record = dd_stub_of(x, DD_PD, v);
            dd_blame(x->checker, DD_UNREACHABLE, (dd_spot){&record, FIELD_ID, 0},
                     "no chain of calls leads to it from the root");
        }
    }
    return count;
}

void dd_check_graph(dd_index *index)
{
    dd_index *x = index;
    if (dd_defined(x, DD_PD, x->checker->header.root) == NULL) {
        return;
    }
    note_breaks(x);
    if (x->tables[DD_PD].missing > 0 && x->lossy) {
        return;
    }
    dd_digraph graph = build_digraph(x);
    dd_cliques cliques = dd_find_cliques(x->checker->task, &graph);
    clique_state *states = dd_alloc(x->checker->task, cliques.count, sizeof *states);
    mark_suspects(x, &graph, &cliques, states);
    check_entries(x, &cliques, states);
    /* Each broken call, which is reported, explains one part that was cut off. */
    if (visit_unentered(x, &cliques, states, false) > x->breaks && !x->lossy) {
        visit_unentered(x, &cliques, states, true);
    }
    dd_free(states);
    dd_cliques_free(&cliques);
    dd_digraph_free(&graph);
}
