/* A file as spec/format.md spells it, with nothing checked beyond what decoding needs. */
#ifndef REFERENCE_MODEL_H
#define REFERENCE_MODEL_H

#include "reference.h"

enum {
    TAG_END,
    TAG_CSS,
    TAG_CSD,
    TAG_PS,
    TAG_PD
};

enum {
    CALL_NORMAL = 0,
    CALL_HIGHER_ORDER = 2,
    CALL_CALLBACK = 4
};

enum {
    LABEL_PREDICATE = 0,
    LABEL_COMPILER_MADE = 2
};

enum {
    COVERAGE_NONE,
    COVERAGE_STATIC,
    COVERAGE_DYNAMIC
};

enum {
    EXITS,
    FAILS,
    REDOS,
    EXCPS,
    QUANTA,
    CALL_SEQS,
    ALLOCS,
    WORDS,
    COUNTERS
};

/* Points into the input. A string that a record lacks is empty, and its bytes are null. */
enum {
    REF_OLDEST = 8,
    REF_NEWEST = 9,
    REF_VERSIONS = REF_NEWEST - REF_OLDEST + 1
};

/* The fields of a CSS that no rule reads, up to its goal path. A row has the member of ref_source,
 * its production, the first version that has it, and its name. */
#define REF_SITE_FIELDS(X)                                                                         \
    X(file, str, 9, "file name")                                                                   \
    X(line, num, 8, "line number")

typedef struct {
    const uint8_t *bytes;
    size_t size;
} ref_string;

typedef struct {
    uint64_t *items;
    size_t count;
} ref_numbers;

/* Every record starts with its id, so that one function can sort and check any table. */
typedef struct {
    uint64_t id;
    uint8_t kind;
    uint64_t callee;
    ref_string goal_path;
} ref_css;

typedef struct {
    uint64_t id, callee, mask;
    uint64_t counters[COUNTERS];
    size_t place; /* How many records come before it in the file. */
} ref_csd;

typedef struct {
    uint8_t kind;
    ref_string type_name, module, def_module, name;
    uint64_t arity, mode;
} ref_label;

typedef struct {
    ref_string goal_path;
    uint64_t type, count;
} ref_point;

typedef struct {
    uint64_t id;
    ref_label label;
    uint8_t in_interface;
    ref_numbers csss;
    ref_point *points;
    size_t point_count;
} ref_ps;

typedef struct {
    uint8_t kind;
    ref_numbers csds; /* Empty for a normal call that never ran. */
} ref_slot;

typedef struct {
    uint64_t id, ps;
    ref_numbers coverage_counts;
    ref_slot *slots;
    size_t slot_count;
} ref_pd;

typedef struct {
    size_t offset, size;
} ref_place;

/* A field as it stands in the file. */
typedef struct {
    const char *name;
    ref_place place;
    size_t number_size; /* Of a `num`, or of a string's length; otherwise 0. */
    uint64_t value;
    ref_string string;
} ref_field;

/* Why a file does not decode. */
typedef struct {
    const char *code; /* Null if there is no fault. */
    ref_place place;
} ref_fault;

/* An error or warning that is true of a file. */
typedef struct {
    const char *codes; /* Any of these may report it. Spaces stand between them. */
    uint8_t tag;       /* Of the record at fault, or TAG_END if the spec names no single one. */
    uint64_t id;
} ref_breach;

/* Where a record's fields are. The header counts as a record with the tag TAG_END. */
typedef struct {
    uint8_t tag;
    size_t index; /* In its table, until that is sorted. */
    size_t first_field, end_field;
} ref_record;

typedef struct ref_block ref_block;

typedef struct {
    unsigned version, coverage;
    ref_string program;
    uint64_t flags;
    uint64_t declared_csds, declared_csss, declared_pds, declared_pss;
    uint64_t ticks_per_second, instrument_quanta, user_quanta, call_seqs, root;

    ref_css *csss;
    ref_csd *csds;
    ref_ps *pss;
    ref_pd *pds;
    size_t css_count, csd_count, ps_count, pd_count;

    ref_numbers starts; /* The offset of each record in file order, and then the file's size. */

    ref_string *strings; /* All but `program`, for the rules that hold for any string. */
    size_t string_count;

    bool has_padded_number, has_zero_counter, has_end_token, has_open_calls;

    ref_field *fields; /* In file order, like the records. */
    ref_record *records;
    size_t field_count, record_count;
    ref_fault fault;

    reference_breaches breaches; /* By rule, */
    ref_breach *noted;           /* and one by one. */
    size_t noted_count;

    ref_block *blocks;
} ref_profile;

/* Zeroed memory that lasts until reference_release. Never null: a verdict must not depend on how
 * much memory there is, so running out aborts. */
void *reference_allocate(ref_profile *profile, size_t count, size_t item_size);
void reference_release(ref_profile *profile);

/* Makes room for one more item in an array that only this function has allocated. */
void *reference_grow(ref_profile *profile, void *items, size_t count, size_t item_size);

/* Fills a zeroed profile, which needs releasing whether or not the bytes decode. */
bool reference_decode(ref_profile *profile, const uint8_t *data, size_t size);

#endif
