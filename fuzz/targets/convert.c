/* Each conversion gives the bytes and the losses that editing the reference model does. Padding,
 * which that model lacks, survives a trip from version 8 to 9 and back. */
#include "generators/lookalikes.h"
#include "oracles/models.h"

enum {
    TURNS = 2 * REF_VERSIONS + 1 /* To each version; then without coverage to each, and to none. */
};

static bool loses_value(const ref_whole *whole, const ref_ps *ps, const ref_css *css,
                        unsigned version)
{
    ref_source source = whole->css[css->id];
    bool loses = false;
    if (ref_same_string(source.file, whole->ps[ps->id].file)) {
        source.file.size = 0;
    }
#define SIZE_OF_str(value) (value).size
#define SIZE_OF_num(value) (value)
#define LOSES(member, production, since, name)                                                     \
    loses |= version < (since) && SIZE_OF_##production(source.member) > 0;
    REF_SITE_FIELDS(LOSES)
    return loses;
}

static uint64_t change_version(ref_whole *whole, unsigned version)
{
    ref_profile *p = &whole->p;
    uint64_t lost = 0;
    for (const ref_ps *ps = p->pss; ps < p->pss + p->ps_count; ps++) {
        for (size_t i = 0; i < ps->csss.count; i++) {
            const ref_css *css = &p->csss[ps->csss.items[i] - 1];
            lost += loses_value(whole, ps, css, version);
            if (p->version == 8 && ps->id == p->pds[p->root - 1].ps) {
                whole->css[css->id].file = whole->ps[ps->id].file;
            }
        }
    }
    p->version = version;
    return lost;
}

static uint64_t drop_coverage(ref_profile *p)
{
    uint64_t lost = 0;
    for (size_t i = 0; i < p->ps_count; i++) {
        lost += p->pss[i].point_count;
    }
    p->coverage = COVERAGE_NONE;
    p->flags &= ~UINT64_C(0x3000);
    return lost;
}

static void check_result(dd_bytes input, unsigned version, bool drops, buffer out, dd_dropped lost)
{
    ref_whole before = model_of(input);
    ref_whole after = model_of(bytes_of(out));
    REQUIRE(lost.file_names == change_version(&before, version != 0 ? version : before.p.version));
    REQUIRE(lost.coverage_points == (drops ? drop_coverage(&before.p) : 0));
    const dd_bytes unpadded =
        before.p.has_padded_number ? bytes_in(ref_encode_like(&after, out.data)) : bytes_of(out);
    REQUIRE(dd_same_bytes(unpadded, bytes_in(ref_encode_like(&before, input.data))));
    reference_release(&before.p);
    reference_release(&after.p);
}

static void check_way_back(dd_bytes input, buffer there)
{
    buffer back = {0};
    uint64_t lost = 1;
    REQUIRE(dd_convert(bytes_of(there), 8, sink_into(&back), &lost, NULL, NULL) == DD_OK);
    REQUIRE(lost == 0 && dd_same_bytes(bytes_of(back), input));
    free(back.data);
}

static dd_status check(dd_bytes input, unsigned version, bool drops)
{
    meter m;
    start_meter(&m, input.size);
    dd_findings findings;
    buffer out = {0};
    dd_dropped lost = {.file_names = 1, .coverage_points = drops};
    const dd_status status =
        drops
            ? dd_drop_coverage(input, version, sink_into(&out), &lost, &findings, &m.options)
            : dd_convert(input, version, sink_into(&out), &lost.file_names, &findings, &m.options);
    require_sound_findings(&findings, status, input.size);
    stop_meter(&m);
    REQUIRE(status == DD_OK || out.size + lost.file_names + lost.coverage_points == 0);
    if (status == DD_OK) {
        check_result(input, version, drops, out, lost);
    }
    if (status == DD_OK && !drops && dd_has_prefix(input, "Mercury deep profiler data version 8")) {
        check_way_back(input, out);
    }
    free(out.data);
    return status;
}

static void check_bad_versions(dd_bytes input)
{
    dd_dropped lost;
    const dd_sink none = {0};
    REQUIRE(dd_convert(input, 0, none, &lost.file_names, NULL, NULL) == DD_BAD_ARGUMENT);
    REQUIRE(dd_convert(input, REF_NEWEST + 1, none, &lost.file_names, NULL, NULL) ==
            DD_BAD_ARGUMENT);
    REQUIRE(dd_drop_coverage(input, 7, none, &lost, NULL, NULL) == DD_BAD_ARGUMENT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    for (unsigned turn = 0; turn < TURNS; turn++) {
        const unsigned version = turn + 1 < TURNS ? REF_OLDEST + turn % REF_VERSIONS : 0;
        if (has_turn(seed, turn, TURNS) && check(input, version, turn >= REF_VERSIONS) != DD_OK) {
            const buffer made = lookalikes(seed, 0);
            REQUIRE(check(bytes_of(made), version, turn >= REF_VERSIONS) == DD_OK);
            free(made.data);
        }
    }
    check_bad_versions(input);
    return 0;
}
