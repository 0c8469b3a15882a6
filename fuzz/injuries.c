#include "injuries.h"

#include "base/task.h"

enum {
    MOST_NOISE = 64
};

static void reserve_origins(injured_file *out, size_t count)
{
    out->origins = realloc(out->origins, (out->bytes.size + count + 1) * sizeof *out->origins);
    REQUIRE(out->origins != NULL);
}

static void append_range(injured_file *out, const injured_file *in, size_t start, size_t end)
{
    if (start < end) {
        reserve_origins(out, end - start);
        memcpy(out->origins + out->bytes.size, in->origins + start,
               (end - start) * sizeof *in->origins);
        append(&out->bytes, dd_slice(bytes_of(in->bytes), start, end));
    }
}

/* A byte that is overwritten with its own value keeps its origin, since no reader can tell. */
static void overwrite(injured_file *file, size_t offset, uint8_t byte)
{
    file->origins[offset] = file->bytes.data[offset] == byte ? file->origins[offset] : NO_ORIGIN;
    file->bytes.data[offset] = byte;
}

static void append_noise(injured_file *out, size_t count, dd_random *random)
{
    uint8_t noise[MOST_NOISE];
    reserve_origins(out, count);
    for (size_t i = 0; i < count; i++) {
        noise[i] = (uint8_t)dd_random_bits(random);
        out->origins[out->bytes.size + i] = NO_ORIGIN;
    }
    append(&out->bytes, (dd_bytes){noise, count});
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

static void change_in_place(injured_file *file, injury_kind kind, size_t start, dd_random *random)
{
    if (kind == INJURY_FLIP) {
        overwrite(file, start, (uint8_t)(file->bytes.data[start] ^ 1U << dd_below(random, 8)));
        return;
    }
    const size_t rest = file->bytes.size - start;
    const size_t length =
        draw_length(random, kind == INJURY_ZEROS ? rest : dd_min(rest, MOST_NOISE));
    for (size_t offset = start; offset < start + length; offset++) {
        overwrite(file, offset, kind == INJURY_ZEROS ? 0 : (uint8_t)dd_random_bits(random));
    }
}

static injured_file rearranged(const injured_file *in, injury_kind kind, size_t start,
                               dd_random *random)
{
    const size_t size = in->bytes.size;
    const size_t end = start + draw_length(random, size - start);
    injured_file out = {0};
    append_range(&out, in, 0, kind == INJURY_REPEAT ? end : start);
    if (kind == INJURY_SWAP) {
        const size_t second_end = dd_min(size, end + (end - start));
        append_range(&out, in, end, second_end);
        append_range(&out, in, start, end);
        append_range(&out, in, second_end, size);
    } else if (kind == INJURY_INSERT) {
        append_noise(&out, draw_length(random, MOST_NOISE), random);
        append_range(&out, in, start, size);
    } else if (kind != INJURY_CUT) {
        append_range(&out, in, kind == INJURY_HOLE ? end : start, size);
    }
    return out;
}

/* The file must not be empty. */
static void injure(injured_file *file, injury_kind kind, dd_random *random)
{
    const size_t start = dd_below(random, (uint32_t)file->bytes.size);
    if (kind == INJURY_FLIP || kind == INJURY_OVERWRITE || kind == INJURY_ZEROS) {
        change_in_place(file, kind, start, random);
        return;
    }
    const injured_file after = rearranged(file, kind, start, random);
    free_injured_file(file);
    *file = after;
}

injured_file with_injury(dd_bytes file, injury_kind kind, dd_random *random)
{
    injured_file out = {0};
    reserve_origins(&out, file.size);
    for (uint32_t offset = 0; offset < file.size; offset++) {
        out.origins[offset] = offset;
    }
    append(&out.bytes, file);
    injure(&out, kind, random);
    out.kind = kind;
    return out;
}

injured_file with_random_injuries(dd_bytes file, dd_random *random)
{
    injured_file out = with_injury(file, (injury_kind)dd_below(random, INJURY_SEVERAL), random);
    for (uint32_t more = dd_below(random, 3); more > 0 && out.bytes.size > 0; more--) {
        injure(&out, (injury_kind)dd_below(random, INJURY_SEVERAL), random);
        out.kind = INJURY_SEVERAL;
    }
    return out;
}

void free_injured_file(injured_file *file)
{
    free(file->bytes.data);
    free(file->origins);
}
