/* One damaged bit in the version or the coverage mode puts the whole body out of step. */
#include <string.h>

#include "data/gaps.h"

static bool body_fits(dd_task *task, dd_bytes input, const dd_header *header)
{
    dd_reader reader = dd_reader_for(task, input, header, (dd_gaps){0});
    uint64_t counts[DD_KIND_COUNT] = {0};
    dd_record record;
    while (dd_next_record(&reader, &record)) {
        counts[record.kind] += record.kind != DD_END;
    }
    return !reader.failed && memcmp(counts, header->sizes, sizeof counts) == 0;
}

/* Saves decoding a large file several times more. */
static bool is_merely_cut(dd_bytes input, const dd_gap *first)
{
    return first->cause == DD_TRUNCATED && (first->kind == DD_CSD || first->kind == DD_PD) &&
           first->start > input.size / 2 + UINT16_MAX;
}

bool dd_find_layout(dd_task *task, dd_bytes input, dd_header *header, dd_gaps gaps)
{
    if (gaps.count == 0 || dd_sizes_unwritten(header) || is_merely_cut(input, gaps.items)) {
        return false;
    }
    for (uint32_t version = 8; version <= 9; version++) {
        for (dd_coverage coverage = DD_NO_COVERAGE; coverage <= DD_COVERAGE_BY_PD; coverage++) {
            dd_header guess = *header;
            guess.version = version;
            guess.flags = dd_flags_with_coverage(header->flags, coverage);
            const bool one_change = (version == header->version) != (guess.flags == header->flags);
            if (one_change && body_fits(task, input, &guess)) {
                *header = guess;
                return true;
            }
        }
    }
    return false;
}
