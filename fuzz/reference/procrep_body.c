/* The production `body` of spec/procrep.md. */
#include "procrep.h"

#include <string.h>

enum {
    SWITCH = 3,
    LAST_GOAL = 19,
    MOST_NESTING = 100000
};

typedef struct {
    ref_reader *in;
    const ref_module *module;
    size_t variable_size;
} body_reader;

bool ref_names_string(ref_dialect dialect, ref_string table, uint64_t sref)
{
    const bool is_template = dialect >= DIALECT_5C && sref % 2 == 1;
    const uint64_t offset = is_template ? sref / 65536 : dialect >= DIALECT_5C ? sref / 2 : sref;
    const uint64_t kind = is_template ? sref / 2 % 32 : 0;
    if (kind == 0 || kind == 3 || kind == 4) {
        return offset == 0 || (offset < table.size && table.bytes[offset - 1] == 0);
    }
    return kind <= 5 && offset == 0;
}

void ref_read_sref(ref_reader *in, const ref_module *module)
{
    const size_t start = in->at;
    const uint64_t sref = ref_read_big_endian(in, "string reference", 4);
    if (!ref_names_string(module->dialect, module->strings, sref)) {
        ref_fail(in, "bad-string-ref", start);
    }
}

void ref_read_type_ref(ref_reader *in, uint64_t type_count)
{
    const size_t start = in->at;
    const uint64_t index = ref_read_num(in, "type reference");
    if (index >= type_count) {
        ref_fail(in, "bad-type-ref", start);
    }
}

ref_reader ref_read_block(ref_reader *in)
{
    const size_t start = in->at;
    const uint64_t size = ref_read_big_endian(in, "block", 4);
    const size_t content = size < 4 ? (size_t)ref_fail(in, "bad-block-size", start)
                                    : ref_backed(in, start, size - 4, 1);
    in->at += content;
    return (ref_reader){
        .profile = in->profile, .data = in->data, .at = in->at - content, .end = in->at};
}

static uint64_t read_cnt(const body_reader *b, const char *field)
{
    return ref_read_big_endian(b->in, field, b->module->dialect == DIALECT_5A ? 2 : 4);
}

static size_t read_length(const body_reader *b)
{
    const size_t start = b->in->at;
    return ref_backed(b->in, start, read_cnt(b, "list"), 1);
}

static uint64_t read_var(const body_reader *b)
{
    const size_t start = b->in->at;
    const uint64_t var = b->module->dialect == DIALECT_5A && b->variable_size == 1
                             ? ref_read_u8(b->in, "variable", UINT8_MAX, NULL)
                             : ref_read_big_endian(b->in, "variable", b->variable_size);
    return var != 0 ? var : ref_fail(b->in, "bad-variable", start);
}

static uint8_t read_flag(const body_reader *b)
{
    return ref_read_u8(b->in, "flag", 1, "bad-kind");
}

static void read_vars(const body_reader *b, bool optional)
{
    for (size_t left = read_length(b); left > 0; left--) {
        if (!optional || read_flag(b) == 1) {
            read_var(b);
        }
    }
}

static uint8_t read_det(ref_reader *in)
{
    const uint8_t det = ref_read_u8(in, "determinism", 14, "bad-kind");
    static const uint8_t dets[] = {0, 2, 3, 4, 6, 7, 10, 14};
    return memchr(dets, det, sizeof dets) != NULL ? det
                                                  : (uint8_t)ref_fail(in, "bad-kind", in->at - 1);
}

static void read_functor(const body_reader *b)
{
    ref_read_sref(b->in, b->module);
    ref_read_big_endian(b->in, "arity", 2);
}

static void read_fields(const body_reader *b, const char *letters, ref_goal *goal)
{
    for (const char *c = letters; *c != '\0'; c++) {
        if (*c == 'v') {
            read_var(b);
        } else if (*c == 's') {
            ref_read_sref(b->in, b->module);
        } else if (*c == '*' || *c == '?') {
            read_vars(b, *c == '?');
        } else if (*c == 'm') {
            ref_read_big_endian(b->in, "method number", 2);
        } else if (*c == 'f') {
            goal->flag = read_flag(b);
        } else if (*c == 'l') {
            goal->line = read_cnt(b, "line number");
        } else {
            goal->subgoals_left = *c == 'n' ? read_length(b) : (size_t)(*c - '0');
        }
    }
}

