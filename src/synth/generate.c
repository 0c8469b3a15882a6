/* Runs an invented program under the runtime's rules: a call to an active procedure reuses its
 * outermost node, and a caller is not active during its higher-order and method calls. */
#include "synth/generate.h"

#include "data/writer.h"
#include "deepdata/edit.h"
#include "synth/bodies.h"
#include "synth/program.h"

enum {
    ROOT_NODE = 1,
    MOST_SUITABLE_PROCS = 8500
};

/* A node whose calls are being made. */
typedef struct {
    uint32_t node;
    uint32_t next_call;
    uint32_t low;       /* The least depth that a call below it leads back to. */
    uint32_t suspended; /* The activation of its caller's procedure, during a higher-order call. */
    bool by_normal_call;
} frame;

/* The latest node of a procedure that has returned but leads back to its caller. The run can come
 * to it again through the caller's clique, with the procedure active once more. */
typedef struct {
    uint32_t node;
    uint32_t caller;
    uint32_t caller_depth;
    uint32_t low;
} revisitable;

typedef struct {
    dd_task *task;
    dd_profile *profile;
    dd_random random;
    uint32_t wanted;    /* How many CSDs the run is to make. */
    uint32_t *active;   /* By procedure: the depth of its outermost node; 0 if it has none. */
    revisitable *again; /* By procedure. */
    frame *stack;       /* The first frame has the index 1. */
    uint32_t depth;
    uint8_t *slots;
    dd_entry *entries;
    uint64_t *counts;
} run;

/* Returns a random count. Most are small, as real counts are. */
static uint32_t roll_count(dd_random *random)
{
    const uint32_t roll = dd_below(random, 100);
    return 1 + (roll < 60 ? dd_streak(random, 45)
                          : dd_below(random, roll < 88   ? 100
                                             : roll < 99 ? 1000
                                                         : 12000));
}

static void roll_counters(run *r, uint64_t *counters)
{
    const uint32_t calls = roll_count(&r->random);
    const uint32_t roll = dd_below(&r->random, 1000);
    counters[DD_FAILS] = roll < 110 ? 1 + dd_below(&r->random, calls) : 0;
    counters[DD_EXCPS] = roll >= 997;
    counters[DD_REDOS] = roll >= 100 && roll < 120 ? roll_count(&r->random) : 0;
    counters[DD_EXITS] = calls + counters[DD_REDOS] - counters[DD_FAILS] - counters[DD_EXCPS];
    counters[DD_CALL_SEQS] = calls;
    counters[DD_QUANTA] =
        calls > 500 && dd_chance(&r->random, 10) ? 1 + dd_streak(&r->random, 40) : 0;
    if (dd_chance(&r->random, 47)) {
        counters[DD_ALLOCS] = (uint64_t)calls * (1 + dd_below(&r->random, 3));
        counters[DD_WORDS] = counters[DD_ALLOCS] * (2 + dd_below(&r->random, 3));
    }
}

/* Turns ordinary counters into those that the runtime keeps for a catch or a closure. */
static void recount(uint64_t *counters, dd_counting counting)
{
    if (counting == DD_COUNTED_AS_CATCH && counters[DD_CALL_SEQS] != 0) {
        counters[DD_REDOS] = counters[DD_FAILS] = counters[DD_CALL_SEQS] - counters[DD_EXCPS];
    } else if (counting == DD_COUNTED_AS_CLOSURE) {
        counters[DD_CALL_SEQS] -= counters[DD_CALL_SEQS] / 3;
    }
}

static bool wants_more(const run *r)
{
    return dd_last(r->profile, DD_CSD) < r->wanted;
}

static uint32_t roll_entry_count(run *r, uint8_t kind, bool in_main)
{
    if (!in_main && !dd_chance(&r->random, 44)) {
        return 0;
    }
    return kind == DD_NORMAL ? 1 : 1 + dd_streak(&r->random, in_main ? 50 : 21);
}

