/* Checks the callgrind export, by the rules of docs/exports.md. A function here is a PS by its id,
 * or the cliques that it heads by its id plus MOST_IDS. */
#include "oracles/read_back.h"
#include "oracles/reports.h"

enum {
    FUNCTIONS = 2 * MOST_IDS
};

typedef struct {
    size_t caller, site, callee;
    uint64_t calls; /* Cleared once the arc is found. */
    dd_cost cost;
} arc;

typedef struct {
    const figures *f;
    dd_metric events[DD_METRIC_COUNT];
    arc *arcs;
    size_t arc_count;
    bool is_due[FUNCTIONS];
    dd_bytes rest;
    size_t by_number[FUNCTIONS];
    uint64_t latest_file;
} reader;

static size_t clique_of(const figures *f, size_t context)
{
    const context_figures *c = &f->contexts[context];
    return c->clique_size > 1 ? MOST_IDS + f->contexts[c->head].proc : 0;
}

/* A call to a function that is on the stack of `context` has no cost. */
static void add_arc(reader *r, size_t context, arc a)
{
    for (; context != 0; context = r->f->contexts[context].caller) {
        if (a.callee == r->f->contexts[context].proc || a.callee == clique_of(r->f, context)) {
            a.cost = (dd_cost){{0}};
        }
    }
    for (arc *old = r->arcs; old < r->arcs + r->arc_count; old++) {
        if (old->caller == a.caller && old->site == a.site && old->callee == a.callee) {
            old->calls += a.calls;
            add_cost(&old->cost, a.cost);
            return;
        }
    }
    r->arcs[r->arc_count++] = a;
}

static void expect_arcs(reader *r, size_t id)
{
    const context_figures *c = &r->f->contexts[id];
    const size_t clique = clique_of(r->f, id);
    r->is_due[c->proc] = true;
    if (clique != 0) {
        r->is_due[clique] = true;
        add_arc(r, c->caller, (arc){clique, 0, c->proc, c->calls, c->total});
    }
    for (const call_figures *call = c->made; call < c->made_end; call++) {
        const size_t entered = clique_of(r->f, call->to);
        const size_t callee = entered != 0 ? entered : r->f->contexts[call->to].proc;
        if (call->enters || clique == 0) {
            add_arc(r, id, (arc){c->proc, call->site, callee, call->calls, call->cost});
        }
    }
}

/* A clique has an empty file and a line of 0, as the unused PS 0 does. */
static const proc_figures *source_of(const reader *r, size_t function)
{
    return &r->f->procs[function < MOST_IDS ? function : 0];
}

static dd_cost take_cost(reader *r)
{
    dd_cost cost = {{0}};
    for (size_t i = 0; i < DD_METRIC_COUNT; i++) {
        TAKE(&r->rest, " ");
        cost.of[r->events[i]] = take_number(&r->rest);
    }
    TAKE(&r->rest, "\n");
    return cost;
}

static dd_bytes take_file(reader *r)
{
    const uint64_t number = take_number(&r->rest);
    REQUIRE(number > r->latest_file && number < UINT32_MAX);
    r->latest_file = number;
    TAKE(&r->rest, ") ");
    return take_until(&r->rest, "\n");
}

static bool is_file(dd_bytes read, dd_bytes file)
{
    const shown_name name = shown_string(file);
    const char *trimmed = name.text + strspn(name.text, " ");
    return dd_is_text(read, trimmed[0] != '\0' ? trimmed : "???");
}

/* Only the first use of a number has the name. */
static size_t take_function(reader *r)
{
    const uint64_t number = take_number(&r->rest);
    REQUIRE(number < FUNCTIONS);
    size_t *function = &r->by_number[number];
    TAKE(&r->rest, *function == 0 ? ") " : ")\n");
    if (*function == 0) {
        dd_bytes name = take_until(&r->rest, "\n");
        const bool is_clique = name.size > 0 && name.data[name.size - 1] == ')';
        if (is_clique) {
            name.size--;
            TAKE(&name, "(clique of ");
        }
        for (size_t id = 1; id <= r->f->proc_count; id++) {
            if (dd_is_text(name, r->f->procs[id].numbered.text)) {
                *function = is_clique ? MOST_IDS + id : id;
            }
        }
    }
    REQUIRE(*function != 0);
    return *function;
}

