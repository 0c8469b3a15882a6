#include "recover/reading.h"

dd_scan dd_scan_from(const dd_reading *reading, size_t offset)
{
    return (dd_scan){dd_decoder_for(reading->task, reading->input, &reading->profile->header),
                     reading->gaps, reading->gap_count, offset};
}

/* Only a few findings need offsets, so reading does not spend memory on them. */
static size_t *find_offsets(const dd_reading *reading, dd_kind kind)
{
    const dd_ids *ids = &reading->ids[kind];
    size_t *offsets = dd_alloc(reading->task, (size_t)ids->rows + 1, sizeof *offsets);
    dd_scan scan = dd_scan_from(reading, reading->first_offset[kind]);
    dd_record record;
    for (uint64_t left = reading->records[kind];
         left > 0 && dd_scan_has_record(&scan) &&
         dd_decode_record(&scan.decoder, scan.offset, &record);
         scan.offset += record.place.size) {
        const uint32_t row = record.kind == kind ? dd_find_row(ids, record.id) : 0;
        if (row != 0 && offsets[row] == 0) {
            offsets[row] = scan.offset;
            left--;
        }
        dd_tick(reading->task, "locating", scan.offset, reading->input.size);
    }
    for (size_t i = 0; i < reading->spares.count; i++) {
        const dd_located spare = reading->spares.items[i];
        offsets[dd_ref_kind(spare.ref) == kind ? dd_ref_row(spare.ref) : 0] = spare.offset;
    }
    offsets[0] = 0;
    dd_decoder_free(&scan.decoder);
    return offsets;
}

size_t dd_offset_of(dd_reading *reading, dd_kind kind, uint32_t row)
{
    if (row > reading->ids[kind].rows) {
        return 0;
    }
    if (reading->offsets[kind] == NULL) {
        reading->offsets[kind] = find_offsets(reading, kind);
    }
    return reading->offsets[kind][row];
}

void dd_reading_free(dd_reading *reading)
{
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_free(reading->ids[kind].far);
        dd_free(reading->ids[kind].buckets);
        dd_free(reading->offsets[kind]);
    }
    dd_free(reading->gaps);
    dd_free(reading->faulty.items);
    dd_free(reading->spares.items);
    dd_profile_free(reading->profile);
    *reading = (dd_reading){0};
}