static size_t roll_coverage(run *r, const dd_ps_row *proc)
{
    const dd_coverage coverage = dd_coverage_of(&r->profile->header);
    r->counts = dd_grow(r->task, r->counts, proc->points.count, sizeof *r->counts);
    for (uint32_t i = 0; i < proc->points.count; i++) {
        r->counts[i] = dd_chance(&r->random, 45) ? roll_count(&r->random) : 0;
        r->profile->points[proc->points.first + i].count +=
            coverage == DD_COVERAGE_BY_PS ? r->counts[i] : 0;
    }
    return coverage == DD_COVERAGE_BY_PD ? proc->points.count : 0;
}

/* Makes a node, with edges that lead nowhere yet. */
static uint32_t new_node(run *r, uint32_t proc_id)
{
    const dd_ps_row *proc = &r->profile->ps[proc_id];
    dd_pd pd = {
        .ps = proc_id, .slot_count = proc->csss.count, .point_count = roll_coverage(r, proc)};
    r->slots = dd_grow(r->task, r->slots, pd.slot_count, 1);
    for (uint32_t slot = 0; slot < pd.slot_count; slot++) {
        r->slots[slot] = dd_css_of(r->profile, proc, slot)->kind;
        for (uint32_t n = roll_entry_count(r, r->slots[slot], proc_id == DD_MAIN_PROC);
             n > 0 && wants_more(r); n--) {
            r->entries = dd_grow(r->task, r->entries, pd.entry_count + 1, sizeof *r->entries);
            r->entries[pd.entry_count++] =
                (dd_entry){dd_add_row(r->task, r->profile, DD_CSD), slot};
        }
    }
    pd.slots = r->slots;
    pd.entries = r->entries;
    pd.counts = r->counts;
    const dd_record record = {.kind = DD_PD, .id = dd_last(r->profile, DD_PD) + 1, .pd = pd};
    dd_store(r->task, r->profile, &record);
    return (uint32_t)record.id;
}

static uint32_t enter(run *r, uint32_t proc, frame f)
{
    f.node = new_node(r, proc);
    f.low = ++r->depth;
    r->stack = dd_grow(r->task, r->stack, (size_t)r->depth + 1, sizeof *r->stack);
    r->stack[r->depth] = f;
    r->active[proc] = r->depth;
    return f.node;
}

static uint32_t *activation_of(const run *r, uint32_t node)
{
    return &r->active[r->profile->pd[node].ps];
}

static void lead_back(run *r, uint32_t low)
{
    frame *top = &r->stack[r->depth];
    top->low = low < top->low ? low : top->low;
}

static void leave(run *r)
{
    const frame f = r->stack[r->depth--];
    const uint32_t caller = r->stack[r->depth].node;
    *activation_of(r, f.node) = 0;
    if (f.suspended != 0) {
        *activation_of(r, caller) = f.suspended;
    }
    if (f.by_normal_call && f.low <= r->depth) {
        r->again[r->profile->pd[f.node].ps] = (revisitable){f.node, caller, r->depth, f.low};
    }
    lead_back(r, f.low);
}

/* Returns the node that a call from the top of the stack leads to. */
static uint32_t call_proc(run *r, uint32_t proc, uint8_t kind)
{
    uint32_t *caller = activation_of(r, r->stack[r->depth].node);
    const bool suspends = kind == DD_HIGHER_ORDER || kind == DD_METHOD;
    const revisitable *again = &r->again[proc];
    if (r->active[proc] != 0 && !(suspends && caller == &r->active[proc])) {
        lead_back(r, r->active[proc]);
        return r->stack[r->active[proc]].node;
    }
    if (kind == DD_NORMAL && again->node != 0 && again->caller_depth < r->depth &&
        r->stack[again->caller_depth].node == again->caller) {
        lead_back(r, again->low);
        return again->node;
    }
    const frame f = {.suspended = suspends ? *caller : 0, .by_normal_call = kind == DD_NORMAL};
    *caller = suspends ? 0 : *caller;
    return enter(r, proc, f);
}

