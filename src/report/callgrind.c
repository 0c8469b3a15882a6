/* The callgrind format, which has functions and call sites but no contexts.
 *
 * Viewers take a function's inclusive cost to be the sum of the calls to it. For that to be its
 * total, the calls follow the stacks of report/stacks.h, and a call to a function that is on the
 * stack already carries no cost. */
#include "base/sort.h"
#include "deepdata/caveats.h"
#include "deepdata/report.h"
#include "report/stacks.h"

/* Calls from one place to one function. */
typedef struct {
    uint32_t caller;
    uint32_t css; /* 0 if the caller is a clique. */
    uint32_t callee;
    uint64_t calls;
    dd_cost cost;
} arc;

typedef struct {
    dd_cost own;
    uint32_t on_stack;  /* How many times. */
    uint32_t in_clique; /* The latest arc to it from a clique. */
    bool ran;
    bool named; /* After its first use, a name is given by its number. */
} function;

typedef struct {
    const dd_profile *profile;
    const dd_tree *tree;
    const char *const *names;
    dd_metric first;
    dd_output out;
    function *functions;
    arc *arcs; /* From 1. Some may have the same caller, CSS and callee. */
    uint32_t arc_count;
    uint32_t *latest; /* By CSS. */
    uint64_t files;   /* How many numbers of files are taken. */
} exporter;

static void add_arc(exporter *e, uint32_t *latest, arc a)
{
    if (e->arcs[*latest].caller != a.caller || e->arcs[*latest].callee != a.callee) {
        *latest = ++e->arc_count;
        e->arcs = dd_grow(e->out.task, e->arcs, (size_t)e->arc_count + 1, sizeof *e->arcs);
        e->arcs[*latest] = (arc){.caller = a.caller, .css = a.css, .callee = a.callee};
    }
    e->arcs[*latest].calls += a.calls;
    if (e->functions[a.callee].on_stack == 0) {
        dd_add_cost(&e->arcs[*latest].cost, &a.cost);
    }
}

static uint32_t clique_headed_by(const exporter *e, uint32_t head)
{
    return dd_clique_function(e->profile, e->profile->pd[head].ps);
}

/* On the stack, a member takes the place of its head, which is above it in the tree. */
static dd_next enter(void *context, const dd_context *entered)
{
    exporter *e = context;
    function *f = &e->functions[entered->proc];
    if (entered->clique_size > 1) {
        const uint32_t clique = clique_headed_by(e, entered->head);
        e->functions[clique].ran = true;
        if (entered->id == entered->head) {
            e->functions[clique].on_stack++;
        } else {
            e->functions[e->profile->pd[entered->head].ps].on_stack--;
        }
        add_arc(e, &f->in_clique, (arc){clique, 0, entered->proc, entered->calls, entered->total});
    }
    f->ran = true;
    f->on_stack++;
    dd_add_cost(&f->own, &entered->own);
    return DD_GO_ON;
}

static void leave(void *context, uint32_t id)
{
    exporter *e = context;
    const uint32_t head = e->tree->subtrees[id].head;
    e->functions[e->profile->pd[id].ps].on_stack--;
    if (id != head) {
        e->functions[e->profile->pd[head].ps].on_stack++;
    } else if (dd_heads_others(e->tree, id)) {
        e->functions[clique_headed_by(e, id)].on_stack--;
    }
}

/* The calls within a clique of several contexts are counted in the arcs from that clique. */
static void add_csd(void *context, const dd_context *caller, const dd_context_call *call)
{
    exporter *e = context;
    if (call->enters || caller->clique_size == 1) {
        const uint32_t callee = dd_heads_others(e->tree, call->callee)
                                    ? clique_headed_by(e, call->callee)
                                    : call->callee_proc;
        add_arc(e, &e->latest[call->site_id],
                (arc){caller->proc, call->site_id, callee, call->calls, call->cost});
    }
}

static int compare_arcs(const void *context, uint32_t a, uint32_t b)
{
    const arc *arcs = context;
    int order = dd_compare_numbers(arcs[a].caller, arcs[b].caller);
    order = order != 0 ? order : dd_compare_numbers(arcs[a].css, arcs[b].css);
    return order != 0 ? order : dd_compare_numbers(arcs[a].callee, arcs[b].callee);
}

/* The chosen metric, then the others in their order. */
static dd_metric event(const exporter *e, uint32_t nth)
{
    return nth == 0 ? e->first : (dd_metric)(nth - (nth <= e->first));
}

static void append_cost(exporter *e, const dd_cost *cost)
{
    for (uint32_t i = 0; i < DD_METRIC_COUNT; i++) {
        dd_append_text(&e->out, " %" PRIu64, cost->of[event(e, i)]);
    }
    dd_append_byte(&e->out, '\n');
}

/* With a number before it, a name cannot be mistaken for one. */
static void append_file(exporter *e, const char *key, dd_bytes file)
{
    const dd_name name = dd_name_from(file);
    const char *text = name.text + strspn(name.text, " ");
    dd_append_text(&e->out, "%s=(%" PRIu64 ") %s\n", key, ++e->files, *text != '\0' ? text : "???");
}

