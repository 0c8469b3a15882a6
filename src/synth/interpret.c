/* Runs invented bodies by the meaning of their goals, and counts as Mercury's runtime does. It
 * knows nothing of the rules that the counts will obey.
 *
 * Backtracking is by continuation: a goal that succeeds calls the code for what follows it, and
 * tries its next solution when that returns false. A result of true means "look no further". It
 * unwinds as far as the nearest goal that has at most one solution, which is how a cut works.
 *
 * For example, in "some [X] (p(X), q(X))" p exits and calls q. If q fails, p is redone. If q
 * succeeds, true unwinds through p, which then reaches neither its redo port nor its fail port. */
#include "data/goal_path.h"
#include "synth/bodies.h"

enum {
    MOST_FUEL = 2000,   /* The calls that one entry from the runtime makes before it hurries. */
    DEEPEST_CALL = 12,  /* A deeper call hurries, */
    MOST_NESTING = 200, /* and so does any goal with this many others on the C stack. */
};

/* The contexts and calls below one entry from the runtime. They are stored when it has returned. */
typedef struct {
    uint32_t proc;
    uint32_t first_slot;  /* In `slots`, which has each slot's latest call, from 1. */
    uint32_t first_count; /* In `counts`. */
} context;

typedef struct {
    uint32_t callee;
    uint32_t previous; /* In its slot, from 1. */
    dd_counters counters;
} call;

/* The condition of an if-then-else that is being run. */
typedef struct condition {
    struct condition *outer;
    bool has_succeeded;
} condition;

typedef struct frame {
    struct frame *caller;
    uint32_t goal; /* The caller's. */
    uint32_t call;
    uint32_t context;
    uint32_t depth;
    bool has_exited;
    condition *condition;
} frame;

typedef struct {
    dd_task *task;
    const dd_executable *x;
    const dd_goal *goals;
    dd_random random;
    uint32_t wanted; /* How many CSDs the run is to make. */
    uint32_t fuel;
    uint32_t nesting;
    context *contexts;
    call *calls;
    uint32_t *slots;
    uint64_t *counts;
    struct {
        uint32_t contexts, calls, slots, counts;
    } used;
    uint8_t *kinds;
    dd_entry *entries;
} machine;

static uint32_t add_context(machine *m, uint32_t proc)
{
    const dd_ps_row *ps = &m->x->profile->ps[proc];
    const context c = {proc, dd_take_run(m->task, &m->used.slots, ps->csss.count).first,
                       dd_take_run(m->task, &m->used.counts, ps->points.count).first};
    m->slots = dd_grow(m->task, m->slots, m->used.slots, sizeof *m->slots);
    m->counts = dd_grow(m->task, m->counts, m->used.counts, sizeof *m->counts);
    memset(m->slots + c.first_slot, 0, ps->csss.count * sizeof *m->slots);
    memset(m->counts + c.first_count, 0, ps->points.count * sizeof *m->counts);
    m->contexts = dd_grow(m->task, m->contexts, (size_t)m->used.contexts + 1, sizeof c);
    m->contexts[m->used.contexts] = c;
    return m->used.contexts++;
}

static uint32_t add_call(machine *m, uint32_t callee, uint32_t previous)
{
    m->calls = dd_grow(m->task, m->calls, (size_t)m->used.calls + 1, sizeof *m->calls);
    m->calls[m->used.calls] = (call){callee, previous, {{0}}};
    return m->used.calls++;
}

/* A call to an active procedure reuses its outermost context. A procedure is not active during its
 * own higher-order and method calls. */
static uint32_t context_for(machine *m, const frame *callee, uint32_t proc)
{
    const frame *outermost = NULL;
    for (const frame *f = callee; f->caller != NULL; f = f->caller) {
        const uint8_t kind = m->x->behaviours[f->goal].kind;
        if (m->contexts[f->caller->context].proc == proc) {
            if (kind == DD_HIGHER_ORDER || kind == DD_METHOD) {
                break;
            }
            outermost = f->caller;
        }
    }
    return outermost != NULL ? outermost->context : add_context(m, proc);
}

static uint32_t call_for(machine *m, const frame *callee, uint32_t proc)
{
    const uint32_t slot =
        m->contexts[callee->caller->context].first_slot + m->x->behaviours[callee->goal].slot;
    for (uint32_t c = m->slots[slot]; c != 0; c = m->calls[c - 1].previous) {
        if (m->contexts[m->calls[c - 1].callee].proc == proc) {
            return c - 1;
        }
    }
    const uint32_t reached = context_for(m, callee, proc);
    m->slots[slot] = add_call(m, reached, m->slots[slot]) + 1;
    return m->slots[slot] - 1;
}

static void count(const machine *m, const frame *f, dd_counter counter, uint32_t amount)
{
    m->calls[f->call].counters.of[counter] += amount;
}

static void pass_point(const machine *m, const frame *f, uint32_t goal, unsigned type)
{
    const uint32_t point = m->x->behaviours[goal].points[type];
    if (point != 0) {
        m->counts[m->contexts[f->context].first_count + point - 1]++;
    }
}

