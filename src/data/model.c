#include "data/model.h"

dd_digraph dd_digraph_of(dd_task *task, const dd_profile *profile)
{
    dd_digraph graph = {.vertex_count = dd_last(profile, DD_PD) + 1};
    graph.first = dd_grow(task, NULL, (size_t)graph.vertex_count + 1, sizeof *graph.first);
    graph.target = dd_grow(task, NULL, profile->used.calls, sizeof *graph.target);
    uint32_t arc = 0;
    for (uint32_t id = 0; id < graph.vertex_count; id++) {
        const dd_run calls = profile->nodes[id].calls;
        graph.first[id] = arc;
        for (uint32_t call = calls.first; call < dd_run_end(calls); call++) {
            graph.target[arc++] = dd_edge_of(profile, call)->callee;
        }
    }
    graph.first[graph.vertex_count] = arc;
    return graph;
}

static void for_each_block(dd_profile *p, void (*action)(void *))
{
    void *const blocks[] = {p->procs, p->sites, p->nodes,  p->edges,       p->site_ids, p->points,
                            p->slots, p->calls, p->counts, p->wide_counts, p->order,    p};
    for (size_t i = 0; i < DD_COUNT_OF(blocks); i++) {
        action(blocks[i]);
    }
}

void dd_keep_profile(dd_profile *profile)
{
    for_each_block(profile, dd_keep);
}

void dd_profile_free(dd_profile *profile)
{
    if (profile != NULL) {
        for_each_block(profile, dd_free);
    }
}

const dd_header *dd_profile_header(const dd_profile *profile)
{
    return &profile->header;
}
