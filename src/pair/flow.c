/* Runs each context's plan on its counters. */
#include "pair/flow.h"

enum {
    /* A plan may have this many steps and tests for each value that it starts from. A real one has
     * about one. The limit keeps a context's time in proportion to its bytes. */
    MOST_WORK_A_VALUE = 32,
    LEAST_BUDGET = 1 << 26,
};

typedef struct {
    dd_flow_reporter reporter;
    dd_task *task;
    const dd_profile *profile;
    bool *has_rules;     /* By PS. */
    dd_flow_plan *plans; /* By PS; made when its first context needs it. */
    dd_flow_scope scope;
    bool *sum_is_skipped; /* By PS: one of its contexts is skipped, or has its own finding. */
    bool has_wrap;
    dd_flow_unit unit;
} flow_check;

static dd_flow_plan plan_for(const flow_check *f, uint32_t ps, dd_coverage points)
{
    return dd_plan_flow(f->task, f->reporter.matcher, f->reporter.procrep, f->profile, ps,
                        dd_coverage_of(&f->profile->header) == points);
}

static void begin_unit(flow_check *f, dd_kind kind, uint32_t row, const dd_flow_plan *plan)
{
    dd_flow_unit *u = &f->unit;
    const size_t groups = plan->first_point / FLOW_PORTS;
    *u = (dd_flow_unit){
        kind, row, plan, dd_grow(f->task, u->groups, groups, sizeof *u->groups),
        dd_grow(f->task, u->values, (size_t)plan->first_step + plan->step_count, sizeof(uint64_t))};
    memset(u->groups, 0, groups * sizeof *u->groups);
}

static void add_context(flow_check *f, uint32_t pd)
{
    const dd_profile *p = f->profile;
    dd_add_group(&f->unit.groups[0], &f->scope.entering[pd]);
    for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
        const dd_counters counters = dd_counters_at(p, i);
        const dd_flow_group call = dd_group_of(p, pd, i, &counters);
        dd_add_group(&f->unit.groups[1 + p->entries[i].slot], &call);
    }
}

static void run_unit(const flow_check *f)
{
    const dd_profile *p = f->profile;
    const dd_flow_unit *u = &f->unit;
    uint64_t *next = u->values;
    *next++ = 0;
    for (const dd_flow_group *g = u->groups; next < u->values + u->plan->first_point; g++) {
        memcpy(next, g->of, sizeof g->of);
        next += FLOW_PORTS;
    }
    for (uint32_t i = 0; i < u->plan->first_step - u->plan->first_point; i++) {
        next[i] = u->kind == DD_PD ? dd_coverage_count(p, u->row, i)
                                   : p->points[p->ps[u->row].points.first + i].count;
    }
    dd_run_plan(u->plan, u->values);
}

typedef struct {
    const dd_flow_test *breach; /* The first test that fails, even if counts may wrap. */
    const dd_flow_test *excess; /* The first test that fails, if no count has wrapped. */
    const dd_flow_test *wrap;   /* An equality that holds only modulo 2^32. */
} outcome;

static const dd_flow_test *earlier(const dd_flow_test *test, const dd_flow_test *other)
{
    return other != NULL && other->order <= test->order ? other : test;
}

/* A coverage count of 2^32 or more shows that coverage counts have 64 bits, so neither has wrapped.
 */
static bool may_be_wrap(const dd_flow_unit *u, const dd_flow_test *test)
{
    return (uint32_t)dd_margin(test, u->values) == 0 &&
           !(dd_is_point(u->plan, test->left) && dd_is_point(u->plan, test->right));
}

static outcome test_unit(const dd_flow_unit *u)
{
    outcome o = {0};
    for (uint32_t i = 0; i < u->plan->test_count; i++) {
        const dd_flow_test *test = &u->plan->tests[i];
        const int64_t margin = dd_margin(test, u->values);
        if (DD_LIKELY(margin == 0 || (test->at_most && margin > 0))) {
            continue;
        }
        if (test->at_most || !may_be_wrap(u, test)) {
            o.excess = earlier(test, o.excess);
            o.breach = test->at_most ? o.breach : earlier(test, o.breach);
        } else if (o.wrap == NULL || dd_unwrapped_side(u, o.wrap) == 0) {
            o.wrap = test;
        }
    }
    return o;
}

/* A coverage count that no port count could hold suggests that those around it have wrapped. */
static bool has_wide_count(const dd_flow_unit *u)
{
    bool any = false;
    for (uint32_t i = u->plan->first_point; i < u->plan->first_step; i++) {
        any |= u->values[i] > UINT32_MAX;
    }
    return any;
}

/* Returns whether it drew a finding. */
static bool report_unit(flow_check *f, outcome o)
{
    const bool may_wrap = f->has_wrap || has_wide_count(&f->unit);
    const dd_flow_test *breach = may_wrap ? o.breach : o.excess;
    if (breach != NULL) {
        dd_report_breach(&f->reporter, &f->unit, breach, may_wrap);
    } else if (o.wrap != NULL) {
        dd_report_wrap(&f->reporter, &f->unit, o.wrap);
    }
    return breach != NULL;
}

static outcome test_context(flow_check *f, uint32_t pd)
{
    begin_unit(f, DD_PD, pd, &f->plans[f->profile->pd[pd].ps]);
    add_context(f, pd);
    run_unit(f);
    return test_unit(&f->unit);
}

