/* Mutate refuses just the files without a profile's first line. For the rest it writes other bytes,
 * which the seed decides, in bounded memory. The ways of changing a valid file that other targets
 * rely on keep their word. */
#include <stdio.h>

#include "generators/lookalikes.h"
#include "generators/mutator.h"
#include "generators/respell.h"
#include "oracles/models.h"

enum {
    TURNS = 4
};

static bool has_first_line(dd_bytes input)
{
    bool has_one = false;
    for (unsigned version = DD_OLDEST_FORMAT; version <= DD_NEWEST_FORMAT; version++) {
        char line[64];
        snprintf(line, sizeof line, "Mercury deep profiler data version %u\n", version);
        has_one |= dd_has_prefix(input, line);
    }
    return has_one;
}

static void check_mutation(dd_bytes input, uint64_t seed)
{
    meter m;
    start_meter(&m, 4 * input.size);
    buffer out = {0};
    dd_findings findings;
    const dd_status status = dd_mutate(input, seed, sink_into(&out), &findings, &m.options);
    require_sound_findings(&findings, status, input.size);
    stop_meter(&m);
    REQUIRE(status == (has_first_line(input) ? DD_OK : DD_INVALID));
    REQUIRE((out.size > 0) == (status == DD_OK));
    REQUIRE(status != DD_OK || !dd_same_bytes(bytes_of(out), input));

    const buffer again = mutated(input, seed);
    REQUIRE(dd_same_bytes(bytes_of(again), bytes_of(out)));
    free(out.data);
    free(again.data);
}

/* A respelling is valid, and means the same. */
static void check_respelling(dd_bytes file, uint64_t seed)
{
    const buffer out = respelled(file, seed);
    REQUIRE(reference_check(out.data, out.size).valid);
    ref_whole before = model_of(file);
    ref_whole after = model_of(bytes_of(out));
    REQUIRE(dd_same_bytes(bytes_in(ref_canonical(&before)), bytes_in(ref_canonical(&after))));
    reference_release(&before.p);
    reference_release(&after.p);
    free(out.data);
}

/* An edit of the graph may break a rule, but it decodes and its ids are sound. */
static void check_edit(dd_bytes file, uint64_t seed)
{
    const buffer out = edited(file, &(dd_random){seed});
    ref_profile p = {0};
    REQUIRE(reference_decode(&p, out.data, out.size) && ref_ids_ok(&p));
    reference_release(&p);
    free(out.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    check_mutation(input, seed);
    const buffer made = reference_check(data, size).valid ? (buffer){0} : lookalikes(seed, 0);
    const dd_bytes file = made.size > 0 ? bytes_of(made) : input;
    if (has_turn(seed, 0, TURNS)) {
        check_respelling(file, ~seed);
    }
    if (has_turn(seed, 1, TURNS)) {
        check_edit(file, ~seed);
    }
    if (has_turn(seed, 2, TURNS)) {
        check_mutation(file, ~seed);
    }
    free(made.data);
    return 0;
}
