/* What repair owes to any valid profile after any damage. An input that is not valid gives way to
 * a profile generated from its hash. How much is saved is a rate, which tests/judge.py measures. */
#include "base/bytes.h"
#include "data/format.h"
#include "oracles/claims.h"
#include "oracles/models.h"
#include "reference/encode.h"

enum {
    TURNS = 8
};

static buffer generated(dd_random *random)
{
    dd_recipe recipe = {.program_seed = dd_random_bits(random)};
    recipe.run_seed = dd_random_bits(random);
    recipe.procs = DD_FEWEST_PROCS + dd_below(random, 10);
    recipe.csds = 20 + dd_below(random, dd_chance(random, 10) ? 200 : 40);
    recipe.version = DD_OLDEST_FORMAT + dd_below(random, DD_VERSION_COUNT);
    recipe.coverage = (dd_coverage)dd_below(random, 3);
    buffer file = {0};
    REQUIRE(dd_generate(&recipe, sink_into(&file), NULL) == DD_OK);
    return file;
}

static bool is_in_order_of_runtime(dd_bytes valid)
{
    ref_whole model = model_of(valid);
    ref_numbers pss = {0};
    for (const ref_record *r = model.p.records; r < model.p.records + model.p.record_count; r++) {
        if (r->tag == TAG_PS) {
            ref_push(&model.p, &pss, model.p.fields[r->first_field + 1].value);
        }
    }
    const bool is_in_order = dd_same_bytes(bytes_in(ref_encode_laid_out(&model, pss.items)), valid);
    reference_release(&model.p);
    return is_in_order;
}

static void check_injury(dd_bytes original, dd_random *random)
{
    injured_file file = injure(original, random);
    dd_profile *donor = NULL;
    const bool was_repaired =
        dd_find(original, 0, "lost+found") < original.size; /* That is no donor. */
    REQUIRE(dd_chance(random, 75) || was_repaired ||
            dd_load(original, &donor, NULL, NULL) == DD_OK);
    const dd_profile *const donors[] = {donor};
    const dd_witnesses witnesses = {.donors = donors, .donor_count = donor != NULL};
    const repair_result result =
        repaired(bytes_of(file.bytes), &witnesses, donor != NULL ? original.size : 0);
    const dd_bytes out = bytes_of(result.out);
    /* Nothing in a prefix is false, and the order of writing tells its records from noise. Other
     * damage can forge a record that rivals any true one. */
    if (file.is_prefix && is_in_order_of_runtime(original)) {
        REQUIRE(keeps_calls_before(original, file.plain.size, out));
    }
    if (result.status == DD_OK) {
        REQUIRE(claim_is_true(original, &file, &result, donor != NULL));
        const repair_result again = repaired(out, &(dd_witnesses){0}, 0);
        REQUIRE(dd_same_bytes(bytes_of(again.out), out));
        free(again.out.data);
    }
    if (donor != NULL) {
        dd_findings findings;
        REQUIRE(dd_validate_with_donor(original, donor, NULL, NULL) == DD_OK);
        const dd_status status =
            dd_validate_with_donor(bytes_of(file.bytes), donor, &findings, NULL);
        REQUIRE(status != DD_OK || reference_check(file.bytes.data, file.bytes.size).valid);
        require_sound_findings(&findings, status == DD_WRONG_DONOR ? DD_OK : status,
                               file.bytes.size);
    }
    free(result.out.data);
    dd_profile_free(donor);
    free_injured_file(&file);
}

/* Two whole copies outvote any damage. With a damaged one, the result need only be valid. */
static void check_copies(dd_bytes original, dd_random *random)
{
    injured_file file = injure(original, random);
    injured_file other = injure(original, random);
    const bool is_outvoted = dd_chance(random, 30);
    const dd_bytes copies[] = {is_outvoted ? original : bytes_of(other.bytes), original};
    const dd_witnesses witnesses = {.copies = copies, .copy_count = is_outvoted ? 2 : 1};
    const repair_result result =
        repaired(bytes_of(file.bytes), &witnesses, 2 * original.size + other.bytes.size);
    if (is_outvoted && result.status != DD_WRONG_COPY && is_in_order_of_runtime(original)) {
        REQUIRE(dd_same_bytes(bytes_of(result.out), original));
    }
    free(result.out.data);
    free_injured_file(&file);
    free_injured_file(&other);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    const buffer made =
        reference_check(data, size).valid ? (buffer){0} : generated(&(dd_random){~seed});
    for (unsigned turn = 0; turn < TURNS; turn++) {
        if (has_turn(seed, turn, TURNS)) {
            (turn < TURNS - 2 ? check_injury : check_copies)(made.size > 0 ? bytes_of(made) : input,
                                                             &(dd_random){seed + 1 + turn});
        }
    }
    free(made.data);
    return 0;
}