static void append_function(exporter *e, const char *key, uint32_t id)
{
    dd_append_text(&e->out, "%s=(%" PRIu32 ")", key, id);
    if (!e->functions[id].named) {
        dd_append_text(&e->out, " %s", dd_name_function(e->profile, e->names, id).text);
    }
    e->functions[id].named = true;
    dd_append_byte(&e->out, '\n');
}

static void append_arc(exporter *e, const arc *a)
{
    const dd_ps_row *caller = dd_source_of(e->profile, a->caller);
    const dd_ps_row *callee = dd_source_of(e->profile, a->callee);
    const dd_css *css = a->css != 0 ? &e->profile->css[a->css] : &(dd_css){0};
    const bool inlined = css->file.size > 0 && !dd_same_bytes(css->file, caller->file);
    if (inlined) {
        append_file(e, "fi", css->file);
    }
    append_file(e, "cfi", callee->file);
    append_function(e, "cfn", a->callee);
    dd_append_text(&e->out, "calls=%" PRIu64 " %" PRIu64 "\n%" PRIu64, a->calls, callee->line,
                   css->line);
    append_cost(e, &a->cost);
    if (inlined) {
        append_file(e, "fe", caller->file);
    }
}

/* Returns how many of `order` it took. After "calls=0", readers would take the cost for the
 * caller's own, so such an arc is left out. */
static uint32_t append_arcs(exporter *e, uint32_t caller, const uint32_t *order, uint32_t count)
{
    uint32_t i = 0;
    for (; i < count && e->arcs[order[i]].caller == caller; i++) {
        const arc *a = &e->arcs[order[i]];
        if (i + 1 < count && compare_arcs(e->arcs, order[i], order[i + 1]) == 0) {
            e->arcs[order[i + 1]].calls += a->calls;
            dd_add_cost(&e->arcs[order[i + 1]].cost, &a->cost);
        } else if (a->calls > 0) {
            append_arc(e, a);
        }
    }
    return i;
}

/* Unlike a comment, a description is shown by callgrind_annotate. */
static void append_caveats(exporter *e)
{
    dd_caveats caveats;
    char text[DD_CAVEAT_CAPACITY];
    dd_find_caveats(e->profile, &caveats);
    dd_caveat_text(&caveats, DD_METRIC_COUNT, text, sizeof text);
    for (const char *line = text; *line != '\0'; line += strcspn(line, "\n") + 1) {
        dd_append_text(&e->out, "desc: %.*s\n", (int)strcspn(line, "\n"), line);
    }
}

static void append_head(exporter *e, const dd_cost *whole)
{
    dd_append_text(&e->out, "# callgrind format\nversion: 1\ncreator: deepdata " DD_VERSION "\n");
    append_caveats(e);
    dd_append_text(&e->out, "cmd: %s\npositions: line\nevents:",
                   dd_name_from(e->profile->header.program).text);
    for (uint32_t i = 0; i < DD_METRIC_COUNT; i++) {
        dd_append_text(&e->out, " %s", dd_metric_name(event(e, i)));
    }
    dd_append_text(&e->out, "\nsummary:");
    append_cost(e, whole);
}

static void append_functions(exporter *e)
{
    const uint32_t *order = dd_sorted_range(e->out.task, 1, e->arc_count, compare_arcs, e->arcs);
    uint32_t done = 0;
    for (uint32_t id = 1; id <= dd_last_function(e->profile); id++) {
        if (!e->functions[id].ran) {
            continue;
        }
        dd_append_byte(&e->out, '\n');
        append_file(e, "fl", dd_source_of(e->profile, id)->file);
        append_function(e, "fn", id);
        dd_append_text(&e->out, "%" PRIu64, dd_source_of(e->profile, id)->line);
        append_cost(e, &e->functions[id].own);
        done += append_arcs(e, id, order + done, e->arc_count - done);
    }
}

static dd_status export_profile(dd_task *task, const dd_profile *p, dd_metric first, dd_sink sink)
{
    if (first >= DD_METRIC_COUNT) {
        return DD_BAD_ARGUMENT;
    }
    exporter *e = &(exporter){.profile = p, .first = first, .out = {.task = task, .sink = sink}};
    e->functions = dd_alloc(task, (size_t)dd_last_function(p) + 1, sizeof *e->functions);
    e->latest = dd_alloc(task, (size_t)dd_last(p, DD_CSS) + 1, sizeof *e->latest);
    e->arcs = dd_alloc(task, 1, sizeof *e->arcs);
    const dd_tree tree = dd_build_tree(task, p);
    e->tree = &tree;
    e->names = dd_frame_names(task, p);
    dd_walk_tree(&tree, &(dd_walker){enter, add_csd, leave, e});
    append_head(e, &tree.subtrees[dd_root(p)].total);
    append_functions(e);
    dd_flush(&e->out);
    return DD_OK;
}

dd_status dd_export_callgrind(const dd_profile *profile, dd_metric first, dd_sink sink,
                              const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, export_profile(task, profile, first, sink));
}
