/* The census, the caveats, the tallies and the walk have the right figures. The census of a damaged
 * file adds up. */
#include "oracles/reports.h"

static void check_any_census(dd_bytes input)
{
    meter m;
    start_meter(&m, 4 * input.size);
    dd_census c;
    dd_findings findings;
    const dd_status status = dd_take_census(input, &c, &findings, &m.options);
    uint64_t in_records = 0;
    uint64_t sites = 0;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        in_records += c.bytes[kind];
    }
    for (size_t kind = 0; kind < DD_COUNT_OF(c.sites); kind++) {
        sites += c.sites[kind];
    }
    REQUIRE(c.header.size + in_records <= input.size && sites == c.records[DD_CSS]);
    REQUIRE(c.string_bytes + c.number_bytes <= c.header.size + in_records);
    REQUIRE(c.points_reached <= c.points && c.modules <= c.records[DD_PS]);
    dd_census_free(&c);
    require_sound_findings(&findings, status, input.size);
    stop_meter(&m);
}

static void oracle(const report_trial *t)
{
    check_census(t);
    check_caveats(t);
    check_tallies(t);
    check_walk(t);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    if (!check_reports(input, oracle) && has_turn(seed_from(input), 0, 3)) {
        check_any_census(input);
    }
    return 0;
}
