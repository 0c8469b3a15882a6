/* Invents bodies at random. Each goal is made to order for a determinism, which it then keeps to in
 * every run. Its call sites and coverage points go into the profile as it is made. */
#include "synth/bodies.h"

#include "data/goal_path.h"
#include "synth/program.h"

enum {
    FAILURE = 0,
    ERRONEOUS = DD_CANNOT_FAIL,
    SEMIDET = DD_CAN_SUCCEED,
    DET = SEMIDET | DD_CANNOT_FAIL,
    NONDET = SEMIDET | DD_SUCCEEDS_OFTEN,
    MULTI = DET | DD_SUCCEEDS_OFTEN,
    UNIFY_COLUMN = 4,
    MODULE_SIZE = 16,
    LINES_APART = 100,
    DEEPEST = 3,
};

static const uint8_t column_dets[DD_ROW_LENGTH] = {DET,     SEMIDET, NONDET,          MULTI,
                                                   SEMIDET, DET,     DET | DD_COMMITS};

typedef struct {
    dd_task *task;
    dd_executable x;
    dd_random random;
    dd_output strings; /* Of the module that is being made. */
    uint32_t proc;
    uint32_t line;
    dd_ps ps;
    uint64_t *sites;
    dd_point *points;
} inventor;

/* Where a goal is to stand, and what it must be. */
typedef struct {
    uint32_t parent;
    uint32_t nth;
    dd_bytes path;
    uint8_t det;
    uint8_t depth;
    bool is_guarded;
    bool counts_starts; /* They do not follow from the counts before it. */
} order;

static uint8_t det_of(uint32_t proc)
{
    return proc == DD_BUILTIN_UNIFY  ? SEMIDET
           : proc < DD_FIRST_IN_ROWS ? DET
                                     : column_dets[(proc - DD_FIRST_IN_ROWS) % DD_ROW_LENGTH];
}

static uint32_t row_of(uint32_t proc)
{
    return proc < DD_FIRST_IN_ROWS ? 0 : (proc - DD_FIRST_IN_ROWS) / DD_ROW_LENGTH;
}

/* A lambda's name holds its line, and a call may need the name before the body is made. */
static uint32_t line_of(uint32_t proc)
{
    return 3 + proc % MODULE_SIZE * LINES_APART;
}

static dd_label label_of(const inventor *v, uint32_t proc)
{
    static const char *const fixed[DD_FIRST_IN_ROWS][2] = {
        [DD_BUILTIN_UNIFY] = {"builtin", "unify"},
        [DD_MAIN_BODY] = {DD_GENERATED_MODULE "0", "main"},
        [DD_EMPTY_BODY] = {DD_GENERATED_MODULE "0", "idle"}};
    dd_label label = {.arity = 2};
    if (proc < DD_FIRST_IN_ROWS) {
        label.module = dd_bytes_of(fixed[proc][0]);
        label.name = dd_bytes_of(fixed[proc][1]);
    } else {
        label.module = dd_format_bytes(v->task, DD_GENERATED_MODULE "%" PRIu32, proc / MODULE_SIZE);
        label.name = dd_format_bytes(v->task, "%s_%" PRIu32, dd_det_name(det_of(proc)), proc);
    }
    if (proc >= DD_FIRST_IN_ROWS && (proc - DD_FIRST_IN_ROWS) % DD_ROW_LENGTH == UNIFY_COLUMN) {
        label.kind = DD_COMPILER_MADE;
        label.type_name = dd_format_bytes(v->task, "type%" PRIu32, proc);
        label.name = dd_bytes_of("__Unify__");
    }
    if (proc >= DD_FIRST_IN_ROWS) {
        dd_make_up_name(v->task, &label, proc, line_of(proc));
    }
    label.def_module = label.module;
    return label;
}

static uint32_t ref_to(inventor *v, dd_bytes text)
{
    size_t at = 0;
    while (at < v->strings.size && !dd_is_text(text, (const char *)v->strings.data + at)) {
        at += strlen((const char *)v->strings.data + at) + 1;
    }
    if (at == v->strings.size) {
        dd_append(&v->strings, text);
        dd_append_byte(&v->strings, 0);
    }
    return (uint32_t)(v->x.procrep.dialect == DD_5B ? at : 2 * at);
}

