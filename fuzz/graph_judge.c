/* Reads a tree or DOT back, and holds every name and figure in it against the plan. */
#include "deepdata/graph_notes.h"
#include "picture.h"
#include "read_back.h"

/* A size or a colour, which runs from `cold` at no cost to `hot` at the root's total. */
typedef struct {
    uint32_t cold, hot;
    struct {
        uint64_t cost;
        uint32_t value;
    } seen[64];
    size_t seen_count;
} scale;

typedef struct {
    const plan *p;
    const figures *f;
    dd_metric metric;
    dd_bytes rest;
    bool sideways;
    scale text_sizes, box_fills, clique_fills, line_colours, widths, weights;
} reader;

/* The words of both forms */

static void take_grouped(reader *r, uint64_t right)
{
    uint64_t number = take_number(&r->rest);
    REQUIRE(number < 1000 && (number > 0 || right == 0));
    while (dd_has_prefix(r->rest, ",") && has_digit_at(r->rest, 1)) {
        TAKE(&r->rest, ",");
        const size_t before = r->rest.size;
        number = 1000 * number + take_number(&r->rest);
        REQUIRE(before - r->rest.size == 3);
    }
    REQUIRE(number == right);
}

static void take_count(reader *r, uint64_t count, const char *noun)
{
    take_grouped(r, count);
    TAKE(&r->rest, noun);
    TAKE(&r->rest, count == 1 ? "" : "s");
}

/* Whether `shown` is the fraction `part` / `whole` of `full`, rounded either way at a half. */
static bool is_rounded(uint64_t shown, uint64_t full, uint64_t part, uint64_t whole)
{
    const uint64_t exact = full * part;
    const uint64_t error = shown * whole > exact ? shown * whole - exact : exact - shown * whole;
    return whole == 0 ? shown == 0 : 2 * error <= whole;
}

static void take_percent(reader *r, uint64_t cost)
{
    TAKE(&r->rest, " (");
    const uint64_t units = take_number(&r->rest);
    TAKE(&r->rest, ".");
    REQUIRE(is_rounded(10 * units + take_number(&r->rest), 1000, cost, r->f->whole.of[r->metric]));
    TAKE(&r->rest, "%)");
}

static void take_cost(reader *r, const char *lead, uint64_t cost)
{
    TAKE(&r->rest, lead);
    take_grouped(r, cost);
    take_percent(r, cost);
}

static void take_box_costs(reader *r, const context_figures *c, const char *separator)
{
    take_cost(r, "total ", c->total.of[r->metric]);
    TAKE(&r->rest, separator);
    if (subtree_cost(r->p, c->head) != c->total.of[r->metric]) {
        take_cost(r, "at most ", subtree_cost(r->p, c->head));
        TAKE(&r->rest, separator);
    }
    take_cost(r, "own ", c->own.of[r->metric]);
}

static void take_left_out(reader *r, left_out left)
{
    take_count(r, left.count, " context");
    TAKE(&r->rest, " left out");
    take_percent(r, left.cost);
    TAKE(&r->rest, left.damaged ? ", with damage" : "");
}

static void take_caption(reader *r, const char *line_end)
{
    const plan *p = r->p;
    const uint64_t whole = r->f->whole.of[r->metric];
    TAKE(&r->rest, whole == 0 ? "The profile has no " : "Costs are ");
    TAKE(&r->rest, name_of_metric(r->metric));
    if (whole > 0) {
        TAKE(&r->rest, ", of ");
        take_grouped(r, whole);
        TAKE(&r->rest, r->f->caveats.of_survivors[r->metric] ? " that survived" : " in all");
    }
    TAKE(&r->rest, ". ");
    take_count(r, p->box_count, " context");
    TAKE(&r->rest, " shown, ");
    take_left_out(r, p->all_left_out);
    REQUIRE(dd_is_text(take_until(&r->rest, line_end), "."));
    if (p->limit_reached) {
        TAKE(&r->rest, "The limit keeps only the costliest ");
        REQUIRE(take_number(&r->rest) == p->query.limit);
        take_until(&r->rest, line_end);
    } else if (p->all_left_out.any_negligible) {
        TAKE(&r->rest, "What costs under ");
        REQUIRE(take_number(&r->rest) == p->half_percents / 2);
        TAKE(&r->rest, p->half_percents % 2 != 0 ? ".5% of " : "% of ");
        TAKE(&r->rest, p->query.root != NULL ? "the root's total" : "the whole");
        take_until(&r->rest, line_end);
    }
}

