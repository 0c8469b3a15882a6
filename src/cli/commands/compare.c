#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/findings.h"
#include "gate.h"

enum {
    ROWS = 25,
    MOST_DECREASE = 90 /* In percent. */
};

static const char *const verdict_names[] = {
    [EXIT_FINE] = "pass", [EXIT_INVALID] = "fail", [EXIT_NO_ANSWER] = "none"};

typedef struct {
    const arguments *args;
    const comparison *comparison;
    uint64_t limit;
    gate_verdict verdicts[DD_METRIC_COUNT]; /* In the order of --by. */
    size_t deciding; /* The first that fails, or else the first with no verdict, or else 0. */
} verdict_list;

static changes sorted_changes(const verdict_list *f, size_t nth, size_t *listed)
{
    changes x = changes_in(f->comparison, f->args->metrics[nth]);
    x.by_total = given(f->args, OPT_TOTAL);
    sort_changes(&x);
    *listed = f->limit > 0 && f->limit < x.count ? (size_t)f->limit : x.count;
    return x;
}

static json_t *side_json(const comparison *c, size_t s)
{
    json_t *object =
        json_pack("{ss sf}", "file", shown(c->sides[s].in.name), "seconds", seconds_of(c, s));
    add_caveats_json(object, &c->sides[s].caveats);
    return object;
}

static json_t *metric_json(const verdict_list *f, size_t nth)
{
    const changes x = changes_in(f->comparison, f->args->metrics[nth]);
    return json_pack("{ss ss ss ss? so}", "by", dd_metric_name(x.metric), "unit", unit_of(&x),
                     "verdict", verdict_names[f->verdicts[nth].status], "reason",
                     f->verdicts[nth].doubt, "whole",
                     change_json(whole_of(&x, OLD), whole_of(&x, NEW)));
}

static void print_json(const verdict_list *f)
{
    size_t listed = 0;
    const changes x = sorted_changes(f, f->deciding, &listed);
    json_t *metrics = json_array();
    for (size_t i = 0; i < f->args->metric_count; i++) {
        json_array_append_new(metrics, metric_json(f, i));
    }
    json_t *object = metric_json(f, f->deciding);
    json_object_update_new(
        object, json_pack("{so so sI so so}", "old", side_json(f->comparison, OLD), "new",
                          side_json(f->comparison, NEW), "changed", (json_int_t)x.count,
                          "procedures", changes_json(&x, listed), "metrics", metrics));
    print_json_line(standard_output, object);
}

static void print_text(const verdict_list *f)
{
    const comparison *c = f->comparison;
    const exit_status status = f->verdicts[f->deciding].status;
    for (size_t i = 0, listed = 0; i < f->args->metric_count; i++) {
        const changes x = sorted_changes(f, i, &listed);
        print("%s", i > 0 ? "\n" : "");
        print_changes(&x, listed);
    }
    print("run time: %.2f s before, %.2f s now\n", seconds_of(c, OLD), seconds_of(c, NEW));
    if (!given(f->args, OPT_MAX_INCREASE) || status == EXIT_NO_ANSWER) {
        return;
    }
    print("%s: the whole may grow by at most %g%%", status == EXIT_FINE ? "pass" : "FAIL",
          c->most_increase);
    for (size_t i = 0; i < f->args->metric_count && f->args->metric_count > 1; i++) {
        print("%s%s: %s", i == 0 ? "; " : ", ", dd_metric_name(f->args->metrics[i]),
              verdict_names[f->verdicts[i].status]);
    }
    print("\n");
}

static void print_side_notes(const verdict_list *f, size_t s)
{
    const side *x = &f->comparison->sides[s];
    for (size_t i = 0; i < f->args->metric_count; i++) {
        const dd_metric metric = f->args->metrics[i];
        mention_if_zero(&x->in, metric, f->comparison->rows.whole[s].of[metric]);
    }
    if (x->caveats.calls_lost || x->caveats.wrapped) {
        complain("%s: %s", shown(x->in.name),
                 x->caveats.calls_lost ? "it lacks measurements" : "a counter wrapped");
        print_caveats(standard_error, &x->caveats,
                      f->args->metric_count == 1 ? f->args->metrics[0] : DD_METRIC_COUNT);
    }
}

