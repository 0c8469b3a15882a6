#include "read/reading.h"

dd_scan dd_scan_from(const dd_reading *reading, size_t offset)
{
    return (dd_scan){dd_decoder_for(reading->task, reading->input, &reading->profile->header),
                     reading->gaps, reading->gap_count, offset};
}

/* Only a few findings need offsets, so reading does not spend memory on them. */
static dd_offsets begin_offsets(const dd_reading *reading, dd_kind kind)
{
    size_t *of_row = dd_alloc(reading->task, (size_t)reading->ids[kind].rows + 1, sizeof *of_row);
    for (size_t i = 0; i < reading->spares.count; i++) {
        const dd_located spare = reading->spares.items[i];
        of_row[dd_ref_kind(spare.ref) == kind ? dd_ref_row(spare.ref) : 0] = spare.offset;
    }
    return (dd_offsets){of_row, reading->first_offset[kind], reading->records[kind], 0};
}

/* Goes on from where the last search stopped, until it has passed the record of a row. */
static void scan_to_row(const dd_reading *reading, dd_kind kind, uint32_t wanted, dd_offsets *known)
{
    dd_scan scan = dd_scan_from(reading, known->scanned);
    scan.gap = known->gaps_passed > 0 ? scan.gap + known->gaps_passed : scan.gap;
    scan.gaps_left -= known->gaps_passed;
    dd_record record;
    for (; known->of_row[wanted] == 0 && known->left > 0 && dd_scan_has_record(&scan) &&
           dd_decode_record(&scan.decoder, scan.offset, &record);
         scan.offset += record.place.size) {
        const uint32_t row = record.kind == kind ? dd_find_row(&reading->ids[kind], record.id) : 0;
        if (row != 0 && known->of_row[row] == 0) {
            known->of_row[row] = scan.offset;
            known->left--;
        }
        dd_tick(reading->task, "locating", scan.offset, reading->input.size);
    }
    known->scanned = scan.offset;
    known->gaps_passed = reading->gap_count - scan.gaps_left;
    dd_decoder_free(&scan.decoder);
}

/* Without a store, a row is an id. Only a few findings ask, so nothing is kept between them. */
static size_t search_for_id(const dd_reading *reading, dd_kind kind, uint64_t id)
{
    dd_scan scan = dd_scan_from(reading, reading->first_offset[kind]);
    dd_record record = {.kind = DD_END};
    while (dd_scan_has_record(&scan) && dd_decode_record(&scan.decoder, scan.offset, &record) &&
           (record.kind != kind || record.id != id)) {
        scan.offset += record.place.size;
        dd_tick(reading->task, "locating", scan.offset, reading->input.size);
    }
    dd_decoder_free(&scan.decoder);
    return record.kind == kind && record.id == id ? scan.offset : 0;
}

size_t dd_offset_of(dd_reading *reading, dd_kind kind, uint32_t row)
{
    if (!dd_is_stored(reading, kind)) {
        return search_for_id(reading, kind, row);
    }
    dd_offsets *known = &reading->offsets[kind];
    if (row == 0 || row > reading->ids[kind].rows) {
        return 0;
    }
    if (dd_ref_to(kind, row) == reading->last_before_break.ref) {
        return reading->last_before_break.offset;
    }
    if (known->of_row == NULL) {
        *known = begin_offsets(reading, kind);
    }
    scan_to_row(reading, kind, row, known);
    return known->of_row[row];
}

bool dd_is_mixed(const dd_reading *reading)
{
    bool mixed = false;
    for (size_t i = 0; i < reading->gap_count; i++) {
        mixed |= reading->gaps[i].cause == DD_MIXED_PROFILES && !reading->gaps[i].after_whole;
    }
    return mixed;
}

void dd_reading_free(dd_reading *reading)
{
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_free(reading->ids[kind].far);
        dd_free(reading->ids[kind].buckets);
        dd_free(reading->offsets[kind].of_row);
    }
    dd_free(reading->gaps);
    dd_free(reading->faulty.items);
    dd_free(reading->spares.items);
    dd_profile_free(reading->profile);
    *reading = (dd_reading){0};
}