/* Sums the calls that share an arrow with this one. Returns false unless it is the first of them,
 * and both ends are drawn. */
static bool sum_arrow(const reader *r, const call_figures *call, call_figures *sum)
{
    const context_figures *from = &r->f->contexts[call->from];
    bool is_first = true;
    *sum = (call_figures){0};
    for (const call_figures *other = from->made; other < from->made_end; other++) {
        if (other->to == call->to) {
            is_first &= other >= call;
            sum->calls += other->calls;
            add_cost(&sum->cost, other->cost);
        }
    }
    return is_first && r->p->boxes[call->from].drawn && r->p->boxes[call->to].drawn;
}

static const proc_figures *proc_of(const reader *r, size_t context)
{
    return &r->f->procs[r->f->contexts[context].proc];
}

/* The tree */

static void take_bar(reader *r, uint64_t cost, size_t level)
{
    const uint64_t full = r->p->root_total;
    size_t length = 0;
    while (dd_strip_prefix(&r->rest, "#")) {
        length++;
    }
    REQUIRE(is_rounded(length, 10, cost < full ? cost : full, full));
    for (; length < 11 + 2 * dd_min(level, 40); length++) {
        TAKE(&r->rest, " ");
    }
    if (level > 40) {
        TAKE(&r->rest, "(level ");
        REQUIRE(take_number(&r->rest) == level);
        TAKE(&r->rest, ") ");
    }
}

static void take_lines_below(reader *r, size_t id, size_t level)
{
    const context_figures *c = &r->f->contexts[id];
    call_figures sum;
    for (const call_figures *call = c->made; call < c->made_end; call++) {
        if (!call->enters && sum_arrow(r, call, &sum)) {
            take_bar(r, 0, level);
            TAKE(&r->rest, "-> ");
            TAKE(&r->rest, proc_of(r, call->to)->numbered.text);
            TAKE(&r->rest, ": ");
            take_count(r, sum.calls, " call");
            take_cost(r, " within the clique, own ", sum.cost.of[r->metric]);
            TAKE(&r->rest, "\n");
        }
    }
    const left_out below = r->p->boxes[id].below;
    if (below.count > 0) {
        take_bar(r, below.cost, level);
        TAKE(&r->rest, "... ");
        take_left_out(r, below);
        TAKE(&r->rest, "\n");
    }
}

static void take_branch(reader *r, size_t id)
{
    const context_figures *c = &r->f->contexts[id];
    const size_t level = c->depth - r->f->contexts[r->p->boxes[id].start].depth;
    take_bar(r, c->total.of[r->metric], level);
    TAKE(&r->rest, proc_of(r, id)->numbered.text);
    TAKE(&r->rest, ": ");
    take_count(r, c->calls, " call");
    TAKE(&r->rest, ", ");
    take_box_costs(r, c, ", ");
    if (c->clique_size > 1) {
        TAKE(&r->rest, c->head == id ? " [heads a clique of " : " [in the clique of ");
        REQUIRE(take_number(&r->rest) == c->clique_size);
        TAKE(&r->rest, "]");
    }
    TAKE(&r->rest, is_made_by_repair(&proc_of(r, id)->label) ? " [DAMAGED]\n" : "\n");
    take_lines_below(r, id, level + 1);
}

static void take_tree(reader *r, const char *caveats)
{
    for (const size_t *id = r->p->order; id < r->p->order + r->p->ordered; id++) {
        if (r->p->boxes[*id].drawn) {
            take_branch(r, *id);
        }
    }
    take_caption(r, "\n");
    TAKE(&r->rest, caveats);
}

