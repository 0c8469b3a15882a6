/* A graph or a tree, read back, has the right names and figures. That of a damaged file is well
 * formed too, and its names stay text. */
#include "deepdata/graph_notes.h"
#include "oracles/reports.h"
#include "reference/reference.h"

static void check_any_graph(dd_bytes input)
{
    dd_random random = {seed_from(input)};
    dd_graph_notes notes;
    dd_graph_query query = {.as_tree = dd_chance(&random, 50), .notes = &notes};
    query.metric = (dd_metric)dd_below(&random, DD_METRIC_COUNT);
    query.depth = dd_below(&random, 8);
    query.limit = 1 + dd_below(&random, 12);
    meter m;
    start_meter(&m, 4 * input.size);
    buffer out = {0};
    dd_findings findings;
    const dd_status status = dd_draw_graph(input, &query, sink_into(&out), &findings, &m.options);
    REQUIRE((status == DD_OK) == reference_check(input.data, input.size).valid);
    REQUIRE(notes.drawn == notes.has_graph && notes.drawn == (out.size > 0));
    require_sound_findings(&findings, status, input.size);
    require_well_formed_graph(bytes_of(out), query.as_tree);
    free(out.data);
    stop_meter(&m);
}

/* A query costs less than working out the figures. */
static void oracle(const report_trial *t)
{
    for (int i = 0; i < 2; i++) {
        check_graph(t);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    if (!check_reports(input, oracle) && has_turn(seed_from(input), 0, 8)) {
        check_any_graph(input);
    }
    return 0;
}
