#include <stdlib.h>
#include <string.h>

#include "findings.h"
#include "gate.h"

enum {
    ROWS = 25
};

static json_t *side_json(const comparison *c, size_t s)
{
    json_t *object =
        json_pack("{ss sf}", "file", shown(c->sides[s].in.name), "seconds", seconds_of(c, s));
    add_caveats_json(object, &c->sides[s].caveats);
    return object;
}

static void print_json(const comparison *c, size_t listed, exit_status verdict)
{
    static const char *const verdicts[] = {
        [EXIT_FINE] = "pass", [EXIT_INVALID] = "fail", [EXIT_NO_ANSWER] = "none"};
    print_json_line(
        stdout,
        json_pack("{ss ss so so so sI so}", "by", dd_metric_name(c->changes.metric), "verdict",
                  verdicts[verdict], "old", side_json(c, OLD), "new", side_json(c, NEW), "whole",
                  change_json(whole_of(c, OLD), whole_of(c, NEW)), "changed",
                  (json_int_t)c->changes.count, "procedures", changes_json(&c->changes, listed)));
}

static void print_side_notes(const comparison *c, size_t s)
{
    const side *x = &c->sides[s];
    mention_if_zero(&x->in, c->changes.metric, whole_of(c, s));
    if (x->caveats.calls_lost || x->caveats.wrapped) {
        complain("%s: %s", shown(x->in.name),
                 x->caveats.calls_lost ? "it lacks measurements" : "a counter wrapped");
        print_caveats(stderr, &x->caveats, c->changes.metric);
    }
}

static exit_status report(const arguments *args, const comparison *c, uint64_t limit, double most)
{
    const bool grew =
        given(args, OPT_MAX_INCREASE) && percent_change(whole_of(c, OLD), whole_of(c, NEW)) > most;
    char *doubt = find_doubt(c);
    const exit_status verdict = doubt != NULL ? EXIT_NO_ANSWER : grew ? EXIT_INVALID : EXIT_FINE;
    const size_t listed = limit > 0 && limit < c->changes.count ? (size_t)limit : c->changes.count;
    if (given(args, OPT_JSON)) {
        print_json(c, listed, verdict);
    } else {
        print_changes(&c->changes, listed);
        printf("run time: %.2f s before, %.2f s now\n", seconds_of(c, OLD), seconds_of(c, NEW));
    }
    if (!given(args, OPT_JSON) && given(args, OPT_MAX_INCREASE) && verdict != EXIT_NO_ANSWER) {
        printf("%s: the whole may grow by at most %g%%\n", grew ? "FAIL" : "pass", most);
    }
    print_side_notes(c, OLD);
    print_side_notes(c, NEW);
    if (doubt != NULL) {
        complain("%s", doubt);
    }
    free(doubt);
    return verdict;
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
    comparison c = {.changes.by_total = given(args, OPT_TOTAL)};
    uint64_t limit = ROWS;
    double most = 0;
    if (strcmp(args->files[OLD], "-") == 0 && strcmp(args->files[NEW], "-") == 0) {
        return complain("compare: only one of the files can be standard input");
    }
    const bool ready = metric_option(args, &c.changes.metric) &&
                       number_option(args, OPT_ROWS, 0, UINT32_MAX, &limit) &&
                       percent_option(args, OPT_MAX_INCREASE, &most) &&
                       load_side(args, args->files[OLD], &c.sides[OLD]) &&
                       load_side(args, args->files[NEW], &c.sides[NEW]) &&
                       exit_for(find_changes(&c.changes, c.sides[OLD].profile, c.sides[NEW].profile,
                                             &args->library),
                                args->files[NEW]) == EXIT_FINE;
    const exit_status result = ready ? report(args, &c, limit, most) : EXIT_NO_ANSWER;
    for (size_t s = OLD; s < SIDES; s++) {
        dd_profile_free(c.sides[s].profile);
        free_input(&c.sides[s].in);
    }
    dd_build_rows_free(&c.changes.rows);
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