static uint32_t push_words(inventor *v, const uint32_t *words, size_t count)
{
    dd_procrep *m = &v->x.procrep;
    const uint32_t first = dd_take_run(v->task, &m->used.words, count).first;
    m->words = dd_grow(v->task, m->words, m->used.words, sizeof *m->words);
    memcpy(m->words + first, words, count * sizeof *words);
    return first;
}

/* `given` has the fields that matter, in order: flags, counts and strings. Variables are made up.
 */
static uint32_t push_fields(inventor *v, const char *letters, const uint32_t *given)
{
    static const uint32_t variables[] = {2, 1, 2};
    const uint32_t first = v->x.procrep.used.words;
    for (; *letters != '\0'; letters++) {
        const uint32_t word = *letters == 'l' ? ++v->line : strchr("fns", *letters) ? *given++ : 1;
        const bool is_list = *dd_item_of(*letters) != '\0';
        push_words(v, is_list ? variables : &word, is_list ? DD_COUNT_OF(variables) : 1);
    }
    return first;
}

static uint32_t add_point(inventor *v, dd_bytes path, unsigned type)
{
    if (v->proc < DD_MAIN_BODY || dd_coverage_of(&v->x.profile->header) == DD_NO_COVERAGE) {
        return 0;
    }
    v->points = dd_grow(v->task, v->points, v->ps.point_count + 1, sizeof *v->points);
    v->points[v->ps.point_count++] = (dd_point){.goal_path = path, .type = type};
    return (uint32_t)v->ps.point_count;
}

/* A call's ports count its successes, and those of most compound goals follow from their parts. */
static bool counts_successes(const dd_procrep *m, const dd_goal *goal)
{
    switch (goal->tag) {
    case GOAL_SWITCH:
        return m->words[goal->fields] == 0;
    case GOAL_SCOPE:
        return m->words[goal->fields] != 0;
    case GOAL_NEGATION:
        return true;
    default:
        return dd_is_atomic(goal) && !dd_is_call(goal) && (goal->det & MULTI) != DET;
    }
}

/* The coverage points stand where Mercury's compiler puts them, which is where mdprof looks. */
static uint32_t add_goal(inventor *v, order o, uint8_t tag, uint32_t children,
                         const uint32_t *given)
{
    dd_procrep *m = &v->x.procrep;
    const uint32_t index = dd_take_run(v->task, &m->used.goals, 1).first;
    dd_goal goal = {
        .parent = o.parent, .nth = o.nth, .children = children, .tag = tag, .det = o.det};
    if (o.parent != index && m->goals[o.parent].tag == GOAL_SWITCH) {
        const uint8_t functor = (uint8_t)('a' + o.nth);
        goal.functors = push_words(v, (uint32_t[]){ref_to(v, (dd_bytes){&functor, 1}), 0, 0}, 3);
    }
    goal.fields = push_fields(v, dd_goal_kinds[tag].fields, given);
    m->goals = dd_grow(v->task, m->goals, m->used.goals, sizeof *m->goals);
    m->goals[index] = goal;
    dd_behaviour how = {.end = index + 1, .odds = (uint8_t)(50 + dd_below(&v->random, 50))};
    how.points[DD_BEFORE_GOAL] = o.counts_starts ? add_point(v, o.path, DD_BEFORE_GOAL) : 0;
    how.points[DD_AFTER_GOAL] =
        counts_successes(m, &goal) ? add_point(v, o.path, DD_AFTER_GOAL) : 0;
    v->x.behaviours = dd_grow(v->task, v->x.behaviours, m->used.goals, sizeof how);
    v->x.behaviours[index] = how;
    return index;
}

