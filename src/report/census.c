#include "report/census.h"

#include "base/output.h"
#include "data/goal_path.h"
#include "repair/repair.h"
#include "report/tree.h"

typedef struct {
    dd_census *census;
    const dd_profile *profile;
    bool *reached; /* By coverage point. */
} graph_counter;

static dd_next count_pd(void *context, const dd_context *entered)
{
    const graph_counter *c = context;
    dd_census *census = c->census;
    bool *reached = c->reached + c->profile->ps[entered->proc].points.first;
    for (uint32_t i = 0; i < dd_shape_of(c->profile, entered->id)->point_count; i++) {
        reached[i] |= dd_coverage_count(c->profile, entered->id, i) != 0;
    }
    const bool is_head = entered->id == entered->head;
    const bool is_leaf = entered->size == 1 && is_head;
    census->cliques += is_head;
    census->mutual_cliques += is_head && entered->clique_size > 1;
    census->largest_clique = dd_max((size_t)census->largest_clique, entered->clique_size);
    census->depth = dd_max((size_t)census->depth, entered->depth);
    census->leaves += is_leaf;
    census->branches += !is_leaf;
    return DD_GO_ON;
}

static void count_graph(dd_task *task, const dd_profile *p, bool valid, dd_census *census)
{
    graph_counter c = {census, p, dd_alloc(task, p->used.points, sizeof *c.reached)};
    const dd_tree tree = dd_build_tree(task, p);
    dd_walk_tree(&tree, &(dd_walker){.enter = count_pd, .context = &c});
    census->call_seqs = tree.subtrees[dd_root(p)].total.of[DD_COST_CALL_SEQS];
    for (uint32_t id = 1; id <= dd_last(p, DD_PS); id++) {
        const dd_ps_row *ps = &p->ps[id];
        for (uint32_t i = ps->points.first; i < dd_run_end(ps->points); i++) {
            const bool in_file = valid || !dd_leads_nowhere(p->points[i].goal_path);
            census->points_reached += in_file && (c.reached[i] || p->points[i].count != 0);
        }
    }
}

static dd_status take_census(dd_task *task, dd_bytes input, dd_census *result,
                             dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    const dd_any_profile file = dd_load_or_salvage(&log, input);
    if (file.reading.profile == NULL) {
        return dd_hand_over(&log, findings);
    }
    dd_census census = {.header = file.header, .call_seqs = file.header.call_seqs};
    dd_measure_records(task, &file.reading, &census);
    census.bytes[DD_END] = file.reading.input.size - census.header.size;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        census.bytes[DD_END] -= census.bytes[kind];
    }
    if (file.has_graph) {
        count_graph(task, file.reading.profile, file.at_fault == NULL, &census);
    }
    uint8_t *program = dd_alloc(task, census.header.program.size, 1);
    dd_put_bytes(program, census.header.program);
    const dd_status verdict = dd_hand_over(&log, findings);
    dd_keep(program);
    census.header.program.data = program;
    *result = census;
    return verdict;
}

dd_status dd_take_census(dd_bytes input, dd_census *census, dd_findings *findings,
                         const dd_options *options)
{
    *census = (dd_census){0};
    DD_RETURN_AS_TASK(options, findings, take_census(task, input, census, findings));
}

void dd_census_free(dd_census *census)
{
    dd_free((void *)census->header.program.data);
    *census = (dd_census){0};
}