/* DOT */

/* Whether each byte of `a` is at least as far from the cold end as that of `b`, and within range.
 */
static bool is_as_hot(const scale *s, uint32_t a, uint32_t b)
{
    bool all = true;
    for (uint32_t mask = 0xff; mask <= 0xff0000; mask <<= 8) {
        all &= (s->cold & mask) < (s->hot & mask) ? (a & mask) >= (b & mask)
                                                  : (a & mask) <= (b & mask);
    }
    return all;
}

static void require_on_scale(const reader *r, scale *s, uint64_t cost, bool is_hot, uint32_t value)
{
    const uint64_t full = r->p->root_total;
    if (is_hot || full == 0 || cost == 0 || cost >= full) {
        REQUIRE(value == (is_hot || (full > 0 && cost > 0) ? s->hot : s->cold));
        return;
    }
    REQUIRE(is_as_hot(s, s->hot, value) && is_as_hot(s, value, s->cold));
    REQUIRE(value != s->cold || cost <= full / 10); /* A tenth stands out from none. */
    for (size_t i = 0; i < s->seen_count; i++) {
        REQUIRE(cost < s->seen[i].cost || is_as_hot(s, value, s->seen[i].value));
        REQUIRE(cost > s->seen[i].cost || is_as_hot(s, s->seen[i].value, value));
    }
    if (s->seen_count < DD_COUNT_OF(s->seen)) {
        s->seen[s->seen_count].cost = cost;
        s->seen[s->seen_count++].value = value;
    }
}

static void take_size(reader *r, const char *key, scale *s, uint64_t cost, bool is_hot)
{
    TAKE(&r->rest, key);
    require_on_scale(r, s, cost, is_hot, (uint32_t)take_number(&r->rest));
}

static void take_colour(reader *r, const char *key, scale *s, uint64_t cost, bool is_hot)
{
    char digits[7] = {0};
    TAKE(&r->rest, key);
    TAKE(&r->rest, "\"#");
    const dd_bytes text = take_until(&r->rest, "\"");
    REQUIRE(text.size == 6);
    memcpy(digits, text.data, 6);
    require_on_scale(r, s, cost, is_hot, (uint32_t)strtoul(digits, NULL, 16));
}

static void take_node(reader *r, const char *lead, size_t id)
{
    TAKE(&r->rest, lead);
    REQUIRE(take_number(&r->rest) == id);
}

static void take_box(reader *r, size_t id)
{
    const context_figures *c = &r->f->contexts[id];
    const planned_box *box = &r->p->boxes[id];
    const bool damaged = is_made_by_repair(&proc_of(r, id)->label);
    take_node(r, "  n", id);
    TAKE(&r->rest, " [label=\"");
    for (const char *at = proc_of(r, id)->numbered.text; *at != '\0'; at++) {
        const char itself[] = {*at, '\0'};
        TAKE(&r->rest, *at == '\\' ? "\\\\" : *at == '"' ? "\\\"" : *at == '&' ? "&amp;" : itself);
    }
    TAKE(&r->rest, damaged ? "\\nDAMAGED\\n" : "\\n");
    take_box_costs(r, c, "\\n");
    if (box->below.count > 0) {
        TAKE(&r->rest, "\\n");
        take_left_out(r, box->below);
    }
    take_size(r, "\", fontsize=", &r->text_sizes, c->own.of[r->metric], false);
    if (damaged) {
        TAKE(&r->rest, ", shape=octagon, style=dotted, color=red");
        take_until(&r->rest, "];\n");
        return;
    }
    TAKE(&r->rest, box->hot ? ", penwidth=3" : ", penwidth=1");
    take_colour(r, ", color=", &r->line_colours, c->total.of[r->metric], box->hot);
    take_colour(r, ", fillcolor=", &r->box_fills, c->total.of[r->metric], false);
    TAKE(&r->rest, "];\n");
}

