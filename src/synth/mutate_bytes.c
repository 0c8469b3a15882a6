/* The accidents that befall real files. */
#include "data/decoder.h"
#include "synth/mutate.h"

typedef enum {
    CUT,
    KILLED,
    HOLE,
    ZEROED,
    GARBLED,
    PADDED,
    REPEATED,
    JOINED,
    AS_TEXT,
    ACCIDENT_COUNT
} accident;

enum {
    SHORT_STRETCH = 16,
    LONG_STRETCH = 256
};

void dd_append_unsized(dd_output *out, dd_bytes file)
{
    dd_header header;
    if (dd_decode_header(file, &header, &(dd_fault){0}, NULL)) {
        dd_append(out, dd_slice(file, 0, dd_sizes_offset(&header)));
        for (size_t i = 0; i < DD_COUNT_OF(dd_table_order); i++) {
            dd_append_u64(out, 0);
        }
        file = dd_after(file, dd_totals_offset(&header));
    }
    dd_append(out, file);
}

void dd_append_as_text(dd_output *out, dd_bytes file)
{
    for (size_t start = 0; start < file.size;) {
        const size_t end = dd_find(file, start, "\n");
        dd_append(out, dd_slice(file, start, end));
        dd_append(out, dd_bytes_of(end < file.size ? "\r\n" : ""));
        start = end + 1;
    }
}

void dd_mutate_bytes(dd_output *out, dd_bytes file, dd_random *random)
{
    const accident way = dd_below(random, ACCIDENT_COUNT);
    const bool at_end = way == PADDED || (way == JOINED && dd_chance(random, 50));
    const size_t start = at_end ? file.size : dd_any_index(random, file.size + 1);
    const uint32_t longest = dd_chance(random, 50) ? SHORT_STRETCH : LONG_STRETCH;
    const size_t length = 1 + dd_below(random, longest);
    const size_t end = dd_min(start + length, file.size);
    if (way == AS_TEXT) {
        dd_append_as_text(out, file);
        return;
    }
    if (way == KILLED) {
        dd_append_unsized(out, dd_slice(file, 0, start));
        return;
    }
    dd_append(out, dd_slice(file, 0, way == REPEATED ? end : start));
    const size_t filled = way == PADDED                     ? length
                          : way == ZEROED || way == GARBLED ? end - start
                                                            : 0;
    for (size_t i = 0; i < filled; i++) {
        dd_append_byte(out, way == GARBLED ? (uint8_t)dd_random_bits(random) : 0);
    }
    if (way != CUT) {
        dd_append(out, dd_after(file, way == JOINED ? 0 : way == REPEATED ? start : end));
    }
}
