/* A picture as Graphviz DOT. Amber and the width of lines follow the total, and the size of the
 * text follows the own cost. The costliest path is always bold, so that it stands out even where
 * cost is spread thin. Red is kept for damage and warnings. */
#include "base/sort.h"
#include "report/names.h"
#include "report/picture.h"

enum {
    WARNING_COLUMNS = 56,
    MOST_SIDE_BY_SIDE = 8
};

typedef struct {
    uint32_t cold;
    uint32_t hot;
} colour_scale;

/* Black text is readable on every fill. */
static const colour_scale box_fills = {0xffffff, 0xffb000};
static const colour_scale clique_fills = {0xf2f2f2, 0xffeec8};
static const colour_scale lines = {0xa0a0a0, 0x8a5200};

/* This rises fastest near 0, so that a tenth of the cost stands out from none. */
static double emphasis(const dd_picture *p, uint64_t cost)
{
    const double heat = dd_heat(p, cost);
    return 3 * heat / (1 + 2 * heat);
}

/* Every value is whole, so that no locale can put a comma in it. */
static int between(uint32_t cold, uint32_t hot, double strength)
{
    return (int)(cold + strength * ((double)hot - cold) + 0.5);
}

static void append_colour(dd_output *out, const char *key, colour_scale scale, double strength)
{
    dd_append_text(out, ", %s=\"#", key);
    for (int shift = 16; shift >= 0; shift -= 8) {
        const int part = between(scale.cold >> shift & 0xff, scale.hot >> shift & 0xff, strength);
        dd_append_text(out, "%02x", (unsigned)part);
    }
    dd_append_byte(out, '"');
}

static void append_box_style(dd_output *out, const dd_picture *p, const dd_box *box)
{
    const double strength = emphasis(p, box->total);
    dd_append_text(out, ", fontsize=%d", between(11, 24, emphasis(p, box->own)));
    if (box->damaged) {
        dd_append_text(out, ", shape=octagon, style=dotted, color=red, fontcolor=red, penwidth=3");
        return;
    }
    dd_append_text(out, ", penwidth=%d", box->is_hot ? 3 : 1);
    append_colour(out, "color", lines, box->is_hot ? 1 : strength);
    append_colour(out, "fillcolor", box_fills, strength);
}

static void append_box(dd_output *out, const dd_picture *p, const dd_box *box)
{
    static const char *const replacements[] = {"\\\\", "\\\"", "&amp;"};
    dd_append_text(out, "  n%" PRIu32 " [label=\"", box->id);
    dd_append_replacing(out, dd_name_in(p, box->id), "\\\"&", replacements);
    dd_append_text(out, "\\n%s", box->damaged ? "DAMAGED\\n" : "");
    dd_append_box_costs(out, p, box, "\\n");
    if (box->below.count > 0) {
        dd_append_text(out, "\\n");
        dd_append_left_out(out, p, box->below);
    }
    dd_append_byte(out, '"');
    append_box_style(out, p, box);
    dd_append_text(out, "];\n");
}

static void open_cluster(dd_output *out, const dd_picture *p, const dd_box *head)
{
    const double strength = emphasis(p, head->at_most);
    dd_append_text(out, "  subgraph cluster_%" PRIu32 " {\n  graph [label=\"clique of %" PRIu32,
                   head->id, head->clique_size);
    dd_append_cost(out, p, ": ", head->at_most);
    dd_append_text(out, "\", labelloc=b, fontsize=11, style=\"filled,rounded\"");
    append_colour(out, "color", lines, strength);
    append_colour(out, "fillcolor", clique_fills, strength);
    dd_append_text(out, "];\n");
}

static int compare_heads(const void *context, uint32_t a, uint32_t b)
{
    const dd_box *boxes = context;
    return dd_compare_numbers(boxes[a].head, boxes[b].head);
}

static void append_boxes(dd_output *out, const dd_picture *p)
{
    const uint32_t *order = dd_sorted_range(out->task, 0, p->box_count, compare_heads, p->boxes);
    for (uint32_t i = 0; i < p->box_count; i++) {
        const dd_box *box = &p->boxes[order[i]];
        if (box->clique_size > 1 && box->id == box->head) {
            open_cluster(out, p, box);
        }
        append_box(out, p, box);
        if (box->clique_size > 1 &&
            (i + 1 == p->box_count || p->boxes[order[i + 1]].head != box->head)) {
            dd_append_text(out, "  }\n");
        }
    }
}