static void take_clique(reader *r, size_t head)
{
    const size_t size = r->f->contexts[head].clique_size;
    const uint64_t cost = subtree_cost(r->p, head);
    if (size > 1) {
        take_node(r, "  subgraph cluster_", head);
        TAKE(&r->rest, " {\n  graph [label=\"clique of ");
        REQUIRE(take_number(&r->rest) == size);
        take_cost(r, ": ", cost);
        take_until(&r->rest, "rounded\"");
        take_colour(r, ", color=", &r->line_colours, cost, false);
        take_colour(r, ", fillcolor=", &r->clique_fills, cost, false);
        TAKE(&r->rest, "];\n");
    }
    for (const size_t *id = r->p->order; id < r->p->order + r->p->ordered; id++) {
        if (r->p->boxes[*id].drawn && r->f->contexts[*id].head == head) {
            take_box(r, *id);
        }
    }
    TAKE(&r->rest, size > 1 ? "  }\n" : "");
}

static void take_arrow_style(reader *r, uint64_t cost, bool is_hot)
{
    TAKE(&r->rest, r->sideways ? "\\n \"" : "\"");
    take_size(r, ", penwidth=", &r->widths, cost, is_hot);
    take_size(r, ", weight=", &r->weights, cost, is_hot);
    take_colour(r, ", color=", &r->line_colours, cost, is_hot);
    TAKE(&r->rest, "];\n");
}

static void take_arrows_from(reader *r, size_t id, bool *is_called)
{
    const context_figures *c = &r->f->contexts[id];
    call_figures sum;
    for (const call_figures *call = c->made; call < c->made_end; call++) {
        if (sum_arrow(r, call, &sum)) {
            take_node(r, "  n", id);
            take_node(r, " -> n", call->to);
            TAKE(&r->rest, " [label=\"  ");
            take_count(r, sum.calls, " call");
            if (!call->enters) {
                take_cost(r, "\\n  own ", sum.cost.of[r->metric]);
            }
            take_arrow_style(r, sum.cost.of[r->metric],
                             r->p->boxes[call->to].hot && r->f->contexts[call->to].parent == id);
            is_called[call->to] |= call->to != id;
        }
    }
}

/* A member of a clique that no other box calls is tied to its head. */
static void take_arrows(reader *r)
{
    const plan *p = r->p;
    bool is_called[MOST_IDS] = {false};
    for (const size_t *id = p->order; id < p->order + p->ordered; id++) {
        take_arrows_from(r, *id, is_called);
    }
    for (const size_t *id = p->order; id < p->order + p->ordered; id++) {
        const context_figures *c = &r->f->contexts[*id];
        if (p->boxes[*id].drawn && c->head != *id && !is_called[*id]) {
            take_node(r, "  n", c->head);
            take_node(r, " -> n", *id);
            TAKE(&r->rest, " [style=dashed, label=\"  indirectly");
            take_arrow_style(r, c->total.of[r->metric], p->boxes[*id].hot);
        }
    }
}

/* A line is broken only at the last space that keeps it within 56 columns. */
static void take_warnings(reader *r, const char *caveats)
{
    TAKE(&r->rest, "  warnings [");
    take_until(&r->rest, "label=\"");
    for (dd_bytes right = dd_bytes_of(caveats); right.size > 0;) {
        const dd_bytes line = take_until(&r->rest, "\\l");
        REQUIRE(line.size <= 56 && line.size < right.size);
        REQUIRE(dd_same_bytes(line, dd_slice(right, 0, line.size)));
        right = dd_after(right, line.size);
        if (!dd_strip_prefix(&right, "\n")) {
            TAKE(&right, " ");
            REQUIRE(line.size + 1 + strcspn((const char *)right.data, " \n") > 56);
        }
    }
    TAKE(&r->rest, "\"];\n");
}

static size_t count_leaves(const plan *p)
{
    bool is_above_box[MOST_IDS] = {false};
    size_t leaves = 0;
    for (size_t id = 1; id <= p->f->context_count; id++) {
        is_above_box[p->f->contexts[id].parent] |= p->boxes[id].drawn;
    }
    for (size_t id = 1; id <= p->f->context_count; id++) {
        leaves += p->boxes[id].drawn && !is_above_box[id];
    }
    return leaves;
}

