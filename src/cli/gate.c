#include "gate.h"

#include "findings.h"

double seconds_of(const comparison *c, size_t s)
{
    return run_seconds(dd_profile_header(c->sides[s].profile));
}

/* The count for each second. A run without quanta took up to one, or had no clock, and no program
 * counts faster than about 10^9 a second. */
static double pace_of(const comparison *c, size_t s)
{
    const double count = (double)whole_of(c, s);
    const double quantum = dd_seconds(dd_profile_header(c->sides[s].profile), 1);
    return seconds_of(c, s) > 0    ? count / seconds_of(c, s)
           : count < 1e9 * quantum ? count / quantum
                                   : 1e9;
}

/* A counter that wraps loses 2^32, and need leave no sign but the time that the run took. Paces
 * vary, so a count is doubted if it lacks more than half of that. */
static char *doubt_of_side(const comparison *c, size_t s)
{
    const side *x = &c->sides[s];
    const dd_metric metric = c->changes.metric;
    const double expected = pace_of(c, !s) * seconds_of(c, s);
    if (x->caveats.calls_lost || x->caveats.wrap_remains) {
        return formatted("%s: no verdict, since its figures may be too low", shown(x->in.name));
    }
    if (metric != DD_COST_QUANTA && expected - (double)whole_of(c, s) > UINT32_MAX / 2.0) {
        return formatted("%s: no verdict, since a counter may have wrapped at 2^32: it has %s %s, "
                         "but at the other run's pace its %.2f s would make about %.2g; compare "
                         "shorter runs, or pass --by quanta",
                         shown(x->in.name), grouped(whole_of(c, s)).text, dd_metric_name(metric),
                         seconds_of(c, s), expected);
    }
    return NULL;
}

char *find_doubt(const comparison *c)
{
    char *doubt = doubt_of_side(c, NEW);
    return doubt != NULL ? doubt : doubt_of_side(c, OLD);
}
