#include "canonical/order_graph.h"

#include "base/bytes.h"
#include "base/sort.h"

bool dd_sort_arcs(dd_order_graph *graph, uint32_t start, uint32_t end, dd_comparison *compare,
                  const void *context)
{
    bool any = false;
    dd_sort(graph->task, graph->arcs + start, end - start, compare, context);
    for (uint32_t from = start, to = start; from < end; from = to) {
        bool open = false;
        for (to++; to < end && compare(context, graph->arcs[from], graph->arcs[to]) == 0; to++) {
            open |= dd_target_at(graph, to) != dd_target_at(graph, from);
        }
        memset(graph->tie + from, open ? DD_TIE_REST : DD_DECIDED, to - from);
        graph->tie[from] = open ? DD_TIE_START : DD_DECIDED;
        any |= open;
    }
    return any;
}

void dd_number_vertices(const dd_order_graph *graph, uint32_t *numbers)
{
    uint32_t *stack = dd_alloc(graph->task, 1, sizeof *stack);
    uint32_t count = 0;
    memset(numbers, 0, ((size_t)graph->top + 1) * sizeof *numbers);
    stack[0] = graph->top;
    numbers[graph->top] = ++count;
    for (size_t depth = 1; depth > 0;) {
        const uint32_t v = stack[--depth];
        stack = dd_grow(graph->task, stack, depth + graph->first[v + 1] - graph->first[v],
                        sizeof *stack);
        /* Pushing the last arc first makes the walk visit PDs in their usual file order. */
        for (uint32_t at = graph->first[v + 1]; at-- > graph->first[v];) {
            const uint32_t target = dd_target_at(graph, at);
            if (graph->tie[at] == DD_DECIDED && numbers[target] == 0) {
                numbers[target] = ++count;
                stack[depth++] = target;
            }
        }
    }
    dd_free(stack);
}

typedef struct {
    dd_order_graph *graph;
    uint32_t position;
    uint32_t next_arc; /* The arcs that are not CSDs get the indices after the CSDs'. */
} builder;

static uint32_t vertex_of_ps(const dd_order_graph *graph, uint64_t ps)
{
    return dd_last(graph->profile, DD_PD) + (uint32_t)ps;
}

static void add_arc(builder *b, uint32_t target)
{
    b->graph->target[b->next_arc] = target;
    b->graph->arcs[b->position++] = b->next_arc++;
}

static void add_pd(builder *b, uint32_t id)
{
    dd_order_graph *graph = b->graph;
    const dd_pd_row *pd = &graph->profile->pd[id];
    graph->first[id] = b->position;
    if (graph->ranks.any_twins && graph->ranks.twin[pd->ps]) {
        add_arc(b, vertex_of_ps(graph, pd->ps));
    }
    for (uint32_t csd = pd->entries.first; csd < dd_run_end(pd->entries); csd++) {
        graph->target[csd] = dd_callee_at(graph->profile, csd);
        graph->weight[id] += dd_counters_at(graph->profile, csd).of[DD_EXITS] + 1;
        graph->arcs[b->position++] = csd;
    }
}

static void add_ps(builder *b, uint32_t id)
{
    const dd_ps_row *ps = &b->graph->profile->ps[id];
    b->graph->first[vertex_of_ps(b->graph, id)] = b->position;
    for (uint32_t slot = 0; slot < ps->csss.count; slot++) {
        const dd_css *css = dd_css_of(b->graph->profile, ps, slot);
        if (css->kind == DD_NORMAL) {
            add_arc(b, vertex_of_ps(b->graph, css->callee));
        }
    }
}

/* Marks each vertex that another vertex has an arc to. */
static void mark_referred(const dd_order_graph *graph, uint32_t *marks)
{
    for (uint32_t v = 1; v < graph->top; v++) {
        for (uint32_t at = graph->first[v]; at < graph->first[v + 1]; at++) {
            marks[dd_target_at(graph, at)] |= dd_target_at(graph, at) != v;
        }
    }
}

static void add_unmarked_twins(builder *b, const uint32_t *marks)
{
    dd_order_graph *graph = b->graph;
    for (uint32_t id = 1; id <= dd_last(graph->profile, DD_PS); id++) {
        if (graph->ranks.twin[id] && marks[vertex_of_ps(graph, id)] == 0) {
            add_arc(b, vertex_of_ps(graph, id));
        }
    }
    graph->first[graph->top + 1] = b->position;
}

/* A twin gets an arc from the top only if it needs one to be reached. Otherwise exchanging two
 * callers would also have to exchange two arcs of the top. */
static void add_top(builder *b)
{
    dd_order_graph *graph = b->graph;
    graph->first[graph->top] = b->position;
    add_arc(b, dd_root(graph->profile));
    for (uint32_t id = 1; id <= dd_last(graph->profile, DD_PS); id++) {
        if (!graph->ranks.twin[id]) {
            add_arc(b, vertex_of_ps(graph, id));
        }
    }
    graph->first[graph->top + 1] = b->position;
    if (graph->ranks.any_twins) {
        uint32_t *marks = dd_alloc(graph->task, (size_t)graph->top + 1, sizeof *marks);
        mark_referred(graph, marks);
        add_unmarked_twins(b, marks);
        dd_number_vertices(graph, marks);
        add_unmarked_twins(b, marks);
        dd_free(marks);
    }
}

