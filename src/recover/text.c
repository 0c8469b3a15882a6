/* A conversion shows in its statistics: nearly every LF comes after a CR, or nearly every byte from
 * 0x80 up is part of a UTF-8 character. A small profile with accented names can look like that too,
 * so the conversion is believed only if undoing it makes more of the bytes decode. */
#include "recover/text.h"

#include "base/output.h"
#include "data/first_line.h"
#include "recover/resume.h"

enum {
    SAMPLE = 2048, /* The size of each of the windows that are looked at. */
    WINDOWS = 8,
    REPLACEMENT = 0xfffd,
    UNKNOWN_BYTE = -1,
};

/* The characters that Windows-1252 has for the bytes 0x80 to 0x9f. */
static const uint16_t windows_1252[32] = {
    0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
    0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
    0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};

static int byte_for(uint32_t character)
{
    for (int i = 0; i < 32 && character > 0xff; i++) {
        character = windows_1252[i] == character ? 0x80U + (unsigned)i : character;
    }
    return character <= 0xff ? (int)character : UNKNOWN_BYTE;
}

/* A number of more than 63 bits stops any record that would have held the byte. */
static void append_byte_or_stop(dd_output *out, int byte, bool *lossy)
{
    *lossy |= byte == UNKNOWN_BYTE;
    for (int i = byte == UNKNOWN_BYTE ? DD_LONGEST_NUMBER : 1; i > 0; i--) {
        dd_append_byte(out, (uint8_t)byte);
    }
}

/* A stop may follow up to three bytes of the number that it cuts short. */
bool dd_is_stop(dd_bytes input, size_t offset)
{
    return dd_has_prefix(dd_after(input, dd_min(offset + 3, input.size)),
                         "\xff\xff\xff\xff\xff\xff\xff");
}

static void undo_crlf(dd_output *out, dd_bytes input)
{
    uint8_t *end = dd_reserve(out, input.size);
    for (size_t at = 0; at < input.size; at++) {
        *end = input.data[at];
        end += input.data[at] != '\r' || at + 1 == input.size || input.data[at + 1] != '\n';
    }
    dd_commit(out, end);
}

/* Where bytes were replaced, those that were UTF-8 by chance were left as they were. */
static void undo_utf8(dd_output *out, dd_bytes input, bool replaced, bool *lossy)
{
    dd_strip_prefix(&input, "\xef\xbb\xbf");
    for (size_t at = 0; at < input.size;) {
        uint32_t character = 0;
        const size_t size = dd_decode_utf8(dd_after(input, at), &character);
        const bool converted = size > 0 && (!replaced || character == REPLACEMENT);
        append_byte_or_stop(out, converted ? byte_for(character) : input.data[at], lossy);
        at += converted ? size : 1;
    }
}

static uint32_t unit_at(dd_bytes input, size_t at, bool big_endian)
{
    return (uint32_t)input.data[at + !big_endian] << 8 | input.data[at + big_endian];
}

/* Box-drawing characters show that a code page of DOS was used, and then no byte from
 * 0x80 up is known. A CR LF at the end shows that PowerShell wrote lines, turning each CR into a
 * line end. */
static void undo_utf16(dd_output *out, dd_bytes input, bool *lossy)
{
    const bool big_endian = input.data[0] == 0xfe || input.data[0] == 0;
    const size_t start = input.data[0] >= 0xfe ? 2 : 0;
    size_t end = input.size - input.size % 2;
    if (end >= start + 4 && unit_at(input, end - 4, big_endian) == '\r' &&
        unit_at(input, end - 2, big_endian) == '\n') {
        end -= 4;
        *lossy = true;
    }
    size_t foreign = 0;
    size_t high = 0;
    for (size_t at = start; at < dd_min(end, start + SAMPLE); at += 2) {
        foreign += unit_at(input, at, big_endian) >> 8 == 0x25; /* The box drawing of DOS. */
        high += unit_at(input, at, big_endian) >= 0x80;
    }
    for (size_t at = start; at < end; at += 2) {
        const uint32_t unit = unit_at(input, at, big_endian);
        append_byte_or_stop(
            out, unit >= 0x80 && foreign * 100 > high ? UNKNOWN_BYTE : byte_for(unit), lossy);
    }
}