static void add_call(inventor *v, order o, uint8_t kind, uint32_t callee, uint32_t other)
{
    static const uint8_t tags[] = {GOAL_CALL, GOAL_CALL, GOAL_HIGHER_ORDER, GOAL_METHOD,
                                   GOAL_FOREIGN};
    uint32_t strings[3] = {0};
    if (tags[kind] == GOAL_CALL) {
        const dd_label label = label_of(v, kind == DD_NORMAL ? callee : DD_BUILTIN_UNIFY);
        strings[0] = ref_to(v, label.module);
        strings[1] = ref_to(v, label.name);
    }
    const uint32_t goal = add_goal(v, o, tags[kind], 0, strings);
    dd_behaviour *how = &v->x.behaviours[goal];
    how->slot = (uint32_t)v->ps.site_count;
    how->kind = kind;
    how->callees[0] = callee;
    how->callees[1] = kind == DD_NORMAL ? callee : other;
    v->sites = dd_grow(v->task, v->sites, v->ps.site_count + 1, sizeof *v->sites);
    const dd_css css = {.kind = kind,
                        .callee = kind == DD_NORMAL ? callee : 0,
                        .line = v->line,
                        .goal_path = o.path};
    v->sites[v->ps.site_count++] = dd_add_site(v->task, v->x.profile, &css);
}

/* A procedure of this determinism. Many are in the caller's own row, which makes recursion. */
static uint32_t pick_callee(inventor *v, uint8_t det, bool is_guarded)
{
    uint32_t row = dd_below(&v->random, v->x.rows);
    row = !is_guarded                 ? row - row % 2
          : dd_chance(&v->random, 45) ? row_of(v->proc) % v->x.rows
                                      : row;
    uint32_t column = 0;
    do {
        column = dd_below(&v->random, DD_ROW_LENGTH);
    } while ((column_dets[column] & ~DD_COMMITS) != (det & ~DD_COMMITS) || column == UNIFY_COLUMN);
    return DD_FIRST_IN_ROWS + row * DD_ROW_LENGTH + column;
}

static void invent_call(inventor *v, order o)
{
    const uint32_t roll = o.is_guarded ? dd_below(&v->random, 100) : 100;
    const uint32_t callee = pick_callee(v, o.det, o.is_guarded);
    const uint32_t unify = DD_FIRST_IN_ROWS + row_of(callee) * DD_ROW_LENGTH + UNIFY_COLUMN;
    if (roll < 16) {
        /* A det closure may stand at any site, and a closure may be a type's unify. */
        const uint32_t other = roll == 0 && o.det == SEMIDET
                                   ? unify
                                   : pick_callee(v, roll % 2 == 0 ? o.det : DET, true);
        add_call(v, o, roll < 12 ? DD_HIGHER_ORDER : DD_METHOD, callee, other);
    } else if (roll < 45 && o.det == SEMIDET) {
        add_call(v, o, DD_SPECIAL, unify, DD_BUILTIN_UNIFY);
    } else if (roll < 20 && o.det == DET) {
        add_call(v, o, DD_CALLBACK, callee, callee);
    } else {
        add_call(v, o, DD_NORMAL, callee, 0);
    }
}

/* Any kind of atomic goal but a call. */
static void invent_primitive(inventor *v, order o)
{
    uint8_t tag = (uint8_t)(GOAL_SCOPE + 1 + dd_below(&v->random, GOAL_LAST - GOAL_SCOPE));
    tag = tag >= GOAL_HIGHER_ORDER && tag <= GOAL_CALL ? GOAL_FOREIGN : tag;
    const uint32_t name = ref_to(v, dd_bytes_of("f"));
    uint32_t strings[3] = {0};
    size_t count = 0;
    for (const char *letter = dd_goal_kinds[tag].fields; letter[1] != 'l'; letter++) {
        strings[count] = *letter == 's' ? name : 0;
        count += *letter == 's';
    }
    add_goal(v, o, tag, 0, strings);
}

/* The starts of a complete switch's last case are what the others leave, and so are those of an
 * else part whose condition succeeds at most once. */
