/* A valid file may have its records in any order. It is told from a damaged one by decoding
 * straight through, into just the records that its header counts. */
#include "data/grammar.h"
#include "read/reader.h"

bool dd_has_all_records(const dd_reading *reading, const uint64_t *more, const uint64_t *sizes)
{
    bool all = sizes[DD_PS] > 0;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        all &= reading->records[kind] + more[kind] == sizes[kind];
    }
    return all;
}

/* Where the table sizes were never written, the highest ids stand in for them. */
DD_FLATTEN static bool is_complete(dd_reader *r)
{
    const dd_reading *reading = &r->reading;
    const dd_header *header = &reading->profile->header;
    const bool is_unsized = dd_sizes_unwritten(header);
    uint64_t more[DD_KIND_COUNT] = {0};
    uint64_t highest[DD_KIND_COUNT] = {0};
    size_t at = is_unsized ? header->size : r->offset;
    dd_cursor c = dd_cursor_at(reading->input, at, &r->decoder.fault, NULL);
    for (dd_record record;
         dd_read_record(&r->decoder, &c, dd_read_tag(&c), &record) && record.kind != DD_END;
         at = dd_offset(&c)) {
        more[record.kind] += at >= r->offset;
        highest[record.kind] = record.id > highest[record.kind] ? record.id : highest[record.kind];
        dd_tick(reading->task, "reading", at, reading->input.size);
    }
    for (size_t i = 0; i < reading->spares.count; i++) {
        more[dd_ref_kind(reading->spares.items[i].ref)]++;
    }
    return (at == reading->input.size || dd_is_end_token(reading->input, at)) &&
           dd_has_all_records(reading, more, is_unsized ? highest : header->sizes);
}

bool dd_read_if_complete(dd_reader *reader)
{
    dd_reading *r = &reader->reading;
    dd_record record;
    if (!dd_decode_record(&reader->decoder, reader->offset, &record) || !is_complete(reader)) {
        return false;
    }
    dd_note_break(reader, reader->offset + record.place.size);
    reader->is_complete = true;
    if (!r->profile->has_dynamics) {
        r->was_walked = false;
        return true;
    }
    const uint64_t misnumbered = r->misfits;
    dd_read_on(reader);
    r->ordered =
        dd_counts_as_ordered(r->misfits - misnumbered, r->records[DD_CSD] + r->records[DD_PS]);
    return true;
}