static bool hurries(const machine *m, const frame *f)
{
    return m->fuel == 0 || f->depth > DEEPEST_CALL || m->nesting > MOST_NESTING;
}

/* NOLINTBEGIN(misc-no-recursion): MOST_NESTING limits the depth, and no input decides it. */
static bool start(machine *m, frame *f, uint32_t goal);
static bool succeed(machine *m, frame *f, uint32_t goal);

static bool run_procedure(machine *m, frame *f)
{
    const uint32_t proc = m->contexts[f->context].proc;
    const uint32_t top = m->x->procrep.bodies[proc].goals.first;
    m->fuel -= m->fuel > 0;
    count(m, f, DD_CALL_SEQS, proc != DD_BUILTIN_UNIFY);
    if (start(m, f, top)) {
        return true;
    }
    count(m, f, DD_FAILS, dd_succeeds_often(&m->goals[top]) || !f->has_exited);
    return false;
}

static bool exit_procedure(machine *m, frame *f, uint32_t top)
{
    count(m, f, DD_EXITS, 1);
    f->has_exited = true;
    const bool returns_to_c = f->caller == NULL || m->x->behaviours[f->goal].kind == DD_CALLBACK;
    if (returns_to_c || succeed(m, f->caller, f->goal)) {
        return true;
    }
    count(m, f, DD_REDOS, dd_succeeds_often(&m->goals[top]));
    return false;
}

static bool run_call(machine *m, frame *caller, uint32_t goal)
{
    frame f = {.caller = caller, .goal = goal, .depth = caller->depth + 1};
    f.call = call_for(m, &f, m->x->behaviours[goal].callees[dd_chance(&m->random, 30)]);
    f.context = m->calls[f.call].callee;
    return run_procedure(m, &f);
}

static bool run_primitive(machine *m, frame *f, uint32_t goal)
{
    const dd_behaviour *how = &m->x->behaviours[goal];
    while (how->kind == DD_CALLBACK && !hurries(m, f) && dd_chance(&m->random, 50)) {
        run_call(m, f, goal);
    }
    if ((m->goals[goal].det & DD_CANNOT_FAIL) == 0) {
        return !hurries(m, f) && dd_chance(&m->random, how->odds) && succeed(m, f, goal);
    }
    count(m, f, DD_ALLOCS, how->odds % 2);
    count(m, f, DD_WORDS, how->odds % 2 * (2U + how->odds % 3));
    count(m, f, DD_QUANTA, dd_below(&m->random, 3000) == 0);
    return succeed(m, f, goal);
}

static bool run_disjunction(machine *m, frame *f, uint32_t goal)
{
    const dd_behaviour *how = m->x->behaviours;
    for (uint32_t part = goal + 1; part < how[goal].end; part = how[part].end) {
        if (start(m, f, part)) {
            return true;
        }
    }
    return false;
}

static bool run_switch(machine *m, frame *f, uint32_t goal)
{
    const dd_behaviour *how = m->x->behaviours;
    const bool can_fail = m->x->procrep.words[m->goals[goal].fields] == 0;
    const uint32_t choice =
        hurries(m, f) ? 0 : dd_below(&m->random, how[goal].odds + (uint32_t)can_fail);
    uint32_t part = goal + 1;
    for (uint32_t i = 0; i < choice; i++) {
        part = how[part].end;
    }
    return choice < how[goal].odds && start(m, f, part);
}

static bool run_if_then_else(machine *m, frame *f, uint32_t goal)
{
    const dd_behaviour *how = m->x->behaviours;
    condition c = {f->condition, false};
    f->condition = &c;
    const bool is_over = start(m, f, goal + 1);
    f->condition = c.outer;
    return is_over || (!c.has_succeeded && start(m, f, how[how[goal + 1].end].end));
}

static bool run_then(machine *m, frame *f, uint32_t then)
{
    condition *c = f->condition;
    DD_ASSERT(m->task, c != NULL);
    c->has_succeeded = true;
    f->condition = c->outer;
    const bool is_over = start(m, f, then);
    f->condition = c;
    return is_over;
}

static bool run(machine *m, frame *f, uint32_t goal)
{
    switch (m->goals[goal].tag) {
    case GOAL_CONJUNCTION:
    case GOAL_SCOPE:
        return m->goals[goal].children > 0 ? start(m, f, goal + 1) : succeed(m, f, goal);
    case GOAL_DISJUNCTION:
        return run_disjunction(m, f, goal);
    case GOAL_SWITCH:
        return run_switch(m, f, goal);
    case GOAL_IF_THEN_ELSE:
        return run_if_then_else(m, f, goal);
    case GOAL_NEGATION:
        return !start(m, f, goal + 1) && succeed(m, f, goal);
    case GOAL_CALL:
    case GOAL_HIGHER_ORDER:
    case GOAL_METHOD:
        return run_call(m, f, goal);
    default:
        return run_primitive(m, f, goal);
    }
}

