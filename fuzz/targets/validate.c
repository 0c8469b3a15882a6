/* Any file: findings keep to any options, allowing hides only what it may, and memory is bounded.
 */
#include "base/random.h"
#include "oracles/findings.h"

enum {
    TURNS = 8
};

/* A file that passes breaks no rule but those that can be allowed, and none if nothing is. */
static void require_fair_verdict(dd_bytes input, dd_status status, bool allows)
{
    ref_profile p = {0};
    const bool decodes = reference_decode(&p, input.data, input.size);
    const bool valid = decodes && ref_rules_ok(&p);
    REQUIRE(status == DD_OK ? valid || (allows && decodes) : !valid);
    for (size_t i = 0; status == DD_OK && i < p.noted_count; i++) {
        const dd_code code = dd_code_named(p.noted[i].codes);
        REQUIRE(code != DD_CODE_COUNT && dd_describe(code)->allowable);
    }
    reference_release(&p);
}

static void check_options(dd_bytes input, dd_random *random)
{
    bool allowed[DD_CODE_COUNT];
    for (size_t i = 0; i < DD_CODE_COUNT; i++) {
        allowed[i] = dd_chance(random, 50);
    }
    meter m;
    start_meter(&m, input.size);
    m.options.allowed = dd_chance(random, 50) ? allowed : NULL;
    m.options.max_repeats = dd_below(random, 4);
    m.options.max_input = dd_chance(random, 50) ? input.size : 0;
    dd_findings findings;
    const dd_status status = dd_validate(input, &findings, &m.options);
    require_fair_verdict(input, status, m.options.allowed != NULL);
    require_orderly_findings(&findings, &m.options);
    require_sound_findings(&findings, status, input.size);
    stop_meter(&m);
}

static uint64_t errors_with_cap(dd_bytes input, size_t max_repeats)
{
    dd_findings findings;
    const dd_status status =
        dd_validate(input, &findings, &(dd_options){.max_repeats = max_repeats});
    const uint64_t errors = dd_count_findings(&findings, DD_ERROR);
    require_sound_findings(&findings, status, input.size);
    return errors;
}

static void check_limit(dd_bytes input, size_t limit)
{
    dd_findings findings;
    REQUIRE(dd_validate(input, &findings, &(dd_options){.max_input = limit}) == DD_TOO_LARGE);
    REQUIRE(findings.count == 1 && findings.items->code == DD_OVER_LIMIT);
    require_sound_findings(&findings, DD_TOO_LARGE, input.size);
}

/* Whatever is allowed, what passes must be sound enough to work on. */
static void check_lenient(dd_bytes input)
{
    bool allowed[DD_CODE_COUNT];
    memset(allowed, true, sizeof allowed);
    meter m;
    start_meter(&m, input.size);
    m.options.allowed = allowed;
    dd_match match;
    dd_findings findings;
    const dd_status lenient = dd_check_canonical(input, &match, &findings, &m.options);
    REQUIRE((lenient == DD_INVALID) == (dd_validate(input, NULL, &m.options) == DD_INVALID));
    require_sound_findings(&findings, lenient, input.size);
    stop_meter(&m);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    dd_random random = {~seed};
    check_options(input, &random);
    if (has_turn(seed, 0, TURNS)) {
        REQUIRE(errors_with_cap(input, 1) == errors_with_cap(input, 0));
    }
    if (has_turn(seed, 1, TURNS)) {
        check_lenient(input);
    }
    if (has_turn(seed, 2, TURNS) && size > 1) {
        check_limit(input, size - 1);
    }
    return 0;
}