dd_bytes dd_undo_conversion(dd_task *task, dd_bytes input, dd_conversion_kind kind, bool *lossy)
{
    dd_output out = {.task = task};
    dd_reserve(&out, input.size / 2);
    if (kind == DD_TO_CRLF) {
        undo_crlf(&out, input);
    } else if (kind == DD_TO_UTF16) {
        undo_utf16(&out, input, lossy);
    } else {
        undo_utf8(&out, input, kind == DD_TO_REPLACED, lossy);
    }
    return dd_gathered(&out);
}

/* How often the sign of a conversion was seen, how often its absence, and where it was first. */
typedef struct {
    size_t with;
    size_t without;
    dd_place first;
} tally;

static void count_sign(tally *t, bool seen, dd_place place)
{
    t->first = seen && t->with++ == 0 ? place : t->first;
    t->without += !seen;
}

static void count_signs(dd_bytes input, size_t start, size_t end, tally *tallies)
{
    for (size_t at = start; at < end;) {
        uint32_t character = 0;
        const size_t size = dd_decode_utf8(dd_after(input, at), &character);
        if (input.data[at] == '\n' && at > 0) {
            count_sign(&tallies[DD_TO_CRLF], input.data[at - 1] == '\r', (dd_place){at - 1, 2});
        } else if (input.data[at] >= 0x80) {
            count_sign(&tallies[DD_TO_UTF8], size > 0 && byte_for(character) != UNKNOWN_BYTE,
                       (dd_place){at, size});
            count_sign(&tallies[DD_TO_REPLACED], size > 0 && character == REPLACEMENT,
                       (dd_place){at, size});
        }
        at += dd_max(size, 1);
    }
}

/* How many bytes of a window lie outside runs of records, in the layout that suits it best. */
static size_t stray_bytes(dd_task *task, dd_bytes window)
{
    size_t best = 0;
    for (size_t i = 0; i < DD_LAYOUT_COUNT; i++) {
        const dd_header layout = dd_with_layout((dd_header){.flags = DD_USUAL_WORD_SIZE}, i);
        best = dd_max(best, dd_bytes_in_runs(task, window, &layout));
    }
    return window.size - dd_min(best, window.size);
}

static bool undoing_helps(dd_task *task, const dd_bytes *windows, dd_conversion_kind kind)
{
    size_t before = 0;
    size_t after = 0;
    size_t size = 0;
    for (size_t i = 0; i < WINDOWS; i++) {
        const dd_bytes undone = dd_undo_conversion(task, windows[i], kind, &(bool){false});
        before += stray_bytes(task, windows[i]);
        after += stray_bytes(task, undone);
        size += undone.size;
        dd_free((void *)undone.data);
    }
    return after < before && after < size;
}

static bool is_utf16(dd_bytes input)
{
    (void)(dd_strip_prefix(&input, "\xff\xfe") || dd_strip_prefix(&input, "\xfe\xff"));
    return input.size >= 16 && (memcmp(input.data, "M\0e\0r\0c\0u\0r\0y\0", 14) == 0 ||
                                memcmp(input.data, "\0M\0e\0r\0c\0u\0r\0y", 14) == 0);
}

dd_conversion dd_find_conversion(dd_task *task, dd_bytes input, bool has_records)
{
    if (is_utf16(input)) {
        return (dd_conversion){DD_TO_UTF16, {0, 2}};
    }
    dd_bytes windows[WINDOWS];
    tally tallies[DD_TO_UTF16] = {{0}};
    for (size_t i = 0, end = 0; i < WINDOWS; i++) {
        const size_t start = dd_max(end, input.size / WINDOWS * i);
        end = dd_min(start + SAMPLE, input.size);
        windows[i] = dd_slice(input, start, end);
        count_signs(input, start, end, tallies);
    }
    const bool has_mark = dd_has_prefix(input, "\xef\xbb\xbf" DD_DATA_MAGIC);
    const bool has_magic = has_mark || dd_has_prefix(input, DD_DATA_MAGIC);
    for (dd_conversion_kind kind = DD_TO_CRLF; kind < DD_TO_UTF16; kind++) {
        const tally *t = &tallies[kind];
        const bool in_first_line =
            kind == DD_TO_CRLF && has_magic && t->first.offset + 1 == dd_first_line_size(input);
        const bool certain = in_first_line || (kind == DD_TO_UTF8 && has_mark) ||
                             (kind == DD_TO_REPLACED && (has_magic || has_records));
        /* Other damage can hide some signs, so two thirds are enough. */
        if ((in_first_line || t->with > 2 * t->without) &&
            (certain || undoing_helps(task, windows, kind))) {
            return (dd_conversion){kind, t->first};
        }
    }
    return (dd_conversion){0};
}
