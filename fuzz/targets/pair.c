/* A profile followed by a procrep. Whether they match does not depend on the profile's spelling,
 * nor does their flow. A mismatch is one finding, and only a match gives source lines. Any other
 * input is the seed of a generated pair. */
#include "generators/respell.h"
#include "oracles/generated_pair.h"

static void check_lines(const dd_profile *profile, dd_bytes procrep, dd_status verdict,
                        const dd_options *options)
{
    const uint64_t proc = 1 + seed_from(procrep) % dd_profile_header(profile)->sizes[DD_PS];
    dd_procedure p;
    if (dd_examine_procedure(profile, (uint32_t)proc, DD_COST_WORDS, &p, options) == DD_OK) {
        REQUIRE(dd_add_source_lines(procrep, profile, &p, NULL, options) == verdict);
    }
    for (size_t i = 0; i < p.point_count; i++) {
        REQUIRE((p.points[i].line != 0) == (p.points[i].file.size > 0));
        REQUIRE(p.points[i].line == 0 || verdict == DD_OK);
    }
    dd_procedure_free(&p);
}

typedef struct {
    dd_pairing pairing;
    dd_flow flow;
    uint64_t checked;
    uint64_t mismatches;
} summary;

static dd_profile *load_with_flow(dd_bytes data, dd_bytes procrep, summary *s,
                                  const dd_options *options)
{
    dd_profile *profile = NULL;
    dd_findings findings;
    dd_flow flow;
    REQUIRE(dd_load_pair(data, procrep, &profile, &flow, &findings, options) == DD_OK);
    s->flow = flow;
    s->checked = flow.checked;
    s->mismatches = findings.omitted[DD_FLOW_MISMATCH];
    for (size_t i = 0; i < findings.count; i++) {
        s->mismatches += findings.items[i].code == DD_FLOW_MISMATCH;
    }
    require_sound_findings(&findings, DD_OK, data.size);
    return profile;
}

/* A procrep that is decoded once says the same as one that is given as bytes. */
static void check_decoded(dd_bytes data, dd_bytes procrep, dd_status verdict, const summary *s,
                          const dd_options *options)
{
    dd_bodies *bodies = NULL;
    dd_flow flow;
    dd_findings findings;
    if (dd_load_procrep(procrep, &bodies, NULL, options) == DD_OK) {
        REQUIRE(dd_validate_with_bodies(data, bodies, &flow, &findings, options) == verdict);
        REQUIRE(flow.checked == s->checked &&
                flow.bodies == (verdict == DD_OK ? s->pairing.bodies : 0));
        require_sound_findings(&findings, verdict, data.size);
    }
    dd_bodies_free(bodies);
}

static dd_status pair_up(dd_bytes data, dd_bytes procrep, summary *s)
{
    dd_pairing *pairing = &s->pairing;
    meter m;
    start_meter(&m, data.size + procrep.size);
    dd_profile *profile = load_with_flow(data, procrep, s, &m.options);
    dd_findings findings;
    const dd_status status = dd_validate_pair(procrep, profile, pairing, &findings, &m.options);
    if (dd_validate_procrep(procrep, NULL, &m.options) == DD_OK) {
        REQUIRE(dd_count_findings(&findings, DD_ERROR) == (status != DD_OK));
    } else {
        REQUIRE(status == DD_INVALID);
    }
    REQUIRE(status == DD_OK || s->checked + s->mismatches == 0);
    const dd_pairing foretold = findings.count == 0 ? *pairing : (dd_pairing){0};
    REQUIRE(s->flow.bodies == foretold.bodies && s->flow.sites == foretold.sites &&
            s->flow.points == foretold.points);
    REQUIRE(pairing->sites <= dd_profile_header(profile)->sizes[DD_CSS]);
    require_sound_findings(&findings, status, procrep.size);
    check_lines(profile, procrep, status, &m.options);
    check_decoded(data, procrep, status, s, &m.options);
    dd_profile_free(profile);
    stop_meter(&m);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const size_t split = dd_find(input, 0, "Mercury deep profiler procrep");
    const dd_bytes profile = dd_slice(input, 0, split);
    if (dd_validate(profile, NULL, NULL) != DD_OK) {
        check_generated_pair(seed_from(input));
        return 0;
    }
    summary first = {0};
    summary second = {0};
    const buffer other = respelled(profile, seed_from(input));
    REQUIRE(pair_up(profile, dd_after(input, split), &first) ==
            pair_up(bytes_of(other), dd_after(input, split), &second));
    REQUIRE(memcmp(&first, &second, sizeof first) == 0);
    free(other.data);
    return 0;
}
