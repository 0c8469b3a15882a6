/* What the search (shrink.c) shares with the edits that it tries. */
#ifndef DD_SYNTH_SHRINK_H
#define DD_SYNTH_SHRINK_H

#include "procrep/model.h"
#include "read/reading.h"

/* How a depth-first search first came to a PD. Both are 0 if it started there. */
typedef struct {
    uint32_t caller;
    uint32_t csd;
} dd_arrival;

typedef struct {
    dd_bytes text;
    uint32_t first; /* The index of the first string with the same text. */
    bool is_spare;  /* It stands in a procrep's string table, and nothing refers to it. */
} dd_string;

/* The smallest file so far that shows the trouble. */
typedef struct dd_specimen {
    dd_task *task;
    dd_bytes bytes;
    bool is_procrep;
    struct dd_specimen *partner; /* The other file of a pair, or NULL. */
    dd_reading reading;          /* Its profile is NULL if nothing decodes as one. */
    dd_procrep procrep;          /* Likewise, this is empty. */
    dd_span *spans;              /* Of a procrep: its first line, and each field that decodes. */
    size_t span_count;

    /* Each of these is set by the `count` of the edits that need it. */
    dd_arrival *arrivals; /* By PD. */
    dd_string *strings;   /* In file order, a profile's before its procrep's. */
    size_t string_count;  /* Of this file alone. */
    bool *may_be_text;    /* By byte. */
} dd_specimen;

typedef struct {
    size_t start;
    size_t end;
} dd_range;

static inline bool dd_in_range(dd_range range, size_t index)
{
    return index >= range.start && index < range.end;
}

/* One way to make a file simpler. `count` says how many items it can work on, and `apply` writes
 * the file with a range of them changed. Unless `follow` is NULL, it writes the partner as that
 * must then be, or nothing if it stays. */
typedef struct {
    size_t (*count)(dd_specimen *specimen);
    void (*apply)(const dd_specimen *specimen, dd_range range, dd_output *out);
    void (*follow)(const dd_specimen *partner, dd_range range, dd_output *out);
} dd_reduction;

/* shrink_records.c */
extern const dd_reduction dd_drop_pds, dd_drop_callers, dd_drop_csds, dd_drop_pss, dd_drop_csss,
    dd_drop_points;

/* shrink_procrep.c */
extern const dd_reduction dd_drop_modules, dd_drop_bodies, dd_drop_some_goals, dd_hoist_a_goal,
    dd_drop_early_goals, dd_drop_variables;

/* shrink_strings.c */
extern const dd_reduction dd_drop_strings, dd_replace_strings, dd_shorten_strings;

enum {
    DD_FILLER = 'x' /* It overwrites text, and starts each made-up name. */
};

/* Sets `strings` to those of this file alone. */
void dd_find_strings(dd_specimen *specimen);

/* Whether a string is empty, made up, or one that every such file has. */
bool dd_is_public(dd_bytes text);

/* shrink_text.c */
extern const dd_reduction dd_drop_records, dd_drop_bytes, dd_overwrite_text;
void dd_list_text(dd_specimen *specimen, dd_sink left);

/* shrink_parts.c: decodes a file, in place of the specimen's last one. */
void dd_adopt(dd_specimen *specimen, dd_bytes file);

/* Goes through a file's parts, which are its header, its records and the stretches that do not
 * decode. In a procrep, a part starts at each marker and each block. This can copy the file
 * meanwhile, with some of its bytes cut out, and then keeps the sizes of the blocks right. */
typedef struct {
    const dd_specimen *specimen;
    dd_place place;
    dd_record record; /* Its kind is DD_END unless the part is a record. */
    dd_span *fields;
    size_t field_count; /* 0 if the part does not decode. */
    dd_scan scan;
    size_t next_span;
    dd_place block; /* The latest. */
    size_t copied;
    dd_place edited; /* The block whose size is still to be set, and where it starts in the copy. */
    size_t edited_at;
} dd_parts;

dd_parts dd_parts_of(const dd_specimen *specimen);

/* After the last part, this frees the lists and returns false. */
bool dd_next_part(dd_parts *parts);

/* Copies the file up to `place`, and skips that. The caller may then append a replacement. */
void dd_cut_out(dd_parts *parts, dd_place place, dd_output *out);
void dd_copy_rest(dd_parts *parts, dd_output *out);

#endif
