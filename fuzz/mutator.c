#include "mutator.h"

#include "data/decoder.h"

static void zero_sizes(buffer *file)
{
    dd_header header;
    dd_fault fault;
    if (dd_decode_header(bytes_of(*file), &header, &fault, NULL)) {
        const size_t flags = (size_t)(header.program.data - file->data) + header.program.size;
        memset(file->data + flags + sizeof header.flags, 0, 4 * sizeof header.flags);
    }
}

static void append_as_text(buffer *out, dd_bytes file)
{
    for (size_t start = 0; start < file.size;) {
        const size_t end = dd_find(file, start, "\n");
        append(out, dd_slice(file, start, end));
        append(out, dd_bytes_of(end < file.size ? "\r\n" : ""));
        start = end + 1;
    }
}

buffer injured(dd_bytes file, dd_random *random)
{
    static const uint8_t zeros[256];
    enum {
        CUT,
        KILLED,
        HOLE,
        ZEROED,
        PADDED,
        REPEATED,
        JOINED,
        AS_TEXT,
        WAYS
    };
    const uint32_t way = dd_below(random, WAYS);
    const size_t start = way == PADDED ? file.size : dd_below(random, (uint32_t)file.size + 1);
    const size_t length = 1 + dd_below(random, dd_chance(random, 50) ? 16 : sizeof zeros);
    const size_t end = dd_min(start + length, file.size);
    buffer out = {0};
    if (way == AS_TEXT) {
        append_as_text(&out, file);
        return out;
    }
    append(&out, dd_slice(file, 0, way == REPEATED ? end : start));
    if (way == KILLED) {
        zero_sizes(&out);
    } else if (way == ZEROED || way == PADDED) {
        append(&out, (dd_bytes){zeros, way == PADDED ? length : end - start});
    }
    if (way != CUT && way != KILLED) {
        append(&out, dd_after(file, way == JOINED ? 0 : way == REPEATED ? start : end));
    }
    return out;
}

static buffer fresh(dd_random *random)
{
    dd_recipe recipe = {.program_seed = dd_random_bits(random), .procs = DD_FEWEST_PROCS};
    recipe.csds = dd_below(random, 40);
    recipe.version = 8 + dd_below(random, 2);
    recipe.coverage = dd_below(random, 3);
    buffer out = {0};
    REQUIRE(dd_generate(&recipe, sink_into(&out), NULL) == DD_OK);
    return out;
}

buffer mutated(dd_bytes file, uint64_t seed)
{
    dd_random random = {seed};
    const buffer out = dd_chance(&random, 85) ? edited(file, &random) : (buffer){0};
    if (out.size > 0) {
        return out;
    }
    if (dd_chance(&random, 15)) {
        return knot(&random);
    }
    return dd_chance(&random, 3) ? fresh(&random) : injured(file, &random);
}
