/* The contract of repair, on any input; and on a valid one, what must come back after damage. */
#include "mutator.h"
#include "reference/reference.h"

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

static bool count_csd(void *context, const dd_record *record, dd_padding padding)
{
    (void)padding;
    *(uint64_t *)context += record->kind == DD_CSD;
    return true;
}

static bool skip_header(void *context, const dd_header *header, dd_padding padding)
{
    (void)context, (void)header, (void)padding;
    return true;
}

/* In the runtime's order a cut costs no whole call, and the profile is the right donor for it. */
static void check_cut(dd_bytes input, const dd_profile *donor, dd_random *random)
{
    buffer laid_out = {0};
    if (dd_canonicalize(input, sink_into(&laid_out), NULL, NULL) == DD_OK) {
        const dd_bytes cut = {laid_out.data, dd_below(random, (uint32_t)laid_out.size)};
        uint64_t whole = 0;
        dd_decode(cut, &(dd_visitor){skip_header, count_csd, &whole}, NULL);
        const outcome o = repaired(cut, donor, input.size);
        REQUIRE((o.status == DD_OK || o.status == DD_INVALID) && o.csds == whole);
        free(o.out.data);
    }
    free(laid_out.data);
}

static void check_damage_to(dd_bytes input)
{
    dd_random random = {seed_from(input)};
    dd_profile *donor = NULL;
    REQUIRE(dd_load(input, &donor, NULL, NULL) == DD_OK);
    require_restored(input, as_text(input));
    require_restored(input, unsized(input));
    check_cut(input, donor, &random);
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
