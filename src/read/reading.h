/* What the one reading loop makes of a file, healthy or damaged. */
#ifndef DD_READ_READING_H
#define DD_READ_READING_H

#include "data/decoder.h"
#include "data/store.h"
#include "read/ids.h"

/* A stretch of the file that holds no true records. It is empty where bytes are only missing. */
typedef struct {
    size_t start;
    size_t end;
    size_t run_start; /* Where the unbroken run of records before the gap starts. */
    dd_code cause;
    dd_place symptom; /* Where the cause shows. */
    bool has_fault;   /* The first bad record does not decode, and `fault` says why. */
    dd_fault fault;
    dd_kind kind; /* The kind and id of that record, as far as they were read. */
    uint64_t id;
    bool is_unsearched; /* The search for records ran out of its budget here. */
    bool after_whole;   /* Every record that the header counts comes before the gap. */
    dd_kind lost_kind;  /* The ids of this kind jump across the gap, by `lost`. */
    uint64_t lost;
    uint64_t first_lost;
    uint64_t missing_bytes; /* An estimate from that jump, or 0. */
} dd_gap;

typedef struct {
    dd_ref ref;
    size_t offset;
} dd_located;

typedef struct {
    dd_located *items;
    size_t count;
} dd_located_list;

/* The offsets of the records of one kind, as far as they have been needed. */
typedef struct {
    size_t *of_row;
    size_t scanned; /* The offset from which the search goes on. */
    uint64_t left;  /* How many records it has still to find. */
    size_t gaps_passed;
} dd_offsets;

enum {
    DD_LONGEST_BREAK =
        1024 /* No record before a misfit is included in `first_break` beyond this. */
};

/* The marks that reading sets, beside DD_DEFINED. */
enum {
    DD_DOUBTED = 2,      /* The record may be pieced together from the bytes of two others. */
    DD_AFTER_BREAK = 4,  /* Something is missing just before it, so its first bytes may be false. */
    DD_BEFORE_BREAK = 8, /* Something is missing just after it. */
    DD_SPARE = 16,       /* Its id is 0 or an earlier record's, so it has a spare row. */
    DD_FIRST_FREE_MARK = 32
};

typedef struct {
    dd_task *task;
    dd_bytes input;
    dd_profile *profile; /* Its header is the one that was believed, with the root as a row. */
    dd_ids ids[DD_KIND_COUNT];

    uint64_t budget;    /* What the task had when the reading began. */
    dd_header stated;   /* The header as the file spells it, as far as that decodes. */
    bool start_damaged; /* The first line or the header's framing is wrong. */
    bool flags_lost;    /* The records were read as those of a sum of runs, which they may be. */
    bool totals_lost;   /* The header's times and call_seqs cannot be believed. */

    dd_gap *gaps; /* In file order. */
    size_t gap_count;
    dd_located_list faulty; /* The records in which data/record_rules.h may find something. */
    dd_located_list spares;
    size_t end_token; /* Its offset, or 0. */

    uint64_t records[DD_KIND_COUNT]; /* How many ids have a record. */
    uint64_t call_seqs;              /* The sums over those records. */
    uint64_t quanta;

    uint64_t mentioned[DD_KIND_COUNT]; /* The highest ids of CSDs and PDs that the walker met. */
    bool was_walked;  /* Each record followed the last or a gap, and a listener heard them all. */
    bool ordered;     /* The file is in the runtime's order, damage aside. */
    uint64_t misfits; /* How often a record breaks that order or its numbering. */
    dd_place first_break; /* From two records before the first misfit to its end. */

    size_t first_offset[DD_KIND_COUNT];
    dd_offsets offsets[DD_KIND_COUNT];
    dd_located last_before_break; /* In a cut file, a search would come to this one last. */
} dd_reading;

void dd_reading_free(dd_reading *reading);

static inline bool dd_is_stored(const dd_reading *reading, dd_kind kind)
{
    return reading->profile->has_dynamics || kind == DD_PS || kind == DD_CSS;
}

/* The id that the file has for a row. */
static inline uint64_t dd_id_of(const dd_reading *reading, dd_kind kind, uint32_t row)
{
    return dd_is_stored(reading, kind) ? dd_id_in_row(&reading->ids[kind], row) : row;
}

/* The row of the first record that has the id of this row, which may be a spare one. */
static inline uint32_t dd_first_with_id_of(const dd_reading *reading, dd_kind kind, uint32_t row)
{
    return dd_find_row(&reading->ids[kind], dd_id_of(reading, kind, row));
}

/* Whether a row of the store has the record with this id. */
static inline bool dd_has_record(const dd_reading *reading, dd_kind kind, uint64_t id)
{
    return dd_is_defined(reading->profile, kind, dd_find_row(&reading->ids[kind], id));
}

static inline bool dd_has_every_csd(const dd_reading *reading)
{
    return reading->records[DD_CSD] == reading->profile->header.sizes[DD_CSD];
}

/* Whether blocks of another run stand among the records, which then may be of either run. */
bool dd_is_mixed(const dd_reading *reading);

/* Where a row's record starts, or 0 if the file has none for it. */
size_t dd_offset_of(dd_reading *reading, dd_kind kind, uint32_t row);

/* Goes through the records outside the gaps once more. */
typedef struct {
    dd_decoder decoder;
    const dd_gap *gap; /* The next one. */
    size_t gaps_left;
    size_t offset;
} dd_scan;

dd_scan dd_scan_from(const dd_reading *reading, size_t offset);

/* Moves past any gaps, and returns whether a record comes next. */
static inline bool dd_scan_has_record(dd_scan *scan)
{
    for (; scan->gaps_left > 0 && scan->offset >= scan->gap->start;
         scan->gap++, scan->gaps_left--) {
        scan->offset = dd_max(scan->offset, scan->gap->end);
    }
    return scan->offset < scan->decoder.input.size;
}

#endif
