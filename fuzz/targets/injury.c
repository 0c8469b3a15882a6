/* What must come back after damage to a healthy profile. Each input chooses a generated profile,
 * which gets injuries whose right result is known exactly. A valid input is also injured itself, at
 * random, and of that less is promised. */
#include "hook_search.h"
#include "injury_case.h"
#include "mutator.h"

static void require_restored(dd_bytes original, buffer damaged)
{
    const repair_outcome o = repaired(bytes_of(damaged), NULL, 0);
    REQUIRE(!o.report.lossy && dd_same_bytes(bytes_of(o.out), original));
    free(o.out.data);
    free(damaged.data);
}

/* Zeros that run from the table sizes into the ticks per second are taken for one injury. */
static bool has_ticks(dd_bytes valid)
{
    ref_profile p = {0};
    const bool has = reference_decode(&p, valid.data, valid.size) && p.ticks_per_second != 0;
    reference_release(&p);
    return has;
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

static repair_outcome repaired_with_donor(dd_bytes input, dd_bytes original)
{
    dd_profile *donor = NULL;
    REQUIRE(dd_load(original, &donor, NULL, NULL) == DD_OK);
    const repair_outcome o = repaired(input, donor, original.size);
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
    const repair_outcome o = kind == CUT ? repaired_with_donor(bytes_of(file.bytes), input)
                                         : repaired(bytes_of(file.bytes), NULL, 0);
    REQUIRE(o.status == DD_OK || o.status == DD_INVALID);
    original_profile truth = decode_original(laid_out);
    judge_repair(&truth, &file, &(repair_result){bytes_of(o.out), o.report.lossy, o.report.csds});
    reference_release(&truth.profile);
    free(o.out.data);
    free_injured_file(&file);
}

static void check_damage_to(dd_bytes input, damage kind, uint64_t seed)
{
    dd_random random = {seed + 1 + kind};
    buffer other = {0};
    if (kind == AS_TEXT || kind == UNSIZED) {
        const bool is_unsized = kind == UNSIZED && has_ticks(input);
        require_restored(input, is_unsized ? unsized(input) : as_text(input));
    } else if (kind == WITH_DONOR) {
        other = injured(input, &random);
        free(repaired_with_donor(bytes_of(other), input).out.data);
    } else if (dd_canonicalize(input, sink_into(&other), NULL, NULL) == DD_OK) {
        judge_injury(input, bytes_of(other), kind, &random);
    }
    free(other.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    try_known_injuries(dd_below(&(dd_random){~seed}, KNOWN_PROFILES));
    allow_search(true);
    const bool valid = reference_check(data, size).valid;
    for (damage kind = 0; valid && kind < DAMAGE_COUNT; kind++) {
        if (has_turn(seed, kind, 3 * DAMAGE_COUNT)) {
            check_damage_to(input, kind, seed);
        }
    }
    return 0;
}
