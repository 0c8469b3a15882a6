/* Draws one query as DOT and as a tree, and looks in both for the right names and figures. The
 * words around those, and the styles, are free. */
#include "deepdata/graph_notes.h"
#include "oracles/read_back.h"
#include "oracles/reports.h"

typedef struct {
    const figures *f;
    dd_metric metric;
    dd_bytes tree;
    bool is_drawn[MOST_IDS];
    size_t boxes;
} picture;

static bool shows_costs(const picture *p, dd_bytes text, const context_figures *c)
{
    return has_number(text, c->total.of[p->metric]) && has_number(text, c->own.of[p->metric]);
}

static bool is_in_tree(const picture *p, const context_figures *c)
{
    const char *name = p->f->procs[c->proc].numbered.text;
    for (dd_bytes rest = p->tree; rest.size > 0;) {
        const dd_bytes line = take_until(&rest, "\n");
        const size_t end = dd_find(line, 0, name) + strlen(name);
        if (end <= line.size && shows_costs(p, dd_after(line, end), c) &&
            has_number(dd_after(line, end), c->calls)) {
            return true;
        }
    }
    return false;
}

/* Returns the label as Graphviz would show it. */
static buffer label_in(dd_bytes statement)
{
    buffer label = {0};
    take_until(&statement, "label=\"");
    while (!dd_has_prefix(statement, "\"")) {
        const bool is_escaped = dd_strip_prefix(&statement, "\\");
        REQUIRE(statement.size > 0);
        const bool is_line_end = is_escaped && statement.data[0] == 'n';
        append(&label, is_line_end ? dd_bytes_of("\n") : dd_slice(statement, 0, 1));
        REQUIRE(statement.data[0] != '&' || dd_has_prefix(statement, "&amp;"));
        statement = dd_after(statement, statement.data[0] == '&' ? strlen("&amp;") : 1);
    }
    return label;
}

static size_t take_context(const picture *p, dd_bytes *rest)
{
    const uint64_t id = take_number(rest);
    REQUIRE(id >= 1 && id <= p->f->context_count);
    return (size_t)id;
}

static void require_box(picture *p, size_t id, dd_bytes label)
{
    const context_figures *c = &p->f->contexts[id];
    TAKE(&label, p->f->procs[c->proc].numbered.text);
    REQUIRE(!p->is_drawn[id] && shows_costs(p, label, c) && is_in_tree(p, c));
    p->is_drawn[id] = true;
    p->boxes++;
}

/* An arrow has the sum of its calls, or else ties a member of a clique to its head. */
static void require_arrow(const picture *p, size_t from, size_t to, dd_bytes label)
{
    const context_figures *c = &p->f->contexts[from];
    bool has_call = false;
    uint64_t calls = 0;
    for (const call_figures *call = c->made; call < c->made_end; call++) {
        has_call |= call->to == to;
        calls += call->to == to ? call->calls : 0;
    }
    REQUIRE(p->is_drawn[from] && p->is_drawn[to]);
    REQUIRE(has_call ? has_number(label, calls) : p->f->contexts[to].head == from);
}

static void read_dot(picture *p, dd_bytes dot)
{
    while (dot.size > 0) {
        dd_bytes line = take_until(&dot, "\n");
        while (dd_strip_prefix(&line, " ")) {
        }
        if (dd_strip_prefix(&line, "n") && has_digit_at(line, 0)) {
            const size_t id = take_context(p, &line);
            const buffer label = label_in(line);
            if (dd_strip_prefix(&line, " -> n")) {
                require_arrow(p, id, take_context(p, &line), bytes_of(label));
            } else {
                require_box(p, id, bytes_of(label));
            }
            free(label.data);
        }
    }
}

void require_well_formed_graph(dd_bytes text, bool is_tree)
{
    require_safe_text(text, true);
    bool quoted = false;
    int depth = 0;
    for (size_t i = 0; !is_tree && i < text.size; i++) {
        const uint8_t byte = text.data[i];
        i += quoted && byte == '\\';
        quoted ^= byte == '"';
        depth += quoted ? 0 : (byte == '{') - (byte == '}');
        REQUIRE(depth >= 0 && !(quoted && byte == '\n'));
    }
    REQUIRE(depth == 0 && !quoted);
}

/* The result is empty if the query is refused. */
static buffer draw(const report_trial *t, dd_graph_query query, bool as_tree)
{
    dd_graph_notes notes;
    buffer out = {0};
    query.notes = &notes;
    query.as_tree = as_tree;
    const dd_status status = dd_draw_graph(t->file, &query, sink_into(&out), NULL, t->options);
    require_well_formed_graph(bytes_of(out), as_tree);
    if (query.metric == DD_METRIC_COUNT) {
        REQUIRE(status == DD_BAD_ARGUMENT && !notes.has_graph && out.size == 0);
        return out;
    }
    const dd_naming naming =
        query.root ? look_up(t, query.root, (bool[MOST_IDS]){false}) : DD_NAMES_ONE;
    REQUIRE(notes.drawn == (naming == DD_NAMES_ONE || naming == DD_NAMES_FAMILY));
    REQUIRE(status == (notes.drawn ? DD_OK : DD_NOT_FOUND) && notes.drawn == (out.size > 0));
    REQUIRE(notes.has_graph && notes.whole == t->right->whole.of[query.metric]);
    REQUIRE(same_caveats(&notes.caveats, &t->right->caveats));
    if (query.root != NULL && !notes.drawn) {
        require_candidates(t, query.root, &notes.candidates);
    }
    dd_candidates_free(&notes.candidates);
    return out;
}

void check_graph(const report_trial *t)
{
    const figures *f = t->right;
    const shown_name root = typed_name(f, t->random);
    const bool is_whole = dd_chance(t->random, 30);
    dd_graph_query query = {.metric = any_metric_or_none(t), .depth = UINT32_MAX};
    if (!is_whole) {
        query.root = dd_chance(t->random, 70) ? root.text : NULL;
        query.min_share = dd_chance(t->random, 50) ? 0 : dd_below(t->random, 300) / 2.0;
        query.depth = dd_chance(t->random, 50) ? UINT32_MAX : dd_below(t->random, 5);
        query.limit = dd_streak(t->random, 80);
    }
    const buffer dot = draw(t, query, false);
    const buffer tree = draw(t, query, true);
    if (dot.size > 0) {
        picture p = {.f = f, .metric = query.metric, .tree = bytes_of(tree)};
        read_dot(&p, bytes_of(dot));
        REQUIRE(p.boxes > 0 && (!is_whole || p.boxes == f->context_count));
        REQUIRE(query.limit == 0 || p.boxes <= query.limit || is_repaired(f));
        char caveats[DD_CAVEAT_CAPACITY];
        REQUIRE(dd_caveat_text(&f->caveats, query.metric, caveats, sizeof caveats) == 0 ||
                dd_find(p.tree, 0, caveats) < p.tree.size);
    }
    free(dot.data);
    free(tree.data);
}
