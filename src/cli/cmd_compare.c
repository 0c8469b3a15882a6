#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "findings.h"
#include "table.h"

enum {
    OLD,
    NEW,
    SIDES,
    ROWS = 25
};

typedef struct {
    input in;
    dd_profile *profile;
    dd_tallies tallies;
    dd_caveats caveats;
} side;

/* A procedure's row in each profile, or NULL where it did not run. */
typedef struct {
    const dd_tally *of[SIDES];
} change;

typedef struct {
    dd_metric metric;
    bool by_total;
    side sides[SIDES];
    change *changes;
    size_t count;
} comparison;

static int compare_label_addresses(const void *a, const void *b)
{
    const uintptr_t x = (uintptr_t)((const dd_tally *)a)->label;
    const uintptr_t y = (uintptr_t)((const dd_tally *)b)->label;
    return (x > y) - (x < y);
}

static const dd_tally *row_of(const side *s, const dd_label *label)
{
    return bsearch(&(dd_tally){.label = label}, s->tallies.items, s->tallies.count,
                   sizeof(dd_tally), compare_label_addresses);
}

/* The changes start as one for each old row, and then one for each new row. This joins two. */
static void join_rows(void *context, const dd_label *before, const dd_label *after)
{
    const comparison *c = context;
    const dd_tallies *olds = &c->sides[OLD].tallies;
    const dd_tally *old_row = row_of(&c->sides[OLD], before);
    const dd_tally *new_row = row_of(&c->sides[NEW], after);
    if (old_row != NULL && new_row != NULL) {
        c->changes[old_row - olds->items].of[NEW] = new_row;
        c->changes[olds->count + (size_t)(new_row - c->sides[NEW].tallies.items)].of[NEW] = NULL;
    }
}

static uint64_t cost_of(const comparison *c, const dd_tally *row, bool total)
{
    return row == NULL ? 0 : (total ? row->total : row->own).of[c->metric];
}

static int64_t growth(const comparison *c, const change *x, bool total)
{
    return (int64_t)(cost_of(c, x->of[NEW], total) - cost_of(c, x->of[OLD], total));
}

static const dd_label *latest_label(const change *x)
{
    return x->of[x->of[NEW] != NULL ? NEW : OLD]->label;
}

/* The largest change in either direction comes first. */
static int compare_changes(const void *a, const void *b, void *context)
{
    const comparison *c = context;
    intmax_t order = imaxabs(growth(c, b, c->by_total)) - imaxabs(growth(c, a, c->by_total));
    order = order != 0 ? order
                       : imaxabs(growth(c, b, !c->by_total)) - imaxabs(growth(c, a, !c->by_total));
    if (order != 0) {
        return order > 0 ? 1 : -1;
    }
    char *names[] = {name_of(latest_label(a)), name_of(latest_label(b))};
    const int by_name = strcmp(names[0], names[1]);
    free(names[0]);
    free(names[1]);
    return by_name;
}

static dd_status find_changes(const arguments *args, comparison *c)
{
    c->changes =
        must(calloc(c->sides[OLD].tallies.count + c->sides[NEW].tallies.count, sizeof *c->changes));
    size_t count = 0;
    for (size_t s = OLD; s < SIDES; s++) {
        const dd_tallies *rows = &c->sides[s].tallies;
        qsort(rows->items, rows->count, sizeof *rows->items, compare_label_addresses);
        for (size_t i = 0; i < rows->count; i++) {
            c->changes[count++].of[s] = &rows->items[i];
        }
    }
    const dd_status status =
        dd_match_builds(c->sides[OLD].profile, c->sides[NEW].profile, join_rows, c, &args->library);
    for (size_t i = 0; i < count; i++) {
        c->changes[c->count] = c->changes[i];
        c->count += growth(c, &c->changes[i], false) != 0 || growth(c, &c->changes[i], true) != 0;
    }
    qsort_r(c->changes, c->count, sizeof *c->changes, compare_changes, c);
    return status;
}

static uint64_t whole_of(const comparison *c, size_t s)
{
    return c->sides[s].tallies.whole.of[c->metric];
}

/* Growth from nothing is more than any percentage. */
static double percent_change(uint64_t before, uint64_t after)
{
    return before == after ? 0
           : before == 0   ? INFINITY
                           : (double)(int64_t)(after - before) * 100 / (double)before;
}

