/* A profile in flat tables, one for each kind of record. A record's row is its id, so row 0 is
 * unused and stands for "none". Lists of varying length are runs in shared pools.
 *
 * Until it has passed validation a profile may break any rule: a row may have no record, and an id
 * that is far out of range has some other row (see read/ids.h). */
#ifndef DD_DATA_MODEL_H
#define DD_DATA_MODEL_H

#include "base/task.h"
#include "data/format.h"
#include "data/ports.h"
#include "deepdata/profile.h"

/* A run of items in one of the profile's pools. */
typedef struct {
    uint32_t first;
    uint32_t count;
} dd_run;

typedef struct {
    dd_label label;
    dd_bytes file;
    uint64_t line;
    uint8_t in_interface;
    dd_run csss; /* In `css_ids`. */
    dd_run points;
} dd_ps_row;

/* The kinds of a PD's slots and its number of coverage counts. A PS's PDs normally share one. */
typedef struct {
    uint32_t ps;
    dd_run kinds;
    uint32_t point_count;
} dd_shape;

typedef struct {
    uint32_t ps;
    uint32_t shape;
    dd_run entries; /* In slot order. */
} dd_pd_row;

/* One CSD in one slot of a PD. */
typedef struct {
    uint32_t csd;
    uint32_t slot;
} dd_slot_entry;

/* A record's kind and row in one word. */
typedef uint32_t dd_ref;

/* The mark of a row that has a record. Whoever works on the profile defines further marks. */
enum {
    DD_DEFINED = 1
};

/* How much of a file is stored. The header, the statics and the shapes always are. */
typedef enum {
    DD_STATICS_ONLY, /* This is enough for the verdict on a file in the runtime's order. */
    DD_REFERENCES,   /* The PDs and CSDs too, but for their counts. */
    DD_EVERYTHING,
} dd_detail;

static inline dd_detail dd_with_references(dd_detail detail)
{
    return detail == DD_STATICS_ONLY ? DD_REFERENCES : detail;
}

struct dd_profile {
    dd_header header;
    bool has_dynamics;
    uint32_t last[DD_KIND_COUNT]; /* The highest row of each table. */
    uint16_t *marks[DD_KIND_COUNT];
    dd_ps_row *ps;
    uint32_t *latest_shape; /* By PS: that of its PD that was stored last, or 0. */
    dd_css *css;
    dd_pd_row *pd;
    uint32_t *callee; /* By CSD. */

    uint32_t *css_ids;
    dd_point *points;
    dd_shape *shapes;
    uint8_t *kinds;
    dd_slot_entry *entries;

    bool has_open_calls; /* The run ended inside a chain of calls. */
    bool wrapped;        /* Validation noted a wrap, */
    bool wrap_remains;   /* and in a count that nothing gives back. */

    /* Validation needs none of the rest, and leaves it out. */
    bool has_numbers;
    uint8_t *present;        /* By CSD: a bit for each counter that is not 0. */
    uint32_t *first_counter; /* By CSD: where those counters start in `counters`. */
    uint32_t *first_count;   /* By PD: where its coverage counts start in `counts`. */
    uint32_t *counters;
    uint32_t *high_halves; /* Of `counters`; NULL as long as all are 0, as in any one run. */
    uint32_t *counts;
    uint64_t *wide_counts;
    dd_ref *order; /* The records, in file order. */
    bool *is_head; /* By PD: whether it heads its clique. Only dd_load's profile keeps this true. */

    struct {
        uint32_t css_ids, points, shapes, kinds, entries, counters, counts, wide_counts, order;
    } used;
};

/* Marks a coverage count that is an index into `wide_counts`, so that the rest can be narrow. */
#define DD_WIDE_COUNT (UINT32_C(1) << 31)

static inline uint64_t dd_coverage_count(const dd_profile *profile, uint32_t pd, uint32_t nth)
{
    const uint32_t count = profile->counts[profile->first_count[pd] + nth];
    return count < DD_WIDE_COUNT ? count : profile->wide_counts[count - DD_WIDE_COUNT];
}

static inline uint64_t dd_pooled_counter(const dd_profile *profile, size_t index)
{
    return profile->counters[index] |
           (DD_LIKELY(profile->high_halves == NULL) ? 0
                                                    : (uint64_t)profile->high_halves[index] << 32);
}

/* The pool has spare words at its end, so every counter can be read without a branch. */
DD_INLINE dd_counters dd_counters_of(const dd_profile *profile, uint32_t csd)
{
    size_t next = profile->first_counter[csd];
    const uint32_t present = profile->present[csd];
    dd_counters counters;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        counters.of[i] = dd_pooled_counter(profile, next) * (present >> i & 1);
        next += present >> i & 1;
    }
    return counters;
}

