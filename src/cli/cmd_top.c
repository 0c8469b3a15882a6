#include <stdlib.h>
#include <string.h>

#include "findings.h"

enum {
    BY_CALLS = DD_METRIC_COUNT,
    BY_CONTEXTS,
    ROWS = 25,
    BAR = 10
};

typedef struct {
    size_t key;       /* A dd_metric, BY_CALLS or BY_CONTEXTS. */
    dd_metric metric; /* The cost to show. */
    const char *key_name;
    bool by_total;
    bool by_module;
} ranking;

static uint64_t rank_of(const ranking *r, const dd_tally *row)
{
    if (r->key >= DD_METRIC_COUNT) {
        return r->key == BY_CALLS ? row->calls : row->contexts;
    }
    return (r->by_total ? row->total : row->own).of[r->metric];
}

/* Ties go to the greater total, and then stay in the library's order. */
static int compare_rows(const void *a, const void *b, void *context)
{
    const ranking *r = context;
    const dd_tally *x = *(const dd_tally *const *)a;
    const dd_tally *y = *(const dd_tally *const *)b;
    if (rank_of(r, x) != rank_of(r, y)) {
        return rank_of(r, x) > rank_of(r, y) ? -1 : 1;
    }
    if (x->total.of[r->metric] != y->total.of[r->metric]) {
        return x->total.of[r->metric] > y->total.of[r->metric] ? -1 : 1;
    }
    return (x > y) - (x < y);
}

static char *row_name(const ranking *r, const dd_tally *row)
{
    return r->by_module ? escaped(row->label->module) : name_of(row->label);
}

static double mean(uint64_t sum, const dd_tally *row)
{
    return (double)sum / (double)row->contexts;
}

static void print_row_json(const ranking *r, const dd_tally *row)
{
    json_t *means = json_object();
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        json_object_set_new(means, dd_metric_name(m), json_real(mean(row->own.of[m], row)));
    }
    char *name = row_name(r, row);
    char *module = escaped(row->label->module);
    print_json_line(
        stdout, json_pack("{ss ss sI sI so so so so so s{sI sI sf} sb}", "name", name, "module",
                          module, "contexts", (json_int_t)row->contexts, "calls",
                          (json_int_t)row->calls, "own", cost_json(&row->own), "total",
                          cost_json(&row->total), "own_min", cost_json(&row->least_own), "own_max",
                          cost_json(&row->most_own), "own_mean", means, "calls_made", "min",
                          (json_int_t)row->fewest_made, "max", (json_int_t)row->most_made, "mean",
                          mean(row->calls_made, row), "wrapped", row->wrapped));
    free(name);
    free(module);
}

static void print_row(const ranking *r, const dd_tally *row, uint64_t whole, uint64_t longest_bar)
{
    const dd_metric m = r->metric;
    const int bar = (int)(BAR * share(rank_of(r, row), longest_bar) + 0.5);
    char *name = row_name(r, row);
    printf("%-*.*s %11" PRIu64 " %5.1f%% %11" PRIu64 " %5.1f%% %10" PRIu64 " %8" PRIu64 "  %s%s\n",
           BAR, bar, "##########", row->own.of[m], 100 * share(row->own.of[m], whole),
           row->total.of[m], 100 * share(row->total.of[m], whole), row->calls, row->contexts, name,
           row->wrapped ? " (wrapped?)" : "");
    printf("%*s own %" PRIu64 " / %.1f / %" PRIu64 ", calls made %" PRIu64 " / %.1f / %" PRIu64
           "\n",
           70, "", row->least_own.of[m], mean(row->own.of[m], row), row->most_own.of[m],
           row->fewest_made, mean(row->calls_made, row), row->most_made);
    free(name);
}

static void print_table(const ranking *r, const dd_tally *const *rows, size_t count, uint64_t whole)
{
    char own[32];
    snprintf(own, sizeof own, "own %s", dd_metric_name(r->metric));
    printf("%-*s %18s %18s %10s %8s  %s (and min / mean / max for a context)\n", BAR,
           r->key < DD_METRIC_COUNT ? "" : r->key_name, own, "total", "calls", "contexts",
           r->by_module ? "module" : "procedure");
    bool nameless = false;
    for (size_t i = 0; i < count; i++) {
        print_row(r, rows[i], whole, rank_of(r, rows[0]));
        nameless |= dd_is_placeholder(rows[i]->label);
    }
    if (nameless) {
        puts("lost+found holds what repair could not name; repairing the original with --donor "
             "may.");
    }
}

static void mention_wraps(FILE *stream, const dd_tallies *all)
{
    bool wrapped = false;
    for (size_t i = 0; i < all->count; i++) {
        wrapped |= all->items[i].wrapped;
    }
    if (wrapped || all->whole.of[DD_COST_CALL_SEQS] > UINT32_MAX) {
        fprintf(stream,
                "note[counter-wrapped]: %s, so counters may have wrapped at 2^32, and the highest "
                "figures may be too low\n",
                wrapped ? "some counts contradict each other"
                        : "the call_seqs add up to 2^32 or more");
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
                             const dd_tallies *all)
{
    const char *module = args->values[OPT_MODULE];
    const dd_tally **rows = must(calloc(all->count, sizeof(const dd_tally *)));
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        rows[count] = &all->items[i];
        count += module == NULL || is_in_module(&all->items[i], module);
    }
    qsort_r(rows, count, sizeof(const dd_tally *), compare_rows, r);
    const size_t listed = limit > 0 && limit < count ? (size_t)limit : count;
    if (count == 0) {
        complain("nothing ran in a module named '%s'; --modules lists those that did",
                 shown(module));
    } else if (given(args, OPT_JSON)) {
        for (size_t i = 0; i < listed; i++) {
            print_row_json(r, rows[i]);
        }
    } else {
        print_table(r, rows, listed, all->whole.of[r->metric]);
        printf("%zu of %zu shown%s\n", listed, count,
               listed < count ? "; --limit 0 lists all" : "");
    }
    mention_wraps(given(args, OPT_JSON) ? stderr : stdout, all);
    free(rows);
    return count > 0 ? EXIT_FINE : EXIT_NO_ANSWER;
}

static exit_status top_file(const arguments *args, const input *in)
{
    static const char *const keys[] = {"quanta", "call_seqs", "allocs", "words",
                                       "calls",  "contexts",  NULL};
    ranking r = {DD_COST_CALL_SEQS, DD_COST_CALL_SEQS, args->values[OPT_RANK_BY],
                 given(args, OPT_TOTAL), given(args, OPT_MODULES)};
    uint64_t limit = ROWS;
    if (!choice_option(args, OPT_RANK_BY, keys, &r.key) ||
        !number_option(args, OPT_ROWS, 0, UINT32_MAX, &limit)) {
        return EXIT_NO_ANSWER;
    }
    r.metric = r.key < DD_METRIC_COUNT ? (dd_metric)r.key : r.metric;
    dd_profile *profile = NULL;
    dd_tallies all = {0};
    exit_status result = load_profile(args, in, &profile);
    if (result == EXIT_FINE) {
        result = exit_for(dd_tally_up(profile, r.by_module, &all, &args->library), in->name);
    }
    result = result == EXIT_FINE ? print_top(args, &r, limit, &all) : result;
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
    .options =
        OPT(RANK_BY) | OPT(TOTAL) | OPT(ROWS) | OPT(MODULE) | OPT(MODULES) | OPT(JSON) | OPT(ALLOW),
    .summary = "Rank the procedures or modules by cost.",
    .example = "deepdata top --by words --limit 10 Deep.data",
};
