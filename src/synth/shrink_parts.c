/* Dividing a file into parts and fields. Edits splice the file's own bytes and do not encode its
 * records again, so that whatever is odd in their spelling stays. */
#include "check/procrep.h"
#include "check/validate.h"
#include "procrep/decoder.h"
#include "synth/shrink.h"

static void add_span(void *context, const dd_span *span)
{
    dd_specimen *s = context;
    s->spans = dd_grow(s->task, s->spans, s->span_count + 1, sizeof *s->spans);
    s->spans[s->span_count++] = *span;
}

void dd_adopt(dd_specimen *specimen, dd_bytes file)
{
    dd_specimen *s = specimen;
    dd_finding_log log = {.task = s->task};
    s->bytes = file;
    if (s->is_procrep) {
        dd_procrep_free(&s->procrep);
        s->span_count = 0;
        add_span(s, &(dd_span){FIELD_TAG, DD_FIXED, {0, DD_PROCREP_START}, 0});
        s->procrep = dd_trace_procrep(&log, file, &(dd_tracer){add_span, s});
        s->span_count = s->procrep.dialect != DD_5A ? s->span_count : 0;
    } else {
        dd_reading_free(&s->reading);
        s->reading = dd_check_file(&log, file, DD_WITH_NUMBERS).reading;
    }
    dd_free(log.items);
}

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

/* These two decode the part at `start` if they can, and return its end. */

static size_t read_procrep_part(dd_parts *p, size_t start)
{
    const dd_specimen *s = p->specimen;
    size_t end = start;
    size_t limit = start < dd_place_end(p->block) ? dd_place_end(p->block) : s->bytes.size;
    for (; p->next_span < s->span_count && end < limit; p->next_span++) {
        const dd_span *span = &s->spans[p->next_span];
        const bool starts_part = span->field == FIELD_MARKER || span->field == FIELD_BLOCK;
        if (span->place.offset > end || (starts_part && end > start)) {
            return end > start ? end : dd_min(span->place.offset, limit);
        }
        if (span->field == FIELD_BLOCK) {
            p->block = (dd_place){start, (size_t)span->value};
            limit = dd_place_end(p->block);
        }
        add_field(p, span);
        end = dd_place_end(span->place);
    }
    return end > start ? end : limit;
}

static size_t read_profile_part(dd_parts *p, size_t start)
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
    parts->record.kind = DD_END;
    parts->field_count = 0;
    const size_t end = (s->is_procrep ? read_procrep_part : read_profile_part)(parts, start);
    parts->place = (dd_place){start, dd_min(end, s->bytes.size) - start};
    return true;
}

static void copy_up_to(dd_parts *parts, size_t offset, dd_output *out)
{
    dd_append(out, dd_slice(parts->specimen->bytes, parts->copied, offset));
    parts->copied = offset;
}

void dd_cut_out(dd_parts *parts, dd_place place, dd_output *out)
{
    if (parts->edited.size > 0 && place.offset >= dd_place_end(parts->edited)) {
        copy_up_to(parts, dd_place_end(parts->edited), out);
        dd_put_big_endian(out->data + parts->edited_at, DD_BLOCK_SIZE_BYTES,
                          out->size - parts->edited_at);
        parts->edited.size = 0;
    }
    if (parts->edited.size == 0 && place.offset < dd_place_end(parts->block)) {
        parts->edited = parts->block;
        parts->edited_at = out->size + parts->block.offset - parts->copied;
    }
    copy_up_to(parts, place.offset, out);
    parts->copied += place.size;
}

void dd_copy_rest(dd_parts *parts, dd_output *out)
{
    dd_cut_out(parts, (dd_place){parts->specimen->bytes.size, 0}, out);
}