static phrase signed_number(int64_t number)
{
    phrase text;
    snprintf(text.text, sizeof text.text, "%s%.30s",
             number > 0   ? "+"
             : number < 0 ? "-"
                          : "",
             grouped((uint64_t)imaxabs(number)).text);
    return text;
}

static phrase signed_percent(uint64_t before, uint64_t after, int decimals)
{
    phrase text = {"new"};
    if (before > 0 || after == 0) {
        snprintf(text.text, sizeof text.text, "%+.*f%%", decimals, percent_change(before, after));
    }
    return text;
}

static void add_change_row(table *t, const comparison *c, const change *x)
{
    const uint64_t before = cost_of(c, x->of[OLD], c->by_total);
    const uint64_t after = cost_of(c, x->of[NEW], c->by_total);
    add_row(t, name_of(latest_label(x)),
            x->of[OLD] == NULL   ? " (new only)"
            : x->of[NEW] == NULL ? " (old only)"
                                 : "");
    add_cell(t, "%s", grouped(before).text);
    add_cell(t, "%s", grouped(after).text);
    add_cell(t, "%s", signed_number(growth(c, x, c->by_total)).text);
    add_cell(t, "%s", signed_percent(before, after, 1).text);
    add_cell(t, "%s", signed_number(growth(c, x, !c->by_total)).text);
}

static void print_text(const comparison *c, size_t listed)
{
    const uint64_t before = whole_of(c, OLD);
    const uint64_t after = whole_of(c, NEW);
    printf("%s in all: %s before, %s now, %s (%s)\n", dd_metric_name(c->metric),
           grouped(before).text, grouped(after).text, signed_number((int64_t)(after - before)).text,
           signed_percent(before, after, 2).text);
    if (listed == 0) {
        return;
    }
    table t = {0};
    add_row(&t, strdup("procedure"), "");
    add_cell(&t, "old %s", c->by_total ? "total" : "own");
    add_cell(&t, "new %s", c->by_total ? "total" : "own");
    add_cell(&t, "change");
    add_cell(&t, "%s", "");
    add_cell(&t, "in %s", c->by_total ? "own" : "total");
    for (size_t i = 0; i < listed; i++) {
        add_change_row(&t, c, &c->changes[i]);
    }
    print_table(&t);
    printf("%zu of %zu changed procedures shown%s\n", listed, c->count,
           listed < c->count ? "; --limit 0 lists all" : "");
}

static json_t *change_json(uint64_t before, uint64_t after)
{
    return json_pack("{sI sI sI so}", "old", (json_int_t)before, "new", (json_int_t)after, "change",
                     (json_int_t)(after - before), "percent",
                     before > 0 || after == 0 ? json_real(percent_change(before, after))
                                              : json_null());
}

static json_t *name_json(const dd_tally *row)
{
    char *name = row != NULL ? name_of(row->label) : NULL;
    json_t *value = name != NULL ? json_string(name) : json_null();
    free(name);
    return value;
}

static json_t *procedure_json(const comparison *c, const change *x)
{
    const dd_tally *before = x->of[OLD];
    const dd_tally *after = x->of[NEW];
    return json_pack(
        "{so so so so so so}", "name", name_json(after != NULL ? after : before), "old_name",
        name_json(before), "new_name", name_json(after), "own",
        change_json(cost_of(c, before, false), cost_of(c, after, false)), "total",
        change_json(cost_of(c, before, true), cost_of(c, after, true)), "calls",
        change_json(before != NULL ? before->calls : 0, after != NULL ? after->calls : 0));
}

static json_t *side_json(const side *s)
{
    json_t *object = json_pack("{ss}", "file", shown(s->in.name));
    add_caveats_json(object, &s->caveats);
    return object;
}

