/* To the other version and back: valid at each step, and the meaning survives unless a loss is
 * reported. From version 8, so do the bytes. */
#include "data/format.h"
#include "reference/reference.h"
#include "respell.h"

static void check_way_back(dd_bytes input, uint32_t version, buffer there, uint64_t lost_there)
{
    buffer back = {0};
    uint64_t lost = 0;
    REQUIRE(dd_convert(bytes_of(there), version, sink_into(&back), &lost, NULL, NULL) == DD_OK);
    REQUIRE(lost == 0 && (version == 9 || dd_same_bytes(bytes_of(back), input)));
    REQUIRE((fingerprint(bytes_of(back)) == fingerprint(input)) == (lost_there == 0));
    free(back.data);
}

/* Dropping coverage keeps the file valid, and every record and counter. */
static void check_without_coverage(dd_bytes input)
{
    buffer out = {0};
    dd_dropped dropped;
    REQUIRE(dd_drop_coverage(input, 0, sink_into(&out), &dropped, NULL, NULL) == DD_OK);
    const reference_verdict before = reference_check(input.data, input.size);
    const reference_verdict after = reference_check(out.data, out.size);
    REQUIRE(after.valid && memcmp(before.records, after.records, sizeof after.records) == 0);
    REQUIRE(memcmp(before.counter_sums, after.counter_sums, sizeof after.counter_sums) == 0);
    REQUIRE(out.size + 2 * dropped.coverage_points <= input.size);
    free(out.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint32_t version = dd_has_prefix(input, DD_DATA_MAGIC "8") ? 8 : 9;
    meter m;
    start_meter(&m, size);
    dd_findings findings;
    buffer there = {0};
    uint64_t lost = 0;
    const dd_status status =
        dd_convert(input, 8 + 9 - version, sink_into(&there), &lost, &findings, &m.options);
    require_sound_findings(&findings, status, size);
    REQUIRE((there.size > 0) == (status == DD_OK));
    if (status == DD_OK) {
        check_way_back(input, version, there, lost);
        check_without_coverage(input);
    }
    stop_meter(&m);
    free(there.data);
    return 0;
}
