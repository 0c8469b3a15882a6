/* Writes the bytes of spec/procrep.md, and notes what they stand for. */
#include "generators/made_up_procrep.h"

#include <inttypes.h>
#include <stdio.h>

#include "reference/goal_tags.h"

enum {
    VARIABLES = 6,
    CHAIN_LENGTH = 62
};

typedef enum {
    EMPTY,
    BUILTIN = 2,
    UNIFY,
    OWN_FILE,
    OTHER_FILE,
    FIRST_NAME,
    STRINGS = FIRST_NAME + 2
} string;

static const char *const strings[STRINGS] = {
    "", "<too many variables>", "builtin", "unify", "m.m", "inlined.m", "X", "Ys"};

/* A compound goal that is being written. */
typedef struct {
    size_t goal;
    uint32_t children, written;
    uint8_t det;
    bool cuts;
} open_goal;

typedef struct {
    dd_random *random;
    buffer *file;
    bool is_version_6;
    made_body *body;
    string body_file;
    string variable_names[VARIABLES + 1];
    open_goal open[MOST_GOALS];
    size_t depth;
    size_t promised; /* The goals that are written or due. */
    bool is_chain;   /* The goals nest deeply. */
} writer;

static void put(writer *w, size_t value, size_t size)
{
    const uint8_t bytes[] = {(uint8_t)(value >> 24), (uint8_t)(value >> 16), (uint8_t)(value >> 8),
                             (uint8_t)value};
    append(w->file, (dd_bytes){bytes + sizeof bytes - size, size});
}

static void put_text(writer *w, dd_bytes text)
{
    put(w, text.size, 1);
    append(w->file, text);
}

static size_t offset_of(string wanted)
{
    size_t offset = 0;
    for (string each = EMPTY; each < wanted; each++) {
        offset += strlen(strings[each]) + 1;
    }
    return offset;
}

static void mention(writer *w, string s)
{
    if (w->body->goal_count == 0 || s == EMPTY) {
        return;
    }
    made_goal *goal = &w->body->goals[w->body->goal_count - 1];
    if (goal->mention_count < MOST_MENTIONS) {
        goal->mentions[goal->mention_count++] = strings[s];
    }
}

static void put_string(writer *w, string s)
{
    put(w, 2 * offset_of(s), 4);
    mention(w, s);
}

static string any_name(writer *w)
{
    return (string)(FIRST_NAME + dd_below(w->random, STRINGS - FIRST_NAME));
}

static void put_variable(writer *w)
{
    const uint32_t number = 1 + dd_below(w->random, VARIABLES);
    put(w, number, 1);
    mention(w, w->variable_names[number]);
}

static void put_variables(writer *w, bool are_optional)
{
    const uint32_t count = dd_below(w->random, 4);
    put(w, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        const bool is_absent = are_optional && dd_chance(w->random, 40);
        put(w, !is_absent, are_optional);
        if (!is_absent) {
            put_variable(w);
        }
    }
}

static void put_fields(writer *w, uint8_t tag)
{
    if (tag <= 13 || tag == 15 || tag == 16) {
        put_variable(w);
    }
    if (tag <= 10 || tag == 19) {
        put_string(w, any_name(w));
    } else if (tag <= 13) {
        put_variable(w);
        return;
    } else if (tag == 16) {
        put(w, dd_below(w->random, 300), 2);
    } else if (tag >= 17) {
        put_string(w, BUILTIN);
        put_string(w, UNIFY);
    }
    put_variables(w, tag == 9 || tag == 10);
}

static void put_atomic(writer *w, made_goal *goal)
{
    const string file = dd_chance(w->random, 30) ? OTHER_FILE : EMPTY;
    goal->file = strings[file != EMPTY ? file : w->body_file];
    goal->line = dd_chance(w->random, 25) ? 0 : 1 + dd_below(w->random, 500);
    put_fields(w, goal->tag);
    put_string(w, file);
    put(w, goal->line, 4);
    put_variables(w, false);
}

static void put_functors(writer *w)
{
    const uint32_t others = dd_streak(w->random, 40);
    for (uint32_t i = 0; i <= others; i++) {
        const uint32_t arity = dd_below(w->random, 4);
        put_string(w, any_name(w));
        put(w, arity, 2);
        put(w, others, i == 0 ? 4 : 0);
    }
}

static void put_compound(writer *w, uint8_t tag, open_goal *opened)
{
    opened->children = tag <= SWITCH ? dd_below(w->random, 4) : tag == IF_THEN_ELSE ? 3 : 1;
    w->promised += opened->children;
    opened->cuts = dd_chance(w->random, 50);
    if (tag == SWITCH) {
        const bool cannot_fail = dd_chance(w->random, 50);
        put(w, cannot_fail, 1);
        put_variable(w);
    }
    put(w, opened->cuts, tag == SCOPE);
    put(w, opened->children, tag <= SWITCH ? 4 : 0);
}

