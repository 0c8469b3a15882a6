#include "generators/injuries.h"

#include "generators/conversions.h"
#include "reference/model.h"

enum {
    MOST_INJURIES = 3,
    MOST_NOISE = 64,
    MOST_PADDING = 4096,
    SIZES_SIZE = 4 * 8
};

typedef enum {
    CUT,
    FLIP,
    OVERWRITE,
    ZEROS,
    INSERT,
    HOLE,
    SWAP,
    REPEAT,
    STRAY, /* A block from anywhere in the original takes the place of another. */
    INJURY_COUNT
} injury;

dd_place table_sizes_of(dd_bytes file)
{
    ref_profile p = {0};
    reference_decode(&p, file.data, file.size);
    dd_place sizes = {0};
    /* The program and the flags come first. */
    if (p.field_count >= 2 + 4) {
        sizes = (dd_place){p.fields[2].place.offset, SIZES_SIZE};
    }
    reference_release(&p);
    return sizes;
}

/* Returns 1 to `most`, which is not 0. Each order of magnitude is about as likely as any other. */
static size_t draw_length(dd_random *random, size_t most)
{
    uint32_t bits = 0;
    while (most >> bits > 0) {
        bits++;
    }
    const size_t bound = dd_min(most, (size_t)1 << dd_below(random, bits + 1));
    return 1 + (size_t)dd_below(random, (uint32_t)bound);
}

/* Appends noise, or zeros if `random` is NULL. */
static void append_filler(buffer *out, size_t size, dd_random *random)
{
    uint8_t *bytes = calloc(size, 1);
    REQUIRE(bytes != NULL);
    for (size_t i = 0; random != NULL && i < size; i++) {
        bytes[i] = (uint8_t)dd_random_bits(random);
    }
    append(out, (dd_bytes){bytes, size});
    free(bytes);
}

/* Appends what takes the place of the start of `rest`, and returns how many of its bytes go. */
static size_t append_injury(buffer *out, injury kind, dd_bytes rest, dd_bytes original,
                            dd_random *random)
{
    const size_t size =
        draw_length(random, kind == OVERWRITE ? dd_min(rest.size, MOST_NOISE) : rest.size);
    switch (kind) {
    case FLIP:
        append(out, (dd_bytes){&(uint8_t){(uint8_t)(rest.data[0] ^ 1U << dd_below(random, 8))}, 1});
        return 1;
    case OVERWRITE:
    case ZEROS:
        append_filler(out, size, kind == ZEROS ? NULL : random);
        return size;
    case INSERT:
        append_filler(out, draw_length(random, MOST_NOISE), random);
        return 0;
    case SWAP:
        append(out, dd_slice(rest, size / 2, size));
        append(out, dd_slice(rest, 0, size / 2));
        return size;
    case REPEAT:
        append(out, dd_slice(rest, 0, size));
        return 0;
    case STRAY: {
        const dd_bytes source = dd_after(original, draw_length(random, original.size) - 1);
        append(out, dd_slice(source, 0, dd_min(size, source.size)));
        return size;
    }
    default:
        return kind == HOLE ? size : rest.size;
    }
}

/* The file must not be empty. */
static void injure_once(injured_file *file, dd_bytes original, dd_random *random)
{
    const injury kind = (injury)dd_below(random, INJURY_COUNT);
    const dd_bytes before = bytes_of(file->plain);
    const size_t start = dd_below(random, (uint32_t)before.size);
    buffer after = {0};
    append(&after, dd_slice(before, 0, start));
    const size_t gone = append_injury(&after, kind, dd_after(before, start), original, random);
    append(&after, dd_after(before, start + gone));
    free(file->plain.data);
    file->plain = after;
    file->has_repeat |= kind == REPEAT;
    file->is_prefix &= kind == CUT;
}

static void convert(injured_file *file, dd_random *random)
{
    const conversion kind = (conversion)dd_below(random, CONVERSION_COUNT);
    const code_page page = (code_page)dd_below(random, CODE_PAGE_COUNT);
    const bool marked = dd_chance(random, 50);
    convert_file(&file->bytes, kind, page, marked);
    /* Without a mark, UTF-8 may change a few counts and break no rule. */
    file->is_prefix &= kind == CRLF || (page <= WINDOWS_1252 && (marked || kind != UTF8));
}

injured_file injure(dd_bytes original, dd_random *random)
{
    injured_file file = {.is_prefix = true};
    append(&file.plain, original);
    if (dd_chance(random, 15)) {
        const dd_place sizes = table_sizes_of(original);
        memset(file.plain.data + sizes.offset, 0, sizes.size);
    }
    size_t count = dd_chance(random, 10) ? 0 : draw_length(random, MOST_INJURIES);
    for (; count > 0 && file.plain.size > 0; count--) {
        injure_once(&file, original, random);
    }
    if (dd_chance(random, 5)) {
        /* After a cut, zeros complete the last record with false values. */
        file.is_prefix &= file.plain.size == original.size;
        append_filler(&file.plain, draw_length(random, MOST_PADDING), NULL);
    }
    append(&file.bytes, bytes_of(file.plain));
    if (dd_chance(random, 15)) {
        convert(&file, random);
    }
    return file;
}

void free_injured_file(injured_file *file)
{
    free(file->bytes.data);
    free(file->plain.data);
}