static void take_dot(reader *r, const char *caveats)
{
    r->text_sizes = (scale){.cold = 11, .hot = 24};
    r->widths = (scale){.cold = 1, .hot = 6};
    r->weights = (scale){.cold = 1, .hot = 100};
    r->box_fills = (scale){.cold = 0xffffff, .hot = 0xffb000};
    r->clique_fills = (scale){.cold = 0xf2f2f2, .hot = 0xffeec8};
    r->line_colours = (scale){.cold = 0xa0a0a0, .hot = 0x8a5200};
    r->sideways = count_leaves(r->p) > 8;
    TAKE(&r->rest, "digraph profile {\n");
    take_until(&r->rest, r->sideways ? "rankdir=LR" : "rankdir=TB");
    take_until(&r->rest, "label=\"");
    take_caption(r, "\\n");
    TAKE(&r->rest, "Amber");
    take_until(&r->rest, "  edge [");
    take_until(&r->rest, "];\n");
    if (caveats[0] != '\0') {
        take_warnings(r, caveats);
    }
    for (size_t id = 1; id <= r->f->context_count; id++) {
        if (r->p->boxes[id].drawn && r->f->contexts[id].head == id) {
            take_clique(r, id);
        }
    }
    take_arrows(r);
    TAKE(&r->rest, "}\n");
}

static void require_picture(const plan *p, dd_bytes text)
{
    char caveats[DD_CAVEAT_CAPACITY];
    dd_caveat_text(&p->f->caveats, p->query.metric, caveats, sizeof caveats);
    reader r = {.p = p, .f = p->f, .metric = p->query.metric, .rest = text};
    (p->query.as_tree ? take_tree : take_dot)(&r, caveats);
    REQUIRE(r.rest.size == 0);
}

static void choose_query(plan *p, const report_trial *t)
{
    static const uint32_t half_percents[] = {0, 0, 0, 1, 10, 25, 40, 50, 100, 200, 300};
    p->half_percents = half_percents[dd_below(t->random, DD_COUNT_OF(half_percents))];
    p->query.min_share = p->half_percents / 2.0;
    p->query.as_tree = dd_chance(t->random, 45);
    p->query.metric = any_metric_or_none(t);
    p->query.depth = dd_chance(t->random, 65) ? UINT32_MAX : dd_below(t->random, 5);
    p->query.limit = dd_chance(t->random, 40) ? 0 : 1 + dd_streak(t->random, 80);
}

void judge_graph(const report_trial *t)
{
    const figures *f = t->right;
    const shown_name root = typed_name(f, t->random);
    dd_graph_notes notes;
    plan p = {.f = f, .query.notes = &notes};
    choose_query(&p, t);
    dd_naming naming = DD_NAMES_ONE;
    if (dd_chance(t->random, 60)) {
        p.query.root = root.text;
        naming = look_up(t, root.text, p.is_root);
    } else {
        p.is_root[f->contexts[f->model.root].proc] = true;
    }
    buffer out = {0};
    const dd_status status = dd_draw_graph(t->file, &p.query, sink_into(&out), NULL, t->options);
    if (p.query.metric == DD_METRIC_COUNT) {
        REQUIRE(status == DD_BAD_ARGUMENT && !notes.has_graph && out.data == NULL);
        return;
    }
    REQUIRE(notes.has_graph &&
            notes.drawn == (naming == DD_NAMES_ONE || naming == DD_NAMES_FAMILY));
    REQUIRE(notes.whole == f->whole.of[p.query.metric] &&
            same_caveats(&notes.caveats, &f->caveats));
    REQUIRE(status == (notes.drawn ? DD_OK : DD_NOT_FOUND) && notes.drawn == (out.size > 0));
    if (notes.drawn) {
        plan_picture(&p, t);
        require_picture(&p, bytes_of(out));
    } else {
        require_candidates(t, root.text, &notes.candidates);
    }
    dd_candidates_free(&notes.candidates);
    free(out.data);
}
