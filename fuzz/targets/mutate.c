/* Mutate refuses just the files without the first line of a profile or procrep. For the rest it
 * writes other bytes, which the seed decides, in bounded memory. The ways of changing a valid file
 * that other targets rely on keep their word. */
#include <stdio.h>

#include "generators/lookalikes.h"
#include "generators/mutator.h"
#include "generators/respell.h"
#include "oracles/models.h"
#include "reference/procrep.h"

enum {
    TURNS = 6
};

static bool has_first_line(dd_bytes input)
{
    bool has_one = dd_has_prefix(input, "Mercury deep profiler procrep version 5\n") ||
                   dd_has_prefix(input, "Mercury deep profiler procrep version 6\n");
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

static bool is_valid_procrep(dd_bytes file)
{
    ref_profile p = {0};
    const bool valid = ref_check_procrep(&p, (ref_string){file.data, file.size}).valid;
    reference_release(&p);
    return valid;
}

/* An edit of a goal keeps a procrep valid. */
static void check_goal_edit(dd_bytes file, uint64_t seed)
{
    const buffer out = with_goal_edited(file, &(dd_random){seed});
    REQUIRE(out.size == 0 || !is_valid_procrep(file) || is_valid_procrep(bytes_of(out)));
    free(out.data);
}

/* A changed pair never looks like two builds. */
static void check_pair(uint64_t seed)
{
    buffer old[DD_PAIR_FILES] = {{0}};
    buffer data = {0};
    buffer procrep = {0};
    generate_pair(seed, old);
    const dd_bytes files[] = {bytes_of(old[0]), bytes_of(old[1])};
    REQUIRE(dd_mutate_pair(files, seed, (dd_sink[]){sink_into(&data), sink_into(&procrep)}, NULL) ==
            DD_OK);
    REQUIRE(!dd_same_bytes(bytes_of(data), files[0]) ||
            !dd_same_bytes(bytes_of(procrep), files[1]));
    dd_profile *profile = NULL;
    REQUIRE(dd_load(bytes_of(data), &profile, NULL, NULL) != DD_OK ||
            !is_valid_procrep(bytes_of(procrep)) ||
            dd_validate_pair(bytes_of(procrep), profile, &(dd_pairing){0}, NULL, NULL) == DD_OK);
    check_goal_edit(files[DD_PROCREP_FILE], seed);
    dd_profile_free(profile);
    free(old[0].data);
    free(old[1].data);
    free(data.data);
    free(procrep.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    check_mutation(input, seed);
    check_goal_edit(input, seed);
    if (has_turn(seed, 3, TURNS)) {
        check_pair(seed);
    }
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
