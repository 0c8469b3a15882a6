/* Any file: the findings are sound, memory is bounded, and the options change no verdict. */
#include "check/validate.h"
#include "harness.h"

static bool same_finding(const dd_finding *a, const dd_finding *b)
{
    return a->code == b->code && memcmp(&a->place, &b->place, sizeof a->place) == 0 &&
           memcmp(&a->other, &b->other, sizeof a->other) == 0 &&
           strcmp(a->message, b->message) == 0;
}

/* Whatever the short way proves, the long way finds too, word for word. */
static dd_status compare_ways(dd_task *task, dd_bytes input)
{
    dd_finding_log quick = {.task = task};
    dd_finding_log full = {.task = task};
    if (dd_check_the_short_way(&quick, input, NULL)) {
        dd_check_the_long_way(&full, input, NULL);
        const dd_finding_log *a = &quick;
        const dd_finding_log *b = &full;
        REQUIRE(a->count == b->count && memcmp(a->omitted, b->omitted, sizeof a->omitted) == 0);
        for (size_t i = 0; i < a->count; i++) {
            REQUIRE(same_finding(&a->items[i], &b->items[i]));
        }
    }
    return DD_OK;
}

static dd_status compare_as_task(dd_bytes input)
{
    DD_RETURN_AS_TASK(NULL, NULL, compare_ways(task, input));
}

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
    REQUIRE(compare_as_task((dd_bytes){data, size}) == DD_OK);
    return 0;
}
