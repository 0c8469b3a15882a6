/* Solves the rules of a body by propagation. An equation with one unknown defines that unknown, and
 * a rule with none becomes a test. A rule with more waits until others have defined them.
 *
 * For example, take "if a test then p else q", where only the two calls have counters:
 *
 *     starts(then) = successes(test)            has two unknowns, so it waits
 *     starts(then) = calls(p)                   defines starts(then), and so successes(test)
 *     successes(test) + starts(else) = starts   defines starts(else), by a subtraction
 *     starts(else) = calls(q)                   becomes a test
 *
 * Most equations only give a value a second name, and cost a context nothing. */
#include "pair/flow.h"

#define UNKNOWN UINT32_MAX

typedef struct {
    uint32_t variable;
    bool is_right;
    uint32_t rule;
    uint32_t next_use; /* Another term with this unknown, from 1; or 0. */
} term;

typedef struct {
    const dd_flow_rule *rule;
    uint32_t goal;
    dd_run terms;
    uint32_t unknowns[2]; /* On the left and on the right. */
    bool is_used;
} waiting_rule;

struct dd_solver {
    dd_task *task;
    dd_flow_plan *plan;
    uint32_t *value_of; /* By variable; UNKNOWN until it is defined. */
    uint32_t *last_use; /* By variable: a term, from 1. */
    term *terms;
    waiting_rule *rules;
    uint32_t *queue; /* The rules that have lost an unknown. */
    uint32_t term_count, rule_count, queued;
    waiting_rule open;
};

dd_solver *dd_begin_plan(dd_task *task, dd_flow_plan *plan, size_t unknowns)
{
    const uint32_t variables = dd_index32(task, (uint64_t)plan->first_step + unknowns);
    dd_solver *s = dd_alloc(task, 1, sizeof *s);
    *s = (dd_solver){.task = task,
                     .plan = plan,
                     .value_of = dd_alloc(task, variables, sizeof *s->value_of),
                     .last_use = dd_alloc(task, variables, sizeof *s->last_use)};
    for (uint32_t i = 0; i < variables; i++) {
        s->value_of[i] = i < plan->first_step ? i : UNKNOWN;
    }
    return s;
}

static void add_term(dd_solver *s, uint32_t variable, bool is_right)
{
    const uint32_t index = dd_take_run(s->task, &s->term_count, 1).first;
    s->terms = dd_grow(s->task, s->terms, s->term_count, sizeof *s->terms);
    s->terms[index] = (term){variable, is_right, s->rule_count, s->last_use[variable]};
    s->last_use[variable] = index + 1;
    s->open.terms.count++;
    s->open.unknowns[is_right] += s->value_of[variable] == UNKNOWN;
}

void dd_add_left(dd_solver *solver, uint32_t variable)
{
    add_term(solver, variable, false);
}

void dd_add_right(dd_solver *solver, uint32_t variable)
{
    add_term(solver, variable, true);
}

/* Returns the value that holds a + b or a - b, and adds a step only if none does yet. */
static uint32_t combine(const dd_solver *s, uint32_t a, uint32_t b, bool subtracts)
{
    dd_flow_plan *plan = s->plan;
    if (subtracts && a == b) {
        return 0;
    }
    if (b == 0 || (a == 0 && !subtracts)) {
        return a + b;
    }
    const uint32_t index = dd_take_run(s->task, &plan->step_count, 1).first;
    plan->steps = dd_grow(s->task, plan->steps, plan->step_count, sizeof *plan->steps);
    plan->steps[index] = (dd_flow_step){a, b, subtracts};
    return dd_index32(s->task, (uint64_t)plan->first_step + index);
}

static uint32_t sum_of_known(const dd_solver *s, const waiting_rule *w, bool is_right)
{
    uint32_t sum = 0;
    for (uint32_t i = w->terms.first; i < dd_run_end(w->terms); i++) {
        const uint32_t value = s->value_of[s->terms[i].variable];
        if (s->terms[i].is_right == is_right && value != UNKNOWN) {
            sum = combine(s, sum, value, false);
        }
    }
    return sum;
}

/* Tests the known part of each side, of which at most one may have unknowns. No count is negative,
 * so the known part of that side is at most the other side. */
static dd_flow_test add_test(const dd_solver *s, waiting_rule *w)
{
    dd_flow_plan *plan = s->plan;
    dd_flow_test test = {.goal = w->goal,
                         .order = (uint32_t)(w - s->rules),
                         .at_most = w->rule->at_most || w->unknowns[0] + w->unknowns[1] > 0,
                         .swapped = w->unknowns[1] > 0,
                         .rule = w->rule};
    test.left = sum_of_known(s, w, test.swapped);
    test.right = sum_of_known(s, w, !test.swapped);
    w->is_used = true;
    if (test.left != test.right && !(test.at_most && test.left == 0)) {
        const uint32_t index = dd_take_run(s->task, &plan->test_count, 1).first;
        plan->tests = dd_grow(s->task, plan->tests, plan->test_count, sizeof *plan->tests);
        plan->tests[index] = test;
    }
    return test;
}

static void enqueue(dd_solver *s, uint32_t rule)
{
    s->queue = dd_grow(s->task, s->queue, (size_t)s->queued + 1, sizeof *s->queue);
    s->queue[s->queued++] = rule;
}

static void define_unknown(dd_solver *s, const waiting_rule *w, uint32_t value)
{
    const term *unknown = &s->terms[w->terms.first];
    while (s->value_of[unknown->variable] != UNKNOWN) {
        unknown++;
    }
    s->value_of[unknown->variable] = value;
    for (uint32_t use = s->last_use[unknown->variable]; use != 0;
         use = s->terms[use - 1].next_use) {
        const term *t = &s->terms[use - 1];
        s->rules[t->rule].unknowns[t->is_right]--;
        enqueue(s, t->rule);
    }
}

static void use_if_ready(dd_solver *s, waiting_rule *w)
{
    const uint32_t unknowns = w->unknowns[0] + w->unknowns[1];
    if (w->is_used || unknowns > (w->rule->at_most ? 0 : 1)) {
        return;
    }
    const dd_flow_test test = add_test(s, w);
    if (unknowns == 1) {
        define_unknown(s, w, combine(s, test.right, test.left, true));
    }
}

void dd_end_rule(dd_solver *solver, const dd_flow_rule *rule, uint32_t goal)
{
    dd_solver *s = solver;
    s->open.rule = rule;
    s->open.goal = goal;
    s->rules = dd_grow(s->task, s->rules, (size_t)s->rule_count + 1, sizeof *s->rules);
    s->rules[s->rule_count] = s->open;
    s->open = (waiting_rule){.terms.first = s->term_count};
    enqueue(s, s->rule_count++);
    for (uint32_t next = 0; next < s->queued; next++) {
        use_if_ready(s, &s->rules[s->queue[next]]);
    }
    s->queued = 0;
}

void dd_end_plan(dd_solver *solver)
{
    dd_solver *s = solver;
    for (waiting_rule *w = s->rules; w < s->rules + s->rule_count; w++) {
        const bool is_bounded = w->unknowns[1] == 0 || (w->unknowns[0] == 0 && !w->rule->at_most);
        if (!w->is_used && is_bounded) {
            add_test(s, w);
        }
    }
    dd_free(s->value_of);
    dd_free(s->last_use);
    dd_free(s->terms);
    dd_free(s->rules);
    dd_free(s->queue);
    dd_free(s);
}
