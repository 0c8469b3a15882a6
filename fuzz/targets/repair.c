/* The contract of repair, on any input; and on a valid one, what must come back after damage. */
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

static void check_repair_of(const original_profile *truth, injured_file file,
                            const dd_profile *donor)
{
    const outcome o = repaired(bytes_of(file.bytes), donor, donor != NULL ? truth->bytes.size : 0);
    REQUIRE(o.status == DD_OK || o.status == DD_INVALID);
    judge_repair(truth, &file, &(repair_result){bytes_of(o.out), o.lossy, o.csds});
    free(o.out.data);
    free_injured_file(&file);
}

/* Most is promised of a single injury, so the kinds with a promise of their own always get a turn.
 * A profile is the right donor for what a cut leaves of it. */
static void check_injuries(dd_bytes laid_out, const dd_profile *donor, dd_random *random)
{
    original_profile truth = decode_original(laid_out);
    check_repair_of(&truth, with_injury(laid_out, INJURY_CUT, random), donor);
    check_repair_of(&truth, with_injury(laid_out, INJURY_FLIP, random), NULL);
    const injury_kind gap = dd_chance(random, 50) ? INJURY_HOLE : INJURY_ZEROS;
    check_repair_of(&truth, with_injury(laid_out, gap, random), NULL);
    check_repair_of(&truth, with_random_injuries(laid_out, random), NULL);
    reference_release(&truth.profile);
}

static void check_damage_to(dd_bytes input)
{
    dd_random random = {seed_from(input)};
    dd_profile *donor = NULL;
    REQUIRE(dd_load(input, &donor, NULL, NULL) == DD_OK);
    require_restored(input, as_text(input));
    require_restored(input, unsized(input));
    buffer laid_out = {0};
    if (dd_canonicalize(input, sink_into(&laid_out), NULL, NULL) == DD_OK) {
        check_injuries(bytes_of(laid_out), donor, &random);
    }
    free(laid_out.data);
    const buffer other = injured(input, &random);
    free(repaired(bytes_of(other), donor, input.size).out.data);
    free(other.data);
    dd_profile_free(donor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const outcome o = repaired(input, NULL, 0);
    const bool valid = dd_validate(input, NULL, NULL) == DD_OK;
    REQUIRE(valid == (o.status == DD_OK && dd_same_bytes(bytes_of(o.out), input)));
    free(o.out.data);
    if (valid) {
        check_damage_to(input);
    }
    return 0;
}
