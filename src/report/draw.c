/* A picture as Graphviz DOT, or as indented text. */
#include "base/sort.h"
#include "repair/repair.h"
#include "report/names.h"
#include "report/picture.h"

enum {
    MOST_INDENT = 40 /* Deeper levels are numbered, so that the text does not grow as a square. */
};

static double percent(const dd_picture *p, uint64_t cost)
{
    return p->whole > 0 ? 100 * (double)cost / (double)p->whole : 0;
}

static dd_name name_of(const dd_picture *p, uint32_t pd)
{
    return dd_name_of(&dd_ps_of(p->profile, pd)->label);
}

static void append_calls(dd_output *out, uint64_t calls)
{
    dd_append_text(out, "%" PRIu64 " call%s", calls, dd_plural(calls));
}

static void append_costs(dd_output *out, const dd_picture *p, const dd_box *box)
{
    dd_append_text(out, "own %" PRIu64 ", total %" PRIu64 " (%.1f%%)", box->own, box->total,
                   percent(p, box->total));
}

static void append_left_out(dd_output *out, const dd_picture *p, dd_left_out left)
{
    dd_append_text(out, "%" PRIu64 " context%s left out (%.1f%%)%s", left.count,
                   dd_plural(left.count), percent(p, left.cost),
                   left.damaged ? ", with damage" : "");
}

static void append_caption(dd_output *out, const dd_picture *p)
{
    dd_append_text(out, "Costs are %s, of %" PRIu64 " in all. %" PRIu32 " context%s shown, ",
                   p->metric, p->whole, p->box_count, dd_plural(p->box_count));
    append_left_out(out, p, p->left_out);
    dd_append_text(out, ".%s",
                   p->invalid ? " The file is invalid: this is what repair would keep." : "");
}

static void append_dot_box(dd_output *out, const dd_picture *p, const dd_box *box)
{
    static const char *const replacements[] = {"\\\\", "\\\"", "&amp;"};
    dd_append_text(out, "  n%" PRIu32 " [label=\"", box->id);
    dd_append_replacing(out, name_of(p, box->id).text, "\\\"&", replacements);
    dd_append_text(out, "\\n");
    append_costs(out, p, box);
    if (box->below.count > 0) {
        dd_append_text(out, "\\n");
        append_left_out(out, p, box->below);
    }
    dd_append_text(out, "\"%s];\n", box->damaged ? ", color=red, fontcolor=red, style=dotted" : "");
}

static int compare_heads(const void *context, uint32_t a, uint32_t b)
{
    const dd_box *boxes = context;
    return dd_compare_numbers(boxes[a].head, boxes[b].head);
}

static void append_dot_boxes(dd_output *out, const dd_picture *p)
{
    const uint32_t *order = dd_sorted_range(out->task, 0, p->box_count, compare_heads, p->boxes);
    for (uint32_t i = 0; i < p->box_count; i++) {
        const dd_box *box = &p->boxes[order[i]];
        if (box->clique_size > 1 && box->id == box->head) {
            dd_append_text(out,
                           "  subgraph cluster_%" PRIu32 " {\n  label=\"clique of %" PRIu32
                           "\"; style=filled; color=gray93;\n",
                           box->id, box->clique_size);
        }
        append_dot_box(out, p, box);
        if (box->clique_size > 1 &&
            (i + 1 == p->box_count || p->boxes[order[i + 1]].head != box->head)) {
            dd_append_text(out, "  }\n");
        }
    }
}

/* A member whose callers are all left out is tied to its head. */
static void append_dot_arrows(dd_output *out, const dd_picture *p)
{
    bool *called = dd_alloc(out->task, (size_t)dd_last(p->profile, DD_PD) + 1, sizeof *called);
    for (const dd_box *box = p->boxes; box < p->boxes + p->box_count; box++) {
        for (uint32_t i = box->arrows.first; i < dd_run_end(box->arrows); i++) {
            const dd_arrow *arrow = &p->arrows[i];
            called[arrow->callee] |= arrow->callee != box->id;
            dd_append_text(out, "  n%" PRIu32 " -> n%" PRIu32 " [label=\" ", box->id,
                           arrow->callee);
            append_calls(out, arrow->calls);
            dd_append_text(out, "\\n %s %" PRIu64 "\"];\n", arrow->enters ? "total" : "own",
                           arrow->cost);
        }
    }
    for (const dd_box *box = p->boxes; box < p->boxes + p->box_count; box++) {
        if (box->id != box->head && !called[box->id]) {
            dd_append_text(
                out, "  n%" PRIu32 " -> n%" PRIu32 " [style=dashed, label=\" indirectly\"];\n",
                box->head, box->id);
        }
    }
}

