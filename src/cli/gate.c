#include "gate.h"

#include <string.h>

#include "formats/findings.h"

enum {
    LEAST_SHARED = 10 /* In percent of the procedures that ran. */
};

static const dd_header *header_of(const comparison *c, size_t s)
{
    return dd_profile_header(c->sides[s].profile);
}

static const char *file_of(const comparison *c, size_t s)
{
    return shown(c->sides[s].in.name);
}

double seconds_of(const comparison *c, size_t s)
{
    return run_seconds(header_of(c, s));
}

changes changes_in(const comparison *c, dd_metric metric)
{
    changes x = {.metric = metric, .rows = &c->rows};
    const bool rates_differ =
        header_of(c, OLD)->ticks_per_second != header_of(c, NEW)->ticks_per_second;
    for (size_t s = OLD; s < SIDES && metric == DD_COST_QUANTA && rates_differ; s++) {
        x.in_microseconds = true;
        x.microseconds[s] = 1e6 * dd_seconds(header_of(c, s), 1);
    }
    return x;
}

/* The count for each second. A run without quanta took up to one, or had no clock, and no program
 * counts faster than about 10^9 a second. */
static double pace_of(const comparison *c, size_t s, dd_metric metric)
{
    const double count = (double)c->rows.whole[s].of[metric];
    const double quantum = dd_seconds(header_of(c, s), 1);
    return seconds_of(c, s) > 0    ? count / seconds_of(c, s)
           : count < 1e9 * quantum ? count / quantum
                                   : 1e9;
}

/* A counter that wraps loses 2^32, and need leave no sign but the time that the run took. Paces
 * vary, so a count is doubted if it lacks more than half of that. A large sum of runs varies by
 * more, and is doubted only if it also lacks as much as it has. */
static char *doubt_of_side(const comparison *c, size_t s, dd_metric metric)
{
    const dd_caveats *caveats = &c->sides[s].caveats;
    const uint64_t count = c->rows.whole[s].of[metric];
    const double expected = pace_of(c, !s, metric) * seconds_of(c, s);
    const bool is_one_run = (header_of(c, s)->flags & DD_FLAG_ONE_RUN) != 0;
    if (caveats->calls_lost || caveats->wrap_remains) {
        return formatted("%s: no verdict, since its figures may not be the run's", file_of(c, s));
    }
    if (metric == DD_COST_QUANTA && header_of(c, s)->ticks_per_second == 0) {
        return formatted("%s: no verdict on quanta, since it has no clock rate", file_of(c, s));
    }
    if (metric != DD_COST_QUANTA && expected - (double)count > UINT32_MAX / 2.0 &&
        (is_one_run || expected > 2.0 * (double)count)) {
        return formatted("%s: no verdict, since a counter may have wrapped at 2^32: it has %s %s, "
                         "but at the other run's pace its %.2f s would make about %.2g; compare "
                         "shorter runs, or pass --by quanta",
                         file_of(c, s), grouped(count).text, dd_metric_name(metric),
                         seconds_of(c, s), expected);
    }
    return NULL;
}

static bool is_main(const dd_label *label)
{
    return label->name.size == strlen("main") && memcmp(label->name.data, "main", 4) == 0;
}

/* Any two programs share the library's start-up, and its arithmetic. So they are also told apart by
 * their main. */
static bool are_other_programs(const dd_build_rows *rows)
{
    uint64_t named[SIDES] = {0};
    uint64_t mains[SIDES] = {0};
    uint64_t shared = 0;
    bool shares_main = false;
    for (const dd_build_row *row = rows->items; row < rows->items + rows->count; row++) {
        const dd_tally *either = row->of[row->of[OLD] != NULL ? OLD : NEW];
        const bool in_both = row->of[OLD] != NULL && row->of[NEW] != NULL;
        if (either->calls == 0 || dd_is_placeholder(either->label)) {
            continue;
        }
        for (size_t s = OLD; s < SIDES; s++) {
            named[s] += row->of[s] != NULL;
            mains[s] += row->of[s] != NULL && is_main(either->label);
        }
        shared += in_both;
        shares_main |= in_both && is_main(either->label);
    }
    const uint64_t fewer = named[OLD] < named[NEW] ? named[OLD] : named[NEW];
    return 100 * shared < LEAST_SHARED * fewer ||
           (mains[OLD] > 0 && mains[NEW] > 0 && !shares_main);
}

static char *doubt_of_fall(const comparison *c, dd_metric metric)
{
    const changes x = changes_in(c, metric);
    const double fall = -percent_change(whole_of(&x, OLD), whole_of(&x, NEW));
    return fall > c->most_decrease
               ? formatted("%s: no verdict, since its %s fell by %.2f%%, as when a run ends early; "
                           "--max-decrease allows more than %g%%",
                           file_of(c, NEW), dd_metric_name(metric), fall, c->most_decrease)
               : NULL;
}

/* Whether the new run did the old one's work. Start-up alone can account for most of another
 * metric, so the calls are asked too. */
static char *doubt_of_work(const comparison *c, const changes *x)
{
    if (are_other_programs(&c->rows)) {
        return formatted("%s: no verdict, since it seems to be of another program: the runs share "
                         "no main, or almost none of the procedures that ran",
                         file_of(c, NEW));
    }
    if (c->sides[OLD].caveats.ended_early != c->sides[NEW].caveats.ended_early) {
        return formatted(
            "%s: no verdict, since it ended with calls still open, and the other run did not",
            file_of(c, c->sides[NEW].caveats.ended_early ? NEW : OLD));
    }
    if (x->metric == DD_COST_QUANTA && whole_of(x, OLD) + whole_of(x, NEW) == 0) {
        return formatted("no verdict on quanta, since neither run has any");
    }
    char *doubt = doubt_of_fall(c, x->metric);
    return doubt != NULL ? doubt : doubt_of_fall(c, DD_COST_CALL_SEQS);
}

gate_verdict verdict_on(const comparison *c, dd_metric metric)
{
    const changes x = changes_in(c, metric);
    const bool grew = percent_change(whole_of(&x, OLD), whole_of(&x, NEW)) > c->most_increase;
    char *doubt = doubt_of_side(c, NEW, metric);
    doubt = doubt != NULL ? doubt : doubt_of_side(c, OLD, metric);
    doubt = doubt != NULL || !c->is_gate ? doubt : doubt_of_work(c, &x);
    return (gate_verdict){doubt != NULL ? EXIT_NO_ANSWER : grew ? EXIT_INVALID : EXIT_FINE, doubt};
}
