/* Saying what befell the bytes of a gap: a cut, a hole, zeros, another run's blocks, or garbage. */
#include "base/bytes.h"
#include "data/grammar.h"
#include "recover/recovery.h"

enum {
    BYTES_FOR_AN_ID = 16,      /* A gap with less than this for each lost id is a hole. */
    USUAL_BYTES = 30,          /* A PD with its call takes about this many, and so does a CSS. */
    CREDIBLE_LENGTH = 1 << 24, /* A cut explains a list or string that claims up to this. */
};

bool dd_overruns(const dd_gap *gap)
{
    return gap->has_fault &&
           (gap->fault.code == DD_TRUNCATED ||
            (gap->fault.code == DD_COUNT_TOO_LARGE && gap->fault.value <= CREDIBLE_LENGTH));
}

dd_gap dd_describe_trouble(dd_recovery *r)
{
    dd_record record;
    const bool decodes = dd_peek(&r->searcher, r->reader->offset, &record);
    const dd_gap gap = {.start = r->reader->offset,
                        .run_start = r->run_start,
                        .symptom = {r->reader->offset, 1},
                        .has_fault =
                            !decodes && r->reading->input.data[r->reader->offset] != DD_END,
                        .fault = r->searcher.decoder.fault,
                        .kind = record.kind,
                        .id = record.id,
                        .after_whole = dd_has_all_records(r->reading, (uint64_t[DD_KIND_COUNT]){0},
                                                          r->reading->profile->header.sizes)};
    dd_note_break(r->reader, gap.has_fault ? gap.fault.place.offset + gap.fault.place.size
                                           : r->reader->offset + record.place.size);
    return gap;
}

/* The bytes that are missing are estimated from the size of the records so far. */
void dd_measure_jump(const dd_recovery *r, const dd_resumption *next, const uint64_t *passed,
                     dd_gap *gap)
{
    const dd_reading *reading = r->reading;
    const dd_kind kind = next->first[DD_PD] != 0 || reading->records[DD_PS] == 0 ? DD_PD : DD_CSS;
    const uint64_t due = dd_due_id(&r->reader->walker, kind) != 0
                             ? dd_due_id(&r->reader->walker, kind)
                             : r->reader->walker.next_new[kind];
    const bool rest_lost =
        kind == DD_PD && next->first[DD_PD] == 0 && next->first[DD_PS] + next->first[DD_CSS] != 0;
    const uint64_t found =
        rest_lost ? reading->profile->header.sizes[DD_PD] + 1 : next->first[kind];
    const uint64_t claimed = dd_min((size_t)reading->profile->header.sizes[kind], DD_MAX_RECORDS);
    if (reading->ordered && due != 0 && found > due + passed[kind] &&
        found <= (claimed >= due ? claimed + 1 : DD_MAX_RECORDS)) {
        const uint64_t bytes =
            r->reader->offset - reading->first_offset[kind == DD_PD ? DD_PD : DD_PS];
        const uint64_t each =
            reading->records[kind] > DD_FEW_RECORDS ? bytes / reading->records[kind] : USUAL_BYTES;
        gap->lost_kind = kind;
        gap->first_lost = due;
        gap->lost = found - due;
        gap->missing_bytes = gap->lost * each;
    }
}

static bool find_zero_block(dd_bytes input, dd_gap *gap)
{
    for (size_t at = gap->symptom.offset; at < gap->end; at++) {
        const size_t zeros = dd_zeros_at(input, at, gap->end);
        if (zeros >= DD_ZERO_BLOCK || (at == gap->symptom.offset && at + zeros == input.size)) {
            gap->symptom = (dd_place){at, zeros};
            return true;
        }
        at += zeros;
    }
    return false;
}

/* Whether the bytes after a bad tag are an id that is due, so that only the tag is wrong. */
static bool id_follows_tag(const dd_recovery *r, size_t tag)
{
    dd_fault fault;
    dd_cursor c = dd_cursor_at(r->reading->input, tag + 1, &fault, NULL);
    const uint64_t id = dd_read_number(&c, FIELD_ID);
    bool is_due = !r->reading->ordered;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        is_due |= id != 0 && id == dd_due_id(&r->reader->walker, kind);
    }
    return is_due;
}

