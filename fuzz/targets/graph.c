/* A graph or a tree, read back, has the right contexts and figures. That of a damaged file says
 * that it is one, and its names stay text. */
#include "deepdata/graph_notes.h"
#include "reference/reference.h"
#include "report_judges.h"

/* Outside its strings, DOT from a hostile name would show as unbalanced quotes or braces. */
static void require_well_nested(dd_bytes dot)
{
    bool quoted = false;
    int depth = 0;
    for (size_t i = 0; i < dot.size; i++) {
        const uint8_t byte = dot.data[i];
        i += quoted && byte == '\\';
        quoted ^= byte == '"';
        depth += quoted ? 0 : (byte == '{') - (byte == '}');
        REQUIRE(depth >= 0 && depth <= 2 && !(quoted && byte == '\n'));
    }
    REQUIRE(depth == 0);
}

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
    REQUIRE(status == DD_OK || !notes.drawn ||
            dd_find(bytes_of(out), 0, "The file is invalid") < out.size);
    require_sound_findings(&findings, status, input.size);
    require_safe_text(bytes_of(out), true);
    if (!query.as_tree) {
        require_well_nested(bytes_of(out));
    }
    free(out.data);
    stop_meter(&m);
}

/* A query costs less than working out the figures. */
static void judge(const report_trial *t)
{
    for (int i = 0; i < 3; i++) {
        judge_graph(t);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    if (!judge_reports(input, judge) && has_turn(seed_from(input), 0, 8)) {
        check_any_graph(input);
    }
    return 0;
}
