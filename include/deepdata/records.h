/* Deep.data record by record, exactly as spelled and with no rule applied. See spec/format.md. */
#ifndef DEEPDATA_RECORDS_H
#define DEEPDATA_RECORDS_H

#include "findings.h"
#include "versions.h"

/* The largest value of a variable-length number. */
#define DD_MAX_NUMBER ((uint64_t)INT64_MAX)

typedef enum {
    DD_NO_COVERAGE,
    DD_COVERAGE_BY_PS, /* "Static" coverage. */
    DD_COVERAGE_BY_PD, /* "Dynamic" coverage. */
} dd_coverage;

typedef enum {
    DD_NORMAL,
    DD_SPECIAL,
    DD_HIGHER_ORDER,
    DD_METHOD,
    DD_CALLBACK,
} dd_call_kind;

typedef enum {
    DD_PREDICATE,
    DD_FUNCTION,
    DD_COMPILER_MADE,
} dd_label_kind;

/* A CSD's counters, in file order. */
typedef enum {
    DD_EXITS,
    DD_FAILS,
    DD_REDOS,
    DD_EXCPS,
    DD_QUANTA,
    DD_CALL_SEQS,
    DD_ALLOCS,
    DD_WORDS,
    DD_COUNTER_COUNT
} dd_counter;

/* The mask bit of a stored call count, which only an unsupported build of Mercury writes. */
#define DD_STORED_CALLS_BIT UINT64_C(1)

enum {
    DD_FLAG_ONE_RUN = 0x100 /* A header's flags lack this only in a large sum; see spec/merge.md. */
};

typedef struct {
    uint32_t version; /* From DD_OLDEST_FORMAT to DD_NEWEST_FORMAT. */
    dd_bytes program;
    uint64_t flags;
    uint64_t sizes[DD_KIND_COUNT]; /* The table sizes, by dd_kind. */
    uint64_t ticks_per_second;
    uint64_t instrument_quanta;
    uint64_t user_quanta;
    uint64_t call_seqs;
    uint64_t root; /* A PD. */
    size_t size;   /* In bytes. The decoder sets this field and the next two. */
    size_t flags_offset;
    bool padded; /* Some number in it is longer than it need be. */
    DD_RESERVED(8, 4);
} dd_header;

typedef struct {
    uint8_t kind;       /* A dd_label_kind. */
    dd_bytes type_name; /* Compiler-made only. */
    dd_bytes module;    /* The declaring module, or the type's. */
    dd_bytes def_module;
    dd_bytes name;
    uint64_t arity;
    uint64_t mode;
} dd_label;

typedef struct {
    dd_bytes goal_path;
    uint64_t type;
    uint64_t count; /* In a record, static coverage only. */
} dd_point;

/* One CSD in one slot of a PD. */
typedef struct {
    uint64_t csd; /* Not 0. */
    size_t slot;
} dd_entry;

typedef struct {
    uint8_t kind;    /* A dd_call_kind. */
    uint64_t callee; /* A PS; normal calls only, like `type_subst`. */
    dd_bytes type_subst;
    dd_bytes file; /* From version 9 on. Empty means the procedure's own. */
    uint64_t line;
    dd_bytes goal_path;
} dd_css;

typedef struct {
    uint64_t callee; /* A PD. */
    uint64_t mask;   /* Which counters are written. The others are 0. */
    uint64_t counters[DD_COUNTER_COUNT];
    uint64_t stored_calls; /* Meaningful only with DD_STORED_CALLS_BIT. */
} dd_csd;

typedef struct {
    dd_label label;
    dd_bytes file;
    uint64_t line;
    uint8_t in_interface;
    const uint64_t *sites; /* CSSs. */
    size_t site_count;
    const dd_point *points;
    size_t point_count;
} dd_ps;

typedef struct {
    uint64_t ps;
    const uint8_t *slots; /* The dd_call_kind of each slot. */
    size_t slot_count;
    const dd_entry *entries; /* In slot order; at most one for a normal slot. */
    size_t entry_count;
    const uint64_t *counts; /* Dynamic coverage only. */
    size_t point_count;
} dd_pd;

typedef struct {
    dd_kind kind;
    bool padded;
    uint64_t id;
    dd_place place; /* Set by the decoder, like `padded`. */
    union {
        dd_css css;
        dd_csd csd;
        dd_ps ps;
        dd_pd pd;
    };
} dd_record;

/* Which numbers of a header or record are longer than they need be. Its variable-length numbers,
 * string lengths included, count from 0; each is listed once for each leading 0x80, in order. */
typedef struct {
    const uint64_t *numbers;
    size_t count;
} dd_padding;

/* What the callbacks are given lives until they return. Returning false stops the decoder. */
typedef struct {
    bool (*header)(void *context, const dd_header *header, dd_padding padding);
    bool (*record)(void *context, const dd_record *record, dd_padding padding);
    void *context;
} dd_visitor;

/* Visits the header and each record. Returns DD_INVALID at the first byte that does not decode.
 * dd_validate says why, and whether a file that does decode is a sound profile. */
DD_API dd_status dd_decode(dd_bytes input, const dd_visitor *visitor, const dd_options *options);

/* Writes a header as given. Returns DD_BAD_ARGUMENT if no bytes decode to it. */
DD_API dd_status dd_encode_header(const dd_header *header, dd_padding padding, dd_sink sink,
                                  const dd_options *options);

/* Writes a record as given, in the version and coverage mode of `header`. Returns DD_BAD_ARGUMENT
 * if no bytes decode to it. */
DD_API dd_status dd_encode_record(const dd_header *header, const dd_record *record,
                                  dd_padding padding, dd_sink sink, const dd_options *options);

/* The runtime counts one quantum at every fifth tick of its clock. */
#define DD_TICKS_A_QUANTUM 5

/* The time that these quanta stand for, or 0 if the header has no clock rate. */
DD_API double dd_seconds(const dd_header *header, uint64_t quanta);

/* The coverage mode in a header's flags. */
DD_API dd_coverage dd_coverage_of(const dd_header *header);

/* A counter's bit in a CSD's mask, or 0 for a number that is no counter. */
DD_API uint64_t dd_counter_bit(dd_counter counter);

/* "exits", "call_seqs" and so on. */
DD_API const char *dd_counter_name(dd_counter counter);

/* "normal", "special", "higher-order", "method" or "callback". */
DD_API const char *dd_call_kind_name(dd_call_kind kind);

/* Whether this is the label of a procedure that dd_repair made up. */
DD_API bool dd_is_placeholder(const dd_label *label);

/* A procedure's name as Mercury shows it, such as "list.map/3-0". Acts as dd_escape does. */
DD_API size_t dd_label_name(const dd_label *label, char *buffer, size_t capacity);

#endif
