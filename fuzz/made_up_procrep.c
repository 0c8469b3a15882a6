/* Writes the bytes of spec/procrep.md and the text of their listing side by side. */
#include "made_up_procrep.h"

#include <stdio.h>

#include "base/text.h"
#include "goal_tags.h"
#include "reference/procrep.h"

enum {
    VARIABLES = 6,
    MOST_LEVELS_SHOWN = 60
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
    bool is_chain;   /* The goals nest deeper than a listing shows. */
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

static void put_string(writer *w, const char *lead, string s)
{
    put(w, 2 * offset_of(s), 4);
    say(&w->body->listing, "%s%s", lead, strings[s]);
}

static string any_name(writer *w)
{
    return (string)(FIRST_NAME + dd_below(w->random, STRINGS - FIRST_NAME));
}

static void put_variable(writer *w, const char *lead)
{
    const uint32_t number = 1 + dd_below(w->random, VARIABLES);
    const string name = w->variable_names[number];
    put(w, number, 1);
    say(&w->body->listing, "%s%s_%" PRIu32, lead, name != EMPTY ? strings[name] : "V", number);
}

static void put_variables(writer *w, const char *lead, bool are_optional)
{
    const uint32_t count = dd_below(w->random, 4);
    put(w, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        const bool is_absent = are_optional && dd_chance(w->random, 40);
        say(&w->body->listing, "%s%s%s", i == 0 ? lead : "", i == 0 ? "(" : ", ",
            is_absent ? "_" : "");
        put(w, !is_absent, are_optional);
        if (!is_absent) {
            put_variable(w, "");
        }
    }
    say(&w->body->listing, "%s", count > 0 ? ")" : "");
}

static void put_fields(writer *w, uint8_t tag)
{
    if (tag <= 13 || tag == 15 || tag == 16) {
        put_variable(w, " ");
    }
    if (tag <= 10 || tag == 19) {
        put_string(w, tag == 19 ? " " : " = ", any_name(w));
    } else if (tag <= 13) {
        put_variable(w, " = ");
        return;
    } else if (tag == 16) {
        const uint32_t method = dd_below(w->random, 300);
        put(w, method, 2);
        say(&w->body->listing, " #%" PRIu32, method);
    } else if (tag >= 17) {
        put_string(w, " ", BUILTIN);
        put_string(w, ".", UNIFY);
    }
    put_variables(w, "", tag == 9 || tag == 10);
}

static void put_atomic(writer *w, made_goal *goal)
{
    const string file = dd_chance(w->random, 30) ? OTHER_FILE : EMPTY;
    goal->file = strings[file != EMPTY ? file : w->body_file];
    goal->line = dd_chance(w->random, 25) ? 0 : 1 + dd_below(w->random, 500);
    put_fields(w, goal->tag);
    say(&w->body->listing, ", line %" PRIu32, goal->line);
    put_string(w, file != EMPTY ? " of " : "", file);
    put(w, goal->line, 4);
    put_variables(w, ", binds ", false);
}

static void put_functors(writer *w)
{
    const uint32_t others = dd_streak(w->random, 40);
    for (uint32_t i = 0; i <= others; i++) {
        const uint32_t arity = dd_below(w->random, 4);
        put_string(w, i == 0 ? "case " : ", ", any_name(w));
        put(w, arity, 2);
        put(w, others, i == 0 ? 4 : 0);
        say(&w->body->listing, "/%" PRIu32 "%s", arity, i == others ? ": " : "");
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
        put_variable(w, cannot_fail ? " on " : " that can fail, on ");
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

static uint8_t any_det(writer *w, const char **name)
{
    static const uint8_t codes[] = {0, 2, 3, 4, 6, 7, 10, 14};
    static const char *const names[] = {"failure", "semidet", "nondet",    "erroneous",
                                        "det",     "multi",   "cc_nondet", "cc_multi"};
    const uint32_t choice = dd_below(w->random, DD_COUNT_OF(codes));
    *name = names[choice];
    return codes[choice];
}

static uint8_t any_tag(writer *w)
{
    if (w->is_chain && w->promised < MOST_LEVELS_SHOWN + 2) {
        return dd_chance(w->random, 50) ? NEGATION : SCOPE;
    }
    if (w->promised + 3 <= MOST_GOALS && dd_chance(w->random, w->depth < 2 ? 80 : 25)) {
        return (uint8_t)(CONJUNCTION + dd_below(w->random, SCOPE));
    }
    return (uint8_t)(FIRST_ATOMIC + dd_below(w->random, LAST_ATOMIC - FIRST_ATOMIC + 1));
}

static void say_path(writer *w, const char *path)
{
    for (size_t level = w->depth; level > MOST_LEVELS_SHOWN; level--) {
        path += strcspn(path, ";") + 1;
    }
    say(&w->body->listing, "  [%s", w->depth > MOST_LEVELS_SHOWN ? "...;" : "");
    append(&w->body->listing, dd_bytes_of(path));
    say(&w->body->listing, "]\n");
}

/* A goal's line starts with the offset of its tag, though the functors of its case come first. */
static void open_next_goal(writer *w)
{
    buffer *listing = &w->body->listing;
    open_goal opened = {.goal = w->body->goal_count++};
    made_goal *goal = &w->body->goals[opened.goal];
    const size_t line_start = listing->size;
    say(listing, "%12s%*s", "", 2 * (int)dd_min(w->depth, MOST_LEVELS_SHOWN), "");
    if (w->depth > 0) {
        step_into(w, &w->open[w->depth - 1], goal);
        if (w->body->goals[w->open[w->depth - 1].goal].tag == SWITCH) {
            put_functors(w);
        }
    }
    char offset[24];
    snprintf(offset, sizeof offset, "%08zx", w->file->size);
    memcpy(listing->data + line_start, offset, 8);
    goal->tag = any_tag(w);
    put(w, goal->tag, 1);
    say(listing, "%s", ref_goal_names[goal->tag]);
    if (goal->tag >= FIRST_ATOMIC) {
        put_atomic(w, goal);
    } else {
        put_compound(w, goal->tag, &opened);
    }
    const char *det = NULL;
    opened.det = any_det(w, &det);
    say(listing, ", %s", det);
    say_path(w, goal->path);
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
    static const char *const insts[] = {"free", "ground", "other"};
    const uint32_t count = dd_below(w->random, 4);
    put(w, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        put_variable(w, i == 0 ? ", head " : ", ");
        for (int side = 0; side < 2; side++) {
            const uint32_t inst = dd_below(w->random, DD_COUNT_OF(insts));
            put(w, inst, 1);
            say(&w->body->listing, "%s%s", side == 0 ? " " : ">>", insts[inst]);
        }
    }
    say(&w->body->listing, "\n");
}

static void put_body(writer *w, const char *module)
{
    const dd_label *label = &w->body->label;
    const char *det_name = NULL;
    const uint8_t det = any_det(w, &det_name);
    put(w, 1, 1);
    say(&w->body->listing, "%08zx  %s.p/0-0 is %s", w->file->size, module, det_name);
    put(w, DD_PREDICATE, 1);
    put_text(w, label->module);
    put_text(w, label->def_module);
    put_text(w, label->name);
    put(w, 0, 2);
    const size_t block = w->file->size;
    put(w, 0, 4);
    w->body_file = dd_chance(w->random, 90) ? OWN_FILE : EMPTY;
    put_string(w, ", file ", w->body_file);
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
    say(&w->body->module_line,
        "%08zx  module %s: dialect %s, 1 procedures, %zu bytes of strings, 0 types\n",
        w->file->size, module, w->is_version_6 ? "6" : "5c", offset_of(STRINGS));
    put_text(w, name);
    put(w, offset_of(STRINGS), 1);
    for (string each = EMPTY; each < STRINGS; each++) {
        append(w->file, (dd_bytes){(const uint8_t *)strings[each], strlen(strings[each]) + 1});
    }
    put(w, 0, w->is_version_6 ? 2 : 0);
    put_body(w, module);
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

void free_made_procrep(made_procrep *made)
{
    free(made->file.data);
    for (size_t i = 0; i < MADE_UP_BODIES; i++) {
        free(made->bodies[i].module_line.data);
        free(made->bodies[i].listing.data);
    }
}
