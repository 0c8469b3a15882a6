#include "harness.h"
#include "reference/reference.h"

static bool skip_header(void *context, const dd_header *header, dd_padding padding)
{
    (void)context, (void)header, (void)padding;
    return true;
}

static bool tally(void *context, const dd_record *record, dd_padding padding)
{
    (void)padding;
    reference_verdict *ours = context;
    ours->records[record->kind]++;
    for (size_t i = 0; i < DD_COUNTER_COUNT && record->kind == DD_CSD; i++) {
        ours->counter_sums[i] += record->csd.counters[i];
    }
    return true;
}

static void require_same_codes(const dd_findings *findings, const reference_verdict *theirs)
{
    bool we_drew[DD_CODE_COUNT + 1] = {false};
    bool they_drew[DD_CODE_COUNT + 1] = {false};
    for (size_t i = 0; i < findings->count; i++) {
        we_drew[findings->items[i].code] = true;
    }
    for (size_t i = 0; i < theirs->code_count; i++) {
        they_drew[dd_code_named(theirs->codes[i])] = true;
    }
    REQUIRE(memcmp(we_drew, they_drew, sizeof we_drew) == 0);
}

void require_agreement(dd_bytes file)
{
    const reference_verdict theirs = reference_check(file.data, file.size);
    reference_verdict ours = {0};
    ours.decodes = dd_decode(file, &(dd_visitor){skip_header, tally, &ours}, NULL) == DD_OK;
    REQUIRE(ours.decodes == theirs.decodes);
    if (ours.decodes) {
        REQUIRE(memcmp(ours.records, theirs.records, sizeof ours.records) == 0);
        REQUIRE(memcmp(ours.counter_sums, theirs.counter_sums, sizeof ours.counter_sums) == 0);
    }
    dd_findings findings;
    const dd_status status = dd_validate(file, &findings, NULL);
    REQUIRE((status == DD_OK) == theirs.valid);
    if (theirs.valid) {
        require_same_codes(&findings, &theirs);
    }
    require_sound_findings(&findings, status, file.size);
}
