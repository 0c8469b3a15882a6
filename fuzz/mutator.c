#include "mutator.h"

#include "data/decoder.h"

buffer unsized(dd_bytes file)
{
    buffer out = {0};
    dd_header header;
    dd_fault fault;
    append(&out, file);
    if (dd_decode_header(file, &header, &fault, NULL)) {
        memset(out.data + dd_sizes_offset(&header), 0,
               dd_totals_offset(&header) - dd_sizes_offset(&header));
    }
    return out;
}

buffer as_text(dd_bytes file)
{
    buffer out = {0};
    for (size_t start = 0; start < file.size;) {
        const size_t end = dd_find(file, start, "\n");
        append(&out, dd_slice(file, start, end));
        append(&out, dd_bytes_of(end < file.size ? "\r\n" : ""));
        start = end + 1;
    }
    return out;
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
    if (way == AS_TEXT || way == KILLED) {
        return way == KILLED ? unsized(dd_slice(file, 0, start)) : as_text(file);
    }
    buffer out = {0};
    append(&out, dd_slice(file, 0, way == REPEATED ? end : start));
    if (way == ZEROED || way == PADDED) {
        append(&out, (dd_bytes){zeros, way == PADDED ? length : end - start});
    }
    if (way != CUT) {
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
        return tied_profile(&random);
    }
    return dd_chance(&random, 3) ? fresh(&random) : injured(file, &random);
}
