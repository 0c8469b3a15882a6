/* The rules of spec/flow.md for one body, in the order in which control flows through it. */
#include "pair/flow.h"

/* What stands at one goal. Each of the three counts from 1, so that 0 means none. */
typedef struct {
    uint32_t slot;
    uint32_t points[2]; /* By type. */
    uint32_t previous;  /* The goal before it in its parent, unless it is the first. */
} goal_facts;

typedef struct {
    dd_solver *solver;
    const dd_procrep *procrep;
    const dd_flow_plan *plan;
    goal_facts *facts;
    uint32_t last_left; /* The goal whose rules ended last. */
} rule_writer;

#define EQUAL(left, right) (&(const dd_flow_rule){left, right, false})
#define AT_MOST(left, right) (&(const dd_flow_rule){left, right, true})

static const dd_flow_rule *const entered = EQUAL("starts", "calls of the procedure");
static const dd_flow_rule *const exited = EQUAL("successes", "exits of the procedure");
static const dd_flow_rule *const called = EQUAL("starts", "calls");
static const dd_flow_rule *const returned = EQUAL("successes", "exits");
static const dd_flow_rule *const counted_before = EQUAL("starts", "at its coverage point");
static const dd_flow_rule *const counted_after = EQUAL("successes", "at its coverage point");
static const dd_flow_rule *const comes_first = EQUAL("starts", "starts of the goal around it");
static const dd_flow_rule *const comes_next = EQUAL("starts", "successes of the goal before it");
static const dd_flow_rule *const from_parts = EQUAL("successes", "successes of its parts");
static const dd_flow_rule *const all_cases = EQUAL("starts of its cases", "starts");
static const dd_flow_rule *const some_cases = AT_MOST("starts of its cases", "starts");
static const dd_flow_rule *const ends_once = EQUAL("successes and failures", "starts");
static const dd_flow_rule *const ends_often = AT_MOST("starts", "successes and failures");
static const dd_flow_rule *const fails_once = AT_MOST("failures", "starts");
static const dd_flow_rule *const always_once = EQUAL("successes", "starts");
static const dd_flow_rule *const at_most_once = AT_MOST("successes", "starts");
static const dd_flow_rule *const at_least_once = AT_MOST("starts", "successes");
static const dd_flow_rule *const never_succeeds = EQUAL("successes", "by its determinism");
static const dd_flow_rule *const never_starts = EQUAL("starts", "by its determinism");
static const dd_flow_rule *const never_redone = EQUAL("redos", "by its determinism");
static const dd_flow_rule *const redone = AT_MOST("redos", "exits");

static goal_facts *facts_of(const rule_writer *w, uint32_t goal)
{
    return &w->facts[goal - w->plan->body->goals.first];
}

static uint32_t starts(const rule_writer *w, uint32_t goal)
{
    return w->plan->first_step + 2 * (goal - w->plan->body->goals.first);
}

static uint32_t successes(const rule_writer *w, uint32_t goal)
{
    return starts(w, goal) + 1;
}

static void relate(const rule_writer *w, uint32_t goal, const dd_flow_rule *rule, uint32_t left,
                   uint32_t right)
{
    dd_add_left(w->solver, left);
    dd_add_right(w->solver, right);
    dd_end_rule(w->solver, rule, goal);
}

static void relate_point(const rule_writer *w, uint32_t goal, unsigned type)
{
    const uint32_t point = facts_of(w, goal)->points[type];
    if (point != 0) {
        relate(w, goal, type == DD_BEFORE_GOAL ? counted_before : counted_after,
               type == DD_BEFORE_GOAL ? starts(w, goal) : successes(w, goal),
               w->plan->first_point + point - 1);
    }
}

