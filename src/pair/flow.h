/* The check that counts flow through each procedure's body, as spec/flow.md defines it.
 *
 * The rules of a body (flow_rules.c) are equations between stored counters and unknowns, which are
 * how often each goal started and succeeded. They are solved once for each procedure (flow_plan.c).
 * That leaves a plan: a few sums and comparisons, which each context then runs on its own counters
 * (flow.c). A context that fails is explained (flow_report.c). */
#ifndef DD_PAIR_FLOW_H
#define DD_PAIR_FLOW_H

#include "check/checker.h"
#include "data/goal_path.h"
#include "pair/pair.h"

/* The sums over a group of CSDs. Group 0 enters the context, and group 1 + n stands in slot n. */
typedef enum {
    FLOW_CALLS,
    FLOW_EXITS,
    FLOW_REDOS,
    FLOW_PORTS
} dd_flow_port;

typedef struct {
    uint64_t of[FLOW_PORTS];
    uint32_t csd;         /* One of the CSDs, an unconfirmed one if there is any; or 0. */
    uint32_t unconfirmed; /* How many of the CSDs have port counts that no call_seqs repeats. */
} dd_flow_group;

static inline void dd_add_group(dd_flow_group *sum, const dd_flow_group *part)
{
    for (size_t port = 0; port < FLOW_PORTS; port++) {
        sum->of[port] += part->of[port];
    }
    sum->csd = sum->csd == 0 || part->unconfirmed > 0 ? part->csd : sum->csd;
    sum->unconfirmed += part->unconfirmed;
}

/* A catch's redos are not those of its goal, so they are left out. */
DD_INLINE dd_flow_group dd_group_of(const dd_profile *p, uint32_t pd, uint32_t entry,
                                    const dd_counters *counters)
{
    const dd_counting counting = dd_counting_at(p, pd, entry, counters);
    return (dd_flow_group){{(uint64_t)dd_calls(counters->of, counting), counters->of[DD_EXITS],
                            counting == DD_COUNTED_AS_CATCH ? 0 : counters->of[DD_REDOS]},
                           p->entries[entry].csd,
                           counters->of[DD_CALL_SEQS] == 0 || counting != DD_COUNTED_ORDINARILY};
}

/* flow.c: checks a valid profile against the bodies of its own build, and sets `flow->checked` and
 * `flow->exemption`. */
void dd_check_flow(dd_finding_log *log, dd_reading *reading, const dd_procrep *procrep,
                   dd_matcher *matcher, dd_flow *flow);

/* flow_scope.c */

typedef struct {
    dd_flow_group *entering; /* By PD. */
    uint8_t *skips;          /* By PD: not 0 if it is exempt. */
    bool has_shared;         /* Some context may have run the bodies of several types. */
    const char *exemption;   /* Why all contexts are exempt; or NULL. */
} dd_flow_scope;

dd_flow_scope dd_find_flow_scope(dd_task *task, const dd_profile *profile);

/* One closure of unify or compare may be used on several types. The bodies of all of them then run
 * in the context of the first. */
bool dd_may_share_contexts(const dd_label *label);

/* Values are numbered: 0 is always zero, the groups' sums follow, then the coverage counts, and
 * then the results of the plan's steps. */
static inline uint32_t dd_port_value(uint32_t group, dd_flow_port port)
{
    return 1 + group * FLOW_PORTS + port;
}

/* What the two sides of a rule count, as words that follow a number. */
typedef struct {
    const char *left;
    const char *right;
    bool at_most; /* The left side may be less than the right. */
} dd_flow_rule;

typedef struct {
    uint32_t a;
    uint32_t b;
    bool subtracts;
} dd_flow_step;

/* Compares two values. */
typedef struct {
    uint32_t left;
    uint32_t right;
    uint32_t goal;
    uint32_t order; /* Its rule's place in the order in which control flows. */
    bool at_most;
    bool swapped; /* The rule's right side is on the left. */
    const dd_flow_rule *rule;
} dd_flow_test;

typedef struct {
    const dd_body *body;
    uint32_t first_point; /* The number of the first coverage count's value. */
    uint32_t first_step;  /* The number of the first step's result. */
    uint32_t step_count;
    uint32_t test_count;
    dd_flow_step *steps;
    dd_flow_test *tests;
} dd_flow_plan;

static inline bool dd_is_point(const dd_flow_plan *plan, uint32_t value)
{
    return value >= plan->first_point && value < plan->first_step;
}

/* flow_plan.c */

typedef struct dd_solver dd_solver;

/* Variables below `plan->first_step` are the values with those numbers. `unknowns` more follow. */
dd_solver *dd_begin_plan(dd_task *task, dd_flow_plan *plan, size_t unknowns);

/* A rule is given as the variables that each side adds up, and is closed by dd_end_rule. */
void dd_add_left(dd_solver *solver, uint32_t variable);
void dd_add_right(dd_solver *solver, uint32_t variable);
void dd_end_rule(dd_solver *solver, const dd_flow_rule *rule, uint32_t goal);

void dd_end_plan(dd_solver *solver);

/* Fills in the results of the steps, modulo 2^64. */
static inline void dd_run_plan(const dd_flow_plan *plan, uint64_t *values)
{
    for (uint32_t i = 0; i < plan->step_count; i++) {
        const dd_flow_step step = plan->steps[i];
        values[plan->first_step + i] =
            values[step.a] + (step.subtracts ? -values[step.b] : values[step.b]);
    }
}

/* How much the right side of a test exceeds the left. */
static inline int64_t dd_margin(const dd_flow_test *test, const uint64_t *values)
{
    return (int64_t)(values[test->right] - values[test->left]);
}

/* flow_rules.c: the plan for a PS that has a body and no goal path twice. */
dd_flow_plan dd_plan_flow(dd_task *task, dd_matcher *matcher, const dd_procrep *procrep,
                          const dd_profile *profile, uint32_t ps, bool with_points);

/* One context, or under static coverage the sum of all contexts of a procedure. */
typedef struct {
    dd_kind kind; /* DD_PD or DD_PS. */
    uint32_t row;
    const dd_flow_plan *plan;
    dd_flow_group *groups;
    uint64_t *values;
} dd_flow_unit;

typedef struct {
    dd_checker checker;
    const dd_procrep *procrep;
    dd_matcher *matcher;
    uint64_t budget; /* The steps that are left for finding out which counters are wrong. */
} dd_flow_reporter;

/* flow_report.c: these report a test that fails, and one that holds only modulo 2^32. */
void dd_report_breach(dd_flow_reporter *r, const dd_flow_unit *unit, const dd_flow_test *test,
                      bool may_wrap);
void dd_report_wrap(dd_flow_reporter *r, const dd_flow_unit *unit, const dd_flow_test *test);

/* Of a test that holds only modulo 2^32: its larger side if that is a coverage count of 2^32 or
 * more, and so cannot have wrapped; or else 0. */
uint32_t dd_unwrapped_side(const dd_flow_unit *unit, const dd_flow_test *test);

/* flow_blame.c */

typedef struct {
    uint32_t value;     /* A coverage count's number, or that of the group's calls; 0 for none. */
    dd_counter counter; /* Within the group's unconfirmed CSD. */
    uint64_t stored;
    uint64_t right;
} dd_flow_culprit;

/* The only counter that can be changed so that every test holds, if there is just one. */
dd_flow_culprit dd_find_culprit(dd_flow_reporter *r, const dd_flow_unit *unit);

#endif
