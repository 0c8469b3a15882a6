#include <stdlib.h>
#include <string.h>

#include "formats/findings.h"
#include "formats/table.h"

enum {
    BY_CALLS = DD_METRIC_COUNT,
    BY_CONTEXTS,
    ROWS = 25
};

typedef struct {
    size_t key;       /* A dd_metric, BY_CALLS or BY_CONTEXTS. */
    dd_metric metric; /* The cost to show. */
    bool by_total;
    bool by_module;
    bool with_spread;
} ranking;

static uint64_t rank_of(const ranking *r, const dd_tally *row)
{
    if (r->key >= DD_METRIC_COUNT) {
        return r->key == BY_CALLS ? row->calls : row->contexts;
    }
    return (r->by_total ? row->total : row->own).of[r->metric];
}

typedef struct {
    const dd_tally *tally;
    uint64_t rank;
    uint64_t total;
} ranked_row;

/* Ties go to the greater total, and then stay in the library's order. */
static int compare_rows(const void *a, const void *b)
{
    const ranked_row *x = a;
    const ranked_row *y = b;
    if (x->rank != y->rank) {
        return x->rank > y->rank ? -1 : 1;
    }
    if (x->total != y->total) {
        return x->total > y->total ? -1 : 1;
    }
    return (x->tally > y->tally) - (x->tally < y->tally);
}

static char *row_name(const ranking *r, const dd_tally *row)
{
    return r->by_module ? escaped(row->label->module) : name_of(row->label);
}

static double mean(uint64_t sum, const dd_tally *row)
{
    return (double)sum / (double)row->contexts;
}

static void print_row_json(const ranking *r, const dd_tally *row, const dd_caveats *caveats)
{
    json_t *means = json_object();
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        json_object_set_new(means, dd_metric_name(m), json_real(mean(row->own.of[m], row)));
    }
    char *name = row_name(r, row);
    char *module = escaped(row->label->module);
    json_t *object =
        json_pack("{ss ss sI sI so so so so so so s{sI sI sf} sb}", "name", name, "module", module,
                  "contexts", (json_int_t)row->contexts, "calls", (json_int_t)row->calls, "own",
                  cost_json(&row->own), "total", cost_json(&row->total), "total_at_most",
                  cost_json(&row->total_at_most), "own_min", cost_json(&row->least_own), "own_max",
                  cost_json(&row->most_own), "own_mean", means, "calls_made", "min",
                  (json_int_t)row->fewest_made, "max", (json_int_t)row->most_made, "mean",
                  mean(row->calls_made, row), "wrapped", row->wrapped);
    add_caveats_json(object, caveats);
    print_json_line(standard_output, object);
    free(name);
    free(module);
}

static void add_costs(table *t, const ranking *r, const dd_tally *row, uint64_t whole)
{
    const uint64_t total = row->total.of[r->metric];
    const uint64_t at_most = row->total_at_most.of[r->metric];
    add_cell(t, "%s", grouped(row->own.of[r->metric]).text);
    add_cell(t, "%.1f%%", 100 * share(row->own.of[r->metric], whole));
    add_cell(t, "%s", grouped(total).text);
    add_cell(t, "%.1f%%", 100 * share(total, whole));
    at_most > total ? add_cell(t, "%.1f%%", 100 * share(at_most, whole)) : add_cell(t, "%s", "");
    add_cell(t, "%s", grouped(r->key == BY_CONTEXTS ? row->contexts : row->calls).text);
}

static void add_spread(table *t, const ranking *r, const dd_tally *row)
{
    add_cell(t, "%s", grouped(row->contexts).text);
    add_cell(t, "%s", grouped(row->least_own.of[r->metric]).text);
    add_cell(t, "%.1f", mean(row->own.of[r->metric], row));
    add_cell(t, "%s", grouped(row->most_own.of[r->metric]).text);
    add_cell(t, "%" PRIu64 " to %" PRIu64, row->fewest_made, row->most_made);
}

