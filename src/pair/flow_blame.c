/* Finds the one counter that explains all the breaches of a context.
 *
 * A plan only adds and subtracts. So running it on a counter of 1, with all others 0, tells how
 * much each test's margin moves when that counter grows by 1. Each test then allows a range of
 * changes, and a counter is a suspect if the ranges of all tests overlap.
 *
 * For example, a coverage count of 18 stands between 17 exits and 17 calls. Lowering it by 1 mends
 * both tests. Raising the exits mends only the first, so the count is the culprit. */
#include "pair/flow.h"

typedef struct {
    const dd_flow_unit *unit;
    uint64_t *slopes; /* By value. */
    uint64_t suspects;
    dd_flow_culprit culprit;
} inquiry;

/* The changes to a counter that the tests so far allow. */
typedef struct {
    int64_t least;
    int64_t most;
} range;

static void raise_least(range *r, int64_t least)
{
    r->least = least > r->least ? least : r->least;
}

static void lower_most(range *r, int64_t most)
{
    r->most = most < r->most ? most : r->most;
}

/* Narrows the range to the changes for which margin + slope * change passes the test. A slope other
 * than 0, 1 or -1 narrows nothing, which can only keep a counter from being named. */
static void narrow(range *r, bool at_most, int64_t margin, int64_t slope)
{
    if (margin == INT64_MIN || (slope == 0 && (at_most ? margin < 0 : margin != 0))) {
        *r = (range){1, 0};
    } else if (slope == 1 || slope == -1) {
        if (slope == 1 || !at_most) {
            raise_least(r, -margin * slope);
        }
        if (slope == -1 || !at_most) {
            lower_most(r, -margin * slope);
        }
    }
}

/* `q->slopes` must hold the inputs' slopes, and is cleared. `copies` counters have that effect, and
 * where there are several their stored values are not known. */
static void try_counter(inquiry *q, dd_flow_culprit counter, uint32_t copies)
{
    const dd_flow_plan *plan = q->unit->plan;
    range r = {copies == 1 ? -(int64_t)counter.stored : INT64_MIN, INT64_MAX};
    bool is_exact = copies == 1;
    dd_run_plan(plan, q->slopes);
    for (const dd_flow_test *t = plan->tests; t < plan->tests + plan->test_count; t++) {
        const int64_t slope = dd_margin(t, q->slopes);
        narrow(&r, t->at_most, dd_margin(t, q->unit->values), slope);
        is_exact &= slope >= -1 && slope <= 1;
    }
    memset(q->slopes, 0, plan->first_step * sizeof *q->slopes);
    if (r.least <= r.most) {
        q->suspects += is_exact && r.least == r.most ? 1 : 2;
        q->culprit = counter;
        q->culprit.right = counter.stored + (uint64_t)r.least;
    }
}

/* A port count that call_seqs confirms cannot be wrong alone, since the profile is valid. */
static void try_ports(inquiry *q, const dd_profile *profile, uint32_t group)
{
    const dd_flow_group *sums = &q->unit->groups[group];
    const uint32_t calls = dd_port_value(group, FLOW_CALLS);
    for (dd_counter c = DD_EXITS; c <= DD_REDOS && sums->unconfirmed > 0; c++) {
        q->slopes[calls] = c == DD_REDOS ? UINT64_MAX : 1;
        q->slopes[dd_port_value(group, FLOW_EXITS)] = c == DD_EXITS;
        q->slopes[dd_port_value(group, FLOW_REDOS)] = c == DD_REDOS;
        try_counter(q, (dd_flow_culprit){calls, c, dd_counters_of(profile, sums->csd).of[c], 0},
                    sums->unconfirmed);
    }
}

dd_flow_culprit dd_find_culprit(dd_flow_reporter *r, const dd_flow_unit *unit)
{
    const dd_flow_plan *plan = unit->plan;
    const size_t value_count = (size_t)plan->first_step + plan->step_count;
    const uint64_t size = (uint64_t)value_count + plan->test_count;
    if (size > r->budget / plan->first_step) {
        return (dd_flow_culprit){0};
    }
    r->budget -= size * plan->first_step;
    inquiry q = {unit, dd_alloc(r->checker.log->task, value_count, sizeof *q.slopes), 0, {0}};
    for (uint32_t group = 0; dd_port_value(group, FLOW_CALLS) < plan->first_point; group++) {
        try_ports(&q, r->checker.profile, group);
    }
    for (uint32_t point = plan->first_point; point < plan->first_step; point++) {
        q.slopes[point] = 1;
        try_counter(&q, (dd_flow_culprit){.value = point, .stored = unit->values[point]}, 1);
    }
    dd_free(q.slopes);
    return q.suspects == 1 ? q.culprit : (dd_flow_culprit){0};
}