static void print_doubts(const verdict_list *f)
{
    const char *last = "";
    for (size_t i = 0; i < f->args->metric_count; i++) {
        const char *doubt = f->verdicts[i].doubt;
        if (doubt != NULL && strcmp(doubt, last) != 0) {
            complain("%s", doubt);
            last = doubt;
        }
    }
}

/* One metric that fails is evidence enough, whatever is in doubt about another. */
static exit_status report(const arguments *args, const comparison *c, uint64_t limit)
{
    static const int weights[] = {[EXIT_FINE] = 0, [EXIT_NO_ANSWER] = 1, [EXIT_INVALID] = 2};
    verdict_list f = {.args = args, .comparison = c, .limit = limit};
    for (size_t i = 0; i < args->metric_count; i++) {
        f.verdicts[i] = verdict_on(c, args->metrics[i]);
        f.deciding =
            weights[f.verdicts[i].status] > weights[f.verdicts[f.deciding].status] ? i : f.deciding;
    }
    (given(args, OPT_JSON) ? print_json : print_text)(&f);
    print_side_notes(&f, OLD);
    print_side_notes(&f, NEW);
    print_doubts(&f);
    for (size_t i = 0; i < args->metric_count; i++) {
        free(f.verdicts[i].doubt);
    }
    return f.verdicts[f.deciding].status;
}

/* An invalid file gives no verdict, since status 1 must mean that the program got slower. */
static bool load_side(const arguments *args, const char *path, side *s)
{
    if (!read_input(args, path, &s->in) || load_profile(args, &s->in, &s->profile) != EXIT_FINE) {
        return false;
    }
    dd_find_caveats(s->profile, &s->caveats);
    return true;
}

static exit_status compare(const arguments *args)
{
    comparison c = {.is_gate = given(args, OPT_MAX_INCREASE) || given(args, OPT_MAX_DECREASE),
                    .most_increase = INFINITY,
                    .most_decrease = MOST_DECREASE};
    uint64_t limit = ROWS;
    if (strcmp(args->files[OLD], "-") == 0 && strcmp(args->files[NEW], "-") == 0) {
        return complain("compare: only one of the files can be standard input");
    }
    const bool ready = number_option(args, OPT_ROWS, 0, UINT32_MAX, &limit) &&
                       percent_option(args, OPT_MAX_INCREASE, &c.most_increase) &&
                       percent_option(args, OPT_MAX_DECREASE, &c.most_decrease) &&
                       load_side(args, args->files[OLD], &c.sides[OLD]) &&
                       load_side(args, args->files[NEW], &c.sides[NEW]) &&
                       exit_for(dd_compare_builds(c.sides[OLD].profile, c.sides[NEW].profile,
                                                  &c.rows, &args->library),
                                args->files[NEW]) == EXIT_FINE;
    const exit_status result = ready ? report(args, &c, limit) : EXIT_NO_ANSWER;
    for (size_t s = OLD; s < SIDES; s++) {
        dd_profile_free(c.sides[s].profile);
        free_input(&c.sides[s].in);
    }
    dd_build_rows_free(&c.rows);
    return result;
}

const command compare_command = {
    .name = "compare",
    .run = compare,
    .operands = "OLD NEW",
    .least_files = 2,
    .most_files = 2,
    .options = OPT(GATE_BY) | OPT(TOTAL) | OPT(ROWS) | OPT(MAX_INCREASE) | OPT(MAX_DECREASE) |
               OPT(JSON) | OPT(ALLOW),
    .summary = "Say how the cost changed between two runs, and fail if it grew too much.",
    .example = "deepdata compare --max-increase 5 before.data after.data",
};
