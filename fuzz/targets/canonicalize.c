/* The canonical form is valid, has the input's meaning, is a fixed point, and is the same (or is
 * refused alike) after a respelling. A small profile is never refused. */
#include "respell.h"

enum {
    TURNS = 3
};

static void check_respelling(dd_bytes input, uint64_t seed, dd_status status, buffer canonical)
{
    const buffer other = respelled(input, seed);
    buffer out = {0};
    REQUIRE(dd_canonicalize(bytes_of(other), sink_into(&out), NULL, NULL) == status);
    REQUIRE(dd_same_bytes(bytes_of(out), bytes_of(canonical)));
    free(out.data);
    free(other.data);
}

/* With at most 9 PDs and PSs, 7 vertices are searched, in under 14,000 trials. In 1 KiB, each trial
 * costs under 1,000, so the budget suffices. */
static bool is_small(dd_bytes input)
{
    dd_profile *profile = NULL;
    REQUIRE(dd_load(input, &profile, NULL, NULL) == DD_OK);
    const bool small = input.size <= 1024 && dd_last(profile, DD_PD) + dd_last(profile, DD_PS) <= 9;
    dd_profile_free(profile);
    return small;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    meter m;
    start_meter(&m, size);
    dd_findings findings;
    buffer canonical = {0};
    const dd_status status = dd_canonicalize(input, sink_into(&canonical), &findings, &m.options);
    require_sound_findings(&findings, status, size);
    REQUIRE((canonical.size > 0) == (status == DD_OK));
    REQUIRE(status != DD_AMBIGUOUS || !is_small(input));
    const uint64_t seed = seed_from(input);
    if (status == DD_OK && has_turn(seed, 0, TURNS)) {
        dd_match match;
        REQUIRE(dd_check_canonical(bytes_of(canonical), &match, NULL, &m.options) == DD_OK &&
                match.same);
        REQUIRE(fingerprint(bytes_of(canonical)) == fingerprint(input));
    }
    for (unsigned turn = 1; turn < TURNS && status != DD_INVALID; turn++) {
        if (has_turn(seed, turn, TURNS)) {
            check_respelling(input, seed + turn, status, canonical);
        }
    }
    stop_meter(&m);
    free(canonical.data);
    return 0;
}
