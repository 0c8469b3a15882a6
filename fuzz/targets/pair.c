/* A profile followed by a procrep. Whether they match does not depend on the profile's spelling,
 * and a mismatch is one finding. */
#include "respell.h"

static dd_status pair_up(dd_bytes data, dd_bytes procrep, dd_pairing *pairing)
{
    meter m;
    start_meter(&m, data.size + procrep.size);
    dd_profile *profile = NULL;
    dd_findings findings;
    REQUIRE(dd_load(data, &profile, NULL, &m.options) == DD_OK);
    const dd_status status = dd_validate_pair(procrep, profile, pairing, &findings, &m.options);
    if (dd_validate_procrep(procrep, NULL, &m.options) == DD_OK) {
        REQUIRE(dd_count_findings(&findings, DD_ERROR) == (status != DD_OK));
    } else {
        REQUIRE(status == DD_INVALID);
    }
    REQUIRE(pairing->sites <= dd_profile_header(profile)->sizes[DD_CSS]);
    require_sound_findings(&findings, status, procrep.size);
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
        return 0;
    }
    dd_pairing first;
    dd_pairing second;
    const buffer other = respelled(profile, seed_from(input));
    REQUIRE(pair_up(profile, dd_after(input, split), &first) ==
            pair_up(bytes_of(other), dd_after(input, split), &second));
    REQUIRE(memcmp(&first, &second, sizeof first) == 0);
    free(other.data);
    return 0;
}
