/* A body's variables and goals. Goals nest without recursion: each knows its parent. */
#include "deepdata/procrep.h"
#include "procrep/decoder.h"

DD_INLINE void push(dd_procrep_decoder *d, uint32_t word)
{
    dd_procrep *m = &d->model;
    const dd_run run = dd_take_run(d->log->task, &m->used.words, 1);
    m->words = dd_grow(d->log->task, m->words, m->used.words, sizeof *m->words);
    m->words[run.first] = word;
}

dd_bytes dd_read_block(dd_cursor *c)
{
    const size_t offset = dd_offset(c);
    const uint32_t size = dd_read_big_endian(c, FIELD_BLOCK, DD_BLOCK_SIZE_BYTES);
    if (size < DD_BLOCK_SIZE_BYTES) {
        dd_fail(c, DD_BAD_BLOCK_SIZE, FIELD_BLOCK, offset, size, 0);
    }
    const dd_bytes contents =
        dd_read_bytes(c, FIELD_BLOCK, offset, c->failed ? 0 : size - DD_BLOCK_SIZE_BYTES);
    if (!c->failed) {
        c->tracer->see(c->tracer->context,
                       &(dd_span){FIELD_BLOCK, DD_FIXED, {offset, DD_BLOCK_SIZE_BYTES}, size});
    }
    return contents;
}

/* Such a field has only one spelling, so nothing but an observer needs to hear of it. */
static uint32_t read_fixed(const dd_procrep_decoder *d, dd_cursor *c, dd_field field, size_t size)
{
    const size_t offset = dd_offset(c);
    const uint32_t value = dd_read_big_endian(c, field, size);
    return d->observer == NULL ? value : (uint32_t)dd_trace(c, field, DD_FIXED, offset, value);
}

uint32_t dd_read_string_ref(const dd_procrep_decoder *d, dd_cursor *c)
{
    const size_t offset = dd_offset(c);
    const uint32_t ref = read_fixed(d, c, FIELD_STRING_REF, 4);
    return dd_is_string_ref(d->model.dialect, d->module->strings, ref)
               ? ref
               : (uint32_t)dd_fail(c, DD_BAD_STRING_REF, FIELD_STRING_REF, offset, ref, 0);
}

uint32_t dd_read_type_ref(dd_cursor *c, uint64_t type_count)
{
    const size_t offset = dd_offset(c);
    const uint64_t ref = dd_read_number(c, FIELD_TYPE_REF);
    return (uint32_t)(ref < type_count
                          ? ref
                          : dd_fail(c, DD_BAD_TYPE_REF, FIELD_TYPE_REF, offset, ref, type_count));
}

static uint32_t read_variable(dd_procrep_decoder *d, dd_cursor *c)
{
    const size_t offset = dd_offset(c);
    const size_t size = dd_variable_size(d->flags);
    const uint32_t number = size == 1 && d->model.dialect == DD_5A
                                ? dd_read_byte(c, FIELD_VARIABLE, UINT8_MAX, DD_BAD_ID)
                            : size == 1 ? read_fixed(d, c, FIELD_VARIABLE, 1)
                                        : read_fixed(d, c, FIELD_VARIABLE, size);
    return number != 0 ? number
                       : (uint32_t)dd_fail(c, DD_BAD_VARIABLE, FIELD_VARIABLE, offset, 0, 0);
}

static uint32_t read_wide_count(dd_procrep_decoder *d, dd_cursor *c, dd_field field)
{
    return d->model.dialect == DD_5A ? read_fixed(d, c, field, 2) : read_fixed(d, c, field, 4);
}

static uint32_t read_length(dd_procrep_decoder *d, dd_cursor *c)
{
    const size_t offset = dd_offset(c);
    return (uint32_t)dd_backed_count(c, FIELD_LIST, offset, read_wide_count(d, c, FIELD_LIST), 1);
}

static uint8_t read_det(dd_cursor *c)
{
    const size_t offset = dd_offset(c);
    const uint8_t det = dd_read_byte(c, FIELD_DET, UINT8_MAX, DD_BAD_KIND);
    return dd_det_name(det) != NULL ? det
                                    : (uint8_t)dd_fail(c, DD_BAD_KIND, FIELD_DET, offset, det, 0);
}

static uint32_t read_table_length(dd_procrep_decoder *d, dd_cursor *c)
{
    if (d->model.dialect != DD_6) {
        return read_length(d, c);
    }
    return d->flags & DD_HAS_TABLE ? (uint32_t)dd_read_count(c, FIELD_LIST, 1) : 0;
}

/* Reads the field that `letter` describes. Of a list, it reads only the count. */
static uint32_t read_word(dd_procrep_decoder *d, dd_cursor *c, char letter)
{
    switch (letter) {
    case 'f':
        return dd_read_byte(c, FIELD_FLAG, 1, DD_BAD_KIND);
    case 'v':
        return read_variable(d, c);
    case 'o':
        return dd_read_byte(c, FIELD_FLAG, 1, DD_BAD_KIND) != 0 ? read_variable(d, c) : 0;
    case 's':
        return dd_read_string_ref(d, c);
    case 't':
        return d->flags & DD_TYPED_TABLE ? dd_read_type_ref(c, d->module->types.count) : 0;
    case 'a':
        return read_fixed(d, c, FIELD_ARITY, 2);
    case 'm':
        return read_fixed(d, c, FIELD_METHOD, 2);
    case 'i':
        return dd_read_byte(c, FIELD_INST, 2, DD_BAD_KIND);
    case 'l':
        return read_wide_count(d, c, FIELD_LINE);
    case 'T':
        return read_table_length(d, c);
    default:
        return read_length(d, c);
    }
}