static void print_json(const comparison *c, size_t listed, exit_status verdict)
{
    static const char *const verdicts[] = {
        [EXIT_FINE] = "pass", [EXIT_INVALID] = "fail", [EXIT_NO_ANSWER] = "none"};
    json_t *procedures = json_array();
    for (size_t i = 0; i < listed; i++) {
        json_array_append_new(procedures, procedure_json(c, &c->changes[i]));
    }
    print_json_line(stdout, json_pack("{ss ss so so so sI so}", "by", dd_metric_name(c->metric),
                                      "verdict", verdicts[verdict], "old",
                                      side_json(&c->sides[OLD]), "new", side_json(&c->sides[NEW]),
                                      "whole", change_json(whole_of(c, OLD), whole_of(c, NEW)),
                                      "changed", (json_int_t)c->count, "procedures", procedures));
}

static bool is_unsure(const side *s)
{
    return s->caveats.calls_lost || s->caveats.wrap_remains;
}

static void print_side_notes(const comparison *c, size_t s)
{
    const side *x = &c->sides[s];
    mention_if_zero(&x->in, c->metric, whole_of(c, s));
    if (x->caveats.calls_lost || x->caveats.wrapped) {
        complain("%s: %s", shown(x->in.name),
                 is_unsure(x) ? "no verdict, since its figures may be too low"
                              : "a counter wrapped");
        print_caveats(stderr, &x->caveats, c->metric);
    }
}

static exit_status report(const arguments *args, const comparison *c, uint64_t limit, double most)
{
    const bool grew =
        given(args, OPT_MAX_INCREASE) && percent_change(whole_of(c, OLD), whole_of(c, NEW)) > most;
    const exit_status verdict = is_unsure(&c->sides[OLD]) || is_unsure(&c->sides[NEW])
                                    ? EXIT_NO_ANSWER
                                : grew ? EXIT_INVALID
                                       : EXIT_FINE;
    const size_t listed = limit > 0 && limit < c->count ? (size_t)limit : c->count;
    if (given(args, OPT_JSON)) {
        print_json(c, listed, verdict);
    } else {
        print_text(c, listed);
    }
    if (!given(args, OPT_JSON) && given(args, OPT_MAX_INCREASE) && verdict != EXIT_NO_ANSWER) {
        printf("%s: the whole may grow by at most %g%%\n", grew ? "FAIL" : "pass", most);
    }
    print_side_notes(c, OLD);
    print_side_notes(c, NEW);
    return verdict;
}

/* An invalid file gives no verdict, since status 1 must mean that the program got slower. */
static bool load_side(const arguments *args, const char *path, side *s)
{
    if (!read_input(args, path, &s->in) || load_profile(args, &s->in, &s->profile) != EXIT_FINE) {
        return false;
    }
    dd_find_caveats(s->profile, &s->caveats);
    return exit_for(dd_tally_up(s->profile, false, &s->tallies, &args->library), path) == EXIT_FINE;
}

static exit_status compare(const arguments *args)
{
    comparison c = {.by_total = given(args, OPT_TOTAL)};
    uint64_t limit = ROWS;
    double most = 0;
    if (strcmp(args->files[OLD], "-") == 0 && strcmp(args->files[NEW], "-") == 0) {
        return complain("compare: only one of the files can be standard input");
    }
    const bool ready = metric_option(args, &c.metric) &&
                       number_option(args, OPT_ROWS, 0, UINT32_MAX, &limit) &&
                       percent_option(args, OPT_MAX_INCREASE, &most) &&
                       load_side(args, args->files[OLD], &c.sides[OLD]) &&
                       load_side(args, args->files[NEW], &c.sides[NEW]) &&
                       exit_for(find_changes(args, &c), args->files[NEW]) == EXIT_FINE;
    const exit_status result = ready ? report(args, &c, limit, most) : EXIT_NO_ANSWER;
    for (size_t s = OLD; s < SIDES; s++) {
        dd_tallies_free(&c.sides[s].tallies);
        dd_profile_free(c.sides[s].profile);
        free_input(&c.sides[s].in);
    }
    free(c.changes);
    return result;
}

const command compare_command = {
    .name = "compare",
    .run = compare,
    .operands = "OLD NEW",
    .least_files = 2,
    .most_files = 2,
    .options = OPT(BY) | OPT(TOTAL) | OPT(ROWS) | OPT(MAX_INCREASE) | OPT(JSON) | OPT(ALLOW),
    .summary = "Say how the cost changed between two runs, and fail if it grew too much.",
    .example = "deepdata compare --max-increase 5 before.data after.data",
};