static void append_dot(dd_output *out, const dd_picture *p)
{
    dd_append_text(out, "digraph profile {\n  graph [fontname=sans, labelloc=t, label=\"");
    append_caption(out, p);
    dd_append_text(out, "\"];\n  node [fontname=sans, fontsize=11, shape=box];\n"
                        "  edge [fontname=sans, fontsize=9];\n");
    append_dot_boxes(out, p);
    append_dot_arrows(out, p);
    dd_append_text(out, "}\n");
}

static void indent(dd_output *out, uint32_t level)
{
    dd_append_text(out, "%*s", 2 * (int)dd_min(level, MOST_INDENT), "");
    if (level > MOST_INDENT) {
        dd_append_text(out, "(level %" PRIu32 ") ", level);
    }
}

static void append_text_box(dd_output *out, const dd_picture *p, const dd_box *box)
{
    indent(out, box->level);
    dd_append_text(out, "%s: ", name_of(p, box->id).text);
    append_calls(out, box->calls);
    dd_append_text(out, ", ");
    append_costs(out, p, box);
    if (box->clique_size > 1) {
        dd_append_text(out, " [%s clique of %" PRIu32 "]",
                       box->id == box->head ? "heads a" : "in the", box->clique_size);
    }
    dd_append_text(out, "%s\n", box->damaged ? " [DAMAGED]" : "");
    for (uint32_t i = box->arrows.first; i < dd_run_end(box->arrows); i++) {
        if (!p->arrows[i].enters) {
            indent(out, box->level + 1);
            dd_append_text(out, "-> %s: ", name_of(p, p->arrows[i].callee).text);
            append_calls(out, p->arrows[i].calls);
            dd_append_text(out, " within the clique, own %" PRIu64 "\n", p->arrows[i].cost);
        }
    }
    if (box->below.count > 0) {
        indent(out, box->level + 1);
        dd_append_text(out, "... ");
        append_left_out(out, p, box->below);
        dd_append_byte(out, '\n');
    }
}

static void append_text(dd_output *out, const dd_picture *p)
{
    for (uint32_t i = 0; i < p->box_count; i++) {
        append_text_box(out, p, &p->boxes[i]);
    }
    append_caption(out, p);
    dd_append_byte(out, '\n');
}

static dd_status draw(dd_task *task, dd_bytes input, const dd_graph_query *query, dd_sink sink,
                      dd_findings *findings)
{
    if (query->metric >= DD_METRIC_COUNT) {
        return DD_BAD_ARGUMENT;
    }
    dd_finding_log log = {.task = task};
    const dd_any_profile file = dd_load_or_salvage(&log, input);
    const dd_status verdict = dd_hand_over(&log, findings);
    if (!file.has_graph) {
        return verdict;
    }
    const dd_tree tree = dd_build_tree(task, file.reading.profile);
    dd_graph_query limited = *query;
    limited.limit = query->limit > 0 ? query->limit : UINT32_MAX;
    const dd_picture picture = dd_choose_picture(&tree, file.at_fault, &limited);
    if (picture.box_count == 0) {
        return verdict == DD_OK ? DD_NOT_FOUND : verdict;
    }
    dd_output out = {.task = task, .sink = sink};
    (query->as_tree ? append_text : append_dot)(&out, &picture);
    dd_flush(&out);
    return verdict;
}

dd_status dd_draw_graph(dd_bytes input, const dd_graph_query *query, dd_sink sink,
                        dd_findings *findings, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, draw(task, input, query, sink, findings));
}