static void print_rows(const ranking *r, const ranked_row *rows, size_t count, uint64_t whole)
{
    static const char *const spread_headings[] = {"contexts", "least own",  "mean",
                                                  "most",     "calls made", NULL};
    const char *const cost_headings[] = {
        "", "total", "", "at most", r->key == BY_CONTEXTS ? "contexts" : "calls", NULL};
    table t = {0};
    bool nameless = false;
    add_row(&t, strdup(r->by_module ? "module" : "procedure"), "");
    if (!r->with_spread) {
        add_cell(&t, "own %s", dd_metric_name(r->metric));
    }
    for (const char *const *heading = r->with_spread ? spread_headings : cost_headings;
         *heading != NULL; heading++) {
        add_cell(&t, "%s", *heading);
    }
    for (size_t i = 0; i < count; i++) {
        add_row(&t, row_name(r, rows[i].tally), rows[i].tally->wrapped ? " (wrapped?)" : "");
        r->with_spread ? add_spread(&t, r, rows[i].tally) : add_costs(&t, r, rows[i].tally, whole);
        nameless |= dd_is_placeholder(rows[i].tally->label);
    }
    print_table(&t);
    if (nameless) {
        print("lost+found holds what repair could not name; repairing the original with --donor "
              "may.\n");
    }
}

/* A module includes the modules that are nested in it. */
static bool is_in_module(const dd_tally *row, const char *wanted)
{
    char *module = escaped(row->label->module);
    const size_t length = strlen(wanted);
    const bool within =
        strncmp(module, wanted, length) == 0 && (module[length] == '\0' || module[length] == '.');
    free(module);
    return within;
}

static exit_status print_top(const arguments *args, ranking *r, uint64_t limit,
                             const dd_tallies *all, const dd_caveats *caveats)
{
    const char *module = args->values[OPT_MODULE];
    ranked_row *rows = must(calloc(all->count, sizeof *rows));
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const dd_tally *row = &all->items[i];
        rows[count] = (ranked_row){row, rank_of(r, row), row->total.of[r->metric]};
        count += module == NULL || is_in_module(row, module);
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    const size_t listed = limit > 0 && limit < count ? (size_t)limit : count;
    if (count == 0) {
        complain("nothing ran in a module named '%s'; --modules lists those that did",
                 shown(module));
    } else if (given(args, OPT_JSON)) {
        for (size_t i = 0; i < listed; i++) {
            print_row_json(r, rows[i].tally, caveats);
        }
    } else {
        print_rows(r, rows, listed, all->whole.of[r->metric]);
        print("%zu of %zu shown%s\n", listed, count, listed < count ? "; --limit 0 lists all" : "");
    }
    print_caveats(given(args, OPT_JSON) ? standard_error : standard_output, caveats, r->metric);
    free(rows);
    return count > 0 ? EXIT_FINE : EXIT_NO_ANSWER;
}

static exit_status top_file(const arguments *args, const input *in)
{
    static const char *const keys[] = {"quanta", "call_seqs", "allocs", "words",
                                       "calls",  "contexts",  NULL};
    ranking r = {DD_COST_CALL_SEQS, DD_COST_CALL_SEQS, given(args, OPT_TOTAL),
                 given(args, OPT_MODULES), given(args, OPT_SPREAD)};
    uint64_t limit = ROWS;
    if (!choice_option(args, OPT_RANK_BY, keys, &r.key) ||
        !number_option(args, OPT_ROWS, 0, UINT32_MAX, &limit)) {
        return EXIT_NO_ANSWER;
    }
    if (r.by_total && r.key >= DD_METRIC_COUNT) {
        return complain_of_usage(&top_command, "--total ranks by a cost, not by calls or contexts");
    }
    r.metric = r.key < DD_METRIC_COUNT ? (dd_metric)r.key : r.metric;
    dd_profile *profile = NULL;
    dd_tallies all = {0};
    exit_status result = load_profile(args, in, &profile);
    if (result == EXIT_FINE) {
        result = exit_for(dd_tally_up(profile, r.by_module, &all, &args->library), in->name);
    }
    if (result == EXIT_FINE) {
        dd_caveats caveats;
        dd_find_caveats(profile, &caveats);
        result = print_top(args, &r, limit, &all, &caveats);
        mention_if_zero(in, r.metric, all.whole.of[r.metric]);
    }
    dd_tallies_free(&all);
    dd_profile_free(profile);
    return result;
}

static exit_status top(const arguments *args)
{
    return for_each_input(args, top_file);
}

const command top_command = {
    .name = "top",
    .run = top,
    .operands = "FILE",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(RANK_BY) | OPT(TOTAL) | OPT(SPREAD) | OPT(ROWS) | OPT(MODULE) | OPT(MODULES) |
               OPT(JSON) | OPT(ALLOW),
    .summary = "Rank the procedures or modules by cost.",
    .example = "deepdata top --by words --limit 10 Deep.data",
};