static bool counts_starts(const dd_procrep *m, uint32_t parent, uint32_t nth)
{
    const dd_goal *goal = &m->goals[parent];
    switch (goal->tag) {
    case GOAL_DISJUNCTION:
        return nth > 0;
    case GOAL_SWITCH:
        return nth + 1 < goal->children || m->words[goal->fields] == 0;
    default:
        return goal->tag == GOAL_IF_THEN_ELSE && nth == 2 && dd_succeeds_often(goal + 1);
    }
}

/* The order for a part of the goal `parent`, which was made to `whole`. */
static order part_of(inventor *v, order whole, uint32_t parent, uint32_t nth, uint8_t det)
{
    const dd_procrep *m = &v->x.procrep;
    const dd_goal *goal = &m->goals[parent];
    const dd_goal_kind *kind = &dd_goal_kinds[goal->tag];
    dd_output path = {.task = v->task};
    dd_append(&path, whole.path);
    if (goal->tag == GOAL_SWITCH) {
        dd_append_text(&path, "s%" PRIu32 "-%" PRIu32 ";", nth + 1,
                       goal->children + (m->words[goal->fields] == 0));
    } else if (kind->children == 0) {
        dd_append_text(&path, "%s%" PRIu32 ";", kind->steps, nth + 1);
    } else {
        const bool cuts = goal->tag == GOAL_SCOPE && det != goal->det;
        dd_append_text(&path, "%c%s;", kind->steps[nth], cuts ? "!" : "");
    }
    return (order){parent,
                   nth,
                   dd_gathered(&path),
                   det,
                   (uint8_t)(whole.depth + 1),
                   whole.is_guarded,
                   counts_starts(m, parent, nth)};
}

/* A determinism that promises all that `det` does, and perhaps more. */
static uint8_t as_strict_as(inventor *v, uint8_t det)
{
    det = dd_chance(&v->random, 50) ? det | DD_CANNOT_FAIL : det;
    return det & (dd_chance(&v->random, 60) ? DET : MULTI);
}

static void end_goal(inventor *v, uint32_t goal)
{
    v->x.behaviours[goal].end = v->x.procrep.used.goals;
}

/* NOLINTBEGIN(misc-no-recursion): goals nest only a few levels beyond DEEPEST. */
static void invent_goal(inventor *v, order o);

static void invent_conjunction(inventor *v, order o, bool starts_with_test)
{
    const uint32_t count = 2 + dd_below(&v->random, o.depth < DEEPEST ? 3 : 1);
    const uint32_t goal = add_goal(v, o, GOAL_CONJUNCTION, count, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 && starts_with_test) {
            invent_primitive(v, part_of(v, o, goal, i, SEMIDET));
            o.is_guarded = true;
        } else {
            invent_goal(v, part_of(v, o, goal, i, i == 1 ? o.det & MULTI : as_strict_as(v, o.det)));
        }
    }
    end_goal(v, goal);
}

/* A later solution comes only after a test, so that a hurried run finds none. Where one solution is
 * wanted, each disjunct but the last can fail. */
static void invent_disjunction(inventor *v, order o)
{
    const uint32_t count = 2 + dd_below(&v->random, 2);
    const bool often = (o.det & DD_SUCCEEDS_OFTEN) != 0;
    const uint8_t det = o.det & MULTI;
    o.det |= !often && dd_chance(&v->random, 50) ? DD_COMMITS : 0;
    const uint32_t goal = add_goal(v, o, GOAL_DISJUNCTION, count, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (!often) {
            invent_goal(v, part_of(v, o, goal, i, i + 1 < count ? SEMIDET : det));
        } else if (i == 0) {
            invent_goal(v, part_of(v, o, goal, i, o.depth < DEEPEST ? det : det & DET));
        } else {
            const bool is_nondet = o.depth < DEEPEST - 1 && dd_chance(&v->random, 30);
            invent_conjunction(v, part_of(v, o, goal, i, is_nondet ? NONDET : SEMIDET), true);
        }
    }
    end_goal(v, goal);
}