static uint32_t roll_callee(run *r, uint8_t kind)
{
    const uint32_t procs = dd_last(r->profile, DD_PS);
    if (kind == DD_SPECIAL) {
        return DD_SPECIAL_EVERY * (1 + dd_below(&r->random, procs / DD_SPECIAL_EVERY));
    }
    if (r->depth > 1 && dd_chance(&r->random, 12)) {
        const uint32_t outer = r->depth - dd_below(&r->random, (uint32_t)dd_min(r->depth, 4));
        return r->profile->pd[r->stack[outer].node].ps;
    }
    return DD_MAIN_PROC + 1 + dd_below(&r->random, procs - DD_MAIN_PROC);
}

/* Makes one call. In a list of calls it may repeat the previous callee, as two closures of one
 * procedure do, and even the previous counts. */
static void make_call(run *r, uint32_t node, uint32_t nth)
{
    dd_profile *p = r->profile;
    const uint32_t index = p->pd[node].entries.first + nth;
    const dd_slot_entry call = p->entries[index];
    const dd_css *site = dd_css_of(p, dd_ps_of(p, node), call.slot);
    const bool repeats =
        nth > 0 && p->entries[index - 1].slot == call.slot && dd_chance(&r->random, 30);
    dd_counters counters = {{0}};
    if (repeats && dd_chance(&r->random, 30)) {
        counters = dd_counters_at(p, index - 1);
    } else {
        roll_counters(r, counters.of);
    }
    const uint32_t proc = site->kind == DD_NORMAL ? (uint32_t)site->callee
                          : repeats               ? p->pd[dd_callee_at(p, index - 1)].ps
                                                  : roll_callee(r, site->kind);
    if (site->kind == DD_SPECIAL && proc % 3 == 2) {
        counters.of[DD_CALL_SEQS] = 0; /* This callee stands for a built-in type's. */
    }
    recount(counters.of, dd_counting_of(&p->ps[proc].label, site->kind));
    dd_store_counters(r->task, p, call.csd, counters);
    const uint32_t callee = call_proc(r, proc, site->kind);
    p->callee[call.csd] = callee;
}

/* Simulates one call from the runtime into Mercury, until it returns. */
static uint32_t run_callback(run *r, uint32_t proc)
{
    const uint32_t id = dd_add_row(r->task, r->profile, DD_CSD);
    const uint32_t callee = enter(r, proc, (frame){0});
    dd_counters counters = {{0}};
    roll_counters(r, counters.of);
    dd_store_counters(r->task, r->profile, id, counters);
    r->profile->callee[id] = callee;
    while (r->depth > 0) {
        dd_tick(r->task, "simulating", dd_last(r->profile, DD_CSD), r->wanted);
        frame *top = &r->stack[r->depth];
        if (top->next_call < r->profile->pd[top->node].entries.count) {
            make_call(r, top->node, top->next_call++);
        } else {
            leave(r);
        }
    }
    return id;
}

/* Returns the CSDs that the root lists. */
static dd_entry *simulate(dd_task *task, dd_profile *profile, const dd_recipe *recipe,
                          size_t *count)
{
    const size_t rows = (size_t)dd_last(profile, DD_PS) + 1;
    run r = {.task = task,
             .profile = profile,
             .random = {~recipe->run_seed},
             .wanted = recipe->csds,
             .active = dd_alloc(task, rows, sizeof *r.active),
             .again = dd_alloc(task, rows, sizeof *r.again),
             .stack = dd_alloc(task, 1, sizeof *r.stack)};
    dd_entry *entries = NULL;
    for (*count = 0; wants_more(&r); ++*count) {
        const uint32_t csd =
            run_callback(&r, *count == 0 ? DD_MAIN_PROC : roll_callee(&r, DD_CALLBACK));
        entries = dd_grow(task, entries, *count + 1, sizeof *entries);
        entries[*count] = (dd_entry){csd, 0};
    }
    return entries;
}

