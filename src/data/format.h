/* The constants of Deep.data, and what a record's fields mean on their own. */
#ifndef DD_DATA_FORMAT_H
#define DD_DATA_FORMAT_H

#include "base/bytes.h"
#include "deepdata/records.h"

/* Both of the profiler's files start with the first of these. */
#define DD_ANY_MAGIC "Mercury deep profiler "
#define DD_DATA_MAGIC DD_ANY_MAGIC "data version "
#define DD_PROCREP_MAGIC DD_ANY_MAGIC "procrep version "

/* Each string of the root's label, and its file name. */
#define DD_ROOT_NAME "Mercury runtime"

enum {
    DD_VERSION_OFFSET = sizeof DD_DATA_MAGIC - 1,
    DD_SMALLEST_RECORD = 4,

    DD_FLAGS_WORD_SIZE = 0xff,
    DD_COVERAGE_SHIFT = 12,
    DD_FLAGS_COVERAGE = 3 << DD_COVERAGE_SHIFT,
    DD_KNOWN_FLAGS = DD_FLAGS_WORD_SIZE | DD_FLAG_ONE_RUN | DD_FLAGS_COVERAGE,

    DD_KNOWN_MASK = 0x1fe,
    DD_USUAL_TICKS = 100,
    DD_USUAL_WORD_SIZE = 8,
};

enum {
    DD_VERSION_COUNT = DD_NEWEST_FORMAT - DD_OLDEST_FORMAT + 1,
    DD_LAYOUT_COUNT = DD_VERSION_COUNT * (DD_COVERAGE_BY_PD + 1),
};

static inline bool dd_is_known_version(uint32_t version)
{
    return version >= DD_OLDEST_FORMAT && version <= DD_NEWEST_FORMAT;
}

/* Whether a layout of this version has a field that came with the version `since`. */
static inline bool dd_has_field(uint32_t version, uint32_t since)
{
    return since == DD_OLDEST_FORMAT || version >= since;
}

/* Orders two values of a field, which are strings or numbers. */
#define DD_COMPARE(a, b)                                                                           \
    _Generic((a), dd_bytes : dd_compare_bytes, uint64_t : dd_compare_numbers)(a, b)

static inline bool dd_css_has_file(uint32_t version)
{
    return dd_has_field(version, DD_FORMAT_WITH_SITE_FILES);
}

/* File order is not bit order. */
static const uint16_t dd_counter_bits[DD_COUNTER_COUNT] = {0x2,   0x4, 0x40, 0x80,
                                                           0x100, 0x8, 0x10, 0x20};

/* The order of the table sizes in the header. */
static const dd_kind dd_table_order[] = {DD_CSD, DD_CSS, DD_PD, DD_PS};

/* The mask that the runtime writes for these counters. */
static inline uint64_t dd_mask_for(const uint64_t *counters)
{
    uint64_t mask = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        mask |= (counters[i] != 0) * (uint64_t)dd_counter_bits[i];
    }
    return mask;
}

/* Whether the runtime never came back to fill in the table sizes. */
static inline bool dd_sizes_unwritten(const dd_header *header)
{
    const uint64_t *sizes = header->sizes;
    return (sizes[DD_CSS] | sizes[DD_CSD] | sizes[DD_PS] | sizes[DD_PD]) == 0;
}

static inline size_t dd_sizes_offset(const dd_header *header)
{
    return header->flags_offset + sizeof header->flags;
}

/* Where the header's variable-length numbers start. */
static inline size_t dd_totals_offset(const dd_header *header)
{
    return dd_sizes_offset(header) +
           sizeof dd_table_order / sizeof *dd_table_order * sizeof(uint64_t);
}

static inline uint64_t dd_word_size(const dd_header *header)
{
    return header->flags & DD_FLAGS_WORD_SIZE;
}

static inline bool dd_has_word_size(const dd_header *header)
{
    return dd_word_size(header) == 4 || dd_word_size(header) == 8;
}

static inline bool dd_has_sound_flags(const dd_header *header)
{
    return dd_has_word_size(header) && (header->flags & ~(uint64_t)DD_KNOWN_FLAGS) == 0;
}

/* Whether nothing in a header that decodes suggests that it was overwritten. */
static inline bool dd_is_usual_header(const dd_header *header)
{
    return dd_has_sound_flags(header) && header->sizes[DD_PS] >> 56 == 0;
}

/* Whether the file may be a sum of runs that holds more than one run can. */
static inline bool dd_is_sum(const dd_header *header)
{
    return (header->flags & DD_FLAG_ONE_RUN) == 0;
}

/* Even in a sum, a counter leaves room for a report to add up very many of them. */
#define DD_MOST_IN_SUM ((UINT64_C(1) << 48) - 1)

static inline uint64_t dd_most_counter(const dd_header *header)
{
    return dd_is_sum(header) ? DD_MOST_IN_SUM : UINT32_MAX;
}

/* Of the header's quanta and call_seqs. All its bits are set, so it also serves as a mask. */
static inline uint64_t dd_most_total(const dd_header *header)
{
    return dd_is_sum(header) ? DD_MAX_NUMBER : UINT32_MAX;
}

/* Whether the header has the calls' call_seqs, or less by what wraps at 2^32 have taken. */
static inline bool dd_total_fits(const dd_header *header, uint64_t call_seqs)
{
    return (uint32_t)(call_seqs - header->call_seqs) == 0 && header->call_seqs <= call_seqs;
}

/* Coverage counts are as wide as the program's words. */
static inline uint64_t dd_most_coverage(const dd_header *header)
{
    return dd_word_size(header) == 4 ? dd_most_total(header) : DD_MAX_NUMBER;
}

static inline uint64_t dd_flags_with_coverage(uint64_t flags, dd_coverage coverage)
{
    return (flags & ~(uint64_t)DD_FLAGS_COVERAGE) | (uint64_t)coverage << DD_COVERAGE_SHIFT;
}

/* A header like this one, but with the `nth` of the layouts. */
static inline dd_header dd_with_layout(dd_header header, size_t nth)
{
    header.version = DD_OLDEST_FORMAT + (uint32_t)(nth / (DD_COVERAGE_BY_PD + 1));
    header.flags =
        dd_flags_with_coverage(header.flags, (dd_coverage)(nth % (DD_COVERAGE_BY_PD + 1)));
    return header;
}

#endif
