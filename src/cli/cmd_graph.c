#include "findings.h"
#include "output.h"

enum {
    READABLE = 40
};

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
    return fine;
}

static exit_status graph_file(const arguments *args, const input *in)
{
    dd_graph_query query;
    if (!read_query(args, &query)) {
        return EXIT_NO_ANSWER;
    }
    dd_findings findings;
    const dd_status status =
        dd_draw_graph(in->bytes, &query, stdout_sink(), &findings, &args->library);
    if (status != DD_NOT_FOUND) {
        return conclude_despite_errors(in, status, &findings);
    }
    conclude_despite_errors(in, DD_OK, &findings); /* A damaged stream may be the reason. */
    return complain(
        "%s: no procedure named '%s' ran; 'deepdata top --limit 0' lists those that did",
        shown(in->name), shown(query.root));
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
    .options =
        OPT(ROOT) | OPT(GRAPH_DEPTH) | OPT(GRAPH_LIMIT) | OPT(GRAPH_FORMAT) | OPT(BY) | OPT(ALLOW),
    .summary = "Draw the calling contexts, and any damage, for Graphviz or as text.",
    .example = "deepdata graph --depth 6 Deep.data | dot -Tsvg > graph.svg",
};
