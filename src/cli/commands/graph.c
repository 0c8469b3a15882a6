#include "formats/candidates.h"
#include "formats/findings.h"
#include "io/output.h"

enum {
    READABLE = 40
};

static const double negligible_percent = 0.5;

static bool read_query(const arguments *args, dd_graph_query *query)
{
    static const char *const formats[] = {"dot", "tree", NULL};
    size_t format = 0;
    uint64_t depth = UINT32_MAX;
    uint64_t limit = READABLE;
    *query = (dd_graph_query){.root = args->values[OPT_ROOT]};
    const bool fine = choice_option(args, OPT_GRAPH_FORMAT, formats, &format) &&
                      metric_option(args, &query->metric) &&
                      number_option(args, OPT_GRAPH_DEPTH, 0, UINT32_MAX, &depth) &&
                      number_option(args, OPT_GRAPH_LIMIT, 0, UINT32_MAX, &limit);
    query->as_tree = format == 1;
    query->depth = (uint32_t)depth;
    query->limit = (uint32_t)limit;
    query->min_share = limit > 0 ? negligible_percent : 0;
    return fine && percent_option(args, OPT_MIN_SHARE, &query->min_share);
}

/* The graph of a damaged file is kept, though the exit status is not 0. */
static exit_status graph_file(const arguments *args, const input *in)
{
    dd_graph_query query;
    output out;
    if (!read_query(args, &query) || !open_text_output(args, &out)) {
        return EXIT_NO_ANSWER;
    }
    dd_findings findings;
    dd_graph_notes notes;
    query.notes = &notes;
    const dd_status status =
        dd_draw_graph(in->bytes, &query, sink_for(&out), &findings, &args->library);
    const exit_status written = close_output(&out, notes.drawn ? EXIT_FINE : EXIT_INVALID);
    exit_status result =
        conclude_despite_errors(in, status == DD_NOT_FOUND ? DD_OK : status, &findings);
    print_caveats(standard_error, &notes.caveats, query.metric);
    if (notes.drawn) {
        mention_if_zero(in, query.metric, notes.whole);
    } else if (notes.has_graph) {
        complain_of_name(in, query.root, &notes.candidates, SIZE_MAX);
        result = status == DD_NOT_FOUND ? EXIT_NO_ANSWER : result;
    }
    dd_candidates_free(&notes.candidates);
    return worse(result, written);
}

static exit_status graph(const arguments *args)
{
    return for_each_input_despite_damage(args, graph_file);
}

const command graph_command = {
    .name = "graph",
    .run = graph,
    .operands = "FILE",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(OUTPUT) | OPT(MIN_SHARE) | OPT(ROOT) | OPT(GRAPH_DEPTH) | OPT(GRAPH_LIMIT) |
               OPT(GRAPH_FORMAT) | OPT(BY) | OPT(ALLOW),
    .summary = "Draw the calling contexts, and any damage, for Graphviz or as text.",
    .example = "deepdata graph Deep.data | dot -Tsvg > graph.svg",
};