static void take_arc(reader *r, size_t caller)
{
    const dd_bytes own_file = source_of(r, caller)->file;
    const bool inlined = dd_strip_prefix(&r->rest, "fi=(");
    const dd_bytes site_file = inlined ? take_file(r) : dd_bytes_of("");
    TAKE(&r->rest, "cfi=(");
    const dd_bytes callee_file = take_file(r);
    TAKE(&r->rest, "cfn=(");
    const size_t callee = take_function(r);
    TAKE(&r->rest, "calls=");
    const uint64_t calls = take_number(&r->rest);
    TAKE(&r->rest, " ");
    REQUIRE(take_number(&r->rest) == source_of(r, callee)->line);
    REQUIRE(calls > 0 && is_file(callee_file, source_of(r, callee)->file));
    TAKE(&r->rest, "\n");
    const uint64_t line = take_number(&r->rest);
    const dd_cost cost = take_cost(r);
    REQUIRE(!inlined || (dd_strip_prefix(&r->rest, "fe=(") && is_file(take_file(r), own_file)));
    for (arc *a = r->arcs;; a++) {
        REQUIRE(a < r->arcs + r->arc_count);
        const site_figures *site = &r->f->sites[a->site];
        if (a->caller == caller && a->callee == callee && a->calls == calls &&
            same_cost(a->cost, cost) && site->css.line == line &&
            inlined != dd_same_bytes(site->file, own_file) &&
            (!inlined || is_file(site_file, site->file))) {
            a->calls = 0;
            return;
        }
    }
}

static void take_costs_of_function(reader *r)
{
    TAKE(&r->rest, "\nfl=(");
    const dd_bytes file = take_file(r);
    TAKE(&r->rest, "fn=(");
    const size_t function = take_function(r);
    dd_cost own = {{0}};
    for (size_t id = 1; id <= r->f->context_count; id++) {
        if (r->f->contexts[id].proc == function) {
            add_cost(&own, r->f->contexts[id].own);
        }
    }
    REQUIRE(r->is_due[function] && is_file(file, source_of(r, function)->file));
    REQUIRE(take_number(&r->rest) == source_of(r, function)->line);
    REQUIRE(same_cost(take_cost(r), own));
    r->is_due[function] = false;
    while (r->rest.size > 0 && !dd_has_prefix(r->rest, "\n")) {
        take_arc(r, function);
    }
}

static void take_head(reader *r, dd_metric first)
{
    char caveats[DD_CAVEAT_CAPACITY];
    dd_caveat_text(&r->f->caveats, DD_METRIC_COUNT, caveats, sizeof caveats);
    TAKE(&r->rest, "# callgrind format\nversion: 1\ncreator: ");
    take_until(&r->rest, "\n");
    for (dd_bytes lines = dd_bytes_of(caveats); lines.size > 0;) {
        TAKE(&r->rest, "desc: ");
        REQUIRE(dd_same_bytes(take_until(&r->rest, "\n"), take_until(&lines, "\n")));
    }
    TAKE(&r->rest, "cmd: ");
    TAKE(&r->rest, shown_string(bytes_in(r->f->model.program)).text);
    TAKE(&r->rest, "\npositions: line\nevents:");
    size_t count = 0;
    r->events[count++] = first;
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        if (m != first) {
            r->events[count++] = m;
        }
    }
    for (size_t i = 0; i < count; i++) {
        TAKE(&r->rest, " ");
        TAKE(&r->rest, name_of_metric(r->events[i]));
    }
    TAKE(&r->rest, "\nsummary:");
    REQUIRE(same_cost(take_cost(r), r->f->whole));
}

void check_callgrind(const report_trial *t)
{
    figures *f = t->right;
    const dd_metric first = any_metric_or_none(t);
    buffer out = {0};
    const dd_status status = dd_export_callgrind(t->profile, first, sink_into(&out), t->options);
    if (first == DD_METRIC_COUNT) {
        REQUIRE(status == DD_BAD_ARGUMENT && out.data == NULL);
        return;
    }
    REQUIRE(status == DD_OK);
    reader r = {.f = f, .rest = bytes_of(out)};
    r.arcs = scratch(f, f->context_count + f->call_count, sizeof *r.arcs);
    for (size_t id = 1; id <= f->context_count; id++) {
        expect_arcs(&r, id);
    }
    take_head(&r, first);
    while (r.rest.size > 0) {
        take_costs_of_function(&r);
    }
    REQUIRE(memchr(r.is_due, true, sizeof r.is_due) == NULL);
    for (size_t i = 0; i < r.arc_count; i++) {
        REQUIRE(r.arcs[i].calls == 0);
    }
    free(out.data);
}