dd_code dd_name_cause(const dd_recovery *r, const dd_resumption *next, dd_gap *gap)
{
    const dd_bytes input = dd_slice(r->reading->input, 0, r->searcher.limit);
    const size_t trouble = gap->symptom.offset;
    if (next->foreign.size > 0) {
        gap->symptom = next->foreign;
        return DD_MIXED_PROFILES;
    }
    if (gap->after_whole) {
        return input.data[trouble] == DD_END ? DD_DATA_AFTER_END : DD_GARBLED_BYTES;
    }
    if (gap->end == input.size && dd_overruns(gap)) {
        gap->symptom = gap->fault.place;
        return DD_TRUNCATED;
    }
    /* The estimate is rough, so a hole is named only if it explains twice what the gap holds. */
    if (gap->lost > 1 &&
        dd_min((size_t)(gap->missing_bytes / 2), (size_t)(gap->lost - 1) * BYTES_FOR_AN_ID) >
            gap->end - dd_min(trouble, gap->end)) {
        return DD_MISSING_BYTES;
    }
    if (find_zero_block(input, gap)) {
        return DD_ZEROED_BYTES;
    }
    if (input.data[trouble] == DD_END && gap->end == trouble + 1 && gap->lost == 0) {
        return DD_DATA_AFTER_END;
    }
    if (!gap->has_fault || gap->lost > 1 || gap->fault.code == DD_TRUNCATED ||
        (gap->fault.code == DD_BAD_TAG && !id_follows_tag(r, gap->fault.place.offset))) {
        return DD_GARBLED_BYTES;
    }
    gap->symptom = gap->fault.place;
    return gap->fault.code;
}

/* A false id at the edge of a gap makes a false jump. The ids that a true one passes over have no
 * record anywhere. */
static void check_jumps(dd_reading *r)
{
    for (size_t i = 0; i < r->gap_count; i++) {
        dd_gap *gap = &r->gaps[i];
        const dd_ids *ids = &r->ids[gap->lost_kind];
        if (gap->cause != DD_MISSING_BYTES) {
            continue;
        }
        for (uint64_t quarter = 1; quarter < 4; quarter++) {
            const uint32_t row = dd_find_row(ids, gap->first_lost + gap->lost * quarter / 4);
            gap->cause =
                dd_is_defined(r->profile, gap->lost_kind, row) ? DD_GARBLED_BYTES : gap->cause;
        }
        /* The bytes in the gap are not missing, but the jump shows that some are. */
        gap->missing_bytes -= dd_min(gap->end - gap->start, (size_t)gap->missing_bytes / 2);
    }
}

/* If a file's only gap is too short for the records that the header has beyond those found, it is a
 * hole. */
static void recognise_lone_hole(dd_reading *r)
{
    /* Hardly any real record has fewer bytes than these. */
    static const uint64_t small_record[DD_KIND_COUNT] = {
        [DD_CSS] = 8, [DD_CSD] = 6, [DD_PS] = 32, [DD_PD] = 5};
    dd_gap *gap = r->gaps;
    const bool is_cut =
        !dd_is_defined(r->profile, DD_CSS, dd_find_row(&r->ids[DD_CSS], r->stated.sizes[DD_CSS]));
    if (r->gap_count != 1 || is_cut || !r->ordered ||
        (gap->cause != DD_GARBLED_BYTES && gap->cause != DD_DATA_AFTER_END &&
         dd_describe(gap->cause)->is_cause)) {
        return;
    }
    dd_gap hole = *gap;
    uint64_t least_bytes = 0;
    hole.lost = hole.missing_bytes = 0;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        const uint64_t lost = r->stated.sizes[kind] - r->records[kind];
        if (lost > DD_MAX_RECORDS) {
            return;
        }
        hole.lost_kind = lost > hole.lost ? kind : hole.lost_kind;
        hole.lost = lost > hole.lost ? lost : hole.lost;
        least_bytes += lost * small_record[kind];
    }
    if (hole.lost > 1 && least_bytes > gap->end - gap->start) {
        hole.cause = DD_MISSING_BYTES;
        *gap = hole;
    }
}

void dd_review_gaps(dd_reading *reading)
{
    check_jumps(reading);
    recognise_lone_hole(reading);
}
