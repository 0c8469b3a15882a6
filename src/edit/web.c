#include "edit/web.h"

#include "base/bytes.h"
#include "base/sort.h"

bool dd_sort_arcs(dd_web *web, uint32_t start, uint32_t end, dd_comparison *compare,
                  const void *context)
{
    bool any = false;
    dd_sort(web->task, web->arcs + start, end - start, compare, context);
    for (uint32_t from = start, to = start; from < end; from = to) {
        bool open = false;
        for (to++; to < end && compare(context, web->arcs[from], web->arcs[to]) == 0; to++) {
            open |= dd_target_at(web, to) != dd_target_at(web, from);
        }
        memset(web->tie + from, open ? DD_TIE_REST : DD_DECIDED, to - from);
        web->tie[from] = open ? DD_TIE_START : DD_DECIDED;
        any |= open;
    }
    return any;
}

void dd_anchor(const dd_web *web, uint32_t *anchors)
{
    uint32_t *stack = dd_alloc(web->task, 1, sizeof *stack);
    uint32_t count = 0;
    memset(anchors, 0, ((size_t)web->top + 1) * sizeof *anchors);
    stack[0] = web->top;
    anchors[web->top] = ++count;
    for (size_t depth = 1; depth > 0;) {
        const uint32_t v = stack[--depth];
        stack = dd_grow(web->task, stack, depth + web->first[v + 1] - web->first[v], sizeof *stack);
        /* Backwards, so that the walk follows the order in which a file usually has its nodes. */
        for (uint32_t at = web->first[v + 1]; at-- > web->first[v];) {
            const uint32_t target = dd_target_at(web, at);
            if (web->tie[at] == DD_DECIDED && anchors[target] == 0) {
                anchors[target] = ++count;
                stack[depth++] = target;
            }
        }
    }
    dd_free(stack);
}

typedef struct {
    dd_web *web;
    uint32_t position;
    uint32_t next_arc; /* Arcs that are not calls come after those that are. */
} builder;

static uint32_t vertex_of(const dd_web *web, uint64_t proc)
{
    return dd_last(web->profile, DD_PD) + (uint32_t)proc;
}

static void add_arc(builder *b, uint32_t target)
{
    b->web->target[b->next_arc] = target;
    b->web->arcs[b->position++] = b->next_arc++;
}

static void add_node(builder *b, uint32_t id)
{
    dd_web *web = b->web;
    const dd_node *node = &web->profile->nodes[id];
    web->first[id] = b->position;
    if (web->ranks.any_twins && web->ranks.twin[node->proc]) {
        add_arc(b, vertex_of(web, node->proc));
    }
    for (uint32_t call = node->calls.first; call < dd_run_end(node->calls); call++) {
        web->target[call] = dd_edge_of(web->profile, call)->callee;
        web->weight[id] += dd_edge_of(web->profile, call)->counters[DD_EXITS] + 1;
        web->arcs[b->position++] = call;
    }
}

static void add_proc(builder *b, uint32_t id)
{
    const dd_proc *proc = &b->web->profile->procs[id];
    b->web->first[vertex_of(b->web, id)] = b->position;
    for (uint32_t slot = 0; slot < proc->sites.count; slot++) {
        const dd_css *site = dd_site_of(b->web->profile, proc, slot);
        if (site->kind == DD_NORMAL) {
            add_arc(b, vertex_of(b->web, site->callee));
        }
    }
}

/* Marks, by vertex, those that another vertex has an arc to. */
static void mark_referred(const dd_web *web, uint32_t *marks)
{
    for (uint32_t v = 1; v < web->top; v++) {
        for (uint32_t at = web->first[v]; at < web->first[v + 1]; at++) {
            marks[dd_target_at(web, at)] |= dd_target_at(web, at) != v;
        }
    }
}

static void add_unmarked_twins(builder *b, const uint32_t *marks)
{
    dd_web *web = b->web;
    for (uint32_t id = 1; id <= dd_last(web->profile, DD_PS); id++) {
        if (web->ranks.twin[id] && marks[vertex_of(web, id)] == 0) {
            add_arc(b, vertex_of(web, id));
        }
    }
    web->first[web->top + 1] = b->position;
}

/* A twin gets an arc from the top only if it needs one to be reached. Otherwise exchanging two
 * callers would also have to exchange two arcs of the top. */