/* This closes the label, with a blank line to lift it off an arrow that runs sideways. Graphviz
 * keeps an arrow of great weight short and straight. */
static void finish_arrow(dd_output *out, bool sideways, double strength)
{
    dd_append_text(out, "%s\"", sideways ? "\\n " : "");
    dd_append_text(out, ", penwidth=%d, weight=%d", between(1, 6, strength),
                   between(1, 100, strength));
    append_colour(out, "color", lines, strength);
    dd_append_text(out, "];\n");
}

static void append_arrow(dd_output *out, const dd_picture *p, const dd_box *from,
                         const dd_arrow *arrow, bool sideways)
{
    dd_append_text(out, "  n%" PRIu32 " -> n%" PRIu32 " [label=\"  ", from->id, arrow->callee);
    dd_append_count(out, arrow->calls, "call");
    if (!arrow->enters) {
        dd_append_cost(out, p, "\\n  own ", arrow->cost);
    }
    const dd_box *next = &p->boxes[from->costliest_below];
    const bool is_hot = from->costliest_below != 0 && next->is_hot && next->id == arrow->callee;
    finish_arrow(out, sideways, is_hot ? 1 : emphasis(p, arrow->cost));
}

/* A member whose callers are all left out is tied to its head. */
static void append_arrows(dd_output *out, const dd_picture *p, bool sideways)
{
    bool *called = dd_alloc(out->task, (size_t)dd_last(p->profile, DD_PD) + 1, sizeof *called);
    for (const dd_box *box = p->boxes; box < p->boxes + p->box_count; box++) {
        for (uint32_t i = box->arrows.first; i < dd_run_end(box->arrows); i++) {
            called[p->arrows[i].callee] |= p->arrows[i].callee != box->id;
            append_arrow(out, p, box, &p->arrows[i], sideways);
        }
    }
    for (const dd_box *box = p->boxes; box < p->boxes + p->box_count; box++) {
        if (box->id != box->head && !called[box->id]) {
            dd_append_text(out, "  n%" PRIu32 " -> n%" PRIu32, box->head, box->id);
            dd_append_text(out, " [style=dashed, label=\"  indirectly");
            finish_arrow(out, sideways, box->is_hot ? 1 : emphasis(p, box->total));
        }
    }
}

/* Graphviz breaks no lines itself. The text holds nothing from the file. */
static void append_warnings(dd_output *out, const char *text)
{
    dd_append_text(out, "  warnings [shape=note, style=solid, color=red, fontcolor=red, "
                        "fontsize=13, label=\"");
    size_t column = 0;
    for (; *text != '\0'; text++) {
        column++;
        if (*text == '\n' ||
            (*text == ' ' && column + strcspn(text + 1, " \n") > WARNING_COLUMNS)) {
            dd_append_text(out, "\\l");
            column = 0;
        } else {
            dd_append_byte(out, (uint8_t)*text);
        }
    }
    dd_append_text(out, "\"];\n");
}

/* Boxes are wider than they are high, so many branches fit better one above the other. */
static bool fits_sideways(const dd_picture *p)
{
    uint32_t leaves = 0;
    for (uint32_t i = 0; i < p->box_count; i++) {
        leaves += p->boxes[i].costliest_below == 0;
    }
    return leaves > MOST_SIDE_BY_SIDE;
}

void dd_append_dot(dd_output *out, const dd_picture *p)
{
    const bool sideways = fits_sideways(p);
    dd_append_text(out,
                   "digraph profile {\n  graph [fontname=sans, fontsize=12, ranksep=0.2, "
                   "rankdir=%s, labelloc=t, label=\"",
                   sideways ? "LR" : "TB");
    dd_append_caption(out, p, "\\n");
    dd_append_text(
        out,
        "Amber shows the total, large text the own cost, and bold the costliest path.\\n \"];\n"
        "  node [fontname=sans, shape=box, style=filled, margin=0.1];\n"
        "  edge [fontname=sans, fontsize=10, arrowsize=0.6];\n");
    const dd_warnings warnings = dd_warnings_for(p);
    if (warnings.text[0] != '\0') {
        append_warnings(out, warnings.text);
    }
    append_boxes(out, p);
    append_arrows(out, p, sideways);
    dd_append_text(out, "}\n");
}