static uint32_t procs_for(const dd_recipe *recipe)
{
    return recipe->procs != 0
               ? recipe->procs
               : (uint32_t)dd_min(DD_FEWEST_PROCS + recipe->csds / 30, MOST_SUITABLE_PROCS);
}

static void run_program(dd_task *task, dd_profile *profile, const dd_recipe *recipe)
{
    const uint8_t callback = DD_CALLBACK;
    dd_pd root = {.ps = DD_ROOT_PROC, .slots = &callback, .slot_count = 1};
    dd_reach_row(task, profile, DD_PD, ROOT_NODE);
    if (recipe->procrep == DD_NO_PROCREP) {
        dd_invent_program(task, profile, procs_for(recipe), recipe->program_seed);
        root.entries = simulate(task, profile, recipe, &root.entry_count);
    } else {
        const dd_executable x = dd_invent_executable(task, profile, procs_for(recipe), recipe);
        root.entries = dd_interpret(task, &x, recipe, &root.entry_count);
    }
    dd_store(task, profile, &(dd_record){.kind = DD_PD, .id = ROOT_NODE, .pd = root});
}

static void add_up(dd_profile *p)
{
    uint32_t call_seqs = 0;
    uint64_t quanta = 0;
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        call_seqs += (uint32_t)dd_counters_of(p, id).of[DD_CALL_SEQS];
        quanta += dd_counters_of(p, id).of[DD_QUANTA];
    }
    p->header.call_seqs = call_seqs;
    p->header.user_quanta = quanta + 1;
    p->header.instrument_quanta = quanta / 2;
}

static bool is_possible(const dd_recipe *recipe)
{
    return dd_is_known_version(recipe->version) && recipe->coverage <= DD_COVERAGE_BY_PD &&
           (recipe->procs == 0 || recipe->procs >= DD_FEWEST_PROCS) &&
           recipe->procs < DD_MAX_RECORDS && recipe->csds < DD_MAX_RECORDS - 1 &&
           recipe->procrep <= DD_PROCREP_6;
}

static dd_profile *empty_profile(dd_task *task, const dd_recipe *recipe)
{
    const dd_header header = {
        .version = recipe->version,
        .program = dd_bytes_of("./generated"),
        .flags = dd_flags_with_coverage(DD_FLAG_ONE_RUN | DD_USUAL_WORD_SIZE, recipe->coverage),
        .ticks_per_second = 100,
        .root = ROOT_NODE};
    return dd_new_profile(task, &header, DD_EVERYTHING);
}

void dd_append_generated(dd_output *out, const dd_recipe *recipe)
{
    dd_profile *profile = empty_profile(out->task, recipe);
    run_program(out->task, profile, recipe);
    add_up(profile);
    const uint32_t procs = dd_last(profile, DD_PS);
    uint32_t *program_order = dd_alloc(out->task, procs, sizeof *program_order);
    for (uint32_t i = 0; i < procs; i++) {
        program_order[i] = i + 1;
    }
    dd_append_in_runtime_order(out, profile, program_order, procs);
}

static dd_status generate(dd_task *task, const dd_recipe *recipe, dd_sink sink)
{
    if (!is_possible(recipe)) {
        return DD_BAD_ARGUMENT;
    }
    dd_output out = {.task = task, .sink = sink};
    dd_append_generated(&out, recipe);
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_generate(const dd_recipe *recipe, dd_sink sink, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, generate(task, recipe, sink));
}

static dd_status generate_procrep(dd_task *task, const dd_recipe *recipe, dd_sink sink)
{
    if (!is_possible(recipe) || recipe->procrep == DD_NO_PROCREP) {
        return DD_BAD_ARGUMENT;
    }
    const dd_executable x =
        dd_invent_executable(task, empty_profile(task, recipe), procs_for(recipe), recipe);
    dd_output out = {.task = task, .sink = sink};
    dd_append_procrep(&out, &x.procrep);
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_generate_procrep(const dd_recipe *recipe, dd_sink sink, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, generate_procrep(task, recipe, sink));
}