static void read_items(dd_procrep_decoder *d, dd_cursor *c, const char *item, uint32_t count)
{
    for (uint32_t i = 0; i < count && !c->failed; i++) {
        for (const char *letter = item; *letter != '\0'; letter++) {
            push(d, read_word(d, c, *letter));
        }
    }
}

/* Reads the fields that `letters` describe, and returns the index of their first word. */
static uint32_t read_fields(dd_procrep_decoder *d, dd_cursor *c, const char *letters)
{
    const uint32_t first = d->model.used.words;
    for (; *letters != '\0'; letters++) {
        const uint32_t word = read_word(d, c, *letters);
        const char *item = dd_item_of(*letters);
        push(d, word);
        if (*letters == 'V') {
            read_items(d, c, dd_item_of('V'), word); /* The usual list gets a copy of its own. */
        } else if (*item != '\0') {
            read_items(d, c, item, word);
        }
    }
    return first;
}

/* Reads a goal as far as its first subgoal, and returns the goal's index. */
static uint32_t open_goal(dd_procrep_decoder *d, dd_cursor *c, uint32_t parent, uint32_t nth,
                          bool is_case)
{
    dd_procrep *m = &d->model;
    dd_goal goal = {.parent = parent, .nth = nth};
    goal.functors = is_case ? read_fields(d, c, DD_CASE_FIELDS) : m->used.words;
    goal.offset = dd_offset(c);
    goal.tag = dd_read_byte(c, FIELD_GOAL, GOAL_LAST, DD_BAD_KIND);
    if (goal.tag == 0) {
        dd_fail(c, DD_BAD_KIND, FIELD_GOAL, goal.offset, 0, GOAL_LAST);
    } else {
        const dd_goal_kind *kind = &dd_goal_kinds[goal.tag];
        goal.fields = read_fields(d, c, kind->fields);
        goal.children = kind->children > 0 || dd_is_atomic(&goal) ? kind->children
                                                                  : m->words[m->used.words - 1];
    }
    const dd_run run = dd_take_run(d->log->task, &m->used.goals, 1);
    m->goals = dd_grow(d->log->task, m->goals, m->used.goals, sizeof *m->goals);
    m->goals[run.first] = goal;
    return run.first;
}

static void read_goals(dd_procrep_decoder *d, dd_cursor *c)
{
    uint32_t open = open_goal(d, c, d->model.used.goals, 0, false);
    uint32_t done = 0; /* How many subgoals of the open goal have been read. */
    for (size_t depth = 1; depth > 0 && !c->failed;) {
        dd_goal *goal = &d->model.goals[open];
        if (done == goal->children) {
            goal->det = read_det(c);
            done = goal->nth + 1;
            open = goal->parent;
            depth--;
        } else if (++depth > DD_MAX_NESTING) {
            dd_fail(c, DD_OVER_LIMIT, FIELD_NESTING, dd_offset(c), depth, DD_MAX_NESTING);
        } else {
            open = open_goal(d, c, open, done, goal->tag == GOAL_SWITCH);
            done = 0;
        }
    }
}

static uint8_t read_flags(dd_procrep_decoder *d, dd_cursor *c)
{
    if (d->model.dialect != DD_6) {
        const uint8_t width =
            dd_read_byte(c, FIELD_WIDTH, d->model.dialect == DD_5A ? 1 : 2, DD_BAD_KIND);
        return (uint8_t)(width << DD_WIDTH_SHIFT | DD_HAS_TABLE);
    }
    const size_t offset = dd_offset(c);
    const uint8_t flags = dd_read_byte(c, FIELD_TABLE_FLAGS, 11, DD_BAD_KIND);
    return (flags & (DD_HAS_TABLE | DD_TYPED_TABLE)) != DD_TYPED_TABLE
               ? flags
               : (uint8_t)dd_fail(c, DD_BAD_KIND, FIELD_TABLE_FLAGS, offset, flags, 11);
}

/* This is most of a procrep's time, so it is one piece of code with a cursor of its own. */
DD_FLATTEN size_t dd_read_body(dd_procrep_decoder *d, dd_body *body, dd_cursor cursor)
{
    dd_cursor *c = &cursor;
    body->file = dd_read_string_ref(d, c);
    body->flags = d->flags = read_flags(d, c);
    body->table = read_fields(d, c, "T");
    body->head = read_fields(d, c, "H");
    body->goals.first = d->model.used.goals;
    read_goals(d, c);
    body->goals.count = d->model.used.goals - body->goals.first;
    body->det = read_det(c);
    return c->failed ? 0 : dd_offset(c);
}