static void obey_determinism(const rule_writer *w, uint32_t goal, uint8_t det)
{
    const uint32_t before = starts(w, goal);
    const uint32_t after = successes(w, goal);
    const bool cannot_fail = (det & DD_CANNOT_FAIL) != 0;
    if ((det & DD_CAN_SUCCEED) == 0) {
        relate(w, goal, never_succeeds, after, 0);
        relate(w, goal, never_starts, cannot_fail ? before : 0, 0);
    } else if ((det & DD_SUCCEEDS_OFTEN) == 0) {
        relate(w, goal, cannot_fail ? always_once : at_most_once, after, before);
    } else if (cannot_fail) {
        relate(w, goal, at_least_once, before, after);
    }
}

static void limit_redos(const rule_writer *w, uint32_t goal, uint8_t det, uint32_t group)
{
    const bool often = (det & DD_SUCCEEDS_OFTEN) != 0;
    relate(w, goal, often ? redone : never_redone, dd_port_value(group, FLOW_REDOS),
           often ? dd_port_value(group, FLOW_EXITS) : 0);
}

/* `failures` counts the starts of `goal` in which it never succeeded. */
static void count_failures(const rule_writer *w, uint32_t goal, uint32_t failures, bool often)
{
    if (often) {
        relate(w, goal, fails_once, failures, starts(w, goal));
        dd_add_right(w->solver, failures);
        relate(w, goal, ends_often, starts(w, goal), successes(w, goal));
    } else {
        dd_add_left(w->solver, successes(w, goal));
        relate(w, goal, ends_once, failures, starts(w, goal));
    }
}

/* How a goal's starts follow from the goals around it. The cases of a switch have only a sum. */
static void arrive(const rule_writer *w, uint32_t goal)
{
    const dd_goal *goals = w->procrep->goals;
    const uint32_t parent = goals[goal].parent;
    const uint32_t previous = w->last_left;
    const uint8_t tag = goals[parent].tag;
    if (parent == goal) {
        relate(w, goal, entered, starts(w, goal), dd_port_value(0, FLOW_CALLS));
    } else if (tag == GOAL_SWITCH) {
        return;
    } else if (goals[goal].nth == 0) {
        relate(w, goal, comes_first, starts(w, goal), starts(w, parent));
    } else if (tag == GOAL_IF_THEN_ELSE && goals[goal].nth == 2) {
        const uint32_t condition = parent + 1;
        count_failures(w, condition, starts(w, goal), dd_succeeds_often(&goals[condition]));
    } else if (tag != GOAL_DISJUNCTION) {
        relate(w, goal, comes_next, starts(w, goal), successes(w, previous));
    } else if (dd_succeeds_often(&goals[parent])) {
        /* A cut anywhere above may discard the later disjuncts. */
        relate(w, previous, fails_once, starts(w, goal), starts(w, previous));
    } else {
        count_failures(w, previous, starts(w, goal), false);
    }
}

static void enter(const rule_writer *w, uint32_t goal)
{
    goal_facts *facts = facts_of(w, goal);
    facts->previous = w->last_left;
    arrive(w, goal);
    relate_point(w, goal, DD_BEFORE_GOAL);
    if (facts->slot != 0) {
        relate(w, goal, called, starts(w, goal), dd_port_value(facts->slot, FLOW_CALLS));
    }
}

static void add_up_cases(const rule_writer *w, uint32_t goal)
{
    const dd_goal *g = &w->procrep->goals[goal];
    for (uint32_t left = g->children, part = w->last_left; left > 0; left--) {
        dd_add_left(w->solver, starts(w, part));
        part = facts_of(w, part)->previous;
    }
    const bool cannot_fail = w->procrep->words[g->fields] != 0;
    relate(w, goal, cannot_fail ? all_cases : some_cases, 0, starts(w, goal));
}

/* A goal succeeds when one of its last `count` parts does. */
static void add_up_successes(const rule_writer *w, uint32_t goal, uint32_t count)
{
    for (uint32_t part = w->last_left; count > 0; count--) {
        dd_add_right(w->solver, successes(w, part));
        part = facts_of(w, part)->previous;
    }
    relate(w, goal, from_parts, successes(w, goal), 0);
}

