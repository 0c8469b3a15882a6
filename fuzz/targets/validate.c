/* Any file: the findings are sound, memory is bounded, and the options change no verdict. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    meter m;
    start_meter(&m, size);
    dd_findings findings;
    const dd_status status = dd_validate(input, &findings, &m.options);
    const uint64_t errors = dd_count_findings(&findings, DD_ERROR);
    require_sound_findings(&findings, status, size);

    m.options.max_repeats = 1;
    REQUIRE(dd_validate(input, &findings, &m.options) == status);
    REQUIRE(dd_count_findings(&findings, DD_ERROR) == errors);
    require_sound_findings(&findings, status, size);

    /* Whatever is allowed, what passes must be sound enough to work on. */
    bool allowed[DD_CODE_COUNT];
    memset(allowed, true, sizeof allowed);
    m.options.allowed = allowed;
    dd_match match;
    const dd_status lenient = dd_check_canonical(input, &match, &findings, &m.options);
    REQUIRE(status != DD_OK || lenient != DD_INVALID);
    require_sound_findings(&findings, lenient, size);
    stop_meter(&m);
    return 0;
}