/* Runs what follows a goal that has succeeded. */
static bool go_on(machine *m, frame *f, uint32_t goal)
{
    const dd_goal *g = &m->goals[goal];
    const uint8_t around = m->goals[g->parent].tag;
    const uint32_t next = m->x->behaviours[goal].end;
    pass_point(m, f, goal, DD_AFTER_GOAL);
    if (g->parent == goal) {
        return exit_procedure(m, f, goal);
    }
    if (around == GOAL_CONJUNCTION && !dd_is_last_part(&m->x->procrep, goal)) {
        return start(m, f, next);
    }
    if (around == GOAL_IF_THEN_ELSE && g->nth == 0) {
        return run_then(m, f, next);
    }
    return around == GOAL_NEGATION || succeed(m, f, g->parent);
}

static bool succeed(machine *m, frame *f, uint32_t goal)
{
    return !dd_succeeds_often(&m->goals[goal]) || go_on(m, f, goal);
}

static bool start(machine *m, frame *f, uint32_t goal)
{
    pass_point(m, f, goal, DD_BEFORE_GOAL);
    m->nesting++;
    const bool is_over =
        run(m, f, goal) && (dd_succeeds_often(&m->goals[goal]) || go_on(m, f, goal));
    m->nesting--;
    return is_over;
}
/* NOLINTEND(misc-no-recursion) */

/* The runtime calls a det procedure a few times. The first call and context are those of `proc`. */
static void run_entry(machine *m, uint32_t proc, uint32_t fuel)
{
    memset(&m->used, 0, sizeof m->used);
    m->fuel = fuel;
    add_call(m, add_context(m, proc), 0);
    do {
        run_procedure(m, &(frame){0});
    } while (m->fuel > 0 && dd_chance(&m->random, 95));
}

static void store_context(machine *m, const context *c, uint32_t first_csd)
{
    dd_profile *p = m->x->profile;
    const dd_ps_row *ps = &p->ps[c->proc];
    m->kinds = dd_grow(m->task, m->kinds, ps->csss.count, 1);
    m->entries = dd_grow(m->task, m->entries, m->used.calls, sizeof *m->entries);
    dd_pd pd = {.ps = c->proc,
                .slots = m->kinds,
                .slot_count = ps->csss.count,
                .entries = m->entries,
                .counts = m->counts + c->first_count,
                .point_count = dd_counts_due(p, ps)};
    for (uint32_t slot = 0; slot < pd.slot_count; slot++) {
        m->kinds[slot] = dd_css_of(p, ps, slot)->kind;
        for (uint32_t i = m->slots[c->first_slot + slot]; i != 0; i = m->calls[i - 1].previous) {
            m->entries[pd.entry_count++] = (dd_entry){first_csd + i - 1, slot};
        }
    }
    for (size_t i = pd.point_count; i < ps->points.count; i++) {
        p->points[ps->points.first + i].count += pd.counts[i];
    }
    dd_store(m->task, p, &(dd_record){.kind = DD_PD, .id = dd_last(p, DD_PD) + 1, .pd = pd});
}

/* Returns the CSD of the entry itself. */
static uint32_t store_entry(machine *m)
{
    dd_profile *p = m->x->profile;
    const uint32_t first_csd = dd_last(p, DD_CSD) + 1;
    dd_reach_row(m->task, p, DD_CSD, (uint64_t)first_csd + m->used.calls - 1);
    for (uint32_t i = 0; i < m->used.calls; i++) {
        dd_tick(m->task, "running", first_csd, m->wanted);
        p->callee[first_csd + i] = dd_last(p, DD_PD) + 1 + m->calls[i].callee;
        dd_store_counters(m->task, p, first_csd + i, m->calls[i].counters);
    }
    for (uint32_t i = 0; i < m->used.contexts; i++) {
        store_context(m, &m->contexts[i], first_csd);
    }
    return first_csd;
}

/* An entry that makes too many CSDs is dropped, and the next gets less fuel. With none, it is an
 * entry to the empty body, which makes just one. */
dd_entry *dd_interpret(dd_task *task, const dd_executable *executable, const dd_recipe *recipe,
                       size_t *count)
{
    machine m = {task, executable, executable->procrep.goals, .random = {~recipe->run_seed},
                 .wanted = recipe->csds};
    dd_entry *entries = NULL;
    uint32_t fuel = MOST_FUEL;
    *count = 0;
    for (uint32_t room = recipe->csds; room > 0;) {
        const uint32_t other =
            DD_FIRST_IN_ROWS + DD_ROW_LENGTH * dd_below(&m.random, executable->rows);
        run_entry(&m, fuel == 0 ? DD_EMPTY_BODY : *count % 8 == 0 ? DD_MAIN_BODY : other, fuel);
        if (m.used.calls > room) {
            fuel /= 2;
            continue;
        }
        entries = dd_grow(task, entries, *count + 1, sizeof *entries);
        entries[(*count)++] = (dd_entry){store_entry(&m), 0};
        room -= m.used.calls;
    }
    return entries;
}