static inline dd_ref dd_ref_to(dd_kind kind, uint32_t row)
{
    return row << 2 | (kind - 1U);
}

static inline dd_kind dd_ref_kind(dd_ref ref)
{
    return (dd_kind)((ref & 3) + 1);
}

static inline uint32_t dd_ref_row(dd_ref ref)
{
    return ref >> 2;
}

static inline uint32_t dd_run_end(dd_run run)
{
    return run.first + run.count;
}

static inline uint32_t dd_last(const dd_profile *profile, dd_kind kind)
{
    return profile->last[kind];
}

/* Clears all marks but `kept`, in every row. */
static inline void dd_keep_marks(const dd_profile *p, unsigned kept)
{
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        for (uint32_t row = 0; row <= dd_last(p, kind); row++) {
            p->marks[kind][row] &= (uint16_t)kept;
        }
    }
}

static inline bool dd_is_marked(const dd_profile *profile, dd_kind kind, uint32_t row,
                                unsigned marks)
{
    return (profile->marks[kind][row] & marks) != 0;
}

static inline bool dd_is_defined(const dd_profile *profile, dd_kind kind, uint32_t row)
{
    return dd_is_marked(profile, kind, row, DD_DEFINED);
}

static inline uint32_t dd_root(const dd_profile *profile)
{
    return (uint32_t)profile->header.root;
}

static inline dd_css *dd_css_of(const dd_profile *profile, const dd_ps_row *ps, uint32_t slot)
{
    return &profile->css[profile->css_ids[ps->csss.first + slot]];
}

static inline dd_ps_row *dd_ps_of(const dd_profile *profile, uint32_t pd)
{
    return &profile->ps[profile->pd[pd].ps];
}

static inline const dd_shape *dd_shape_of(const dd_profile *profile, uint32_t pd)
{
    return &profile->shapes[profile->pd[pd].shape];
}

static inline uint8_t dd_slot_kind(const dd_profile *profile, uint32_t pd, uint32_t slot)
{
    return profile->kinds[dd_shape_of(profile, pd)->kinds.first + slot];
}

/* The PD that one of the pool's entries leads to. */
static inline uint32_t dd_callee_at(const dd_profile *profile, uint32_t entry)
{
    return profile->callee[profile->entries[entry].csd];
}

static inline dd_counters dd_counters_at(const dd_profile *profile, uint32_t entry)
{
    return dd_counters_of(profile, profile->entries[entry].csd);
}

/* In a run that ended inside calls, those are the ones that `counting` does not explain. */
static inline dd_counting dd_counting_if_open(const dd_profile *profile,
                                              const dd_counters *counters, dd_counting counting)
{
    return profile->has_open_calls && !dd_ports_fit(counters->of, counting) ? DD_COUNTED_AS_OPEN
                                                                            : counting;
}

/* How the runtime counted one of the entries of `caller`, which has these counters. */
static inline dd_counting dd_counting_at(const dd_profile *profile, uint32_t caller, uint32_t entry,
                                         const dd_counters *counters)
{
    if (DD_LIKELY(dd_ports_fit(counters->of, DD_COUNTED_ORDINARILY))) {
        return DD_COUNTED_ORDINARILY;
    }
    const dd_counting counting =
        dd_counting_of(&dd_ps_of(profile, dd_callee_at(profile, entry))->label,
                       dd_slot_kind(profile, caller, profile->entries[entry].slot));
    return dd_counting_if_open(profile, counters, counting);
}

/* A CSS's file, whether or not it is spelled out. */
static inline dd_bytes dd_file_of(const dd_ps_row *ps, const dd_css *css)
{
    return css->file.size > 0 ? css->file : ps->file;
}

/* A CSS with its file spelled out, for comparing it field by field. */
static inline dd_css dd_spelled_out(const dd_ps_row *ps, const dd_css *css)
{
    dd_css copy = *css;
    copy.file = dd_file_of(ps, css);
    return copy;
}

/* How many coverage counts each PD of a PS has. */
static inline uint32_t dd_counts_due(const dd_profile *profile, const dd_ps_row *ps)
{
    return dd_coverage_of(&profile->header) == DD_COVERAGE_BY_PD ? ps->points.count : 0;
}

/* Takes `count` more items of a pool, which the caller then grows to `*used`. */
static inline dd_run dd_take_run(dd_task *task, uint32_t *used, size_t count)
{
    const uint32_t first = *used;
    *used = dd_index32(task, (uint64_t)first + count);
    return (dd_run){first, (uint32_t)count};
}

/* Lets a valid profile outlive its task. It loses its marks, and can no longer be changed. */
void dd_keep_profile(dd_profile *profile);

#endif
