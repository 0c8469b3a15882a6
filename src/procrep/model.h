/* A procrep in flat arrays. It keeps each table, reference and order as it was read. */
#ifndef DD_PROCREP_MODEL_H
#define DD_PROCREP_MODEL_H

#include "base/output.h"
#include "data/model.h"

/* 6a to 6c differ only within type tables, which are kept as bytes. */
typedef enum {
    DD_5A,
    DD_5B,
    DD_5C,
    DD_6,
} dd_dialect;

enum {
    GOAL_CONJUNCTION = 1,
    GOAL_DISJUNCTION,
    GOAL_SWITCH,
    GOAL_IF_THEN_ELSE,
    GOAL_NEGATION,
    GOAL_SCOPE,
    GOAL_FOREIGN = 14,
    GOAL_HIGHER_ORDER,
    GOAL_METHOD,
    GOAL_CALL,
    GOAL_LAST = 19,
};

/* Fields are stored as words, and spelled as these letters say:
 *   f a flag     v a variable    o a variable, or 0 for an absent one    s a string    t a type
 *   a an arity   m a method      i an inst     l a line     n a count of subgoals
 * A capital is a list: a count, and that many items, whose letters dd_item_of gives. */
typedef struct {
    const char *name;
    const char *fields;
    const char *steps; /* The letters of the steps to its subgoals, in a goal path. */
    uint8_t children;  /* If this is 0 for a compound goal, its last field has the count. */
} dd_goal_kind;

extern const dd_goal_kind dd_goal_kinds[GOAL_LAST + 1];

/* The fields that stand before each case of a switch. */
#define DD_CASE_FIELDS "saF"

/* The bits of a determinism. A committed choice, such as cc_multi, succeeds at most once. */
enum {
    DD_SUCCEEDS_OFTEN = 1,
    DD_CAN_SUCCEED = 2,
    DD_CANNOT_FAIL = 4,
    DD_COMMITS = 8,
};

/* A determinism's name, or NULL for a byte that is none. */
const char *dd_det_name(uint8_t det);

typedef struct {
    size_t offset;
    uint32_t parent; /* A body's top goal is its own parent. */
    uint32_t nth;    /* Its position among its parent's goals, from 0. */
    uint32_t children;
    uint32_t functors; /* For a case, the index in `words` of its functors. */
    uint32_t fields;   /* The index in `words` of its fields. */
    uint8_t tag;
    uint8_t det;
} dd_goal;

enum {
    DD_TYPED_TABLE = 1,
    DD_HAS_TABLE = 2,
    DD_WIDTH_SHIFT = 2,
    DD_TABLE_WORDS = 3, /* A variable, its name and its type. */
    DD_HEAD_WORDS = 3,  /* A variable, and its insts before and after. */
    DD_LONGEST_EXPANSION = 256,
};

typedef struct {
    dd_label label;
    size_t offset; /* Of the label, which follows a marker of one byte. */
    size_t block;
    size_t end;
    uint32_t module;
    uint32_t file;
    uint32_t table; /* Like `head`, the index in `words` of a list. */
    uint32_t head;
    dd_run goals;  /* In file order, so each comes before those within it. */
    uint8_t flags; /* As version 6 has them. */
    uint8_t det;
} dd_body;

/* A table of version 6. */
typedef struct {
    uint64_t count;
    dd_bytes bytes;
} dd_kept_table;

typedef struct {
    dd_bytes name;
    size_t offset; /* Likewise, of the name. */
    size_t end;
    dd_bytes strings;
    dd_kept_table oisu;
    dd_kept_table types;
    dd_run bodies;
} dd_module;

typedef struct {
    dd_dialect dialect;
    dd_module *modules;
    dd_body *bodies;
    dd_goal *goals;
    uint32_t *words;
    struct {
        uint32_t modules, bodies, goals, words;
    } used;
} dd_procrep;

static inline bool dd_is_atomic(const dd_goal *goal)
{
    return goal->tag > GOAL_SCOPE;
}

