/* What is wrong with a file, as data. */
#ifndef DEEPDATA_FINDINGS_H
#define DEEPDATA_FINDINGS_H

#include "base.h"

typedef enum {
    DD_NOTE,    /* Only informs. */
    DD_WARNING, /* Suspect, or healthy but fatal to mdprof. */
    DD_ERROR,   /* Cannot occur in a healthy file. */
} dd_severity;

/* spec/rules.md defines each code. A code keeps its number, so a new one is added at the end. A
 * later library may report a code that this header lacks; dd_describe knows it. */
typedef enum {
    /* What the file is. */
    DD_EMPTY_FILE,
    DD_COMPRESSED,
    DD_CRLF,
    DD_WRONG_FILE,
    DD_OLD_VERSION,
    DD_NEW_VERSION,
    DD_NOT_A_PROFILE,
    DD_OVER_LIMIT,
    /* What happened to it. */
    DD_WRITER_INTERRUPTED,
    DD_TRUNCATED,
    DD_MISSING_BYTES,
    DD_ZEROED_BYTES,
    DD_GARBLED_BYTES,
    DD_BAD_COMPRESSION,
    DD_JOINED_FILES,
    DD_MIXED_PROFILES,
    DD_DATA_AFTER_END,
    DD_WRONG_LAYOUT,
    /* Single fields. */
    DD_BAD_TAG,
    DD_BAD_KIND,
    DD_NUMBER_TOO_LARGE,
    DD_COUNT_TOO_LARGE,
    DD_BAD_FLAGS,
    DD_BAD_MASK,
    DD_COUNTER_RANGE,
    DD_NUL_IN_STRING,
    DD_BAD_NAME,
    DD_BAD_GOAL_PATH,
    DD_BAD_INTERFACE_FLAG,
    DD_BAD_COVERAGE_TYPE,
    DD_DUPLICATE_COVERAGE_POINT,
    /* Ids. */
    DD_TABLE_SIZE,
    DD_BAD_ID,
    DD_DUPLICATE_ID,
    DD_UNDEFINED_ID,
    DD_UNWRITTEN_PROCS,
    DD_SHARED_CSD,
    DD_UNOWNED_CSD,
    DD_SHARED_CSS,
    DD_UNOWNED_CSS,
    /* The graph and its numbers. */
    DD_SLOT_COUNT_MISMATCH,
    DD_SLOT_KIND_MISMATCH,
    DD_COVERAGE_COUNT_MISMATCH,
    DD_CALLEE_MISMATCH,
    DD_BAD_ROOT,
    DD_ROOT_CALLED,
    DD_UNREACHABLE,
    DD_CLIQUE_ENTRIES,
    DD_CALLS_MISMATCH,
    DD_CALL_SEQS_SUM,
    DD_QUANTA_SUM,
    /* Only in a procrep. */
    DD_BAD_BLOCK_SIZE,
    DD_BAD_STRING_TABLE,
    DD_BAD_STRING_REF,
    DD_BAD_TYPE_TABLE,
    DD_BAD_TYPE_REF,
    DD_BAD_VARIABLE,
    DD_DUPLICATE_NAME,
    DD_ANOTHER_BUILD,
    /* From other operations than validation. */
    DD_AMBIGUOUS_ORDER,
    /* Warnings and notes. */
    DD_PADDED_NUMBER,
    DD_ZERO_COUNTER,
    DD_END_TOKEN,
    DD_ZERO_TICKS,
    DD_WORDS_WITHOUT_ALLOCS,
    DD_ZERO_CALLS,
    DD_DUPLICATE_LABEL,
    DD_NOT_UTF8,
    DD_STATIC_COVERAGE,
    DD_INITIALISE_LABEL,
    DD_PLACEHOLDERS,
    DD_UNREADABLE_TABLE,
    DD_ODD_PROCREP,
    DD_COUNTER_WRAPPED,
    /* Later additions, of any kind. */
    DD_DAMAGED_START,
    DD_TEXT_CONVERSION,
    DD_FLOW_MISMATCH,
    DD_DUPLICATE_GOAL_PATH,
    DD_OPEN_CALLS,
    DD_DONOR_MISMATCH,

    /* This value never changes. Every code, present or future, is below it, so it can size an array
     * that is indexed by code. It also stands for "no code". */
    DD_CODE_COUNT = 256
} dd_code;

typedef struct {
    const char *name; /* Stable, such as "slot-kind-mismatch". */
    dd_severity severity;
    bool allowable; /* Whether dd_options.allowed can make it a note. */
    bool is_damage; /* Whether it is an error in a file that is of the right kind and version. */
    bool remedy_runs_tool; /* Whether the remedy is a command that takes only a Deep.data. */
    bool is_cause; /* Whether it says what happened to the whole file, and so is listed first. */
    const char *meaning; /* The four texts are whole sentences. */
    const char *cause;
    const char *mdprof; /* What Mercury's own tools would do. */
    const char *remedy;
    DD_RESERVED(8, 8);
} dd_code_info;

/* The kinds of record. The first five are the tags that stand in a file. */
typedef enum {
    DD_END,
    DD_CSS, /* Call site static: a call in the source. */
    DD_CSD, /* Call site dynamic: an edge of the graph, with counters. */
    DD_PS,  /* Proc static: a procedure. */
    DD_PD,  /* Proc dynamic: a procedure in one calling context. */
    DD_KIND_COUNT
} dd_kind;

/* A range of the input. It is empty where the input ends too soon. */
typedef struct {
    size_t offset;
    size_t size;
} dd_place;

typedef struct {
    dd_code code;
    dd_severity severity; /* The code's own, unless it was allowed. */
    dd_place place;       /* The field at fault. */
    dd_place other;       /* The field that it disagrees with; offset 0 if none. */
    dd_kind kind;         /* The record at fault; DD_END if none. */
    uint64_t id;
    char procedure[160]; /* The record's procedure; empty if unknown. */
    char message[640];   /* One line of escaped text, which names the record and procedure. */
    DD_RESERVED(8, 8);
} dd_finding;

/* Errors come first, with causes before their details; then warnings; then notes. */
typedef struct {
    dd_finding *items;
    size_t count;
    uint64_t omitted[DD_CODE_COUNT]; /* Repeats beyond dd_options.max_repeats. */
    DD_RESERVED(8, 8);
} dd_findings;

/* The library that is loaded has the codes from 0 to one less than this number. */
DD_API size_t dd_known_code_count(void);

/* Describes a code. A number that no code has yet gets the name "unassigned", and a number from
 * DD_CODE_COUNT on gets NULL. */
DD_API const dd_code_info *dd_describe(dd_code code);

/* Returns the code with this name, or DD_CODE_COUNT if there is none. */
DD_API dd_code dd_code_named(const char *name);

/* "note", "warning" or "error". */
DD_API const char *dd_severity_name(dd_severity severity);

/* "proc dynamic", "call site static" and so on. */
DD_API const char *dd_kind_name(dd_kind kind);

/* How many findings have this severity, omitted ones included. */
DD_API uint64_t dd_count_findings(const dd_findings *findings, dd_severity severity);

/* Frees and empties findings. A function that takes `dd_findings *` sets them whatever it returns,
 * so always call this afterwards, or pass that function NULL. */
DD_API void dd_findings_free(dd_findings *findings);

#endif
