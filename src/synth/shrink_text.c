/* Removing a file's text, and listing what remains of it.
 *
 * The list is made from the final bytes alone, so it does not depend on what the edits achieved. It
 * errs on the safe side: all of a stretch that does not decode may be text, and so may numbers that
 * look like it, because damage can make a record swallow a name as its numbers. */
#include "data/first_line.h"
#include "synth/shrink.h"

enum {
    SHORTEST_TEXT = 3 /* Fewer printable bytes in a row among numbers are taken for numbers. */
};

static size_t count_undecoded(dd_specimen *s)
{
    size_t count = 0;
    for (dd_parts parts = dd_parts_of(s); dd_next_part(&parts);) {
        count += parts.field_count == 0 ? parts.place.size : 0;
    }
    return count;
}

static void drop_undecoded(const dd_specimen *s, dd_range range, dd_output *out)
{
    dd_parts parts = dd_parts_of(s);
    for (size_t before = 0; dd_next_part(&parts);) {
        const size_t size = parts.field_count == 0 ? parts.place.size : 0;
        const size_t start = dd_max(range.start, before);
        const size_t end = dd_min(range.end, before + size);
        if (start < end) {
            dd_cut_out(&parts, (dd_place){parts.place.offset + start - before, end - start}, out);
        }
        before += size;
    }
    dd_copy_rest(&parts, out);
}

/* In a file that already has a gap, records can go without the rest being renumbered. That keeps
 * trouble which depends on ids inside the gap, as that of two mixed runs does. */
static size_t count_parts(dd_specimen *s)
{
    size_t count = 0;
    for (dd_parts parts = dd_parts_of(s); s->reading.gap_count > 0 && dd_next_part(&parts);) {
        count++;
    }
    return count;
}

static void drop_records(const dd_specimen *s, dd_range range, dd_output *out)
{
    dd_parts parts = dd_parts_of(s);
    for (size_t nth = 0; dd_next_part(&parts); nth++) {
        if (parts.record.kind != DD_END && dd_in_range(range, nth)) {
            dd_cut_out(&parts, parts.place, out);
        }
    }
    dd_copy_rest(&parts, out);
}

static void mark(dd_specimen *s, dd_place place, bool may_be_text)
{
    memset(s->may_be_text + place.offset, may_be_text, place.size);
}

static void mark_printable_runs(dd_specimen *s)
{
    for (size_t start = 0, at = 0; at < s->bytes.size;) {
        uint32_t character = 0;
        const size_t size = dd_decode_utf8(dd_after(s->bytes, at), &character);
        if (size == 0 || character < ' ') {
            start = ++at;
            continue;
        }
        at += size;
        if (at - start >= SHORTEST_TEXT) {
            const size_t from = at - dd_min(at - start, size + SHORTEST_TEXT);
            mark(s, (dd_place){from, at - from}, true);
        }
    }
}

static void mark_text(dd_specimen *s)
{
    dd_free(s->may_be_text);
    s->may_be_text = dd_alloc(s->task, s->bytes.size, sizeof *s->may_be_text);
    mark_printable_runs(s);
    for (dd_parts parts = dd_parts_of(s); dd_next_part(&parts);) {
        if (parts.field_count == 0) {
            mark(s, parts.place, true);
        }
    }
    dd_find_strings(s);
    for (size_t i = 0; i < s->string_count; i++) {
        const dd_bytes text = s->strings[i].text;
        mark(s, (dd_place){(size_t)(text.data - s->bytes.data), text.size}, !dd_is_public(text));
    }
    if (s->span_count > 0) {
        mark(s, s->spans->place, false);
    }
    dd_header header;
    dd_decode_header_fields(s->bytes, &header, &(dd_fault){0}, NULL);
    mark(s, (dd_place){0, header.version != 0 ? dd_first_line_size(s->bytes) : 0}, false);
}

static bool is_text_at(const dd_specimen *s, size_t offset)
{
    return s->may_be_text[offset] && s->bytes.data[offset] >= ' ' &&
           s->bytes.data[offset] != DD_FILLER;
}

static size_t count_text(dd_specimen *s)
{
    size_t count = 0;
    mark_text(s);
    for (size_t at = 0; at < s->bytes.size; at++) {
        count += is_text_at(s, at);
    }
    return count;
}

static void overwrite_text(const dd_specimen *s, dd_range range, dd_output *out)
{
    dd_append(out, s->bytes);
    for (size_t at = 0, nth = 0; at < s->bytes.size; at++) {
        if (is_text_at(s, at) && dd_in_range(range, nth++)) {
            out->data[at] = DD_FILLER;
        }
    }
}

void dd_list_text(dd_specimen *specimen, dd_sink left)
{
    const dd_specimen *s = specimen;
    mark_text(specimen);
    for (size_t start = 0, end = 0; start < s->bytes.size; start = ++end) {
        bool has_text = false;
        for (; end < s->bytes.size && s->may_be_text[end]; end++) {
            has_text |= is_text_at(s, end);
        }
        if (has_text && !left.write(left.context, dd_slice(s->bytes, start, end))) {
            dd_abandon(s->task, DD_STOPPED);
        }
    }
}

const dd_reduction dd_drop_bytes = {count_undecoded, drop_undecoded, NULL};
const dd_reduction dd_drop_records = {count_parts, drop_records, NULL};
const dd_reduction dd_overwrite_text = {count_text, overwrite_text, NULL};