static bool has_plan(flow_check *f, uint32_t ps)
{
    dd_flow_plan *plan = &f->plans[ps];
    if (f->has_rules[ps] && plan->body == NULL) {
        *plan = plan_for(f, ps, DD_COVERAGE_BY_PD);
        f->has_rules[ps] = (uint64_t)plan->step_count + plan->test_count <=
                           (uint64_t)MOST_WORK_A_VALUE * plan->first_step;
    }
    return f->has_rules[ps];
}

/* Returns the contexts that fail a test, and then 0. They are reported afterwards, since a wrap in
 * any context excuses the inequalities of all. */
static uint32_t *test_contexts(flow_check *f, dd_flow *flow)
{
    const dd_profile *p = f->profile;
    uint32_t *failing = dd_alloc(f->task, 1, sizeof *failing);
    for (uint32_t pd = 1, count = 0; pd <= dd_last(p, DD_PD); pd++) {
        dd_tick(f->task, "checking flow", pd, dd_last(p, DD_PD));
        if (f->scope.skips[pd] != 0 || !has_plan(f, p->pd[pd].ps)) {
            f->sum_is_skipped[p->pd[pd].ps] = true;
            continue;
        }
        flow->checked++;
        const outcome o = test_context(f, pd);
        if (o.excess != NULL || o.wrap != NULL) {
            f->has_wrap |= o.wrap != NULL;
            failing = dd_grow(f->task, failing, (size_t)count + 2, sizeof *failing);
            failing[count++] = pd;
            failing[count] = 0;
        }
    }
    return failing;
}

/* Static coverage counts belong to a procedure, so they are held against all its contexts at once.
 * A first round only looks for wraps. */
static void test_procedures(flow_check *f, const uint32_t *next_context, bool reports)
{
    const dd_profile *p = f->profile;
    const uint32_t *first_context = next_context + dd_last(p, DD_PD);
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        if (!f->has_rules[ps] || f->sum_is_skipped[ps] || p->ps[ps].points.count == 0 ||
            (f->scope.has_shared && dd_may_share_contexts(&p->ps[ps].label))) {
            continue;
        }
        dd_flow_plan plan = plan_for(f, ps, DD_COVERAGE_BY_PS);
        begin_unit(f, DD_PS, ps, &plan);
        for (uint32_t pd = first_context[ps]; pd != 0; pd = next_context[pd]) {
            dd_tick(f->task, "checking flow", ps, dd_last(p, DD_PS));
            add_context(f, pd);
        }
        run_unit(f);
        const outcome o = test_unit(&f->unit);
        f->has_wrap |= o.wrap != NULL;
        if (reports) {
            report_unit(f, o);
        }
        f->unit.plan = NULL;
        dd_free(plan.steps);
        dd_free(plan.tests);
    }
}

/* By PD, the next PD of its PS; and after those, by PS, its first PD. */
static uint32_t *list_contexts(const flow_check *f)
{
    const dd_profile *p = f->profile;
    const size_t pds = dd_last(p, DD_PD);
    uint32_t *next = dd_alloc(f->task, pds + dd_last(p, DD_PS) + 1, sizeof *next);
    for (uint32_t pd = dd_last(p, DD_PD); pd > 0; pd--) {
        next[pd] = next[pds + p->pd[pd].ps];
        next[pds + p->pd[pd].ps] = pd;
    }
    return next;
}

static void check_counts(flow_check *f, dd_flow *flow)
{
    const dd_profile *p = f->profile;
    const size_t pss = (size_t)dd_last(p, DD_PS) + 1;
    f->plans = dd_alloc(f->task, pss, sizeof *f->plans);
    f->sum_is_skipped = dd_alloc(f->task, pss, sizeof *f->sum_is_skipped);
    f->scope = dd_find_flow_scope(f->task, p);
    flow->exemption = f->scope.exemption;
    if (flow->exemption != NULL) {
        return;
    }
    const uint32_t *failing = test_contexts(f, flow);
    const uint32_t *lists =
        dd_coverage_of(&p->header) == DD_COVERAGE_BY_PS ? list_contexts(f) : NULL;
    if (lists != NULL) {
        test_procedures(f, lists, false);
    }
    for (; *failing != 0; failing++) {
        f->sum_is_skipped[p->pd[*failing].ps] |= report_unit(f, test_context(f, *failing));
    }
    if (lists != NULL) {
        test_procedures(f, lists, true);
    }
}

void dd_check_flow(dd_finding_log *log, dd_reading *reading, const dd_procrep *procrep,
                   dd_matcher *matcher, dd_flow *flow)
{
    dd_task *task = log->task;
    const dd_profile *p = reading->profile;
    flow_check f = {.reporter = {.checker = dd_checker_for(log, reading, reading->profile),
                                 .procrep = procrep,
                                 .matcher = matcher,
                                 .budget = LEAST_BUDGET + (uint64_t)reading->input.size},
                    .task = task,
                    .profile = p,
                    .has_rules = dd_alloc(task, (size_t)dd_last(p, DD_PS) + 1, sizeof(bool)),
                    .has_wrap = p->wrapped};
    f.reporter.checker.locator = dd_decoder_for(task, reading->input, &p->header);
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        f.has_rules[ps] =
            dd_body_of(matcher, ps) != NULL && !dd_is_marked(p, DD_PS, ps, DD_HAS_GOAL_TWICE);
    }
    check_counts(&f, flow);
}
