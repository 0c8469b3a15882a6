/* Any file: the findings are sound, memory is bounded, and the options change no verdict. */
#include "harness.h"
#include "hook_search.h"

enum {
    TURNS = 8
};

typedef struct {
    dd_status status;
    uint64_t errors;
} verdict;

static verdict validated(dd_bytes input, size_t max_repeats)
{
    meter m;
    start_meter(&m, input.size);
    m.options.max_repeats = max_repeats;
    dd_findings findings;
    const dd_status status = dd_validate(input, &findings, &m.options);
    const verdict v = {status, dd_count_findings(&findings, DD_ERROR)};
    require_sound_findings(&findings, status, input.size);
    stop_meter(&m);
    return v;
}

static void check_cap(dd_bytes input, verdict plain)
{
    const verdict capped = validated(input, 1);
    REQUIRE(capped.status == plain.status && capped.errors == plain.errors);
}

/* Whatever is allowed, what passes must be sound enough to work on. */
static void check_lenient(dd_bytes input, verdict plain)
{
    bool allowed[DD_CODE_COUNT];
    memset(allowed, true, sizeof allowed);
    meter m;
    start_meter(&m, input.size);
    m.options.allowed = allowed;
    dd_match match;
    dd_findings findings;
    const dd_status lenient = dd_check_canonical(input, &match, &findings, &m.options);
    REQUIRE(plain.status != DD_OK || lenient != DD_INVALID);
    require_sound_findings(&findings, lenient, input.size);
    stop_meter(&m);
}

/* An edit that is found replaces the other errors, and changes no verdict. */
static void check_search(dd_bytes input, verdict plain)
{
    allow_search(true);
    const verdict searched = validated(input, 0);
    REQUIRE(searched.status == plain.status);
    REQUIRE(searched.errors == plain.errors || searched.errors == 1);
    check_cap(input, searched);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    allow_search(false);
    const verdict plain = validated(input, 0);
    if (has_turn(seed, 0, TURNS)) {
        check_cap(input, plain);
    }
    if (has_turn(seed, 1, TURNS)) {
        check_lenient(input, plain);
    }
    if (has_turn(seed, 2, 2 * SEARCH_TURNS)) {
        check_search(input, plain);
    }
    return 0;
}
