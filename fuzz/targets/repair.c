/* The contract of repair, on any input; and on a valid one, what must come back after damage. */
#include "hook_search.h"
#include "mutator.h"
#include "repair_judge.h"

typedef struct {
    dd_status status;
    bool lossy;
    uint64_t csds;
    buffer out;
} outcome;

static outcome repaired(dd_bytes input, const dd_profile *donor, size_t donor_size)
{
    meter m;
    start_meter(&m, 4 * input.size + donor_size);
    outcome o = {0};
    dd_repair_report report;
    dd_findings findings;
    o.status = dd_repair(input, donor, sink_into(&o.out), &report, &findings, &m.options);
    const reference_verdict after = reference_check(o.out.data, o.out.size);
    REQUIRE(after.valid == (o.status == DD_OK) && (after.valid || o.out.size == 0));
    REQUIRE(o.status != DD_OK ||
            (report.action_count == 0) == dd_same_bytes(bytes_of(o.out), input));
    for (size_t i = 0; i < report.action_count; i++) {
        REQUIRE(report.actions[i].offset <= input.size && report.actions[i].text != NULL);
    }
    o.lossy = report.lossy;
    o.csds = report.csds;
    require_sound_findings(&findings, o.status == DD_WRONG_DONOR ? DD_OK : o.status, input.size);
    dd_repair_report_free(&report);
    stop_meter(&m);
    return o;
}

static void require_restored(dd_bytes original, buffer damaged)
{
    const outcome o = repaired(bytes_of(damaged), NULL, 0);
    REQUIRE(!o.lossy && dd_same_bytes(bytes_of(o.out), original));
    free(o.out.data);
    free(damaged.data);
}

/* What is done to a valid input. Most is promised of a single injury, so the kinds with a promise
 * of their own each have a turn. */
typedef enum {
    AS_TEXT,
    UNSIZED,
    CUT,
    FLIP,
    HOLE,
    ZEROS,
    SEVERAL,
    WITH_DONOR,
    DAMAGE_COUNT
} damage;

static outcome repaired_with_donor(dd_bytes input, dd_bytes original)
{
    dd_profile *donor = NULL;
    REQUIRE(dd_load(original, &donor, NULL, NULL) == DD_OK);
    const outcome o = repaired(input, donor, original.size);
    dd_profile_free(donor);
    return o;
}

/* A profile is the right donor for what a cut leaves of it. */
static void judge_injury(dd_bytes input, dd_bytes laid_out, damage kind, dd_random *random)
{
    static const injury_kind injuries[] = {
        [CUT] = INJURY_CUT, [FLIP] = INJURY_FLIP, [HOLE] = INJURY_HOLE, [ZEROS] = INJURY_ZEROS};
    injured_file file = kind == SEVERAL ? with_random_injuries(laid_out, random)
                                        : with_injury(laid_out, injuries[kind], random);
    const outcome o = kind == CUT ? repaired_with_donor(bytes_of(file.bytes), input)
                                  : repaired(bytes_of(file.bytes), NULL, 0);
    REQUIRE(o.status == DD_OK || o.status == DD_INVALID);
    original_profile truth = decode_original(laid_out);
    judge_repair(&truth, &file, &(repair_result){bytes_of(o.out), o.lossy, o.csds});
    reference_release(&truth.profile);
    free(o.out.data);
    free_injured_file(&file);
}

static void check_damage_to(dd_bytes input, damage kind, uint64_t seed)
{
    dd_random random = {seed + 1 + kind};
    buffer other = {0};
    if (kind == AS_TEXT || kind == UNSIZED) {
        require_restored(input, kind == AS_TEXT ? as_text(input) : unsized(input));
    } else if (kind == WITH_DONOR) {
        other = injured(input, &random);
        free(repaired_with_donor(bytes_of(other), input).out.data);
    } else if (dd_canonicalize(input, sink_into(&other), NULL, NULL) == DD_OK) {
        judge_injury(input, bytes_of(other), kind, &random);
    }
    free(other.data);
}

/* Returns whether the input is valid. */
static bool check_contract(dd_bytes input)
{
    const outcome o = repaired(input, NULL, 0);
    const bool valid = dd_validate(input, NULL, NULL) == DD_OK;
    REQUIRE(valid == (o.status == DD_OK && dd_same_bytes(bytes_of(o.out), input)));
    free(o.out.data);
    return valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    allow_search(false);
    const bool valid = check_contract(input);
    /* What is promised of an injury holds only with the search. */
    allow_search(true);
    if (!valid && has_turn(seed, 0, SEARCH_TURNS)) {
        check_contract(input);
    }
    for (damage kind = 0; valid && kind < DAMAGE_COUNT; kind++) {
        if (has_turn(seed, kind, DAMAGE_COUNT)) {
            check_damage_to(input, kind, seed);
        }
    }
    return 0;
}