/* The last case may be one that fails, or one that throws and so is never taken. */
static void invent_switch(inventor *v, order o)
{
    const uint32_t count = 2 + dd_below(&v->random, 3);
    const bool can_fail = (o.det & DD_CANNOT_FAIL) == 0;
    const uint32_t is_complete = !can_fail || dd_chance(&v->random, 50);
    const uint32_t goal = add_goal(v, o, GOAL_SWITCH, count, (uint32_t[]){is_complete, count});
    const uint32_t roll = dd_below(&v->random, 100);
    v->x.behaviours[goal].odds = (uint8_t)(count - (roll < 10));
    for (uint32_t i = 0; i < count; i++) {
        if (i + 1 == count && roll < 10) {
            invent_primitive(v, part_of(v, o, goal, i, ERRONEOUS));
        } else if (i + 1 == count && roll < 30 && can_fail) {
            add_goal(v, part_of(v, o, goal, i, FAILURE), GOAL_DISJUNCTION, 0, &(uint32_t){0});
        } else {
            invent_goal(v, part_of(v, o, goal, i, i == 1 ? o.det & MULTI : as_strict_as(v, o.det)));
        }
        o.is_guarded = true;
    }
    end_goal(v, goal);
}

static void invent_if_then_else(inventor *v, order o)
{
    const uint32_t goal = add_goal(v, o, GOAL_IF_THEN_ELSE, 3, NULL);
    order then = o;
    if (dd_chance(&v->random, 65)) {
        invent_primitive(v, part_of(v, o, goal, 0, SEMIDET));
        then.is_guarded = true;
    } else {
        invent_goal(v, part_of(v, o, goal, 0, o.det & NONDET));
    }
    invent_goal(v, part_of(v, then, goal, 1, o.det & MULTI));
    invent_goal(v, part_of(v, o, goal, 2, as_strict_as(v, o.det)));
    end_goal(v, goal);
}

/* A scope cuts just if its goal has another determinism, so that goal may not change its own. */
static void invent_wrapper(inventor *v, order o)
{
    const bool negates = o.det == SEMIDET && dd_chance(&v->random, 50);
    const bool cuts = !negates && dd_chance(&v->random, 70);
    const uint8_t inner = (o.det & MULTI) | (cuts ? DD_SUCCEEDS_OFTEN : 0);
    const uint32_t goal =
        add_goal(v, o, negates ? GOAL_NEGATION : GOAL_SCOPE, 1, &(uint32_t){inner != o.det});
    const uint32_t first = v->x.procrep.used.goals;
    invent_goal(v, part_of(v, o, goal, 0, inner));
    v->x.procrep.goals[first].det = inner;
    end_goal(v, goal);
}

static void invent_leaf(inventor *v, order o)
{
    const bool often = (o.det & DD_SUCCEEDS_OFTEN) != 0;
    const bool may_call = o.is_guarded || row_of(v->proc) % 2 == 1;
    if (may_call && dd_chance(&v->random, often ? 85 : 65)) {
        invent_call(v, o);
    } else if (often) {
        invent_disjunction(v, o);
    } else if (o.det == DET && dd_chance(&v->random, 20)) {
        add_goal(v, o, GOAL_CONJUNCTION, 0, &(uint32_t){0});
    } else {
        invent_primitive(v, o);
    }
}

static void invent_goal(inventor *v, order o)
{
    const uint32_t roll = dd_below(&v->random, 100);
    if (o.depth >= DEEPEST || dd_chance(&v->random, 40U * o.depth)) {
        invent_leaf(v, o);
    } else if (roll < 30) {
        invent_conjunction(v, o, (o.det & DD_CANNOT_FAIL) == 0 && roll % 2 == 0);
    } else if (roll < 55) {
        invent_if_then_else(v, o);
    } else if (roll < 78) {
        invent_switch(v, o);
    } else if (roll < 89) {
        invent_disjunction(v, o);
    } else {
        invent_wrapper(v, o);
    }
}
/* NOLINTEND(misc-no-recursion) */