/* Whether a goal always has a call site. Foreign code has one only if it may call back. */
static inline bool dd_is_call(const dd_goal *goal)
{
    return goal->tag >= GOAL_HIGHER_ORDER && goal->tag <= GOAL_CALL;
}

static inline bool dd_succeeds_often(const dd_goal *goal)
{
    return (goal->det & DD_SUCCEEDS_OFTEN) != 0;
}

/* Whether a goal is the last part of another, which then ends where it does. */
static inline bool dd_is_last_part(const dd_procrep *procrep, uint32_t goal)
{
    const dd_goal *g = &procrep->goals[goal];
    return g->parent != goal && g->nth + 1 == procrep->goals[g->parent].children;
}

static inline size_t dd_variable_size(uint8_t flags)
{
    return (size_t)1 << (flags >> DD_WIDTH_SHIFT);
}

/* The letters of one item of a list, or "" if `letter` is no list. */
DD_INLINE const char *dd_item_of(char letter)
{
    /* The last three are a case's further functors, a body's table, and its head. */
    return letter == 'V'   ? "v"
           : letter == 'O' ? "o"
           : letter == 'F' ? "sa"
           : letter == 'T' ? "vst"
           : letter == 'H' ? "vii"
                           : "";
}

/* Returns how many words the field at `words` takes, given the letter that describes it. */
static inline size_t dd_field_size(char letter, const uint32_t *words)
{
    return 1 + *words * strlen(dd_item_of(letter));
}

/* An atomic goal's last fields: its file, its line, and the variables that it binds. */
const uint32_t *dd_tail_of(const dd_procrep *procrep, const dd_goal *goal);

static inline bool dd_has_line(const dd_procrep *procrep, uint32_t goal)
{
    return dd_is_atomic(&procrep->goals[goal]) &&
           dd_tail_of(procrep, &procrep->goals[goal])[1] != 0;
}

enum {
    DD_MOST_SHOWN_STEPS = 60 /* So that the paths of all goals do not grow as a square. */
};

typedef struct {
    char text[DD_MOST_SHOWN_STEPS * sizeof "s4294967295-na;"];
    uint32_t steps;
} dd_path_text;

/* A goal's path, or "...;" and its last steps. A switch step reads "sN-na;", since a procrep does
 * not say how many functors a type has. */
dd_path_text dd_path_to(const dd_procrep *procrep, uint32_t goal);

/* Lets a procrep outlive its task, until it is freed. */
void dd_keep_procrep(dd_procrep *procrep);
void dd_procrep_free(dd_procrep *procrep);

/* strings.c: a module's string table, and references into it. */

/* This follows the empty string in every table. */
#define DD_FIRST_STRING "<too many variables>"

/* Returns the offset of a table's first wrong byte, its size if it ends too soon, or SIZE_MAX if it
 * is sound. */
size_t dd_flaw_in_strings(dd_bytes table);

/* Whether `ref` names a string of the table, which must be sound. */
bool dd_is_string_ref(dd_dialect dialect, dd_bytes table, uint32_t ref);

/* Where the string starts that a reference names or is made from; 0 if there is none. */
size_t dd_offset_in_ref(dd_dialect dialect, uint32_t ref);

/* The same reference, for a table in which its string has moved to `offset`. */
uint32_t dd_moved_ref(dd_dialect dialect, uint32_t ref, uint32_t offset);

/* The text that a reference stands for. A long string is cut, since many goals may refer to it and
 * each would pay for its length. */
typedef struct {
    char text[DD_LONGEST_EXPANSION + 1];
} dd_expansion;

dd_expansion dd_expand_string_ref(dd_dialect dialect, dd_bytes table, uint32_t ref);

/* An atomic goal's file, which is its body's unless it names one. */
dd_expansion dd_file_of_goal(const dd_procrep *procrep, const dd_body *body, const dd_goal *goal);

/* writer.c */
void dd_append_procrep(dd_output *out, const dd_procrep *procrep);

void dd_append_block_of(dd_output *out, const dd_procrep *procrep, const dd_body *body);

#endif
