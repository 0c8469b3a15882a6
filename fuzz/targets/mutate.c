/* Any file: mutate refuses just those without a profile's first line. For the rest it writes other
 * bytes, the same ones each time, in bounded memory. */
#include "harness.h"

static bool has_first_line(dd_bytes input)
{
    return dd_has_prefix(input, "Mercury deep profiler data version 8\n") ||
           dd_has_prefix(input, "Mercury deep profiler data version 9\n");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    meter m;
    start_meter(&m, 4 * size);
    buffer out = {0};
    dd_findings findings;
    const dd_status status = dd_mutate(input, seed, sink_into(&out), &findings, &m.options);
    require_sound_findings(&findings, status, size);
    stop_meter(&m);
    REQUIRE(status == (has_first_line(input) ? DD_OK : DD_INVALID));
    REQUIRE((out.size > 0) == (status == DD_OK));
    REQUIRE(status != DD_OK || !dd_same_bytes(bytes_of(out), input));

    buffer again = {0};
    REQUIRE(dd_mutate(input, seed, sink_into(&again), NULL, NULL) == status);
    REQUIRE(dd_same_bytes(bytes_of(again), bytes_of(out)));
    free(out.data);
    free(again.data);
    return 0;
}
