/* A valid file comes back byte for byte unless its spelling is odd, and then with its meaning. */
#include "generators/respell.h"

static bool has_odd_spelling(const dd_findings *findings)
{
    bool odd = false;
    for (size_t i = 0; i < findings->count; i++) {
        const dd_code code = findings->items[i].code;
        odd |= code == DD_PADDED_NUMBER || code == DD_ZERO_COUNTER || code == DD_END_TOKEN;
    }
    return odd;
}

static void check_rewritten(dd_bytes input, dd_match match, const dd_options *options)
{
    dd_profile *profile = NULL;
    buffer out = {0};
    REQUIRE(dd_load(input, &profile, NULL, options) == DD_OK);
    REQUIRE(dd_write(profile, sink_into(&out), options) == DD_OK);
    dd_profile_free(profile);
    REQUIRE(match.same == dd_same_bytes(bytes_of(out), input));
    REQUIRE(match.offset <= out.size && memcmp(out.data, input.data, match.offset) == 0);
    if (!match.same) {
        REQUIRE(match.offset == out.size || out.data[match.offset] != input.data[match.offset]);
        REQUIRE(fingerprint(bytes_of(out)) == fingerprint(input));
        REQUIRE(dd_roundtrip(bytes_of(out), &match, NULL, options) == DD_OK && match.same);
    }
    free(out.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    meter m;
    start_meter(&m, size);
    dd_findings findings;
    dd_match match;
    const dd_status status = dd_roundtrip(input, &match, &findings, &m.options);
    REQUIRE(match.same == (status == DD_OK && !has_odd_spelling(&findings)));
    require_sound_findings(&findings, status, size);
    if (status == DD_OK) {
        check_rewritten(input, match, &m.options);
    }
    stop_meter(&m);
    return 0;
}
