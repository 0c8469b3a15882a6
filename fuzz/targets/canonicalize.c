/* The canonical form is valid, has the input's meaning, is a fixed point, and is the same (or is
 * refused alike) after a respelling. */
#include "respell.h"

static void check_respelling(dd_bytes input, uint64_t seed, dd_status status, buffer canonical)
{
    const buffer other = respelled(input, seed);
    buffer out = {0};
    REQUIRE(dd_canonicalize(bytes_of(other), sink_into(&out), NULL, NULL) == status);
    REQUIRE(dd_same_bytes(bytes_of(out), bytes_of(canonical)));
    free(out.data);
    free(other.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    meter m;
    start_meter(&m, size);
    dd_findings findings;
    buffer canonical = {0};
    const dd_status status = dd_canonicalize(input, sink_into(&canonical), &findings, &m.options);
    require_sound_findings(&findings, status, size);
    REQUIRE((canonical.size > 0) == (status == DD_OK));
    if (status == DD_OK) {
        dd_match match;
        REQUIRE(dd_check_canonical(bytes_of(canonical), &match, NULL, &m.options) == DD_OK &&
                match.same);
        REQUIRE(fingerprint(bytes_of(canonical)) == fingerprint(input));
    }
    for (uint64_t i = 0; i < 2 && status != DD_INVALID; i++) {
        check_respelling(input, seed_from(input) + i, status, canonical);
    }
    stop_meter(&m);
    free(canonical.data);
    return 0;
}
