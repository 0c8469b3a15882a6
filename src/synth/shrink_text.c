/* Removing a file's text, and listing what remains of it.
 *
 * The list is made from the final bytes alone, so it does not depend on what the edits achieved. It
 * errs on the safe side: all of a stretch that does not decode may be text, and so may numbers that
 * look like it, because damage can make a record swallow a name as its numbers. */
#include "base/sort.h"
#include "data/first_line.h"
#include "synth/shrink.h"

enum {
    FILLER = 'x',    /* It overwrites text, and starts each made-up name. */
    STEP = 'o',      /* It starts each made-up goal path. */
    MOST_DIGITS = 4, /* Of a made-up name. */
    NAME_COUNT = 10000,
    SHORT_STRING = 32, /* This much of a string is not worth the trials that would shorten it. */
    SHORTEST_TEXT = 3  /* Fewer printable bytes in a row among numbers are taken for numbers. */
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

static dd_place place_of_text(const dd_span *string)
{
    const size_t size = (size_t)string->value;
    return (dd_place){string->place.offset + string->place.size - size, size};
}

static dd_bytes text_at(const dd_specimen *s, dd_place place)
{
    return dd_slice(s->bytes, place.offset, place.offset + place.size);
}

/* Whether a string is empty, made up, or the root's, which every profile has. */
static bool is_public(dd_bytes text)
{
    const bool is_path = text.size > 2 && text.data[0] == STEP && text.data[text.size - 1] == ';';
    const size_t end = text.size - is_path;
    bool is_made_up = end > 0 && end <= 1 + MOST_DIGITS && (is_path || text.data[0] == FILLER);
    for (size_t i = 1; is_made_up && i < end; i++) {
        is_made_up = text.data[i] >= '0' && text.data[i] <= '9';
    }
    return text.size == 0 || is_made_up || dd_is_text(text, DD_ROOT_NAME);
}

static int compare_strings(const void *context, uint32_t a, uint32_t b)
{
    const dd_string *strings = context;
    const int order = dd_compare_bytes(strings[a].text, strings[b].text);
    return order != 0 ? order : dd_compare_numbers(a, b);
}

static size_t count_strings(dd_specimen *s)
{
    size_t count = 0;
    for (dd_parts parts = dd_parts_of(s); dd_next_part(&parts);) {
        for (size_t i = 0; i < parts.field_count; i++) {
            if (parts.fields[i].encoding == DD_STRING) {
                s->strings = dd_grow(s->task, s->strings, count + 1, sizeof *s->strings);
                s->strings[count] = (dd_string){text_at(s, place_of_text(&parts.fields[i])),
                                                dd_index32(s->task, count)};
                count++;
            }
        }
    }
    uint32_t *order = dd_sorted_range(s->task, 0, count, compare_strings, s->strings);
    for (size_t i = 1; i < count; i++) {
        if (dd_same_bytes(s->strings[order[i - 1]].text, s->strings[order[i]].text)) {
            s->strings[order[i]].first = s->strings[order[i - 1]].first;
        }
    }
    dd_free(order);
    return count;
}

/* Equal names stay equal, and others differ. A name's number is its place in the file, which tells
 * nothing of it. */
static void append_replacement(dd_output *out, dd_field field, uint32_t number)
{
    char name[3 + MOST_DIGITS];
    dd_text text = dd_text_in(name, sizeof name);
    if (field == FIELD_GOAL_PATH) {
        dd_print(&text, "%c%" PRIu32 ";", STEP, number % NAME_COUNT);
    } else if (field != FIELD_TYPE_SUBST) {
        dd_print(&text, "%c%" PRIu32, FILLER, number % NAME_COUNT);
    }
    dd_append_string(out, (dd_bytes){(const uint8_t *)name, text.length});
}

static void replace_strings(const dd_specimen *s, dd_range range, dd_output *out)
{
    dd_parts parts = dd_parts_of(s);
    for (size_t nth = 0; dd_next_part(&parts);) {
        for (size_t i = 0; i < parts.field_count; i++) {
            const dd_span *field = &parts.fields[i];
            const dd_string *string = field->encoding == DD_STRING ? &s->strings[nth++] : NULL;
            if (string != NULL && dd_in_range(range, string->first) && !is_public(string->text)) {
                dd_cut_out(&parts, field->place, out);
                append_replacement(out, field->field, string->first);
            }
        }
    }
    dd_copy_rest(&parts, out);
}

static size_t excess_of(const dd_span *field)
{
    const bool is_long = field->encoding == DD_STRING && field->value > SHORT_STRING;
    return is_long ? (size_t)field->value - SHORT_STRING : 0;
}

static size_t count_excess(dd_specimen *s)
{
    size_t count = 0;
    for (dd_parts parts = dd_parts_of(s); dd_next_part(&parts);) {
        for (size_t i = 0; i < parts.field_count; i++) {
            count += excess_of(&parts.fields[i]);
        }
    }
    return count;
}

/* A string that cannot be replaced, as when its length is the trouble, may still lose bytes. */
static void shorten_strings(const dd_specimen *s, dd_range range, dd_output *out)
{
    dd_parts parts = dd_parts_of(s);
    for (size_t before = 0; dd_next_part(&parts);) {
        for (size_t i = 0; i < parts.field_count; i++) {
            const dd_span *field = &parts.fields[i];
            const size_t start = dd_max(range.start, before);
            const size_t end = dd_min(range.end, before + excess_of(field));
            if (start < end) {
                const dd_bytes text = text_at(s, place_of_text(field));
                dd_cut_out(&parts, field->place, out);
                dd_append_number(out, text.size - (end - start));
                dd_append(out, dd_slice(text, 0, SHORT_STRING + start - before));
                dd_append(out, dd_after(text, SHORT_STRING + end - before));
            }
            before += excess_of(field);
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
        for (size_t i = 0; i < parts.field_count; i++) {
            if (parts.fields[i].encoding == DD_STRING) {
                const dd_place place = place_of_text(&parts.fields[i]);
                mark(s, place, !is_public(text_at(s, place)));
            }
        }
    }
    dd_header header;
    dd_decode_header_fields(s->bytes, &header, &(dd_fault){0}, NULL);
    mark(s, (dd_place){0, header.version != 0 ? dd_first_line_size(s->bytes) : 0}, false);
}

static bool is_text_at(const dd_specimen *s, size_t offset)
{
    return s->may_be_text[offset] && s->bytes.data[offset] >= ' ' &&
           s->bytes.data[offset] != FILLER;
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
            out->data[at] = FILLER;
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

const dd_reduction dd_drop_bytes = {count_undecoded, drop_undecoded};
const dd_reduction dd_replace_strings = {count_strings, replace_strings};
const dd_reduction dd_shorten_strings = {count_excess, shorten_strings};
const dd_reduction dd_overwrite_text = {count_text, overwrite_text};