static void step_into(writer *w, open_goal *parent, made_goal *goal)
{
    static const char *const branches[] = {"?", "t", "e"};
    const made_goal *outer = &w->body->goals[parent->goal];
    const uint32_t nth = ++parent->written;
    const size_t length = strlen(outer->path);
    char *step = (char *)memcpy(goal->path, outer->path, length) + length;
    const size_t room = sizeof goal->path - length;
    if (outer->tag <= SWITCH) {
        snprintf(step, room, "%c%" PRIu32 "%s;", "cds"[outer->tag - 1], nth,
                 outer -> tag == SWITCH ? "-na" : "");
    } else if (outer->tag == IF_THEN_ELSE) {
        snprintf(step, room, "%s;", branches[nth - 1]);
    } else {
        snprintf(step, room, "%s;", outer->tag == NEGATION ? "~" : parent->cuts ? "q!" : "q");
    }
}

static uint8_t any_det(writer *w)
{
    static const uint8_t codes[] = {0, 2, 3, 4, 6, 7, 10, 14};
    return codes[dd_below(w->random, DD_COUNT_OF(codes))];
}

static uint8_t any_tag(writer *w)
{
    if (w->is_chain && w->promised < CHAIN_LENGTH) {
        return dd_chance(w->random, 50) ? NEGATION : SCOPE;
    }
    if (w->promised + 3 <= MOST_GOALS && dd_chance(w->random, w->depth < 2 ? 80 : 25)) {
        return (uint8_t)(CONJUNCTION + dd_below(w->random, SCOPE));
    }
    return (uint8_t)(FIRST_ATOMIC + dd_below(w->random, LAST_ATOMIC - FIRST_ATOMIC + 1));
}

static void open_next_goal(writer *w)
{
    open_goal opened = {.goal = w->body->goal_count++};
    made_goal *goal = &w->body->goals[opened.goal];
    if (w->depth > 0) {
        step_into(w, &w->open[w->depth - 1], goal);
        if (w->body->goals[w->open[w->depth - 1].goal].tag == SWITCH) {
            put_functors(w);
        }
    }
    goal->offset = w->file->size;
    goal->tag = any_tag(w);
    put(w, goal->tag, 1);
    if (goal->tag >= FIRST_ATOMIC) {
        put_atomic(w, goal);
    } else {
        put_compound(w, goal->tag, &opened);
    }
    opened.det = any_det(w);
    w->open[w->depth++] = opened;
}

static void put_goals(writer *w)
{
    w->promised = 1;
    w->is_chain = dd_chance(w->random, 3);
    open_next_goal(w);
    while (w->depth > 0) {
        const open_goal *inner = &w->open[w->depth - 1];
        if (inner->written < inner->children) {
            open_next_goal(w);
        } else {
            put(w, inner->det, 1);
            w->body->goals[inner->goal].end = w->body->goal_count;
            w->depth--;
        }
    }
}

/* The table lists some of the variables, in rotated order, and gives some of those no name. */
static void put_table(writer *w)
{
    const uint32_t count = dd_below(w->random, VARIABLES + 1);
    const uint32_t first = dd_below(w->random, VARIABLES);
    memset(w->variable_names, 0, sizeof w->variable_names);
    put(w, w->is_version_6 ? 2 : 0, 1);
    put(w, count, w->is_version_6 ? 1 : 4);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t number = 1 + (first + i) % VARIABLES;
        w->variable_names[number] = dd_chance(w->random, 80) ? any_name(w) : EMPTY;
        put(w, number, 1);
        put(w, 2 * offset_of(w->variable_names[number]), 4);
    }
}

static void put_head(writer *w)
{
    const uint32_t count = dd_below(w->random, 4);
    put(w, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        put_variable(w);
        put(w, dd_below(w->random, 3), 1);
        put(w, dd_below(w->random, 3), 1);
    }
}

static void put_body(writer *w)
{
    const dd_label *label = &w->body->label;
    const uint8_t det = any_det(w);
    put(w, 1, 1);
    put(w, DD_PREDICATE, 1);
    put_text(w, label->module);
    put_text(w, label->def_module);
    put_text(w, label->name);
    put(w, 0, 2);
    const size_t block = w->file->size;
    put(w, 0, 4);
    w->body_file = dd_chance(w->random, 90) ? OWN_FILE : EMPTY;
    put_string(w, w->body_file);
    put_table(w);
    put_head(w);
    put_goals(w);
    put(w, det, 1);
    w->file->data[block + 2] = (uint8_t)((w->file->size - block) >> 8);
    w->file->data[block + 3] = (uint8_t)(w->file->size - block);
}

static void put_module(writer *w, const char *module)
{
    const dd_bytes name = dd_bytes_of(module);
    w->body->label = (dd_label){.module = name, .def_module = name, .name = dd_bytes_of("p")};
    put(w, 1, 1);
    put_text(w, name);
    put(w, offset_of(STRINGS), 1);
    for (string each = EMPTY; each < STRINGS; each++) {
        append(w->file, (dd_bytes){(const uint8_t *)strings[each], strlen(strings[each]) + 1});
    }
    put(w, 0, w->is_version_6 ? 2 : 0);
    put_body(w);
    put(w, 0, 1);
}

void make_up_procrep(made_procrep *made, dd_random *random)
{
    memset(made, 0, sizeof *made);
    writer w = {.random = random, .file = &made->file, .is_version_6 = dd_chance(random, 50)};
    say(w.file, "Mercury deep profiler procrep version %d\n", w.is_version_6 ? 6 : 5);
    for (size_t i = 0; i < MADE_UP_BODIES; i++) {
        w.body = &made->bodies[i];
        put_module(&w, i == 0 ? "m" : "x.m");
    }
    put(&w, 0, 1);
}