/* Reads a goal up to its first subgoal. */
static void start_goal(const body_reader *b, ref_body *body, size_t parent)
{
    /* The letters are those of var, sref, method, flag and line. '*' is a list of variables, and
     * '?' one in which they may be absent. A digit or 'n' gives the number of subgoals. */
    static const char *const fields[LAST_GOAL + 1] = {"",    "n",   "n",   "fvn", "3",   "1",  "f1",
                                                      "vs*", "vs*", "vs?", "vs?", "vv",  "vv", "vv",
                                                      "*",   "v*",  "vm*", "ss*", "ss*", "s*"};
    ref_goal goal = {.offset = b->in->at, .parent = parent};
    goal.tag = ref_read_u8(b->in, "kind of goal", LAST_GOAL, "bad-kind");
    if (goal.tag == 0) {
        ref_fail(b->in, "bad-kind", goal.offset);
    }
    read_fields(b, fields[goal.tag], &goal);
    read_fields(b, goal.tag >= 7 ? "sl*" : "", &goal);
    body->goals = reference_grow(b->in->profile, body->goals, body->goal_count, sizeof goal);
    body->goals[body->goal_count++] = goal;
}

static void read_goals(const body_reader *b, ref_body *body)
{
    start_goal(b, body, 0);
    for (size_t open = 0, depth = 1; depth > 0 && !ref_failed(b->in);) {
        ref_goal *goal = &body->goals[open];
        if (goal->subgoals_left == 0) {
            goal->det = read_det(b->in);
            open = goal->parent;
            if (--depth > 0) {
                body->goals[open].last_det = goal->det;
            }
        } else if (depth++ == MOST_NESTING) {
            ref_fail(b->in, "over-limit", b->in->at);
        } else {
            goal->subgoals_left--;
            if (goal->tag == SWITCH) {
                read_functor(b);
                for (size_t left = read_length(b); left > 0; left--) {
                    read_functor(b);
                }
            }
            start_goal(b, body, open);
            open = body->goal_count - 1;
        }
    }
}

static void read_variables(body_reader *b, ref_body *body)
{
    const ref_dialect dialect = b->module->dialect;
    const unsigned flags = dialect == DIALECT_6
                               ? ref_read_u8(b->in, "flags byte", 11, "bad-kind")
                               : 2U + 4U * ref_read_u8(b->in, "width of variables",
                                                       dialect == DIALECT_5A ? 1 : 2, "bad-kind");
    if (flags % 4 == 1) {
        ref_fail(b->in, "bad-kind", b->in->at - 1);
    }
    b->variable_size = (size_t)1 << flags / 4;
    const size_t count = dialect != DIALECT_6 ? read_length(b)
                         : flags % 4 >= 2     ? ref_read_count(b->in, "list", 1)
                                              : 0;
    body->named = (ref_numbers){reference_allocate(b->in->profile, count, sizeof(uint64_t)), count};
    for (size_t i = 0; i < count; i++) {
        body->named.items[i] = read_var(b);
        ref_read_sref(b->in, b->module);
        if (flags % 2 == 1) {
            ref_read_type_ref(b->in, b->module->type_count);
        }
    }
}

void ref_read_body(ref_reader *in, const ref_module *module, ref_body *body)
{
    body_reader b = {in, module, 1};
    ref_read_sref(in, module);
    read_variables(&b, body);
    for (size_t left = read_length(&b); left > 0; left--) {
        read_var(&b);
        ref_read_u8(in, "inst", 2, "bad-kind");
        ref_read_u8(in, "inst", 2, "bad-kind");
    }
    read_goals(&b, body);
    body->det = read_det(in);
}