static void succeed(const rule_writer *w, uint32_t goal)
{
    const dd_goal *g = &w->procrep->goals[goal];
    const uint32_t slot = facts_of(w, goal)->slot;
    if (g->tag == GOAL_SWITCH) {
        add_up_cases(w, goal);
    }
    if (slot != 0) {
        relate(w, goal, returned, successes(w, goal), dd_port_value(slot, FLOW_EXITS));
        limit_redos(w, goal, g->det, slot);
    } else if (g->tag == GOAL_NEGATION) {
        count_failures(w, w->last_left, successes(w, goal), false);
    } else if (g->tag == GOAL_CONJUNCTION && g->children == 0) {
        relate(w, goal, always_once, successes(w, goal), starts(w, goal));
    } else if (!dd_is_atomic(g)) {
        add_up_successes(w, goal,
                         g->tag == GOAL_CONJUNCTION    ? 1
                         : g->tag == GOAL_IF_THEN_ELSE ? 2
                                                       : g->children);
    }
}

static void leave(rule_writer *w, uint32_t goal)
{
    succeed(w, goal);
    obey_determinism(w, goal, w->procrep->goals[goal].det);
    relate_point(w, goal, DD_AFTER_GOAL);
    w->last_left = goal;
}

static void write_rules(rule_writer *w, const dd_body *body)
{
    const dd_goal *goals = w->procrep->goals;
    const uint32_t top = body->goals.first;
    for (uint32_t i = top; i < dd_run_end(body->goals); i++) {
        enter(w, i);
        bool ends = goals[i].children == 0;
        for (uint32_t goal = i; ends; goal = goals[goal].parent) {
            leave(w, goal);
            ends = dd_is_last_part(w->procrep, goal);
        }
    }
    relate(w, top, exited, successes(w, top), dd_port_value(0, FLOW_EXITS));
    limit_redos(w, top, body->det, 0);
    if (body->det != goals[top].det) {
        obey_determinism(w, top, body->det);
    }
}

/* A callback's slot counts entries from foreign code, which say nothing of that code's starts. */
static void place_counters(const rule_writer *w, dd_matcher *matcher, const dd_profile *profile,
                           const dd_ps_row *proc)
{
    const dd_flow_plan *plan = w->plan;
    for (uint32_t slot = 0; slot < proc->csss.count; slot++) {
        const dd_css *site = dd_css_of(profile, proc, slot);
        const uint32_t goal = dd_goal_at(matcher, plan->body, site->goal_path);
        if (goal != DD_NO_GOAL && site->kind != DD_CALLBACK) {
            facts_of(w, goal)->slot = slot + 1;
        }
    }
    for (uint32_t i = 0; i < plan->first_step - plan->first_point; i++) {
        const dd_point *point = &profile->points[proc->points.first + i];
        const uint32_t goal = dd_goal_at(matcher, plan->body, point->goal_path);
        if (goal != DD_NO_GOAL && point->type <= DD_BEFORE_GOAL) {
            facts_of(w, goal)->points[point->type] = i + 1;
        }
    }
}

dd_flow_plan dd_plan_flow(dd_task *task, dd_matcher *matcher, const dd_procrep *procrep,
                          const dd_profile *profile, uint32_t ps, bool with_points)
{
    const dd_ps_row *proc = &profile->ps[ps];
    dd_flow_plan plan = {.body = dd_body_of(matcher, ps)};
    plan.first_point = dd_index32(task, 1 + ((uint64_t)proc->csss.count + 1) * FLOW_PORTS);
    plan.first_step =
        dd_index32(task, (uint64_t)plan.first_point + (with_points ? proc->points.count : 0));
    rule_writer w = {.solver = dd_begin_plan(task, &plan, (size_t)2 * plan.body->goals.count),
                     .procrep = procrep,
                     .plan = &plan,
                     .facts = dd_alloc(task, plan.body->goals.count, sizeof *w.facts)};
    place_counters(&w, matcher, profile, proc);
    write_rules(&w, plan.body);
    dd_end_plan(w.solver);
    dd_free(w.facts);
    return plan;
}