static void add_top(builder *b)
{
    dd_web *web = b->web;
    web->first[web->top] = b->position;
    add_arc(b, dd_root(web->profile));
    for (uint32_t id = 1; id <= dd_last(web->profile, DD_PS); id++) {
        if (!web->ranks.twin[id]) {
            add_arc(b, vertex_of(web, id));
        }
    }
    web->first[web->top + 1] = b->position;
    if (web->ranks.any_twins) {
        uint32_t *marks = dd_alloc(web->task, (size_t)web->top + 1, sizeof *marks);
        mark_referred(web, marks);
        add_unmarked_twins(b, marks);
        dd_anchor(web, marks);
        add_unmarked_twins(b, marks);
        dd_free(marks);
    }
}

static int compare_calls(const void *context, uint32_t a, uint32_t b)
{
    const dd_web *web = context;
    const dd_profile *p = web->profile;
    const dd_edge *x = dd_edge_of(p, a);
    const dd_edge *y = dd_edge_of(p, b);
    int order = dd_compare_numbers(web->ranks.rank[p->nodes[x->callee].proc],
                                   web->ranks.rank[p->nodes[y->callee].proc]);
    for (size_t i = 0; order == 0 && i < DD_COUNTER_COUNT; i++) {
        order = dd_compare_numbers(x->counters[i], y->counters[i]);
    }
    return order != 0 ? order : dd_compare_numbers(web->weight[x->callee], web->weight[y->callee]);
}

static int compare_proc_arcs(const void *context, uint32_t a, uint32_t b)
{
    const dd_web *web = context;
    return dd_compare_numbers(web->ranks.rank[dd_proc_at(web, web->target[a])],
                              web->ranks.rank[dd_proc_at(web, web->target[b])]);
}

static void note_tied(dd_web *web, uint32_t vertex)
{
    web->tied = dd_grow(web->task, web->tied, web->tied_count + 1, sizeof *web->tied);
    web->tied[web->tied_count++] = vertex;
}

static void sort_lists(dd_web *web, uint32_t node)
{
    const dd_call *calls = web->profile->calls;
    const uint32_t end = web->first[node + 1];
    bool tied = false;
    for (uint32_t from = dd_first_call(web, node), to = from; from < end; from = to) {
        while (++to < end && calls[web->arcs[to]].slot == calls[web->arcs[from]].slot) {
        }
        tied |= to - from > 1 && dd_sort_arcs(web, from, to, compare_calls, web);
    }
    if (tied) {
        note_tied(web, node);
    }
}

dd_web dd_build_web(dd_task *task, const dd_profile *profile)
{
    const uint32_t nodes = dd_last(profile, DD_PD);
    const uint32_t procs = dd_last(profile, DD_PS);
    dd_web web = {.task = task,
                  .profile = profile,
                  .ranks = dd_rank_procs(task, profile),
                  .top = nodes + procs + 1};
    const size_t most_arcs =
        dd_index32(task, (uint64_t)profile->used.calls + dd_last(profile, DD_CSS) + procs +
                             (web.ranks.any_twins ? nodes : 0) + 1);
    web.first = dd_alloc(task, (size_t)web.top + 2, sizeof *web.first);
    web.arcs = dd_alloc(task, most_arcs, sizeof *web.arcs);
    web.target = dd_alloc(task, most_arcs, sizeof *web.target);
    web.tie = dd_alloc(task, most_arcs, sizeof *web.tie);
    web.weight = dd_alloc(task, (size_t)nodes + 1, sizeof *web.weight);
    builder b = {&web, 0, profile->used.calls};
    for (uint32_t id = 1; id <= nodes; id++) {
        add_node(&b, id);
    }
    for (uint32_t id = 1; id <= procs; id++) {
        add_proc(&b, id);
    }
    add_top(&b);
    for (uint32_t id = 1; id <= nodes; id++) {
        dd_tick(task, "ordering", id, nodes);
        sort_lists(&web, id);
    }
    dd_free(web.weight);
    if (dd_sort_arcs(&web, web.first[web.top] + 1, b.position, compare_proc_arcs, &web)) {
        note_tied(&web, web.top);
    }
    return web;
}

void dd_web_free(dd_web *web)
{
    dd_free(web->first);
    dd_free(web->arcs);
    dd_free(web->tie);
    dd_free(web->target);
    dd_free(web->tied);
}