/* Main has many cases, so that even a small program has much to run. */
static void invent_main(inventor *v, order o)
{
    const uint32_t count = 8;
    const uint32_t goal = add_goal(v, o, GOAL_SWITCH, count, (uint32_t[]){true, count});
    v->x.behaviours[goal].odds = (uint8_t)count;
    for (uint32_t i = 0; i < count; i++) {
        order arm = part_of(v, o, goal, i, DET);
        arm.depth = 0;
        arm.is_guarded = i > 0;
        invent_goal(v, arm);
    }
    end_goal(v, goal);
}

static void invent_top_goal(inventor *v)
{
    const order o = {
        .parent = v->x.procrep.used.goals, .path = dd_bytes_of(""), .det = det_of(v->proc)};
    if (v->proc == DD_MAIN_BODY) {
        invent_main(v, o);
    } else if (v->proc < DD_FIRST_IN_ROWS) {
        invent_primitive(v, o);
    } else {
        invent_goal(v, o);
    }
}

static void invent_proc(inventor *v)
{
    static const uint32_t head[] = {2, 1, 1, 1, 2, 0, 1};
    dd_procrep *m = &v->x.procrep;
    v->ps = (dd_ps){
        .label = label_of(v, v->proc), .line = v->line = line_of(v->proc), .in_interface = 1};
    v->ps.file = dd_format_bytes(v->task, "%.*s.m", (int)v->ps.label.module.size,
                                 (const char *)v->ps.label.module.data);
    dd_body body = {.label = v->ps.label, .flags = DD_HAS_TABLE, .det = det_of(v->proc)};
    body.file = ref_to(v, v->ps.file);
    body.table = push_words(v, &(uint32_t){0}, 1);
    body.head = push_words(v, head, DD_COUNT_OF(head));
    body.goals.first = m->used.goals;
    invent_top_goal(v);
    body.goals.count = m->used.goals - body.goals.first;
    m->bodies[v->proc] = body;
    v->ps.sites = v->sites;
    v->ps.points = v->points;
    dd_store(v->task, v->x.profile, &(dd_record){.kind = DD_PS, .id = v->proc, .ps = v->ps});
}

static dd_module invent_module(inventor *v, uint32_t first, uint32_t end)
{
    v->strings = (dd_output){.task = v->task};
    ref_to(v, dd_bytes_of(""));
    ref_to(v, dd_bytes_of(DD_FIRST_STRING));
    for (v->proc = first; v->proc < end; v->proc++) {
        dd_tick(v->task, "inventing", v->proc, v->x.procrep.used.bodies);
        invent_proc(v);
    }
    return (dd_module){.name = v->ps.label.module,
                       .strings = dd_gathered(&v->strings),
                       .bodies = {first, end - first}};
}

dd_executable dd_invent_executable(dd_task *task, dd_profile *profile, uint32_t proc_count,
                                   const dd_recipe *recipe)
{
    inventor v = {
        .task = task,
        .x = {.profile = profile, .rows = (proc_count + 1 - DD_FIRST_IN_ROWS) / DD_ROW_LENGTH},
        .random = {recipe->program_seed}};
    dd_procrep *m = &v.x.procrep;
    m->dialect = recipe->procrep == DD_PROCREP_5B   ? DD_5B
                 : recipe->procrep == DD_PROCREP_5C ? DD_5C
                                                    : DD_6;
    m->used.bodies = proc_count + 1;
    m->used.modules = proc_count / MODULE_SIZE + 1;
    m->bodies = dd_alloc(task, m->used.bodies, sizeof *m->bodies);
    m->modules = dd_alloc(task, m->used.modules, sizeof *m->modules);
    dd_add_root_proc(task, profile);
    invent_module(&v, DD_BUILTIN_UNIFY, DD_MAIN_BODY);
    for (uint32_t i = 0; i < m->used.modules; i++) {
        m->modules[i] =
            invent_module(&v, i == 0 ? DD_MAIN_BODY : i * MODULE_SIZE,
                          (uint32_t)dd_min((size_t)(i + 1) * MODULE_SIZE, m->used.bodies));
    }
    return v.x;
}
