/* A picture as indented text. */
#include "report/picture.h"

enum {
    MOST_INDENT = 40 /* Deeper levels are numbered, so that the text does not grow as a square. */
};

static void start_line(dd_output *out, double heat, uint32_t level)
{
    static const char bar[] = "##########";
    const int width = (int)strlen(bar);
    dd_append_text(out, "%-*.*s %*s", width, (int)(heat * width + 0.5), bar,
                   2 * (int)dd_min(level, MOST_INDENT), "");
    if (level > MOST_INDENT) {
        dd_append_text(out, "(level %" PRIu32 ") ", level);
    }
}

static void append_box(dd_output *out, const dd_picture *p, const dd_box *box)
{
    start_line(out, dd_heat(p, box->total), box->level);
    dd_append_text(out, "%s: ", dd_name_in(p, box->id));
    dd_append_count(out, box->calls, "call");
    dd_append_text(out, ", ");
    dd_append_box_costs(out, p, box, ", ");
    if (box->clique_size > 1) {
        dd_append_text(out, " [%s clique of %" PRIu32 "]",
                       box->id == box->head ? "heads a" : "in the", box->clique_size);
    }
    dd_append_text(out, "%s\n", box->damaged ? " [DAMAGED]" : "");
}

static void append_lines_below(dd_output *out, const dd_picture *p, const dd_box *box)
{
    for (uint32_t i = box->arrows.first; i < dd_run_end(box->arrows); i++) {
        if (!p->arrows[i].enters) {
            start_line(out, 0, box->level + 1);
            dd_append_text(out, "-> %s: ", dd_name_in(p, p->arrows[i].callee));
            dd_append_count(out, p->arrows[i].calls, "call");
            dd_append_cost(out, p, " within the clique, own ", p->arrows[i].cost);
            dd_append_byte(out, '\n');
        }
    }
    if (box->below.count > 0) {
        start_line(out, dd_heat(p, box->below.cost), box->level + 1);
        dd_append_text(out, "... ");
        dd_append_left_out(out, p, box->below);
        dd_append_byte(out, '\n');
    }
}

void dd_append_tree(dd_output *out, const dd_picture *p)
{
    for (const dd_box *box = p->boxes; box < p->boxes + p->box_count; box++) {
        append_box(out, p, box);
        append_lines_below(out, p, box);
    }
    dd_append_caption(out, p, "\n");
    const dd_warnings warnings = dd_warnings_for(p);
    dd_append(out, dd_bytes_of(warnings.text));
}
