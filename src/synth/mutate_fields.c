/* Gives one field another value or spelling, and leaves every other byte alone but for the size of
 * a procrep's block that holds it.
 *
 * The kind of field is chosen first, and then one field of that kind. So the header's one root is
 * changed as often as all the counters together, however large the file is. */
#include "check/procrep.h"
#include "data/decoder.h"
#include "data/first_line.h"
#include "data/placeholders.h"
#include "procrep/decoder.h"
#include "synth/mutate.h"

enum {
    KINDS_OF_FIELD = FIELD_NESTING + 1,
    LONGEST_STRING_BITS = 13,
};

/* For each kind of field, one span taken evenly from those seen, and a second to borrow from. */
typedef struct {
    dd_random *random;
    size_t seen[KINDS_OF_FIELD];
    dd_span chosen[KINDS_OF_FIELD];
    dd_span other[KINDS_OF_FIELD];
    dd_span block; /* The latest, and the one before each chosen span. */
    dd_span blocks[KINDS_OF_FIELD];
} sampler;

static void sample(void *context, const dd_span *span)
{
    sampler *s = context;
    const size_t seen = ++s->seen[span->field];
    if (dd_any_index(s->random, seen) == 0) {
        s->chosen[span->field] = *span;
        s->blocks[span->field] = s->block;
    }
    if (dd_any_index(s->random, seen) == 0) {
        s->other[span->field] = *span;
    }
    s->block = span->field == FIELD_BLOCK ? *span : s->block;
}

static void sample_file(dd_task *task, dd_bytes file, sampler *s)
{
    const dd_tracer tracer = {sample, s};
    if (dd_is_procrep(file)) {
        dd_trace_procrep(&(dd_finding_log){.task = task}, file, &tracer);
        return;
    }
    dd_header header;
    if (!dd_decode_header(file, &header, &(dd_fault){0}, &tracer)) {
        return;
    }
    dd_decoder decoder = dd_decoder_for(task, file, &header);
    dd_record record;
    for (size_t at = header.size; at < file.size && dd_trace_record(&decoder, at, &record, &tracer);
         at += record.place.size) {
        dd_tick(task, "reading", at, file.size);
    }
    dd_decoder_free(&decoder);
}

/* A value near the old one, that of another such field, or one at the edge of an integer type. */
static uint64_t another_value(dd_random *random, uint64_t old, uint64_t other)
{
    static const uint8_t widths[] = {7, 8, 14, 15, 16, 28, 31, 32, 63};
    switch (dd_below(random, 6)) {
    case 0:
        return 0;
    case 1:
        return old + 1;
    case 2:
        return old > 0 ? old - 1 : 2;
    case 3:
        return other;
    case 4:
        return old ^ UINT64_C(1) << dd_below(random, 16);
    default: {
        const uint64_t edge = UINT64_C(1) << DD_ANY_OF(random, widths);
        return edge - dd_below(random, 2);
    }
    }
}

static void append_long_string(dd_output *out, dd_bytes old, dd_random *random)
{
    const dd_bytes piece = old.size > 0 ? old : dd_bytes_of("c1;");
    const size_t least = (size_t)1 << (1 + dd_below(random, LONGEST_STRING_BITS));
    const size_t copies = least / piece.size + 1;
    dd_append_number(out, copies * piece.size);
    for (size_t i = 0; i < copies; i++) {
        dd_append(out, piece);
    }
}

static void append_with_odd_byte(dd_output *out, dd_bytes old, dd_random *random)
{
    static const uint8_t odd[] = {0, 0, '\n', 0x1b, '"', '\\', '<', ';', 0x80, 0xff};
    const size_t at = dd_any_index(random, old.size + 1);
    dd_append_number(out, old.size + 1);
    dd_append(out, dd_slice(old, 0, at));
    dd_append_byte(out, DD_ANY_OF(random, odd));
    dd_append(out, dd_after(old, at));
}

