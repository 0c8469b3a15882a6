#include "canonical/order_graph.h"

void dd_sort_arcs(dd_order_graph *graph, uint32_t start, uint32_t end, dd_comparison *compare,
                  const void *context)
{
    dd_sort(graph->task, graph->arcs + start, end - start, compare, context);
    for (uint32_t at = start; at < end; at++) {
        graph->target[at] = dd_target_of(graph, graph->arcs[at]);
    }
    for (uint32_t from = start, to = start; from < end; from = to) {
        bool open = false;
        for (to++; to < end && compare(context, graph->arcs[from], graph->arcs[to]) == 0; to++) {
            open |= graph->target[to] != graph->target[from];
        }
        memset(graph->tie + from, open ? DD_TIE_REST : DD_DECIDED, to - from);
        graph->tie[from] = open ? DD_TIE_START : DD_DECIDED;
    }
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
            const uint32_t target = graph->target[at];
            if (graph->tie[at] == DD_DECIDED && numbers[target] == 0) {
                numbers[target] = ++count;
                stack[depth++] = target;
            }
        }
    }
    dd_free(stack);
}

static uint32_t vertex_of_ps(const dd_order_graph *graph, uint64_t ps)
{
    return dd_last(graph->profile, DD_PD) + (uint32_t)ps;
}

static void add_arc(dd_order_graph *graph, uint32_t arc)
{
    graph->target[graph->arc_count] = dd_target_of(graph, arc);
    graph->arcs[graph->arc_count++] = arc;
}

static void add_arc_to(dd_order_graph *graph, uint32_t target)
{
    add_arc(graph, graph->profile->used.entries + target);
}

static void add_pd(dd_order_graph *graph, uint32_t id)
{
    const dd_pd_row *pd = &graph->profile->pd[id];
    graph->first[id] = graph->arc_count;
    if (graph->ranks.twin[pd->ps]) {
        add_arc_to(graph, vertex_of_ps(graph, pd->ps));
    }
    for (uint32_t csd = pd->entries.first; csd < dd_run_end(pd->entries); csd++) {
        add_arc(graph, csd);
        graph->weight[id] += (uint32_t)dd_counters_at(graph->profile, csd).of[DD_EXITS] + 1;
    }
}

static void add_ps(dd_order_graph *graph, uint32_t id)
{
    const dd_ps_row *ps = &graph->profile->ps[id];
    graph->first[vertex_of_ps(graph, id)] = graph->arc_count;
    for (uint32_t slot = 0; slot < ps->csss.count; slot++) {
        const dd_css *css = dd_css_of(graph->profile, ps, slot);
        if (css->kind == DD_NORMAL) {
            add_arc_to(graph, vertex_of_ps(graph, css->callee));
        }
    }
}

/* Marks each vertex that another vertex has an arc to. */
static void mark_referred(const dd_order_graph *graph, uint32_t *marks)
{
    for (uint32_t v = 1; v < graph->top; v++) {
        for (uint32_t at = graph->first[v]; at < graph->first[v + 1]; at++) {
            marks[graph->target[at]] |= graph->target[at] != v;
        }
    }
}

static void add_unmarked_twins(dd_order_graph *graph, const uint32_t *marks)
{
    for (uint32_t id = 1; id <= dd_last(graph->profile, DD_PS); id++) {
        if (graph->ranks.twin[id] && marks[vertex_of_ps(graph, id)] == 0) {
            add_arc_to(graph, vertex_of_ps(graph, id));
        }
    }
    graph->first[graph->top + 1] = graph->arc_count;
}

/* A twin gets an arc from the top only if it needs one to be reached. Otherwise exchanging two
 * callers would also have to exchange two arcs of the top. */
static void add_top(dd_order_graph *graph)
{
    graph->first[graph->top] = graph->arc_count;
    add_arc_to(graph, dd_root(graph->profile));
    for (uint32_t id = 1; id <= dd_last(graph->profile, DD_PS); id++) {
        if (!graph->ranks.twin[id]) {
            add_arc_to(graph, vertex_of_ps(graph, id));
        }
    }
    graph->first[graph->top + 1] = graph->arc_count;
    if (graph->ranks.any_twins) {
        uint32_t *marks = dd_alloc_by_vertex(graph, sizeof *marks);
        mark_referred(graph, marks);
        add_unmarked_twins(graph, marks);
        dd_number_vertices(graph, marks);
        add_unmarked_twins(graph, marks);
        dd_free(marks);
    }
}

static int compare_counters(const dd_profile *p, uint32_t a, uint32_t b)
{
    const dd_counters x = dd_counters_at(p, a);
    const dd_counters y = dd_counters_at(p, b);
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        if (x.of[i] != y.of[i]) {
            return dd_compare_numbers(x.of[i], y.of[i]);
        }
    }
    return 0;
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
    return dd_compare_content(context, dd_target_of(context, a), dd_target_of(context, b));
}

static void sort_slots(dd_order_graph *graph, uint32_t pd)
{
    const dd_slot_entry *csds = graph->profile->entries;
    const uint32_t end = graph->first[pd + 1];
    for (uint32_t from = dd_first_csd(graph, pd), to = from; from < end; from = to) {
        while (++to < end && csds[graph->arcs[to]].slot == csds[graph->arcs[from]].slot) {
        }
        if (to - from > 1) {
            dd_sort_arcs(graph, from, to, compare_csds, graph);
        }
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
        dd_index32(task, (uint64_t)profile->used.entries + dd_last(profile, DD_CSS) + graph.top);
    graph.first = dd_alloc(task, (size_t)graph.top + 2, sizeof *graph.first);
    graph.target = dd_grow(task, NULL, most_arcs, sizeof *graph.target);
    graph.arcs = dd_grow(task, NULL, most_arcs, sizeof *graph.arcs);
    graph.tie = dd_alloc(task, most_arcs, sizeof *graph.tie);
    graph.weight = dd_alloc_by_vertex(&graph, sizeof *graph.weight);
    for (uint32_t id = 1; id <= pds; id++) {
        add_pd(&graph, id);
    }
    for (uint32_t id = 1; id <= pss; id++) {
        add_ps(&graph, id);
    }
    add_top(&graph);
    for (uint32_t id = 1; id <= pds; id++) {
        dd_tick(task, "ordering", id, pds);
        sort_slots(&graph, id);
    }
    dd_free(graph.weight);
    dd_sort_arcs(&graph, graph.first[graph.top] + 1, graph.arc_count, compare_ps_arcs, &graph);
    return graph;
}

void dd_order_graph_free(dd_order_graph *graph)
{
    dd_free(graph->first);
    dd_free(graph->arcs);
    dd_free(graph->tie);
    dd_free(graph->target);
}
