/* Dividing a file into parts and fields. Edits splice the file's own bytes and do not encode its
 * records again, so that whatever is odd in their spelling stays. */
#include "synth/shrink.h"

dd_parts dd_parts_of(const dd_specimen *specimen)
{
    const dd_reading *reading = &specimen->reading;
    dd_parts parts = {.specimen = specimen};
    if (reading->profile != NULL) {
        parts.scan = dd_scan_from(reading, reading->profile->header.size);
    }
    return parts;
}

static void add_field(void *context, const dd_span *span)
{
    dd_parts *p = context;
    p->fields = dd_grow(p->specimen->task, p->fields, p->field_count + 1, sizeof *p->fields);
    p->fields[p->field_count++] = *span;
}

/* Decodes the part at `start` if it can, and returns its end. */
static size_t read_part(dd_parts *p, size_t start)
{
    const dd_specimen *s = p->specimen;
    const dd_tracer tracer = {add_field, p};
    if (s->reading.profile == NULL) {
        return s->bytes.size;
    }
    if (start == 0 && p->scan.offset > 0) {
        dd_header header;
        if (s->reading.start_damaged ||
            !dd_decode_header_fields(s->bytes, &header, &(dd_fault){0}, &tracer) ||
            header.size != p->scan.offset) {
            p->field_count = 0;
        }
        return p->scan.offset;
    }
    if (!dd_scan_has_record(&p->scan) || p->scan.offset > start) {
        return p->scan.offset;
    }
    if (!dd_trace_record(&p->scan.decoder, start, &p->record, &tracer)) {
        p->record.kind = DD_END;
        p->field_count = 0;
        return s->bytes.size;
    }
    p->scan.offset += p->record.place.size;
    return p->scan.offset;
}

bool dd_next_part(dd_parts *parts)
{
    const dd_specimen *s = parts->specimen;
    const size_t start = parts->place.offset + parts->place.size;
    if (start == s->bytes.size) {
        dd_free(parts->fields);
        dd_decoder_free(&parts->scan.decoder);
        return false;
    }
    dd_tick(s->task, "shrinking", start, s->bytes.size);
    parts->record.kind = DD_END;
    parts->field_count = 0;
    parts->place = (dd_place){start, dd_min(read_part(parts, start), s->bytes.size) - start};
    return true;
}

void dd_cut_out(dd_parts *parts, dd_place place, dd_output *out)
{
    dd_append(out, dd_slice(parts->specimen->bytes, parts->copied, place.offset));
    parts->copied = place.offset + place.size;
}

void dd_copy_rest(dd_parts *parts, dd_output *out)
{
    dd_cut_out(parts, (dd_place){parts->specimen->bytes.size, 0}, out);
}