/* Text that a reader takes apart or gives a meaning to, whole and broken. */
static dd_bytes special_text(dd_field field, dd_random *random)
{
    static const char *const paths[] = {
        "", "c1;d2;s3-4;s5-na;?;t;e;~;q;q!;r;=;a;o1;", "c0;", "c999999999999999999;", "c1", "s1-;"};
    static const char *const names[] = {"",
                                        "%s%n",
                                        DD_ROOT_NAME,
                                        DD_PLACEHOLDER_MODULE,
                                        "__Initialise__",
                                        "IntroducedFrom__pred__p__12__1",
                                        "IntroducedFrom__",
                                        "TypeSpecOf__pred__p__[T = int]",
                                        "TypeSpecOf__pred__p"};
    return dd_bytes_of(field == FIELD_GOAL_PATH ? DD_ANY_OF(random, paths)
                                                : DD_ANY_OF(random, names));
}

static dd_bytes text_of(dd_bytes file, const dd_span *span)
{
    const size_t end = span->place.offset + span->place.size;
    return dd_slice(file, end - (size_t)span->value, end);
}

static void append_another_string(dd_output *out, dd_bytes file, const dd_span *span,
                                  const dd_span *other, dd_random *random)
{
    const dd_bytes old = text_of(file, span);
    switch (dd_below(random, 6)) {
    case 0:
        append_long_string(out, old, random);
        break;
    case 1:
        append_with_odd_byte(out, old, random);
        break;
    case 2:
        dd_append_string(out, text_of(file, other));
        break;
    case 3: /* The length is wrong. */
        dd_append_number(out, another_value(random, old.size, file.size));
        dd_append(out, old);
        break;
    default:
        dd_append_string(out, special_text(span->field, random));
    }
}

static void append_another(dd_output *out, dd_bytes file, const dd_span *span, const dd_span *other,
                           dd_random *random)
{
    const dd_place place = span->place;
    if (span->encoding != DD_FIXED && dd_chance(random, 8)) {
        /* Leading groups of 0 only pad a number, and enough of any other make it too large. */
        const uint8_t group = dd_chance(random, 70) ? 0x80 : 0xff;
        for (uint32_t left = 1 + dd_below(random, 2 * DD_LONGEST_NUMBER); left > 0; left--) {
            dd_append_byte(out, group);
        }
        dd_append(out, dd_slice(file, place.offset, place.offset + place.size));
    } else if (span->encoding == DD_STRING) {
        append_another_string(out, file, span, other, random);
    } else if (span->encoding == DD_NUMBER) {
        dd_append_number(out, another_value(random, span->value, other->value));
    } else if (place.size < sizeof(uint64_t)) {
        dd_append_big_endian(out, place.size, another_value(random, span->value, other->value));
    } else {
        dd_append_u64(out, another_value(random, span->value, other->value));
    }
}

static void change_version(dd_output *out, dd_bytes file, dd_random *random)
{
    if (dd_is_procrep(file)) {
        dd_append(out, file);
        out->data[DD_PROCREP_VERSION_OFFSET] = (uint8_t)('4' + dd_below(random, 4));
        return;
    }
    /* The choices are each known version, the one on each side of them, and none. */
    const uint32_t version = DD_OLDEST_FORMAT - 1 + dd_below(random, DD_VERSION_COUNT + 3);
    dd_append(out, dd_slice(file, 0, dd_min(file.size, DD_VERSION_OFFSET)));
    if (version <= DD_NEWEST_FORMAT + 1) {
        dd_append_text(out, "%" PRIu32, version);
    }
    dd_append(out, dd_after(file, dd_min(file.size, dd_first_line_size(file) - 1)));
}

void dd_mutate_field(dd_output *out, dd_bytes file, dd_random *random)
{
    sampler s = {.random = random};
    sample_file(out->task, file, &s);
    dd_field present[KINDS_OF_FIELD];
    uint32_t count = 0;
    for (dd_field field = FIELD_PROGRAM; field <= FIELD_NESTING; field++) {
        present[count] = field;
        count += s.seen[field] > 0;
    }
    /* The version is one more field, which the decoder does not trace. */
    const uint32_t pick = dd_below(random, count + 1);
    if (pick >= count) {
        change_version(out, file, random);
        return;
    }
    const dd_span *span = &s.chosen[present[pick]];
    dd_append(out, dd_slice(file, 0, span->place.offset));
    append_another(out, file, span, &s.other[present[pick]], random);
    dd_append(out, dd_after(file, dd_place_end(span->place)));
    const dd_span *block = &s.blocks[present[pick]];
    if (span->place.offset < block->place.offset + block->value) {
        dd_put_big_endian(out->data + block->place.offset, block->place.size,
                          block->value + out->size - file.size);
    }
}