static int compare_counters(const dd_profile *p, uint32_t a, uint32_t b)
{
    const dd_counters x = dd_counters_at(p, a);
    const dd_counters y = dd_counters_at(p, b);
    int order = 0;
    for (size_t i = 0; order == 0 && i < DD_COUNTER_COUNT; i++) {
        order = dd_compare_numbers(x.of[i], y.of[i]);
    }
    return order;
}

static int compare_csds(const void *context, uint32_t a, uint32_t b)
{
    const dd_order_graph *graph = context;
    const dd_profile *p = graph->profile;
    const uint32_t x = dd_callee_at(p, a);
    const uint32_t y = dd_callee_at(p, b);
    int order = dd_compare_numbers(graph->ranks.rank[p->pd[x].ps], graph->ranks.rank[p->pd[y].ps]);
    order = order != 0 ? order : compare_counters(p, a, b);
    return order != 0 ? order : dd_compare_numbers(graph->weight[x], graph->weight[y]);
}

static int compare_pds(const dd_order_graph *graph, uint32_t a, uint32_t b)
{
    const dd_profile *p = graph->profile;
    const dd_pd_row *x = &p->pd[a];
    const dd_pd_row *y = &p->pd[b];
    int order = dd_compare_numbers(graph->ranks.rank[x->ps], graph->ranks.rank[y->ps]);
    for (uint32_t i = 0; order == 0 && i < dd_shape_of(p, a)->point_count; i++) {
        order = dd_compare_numbers(dd_coverage_count(p, a, i), dd_coverage_count(p, b, i));
    }
    const uint32_t *xs = graph->arcs + dd_first_csd(graph, a);
    const uint32_t *ys = graph->arcs + dd_first_csd(graph, b);
    for (uint32_t i = 0; order == 0 && i < dd_min(x->entries.count, y->entries.count); i++) {
        order = dd_compare_numbers(p->entries[xs[i]].slot, p->entries[ys[i]].slot);
        order = order != 0 ? order : compare_counters(p, xs[i], ys[i]);
    }
    return order != 0 ? order : dd_compare_numbers(x->entries.count, y->entries.count);
}

int dd_compare_content(const void *context, uint32_t a, uint32_t b)
{
    const dd_order_graph *graph = context;
    const uint32_t x = dd_ps_at(graph, a);
    const uint32_t y = dd_ps_at(graph, b);
    if (x != 0 && y != 0) {
        return dd_compare_numbers(graph->ranks.rank[x], graph->ranks.rank[y]);
    }
    return x == 0 && y == 0 ? compare_pds(graph, a, b) : dd_compare_numbers(x == 0, y == 0);
}

static int compare_ps_arcs(const void *context, uint32_t a, uint32_t b)
{
    const dd_order_graph *graph = context;
    return dd_compare_numbers(graph->ranks.rank[dd_ps_at(graph, graph->target[a])],
                              graph->ranks.rank[dd_ps_at(graph, graph->target[b])]);
}

static void note_tied(dd_order_graph *graph, uint32_t vertex)
{
    graph->tied = dd_grow(graph->task, graph->tied, graph->tied_count + 1, sizeof *graph->tied);
    graph->tied[graph->tied_count++] = vertex;
}

static void sort_lists(dd_order_graph *graph, uint32_t pd)
{
    const dd_slot_entry *csds = graph->profile->entries;
    const uint32_t end = graph->first[pd + 1];
    bool tied = false;
    for (uint32_t from = dd_first_csd(graph, pd), to = from; from < end; from = to) {
        while (++to < end && csds[graph->arcs[to]].slot == csds[graph->arcs[from]].slot) {
        }
        tied |= to - from > 1 && dd_sort_arcs(graph, from, to, compare_csds, graph);
    }
    if (tied) {
        note_tied(graph, pd);
    }
}

dd_order_graph dd_build_order_graph(dd_task *task, const dd_profile *profile)
{
    const uint32_t pds = dd_last(profile, DD_PD);
    const uint32_t pss = dd_last(profile, DD_PS);
    dd_order_graph graph = {.task = task,
                            .profile = profile,
                            .ranks = dd_rank_pss(task, profile),
                            .top = pds + pss + 1};
    const size_t most_arcs =
        dd_index32(task, (uint64_t)profile->used.entries + dd_last(profile, DD_CSS) + pss +
                             (graph.ranks.any_twins ? pds : 0) + 1);
    graph.first = dd_alloc(task, (size_t)graph.top + 2, sizeof *graph.first);
    graph.arcs = dd_alloc(task, most_arcs, sizeof *graph.arcs);
    graph.target = dd_alloc(task, most_arcs, sizeof *graph.target);
    graph.tie = dd_alloc(task, most_arcs, sizeof *graph.tie);
    graph.weight = dd_alloc(task, (size_t)pds + 1, sizeof *graph.weight);
    builder b = {&graph, 0, profile->used.entries};
    for (uint32_t id = 1; id <= pds; id++) {
        add_pd(&b, id);
    }
    for (uint32_t id = 1; id <= pss; id++) {
        add_ps(&b, id);
    }
    add_top(&b);
    for (uint32_t id = 1; id <= pds; id++) {
        dd_tick(task, "ordering", id, pds);
        sort_lists(&graph, id);
    }
    dd_free(graph.weight);
    if (dd_sort_arcs(&graph, graph.first[graph.top] + 1, b.position, compare_ps_arcs, &graph)) {
        note_tied(&graph, graph.top);
    }
    return graph;
}

void dd_order_graph_free(dd_order_graph *graph)
{
    dd_free(graph->first);
    dd_free(graph->arcs);
    dd_free(graph->tie);
    dd_free(graph->target);
    dd_free(graph->tied);
}
