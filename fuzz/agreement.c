#include "data/decoder.h"
#include "finding_judge.h"
#include "hook_search.h"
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

static bool has_cause(const dd_findings *findings)
{
    return findings->count > 0 && ref_is_cause(dd_describe(findings->items->code)->name);
}

static dd_status find_fault(dd_task *task, dd_bytes file, dd_fault *fault)
{
    dd_header header;
    if (!dd_decode_header(file, &header, fault, NULL)) {
        return DD_INVALID;
    }
    dd_decoder decoder = dd_decoder_for(task, file, &header);
    dd_record record;
    for (size_t at = header.size; dd_decode_record(&decoder, at, &record);) {
        at += record.place.size;
    }
    *fault = decoder.fault;
    return DD_INVALID;
}

static dd_status find_fault_as_task(dd_bytes file, dd_fault *fault)
{
    DD_RETURN_AS_TASK(NULL, NULL, find_fault(task, file, fault));
}

static void require_same_fault(dd_bytes file, ref_fault theirs)
{
    dd_fault ours = {0};
    REQUIRE(find_fault_as_task(file, &ours) == DD_INVALID);
    REQUIRE(strcmp(dd_describe(ours.code)->name, theirs.code) == 0);
    REQUIRE(strcmp(dd_field_name(ours.field), theirs.field) == 0);
    REQUIRE(ours.place.offset == theirs.place.offset && ours.place.size == theirs.place.size);
    REQUIRE(ours.value == theirs.value && ours.most == theirs.most);
}

/* Only these first lines can be those of a damaged or converted profile. */
static bool may_hide_profile(dd_bytes file, const char *code)
{
    const bool has_magic = dd_strip_prefix(&file, "Mercury deep profiler data version ");
    if (strstr(code, "-version") != NULL) {
        return !has_magic || dd_has_prefix(file, "0\n") || dd_has_prefix(file, "1\n") ||
               dd_has_prefix(file, "88\n") || dd_has_prefix(file, "99\n");
    }
    return strcmp(code, "wrong-file") != 0 && strcmp(code, "compressed") != 0;
}

/* A finding for the first fault of the records says what that is, whatever else it adds. */
static void require_fault_in_words(const dd_findings *findings, const ref_finding *expected)
{
    bool is_shown = false;
    bool is_right = false;
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *f = &findings->items[i];
        if (f->place.offset == expected->place.offset && f->code == dd_code_named(expected->code)) {
            is_shown = true;
            is_right |=
                f->place.size == expected->place.size && has_phrases(f->message, expected->words);
        }
    }
    REQUIRE(is_right || !is_shown);
}

/* Whether a header is taken at its word. Very odd flags or sizes cast doubt on its other fields. */
static bool is_believed(const ref_profile *p)
{
    const bool flags_are_sound =
        (p->flags & ~UINT64_C(0x3100)) == 4 || (p->flags & ~UINT64_C(0x3100)) == 8;
    const bool counts_csds = p->declared_csds == p->csd_count && p->csd_count > 0;
    return p->declared_pss >> 56 == 0 &&
           (flags_are_sound || (p->root == 1 && counts_csds && p->flags >> 32 == 0));
}

/* What befell a damaged file is judged elsewhere, by those who know the damage. */
static bool expect(ref_findings *all, dd_bytes file, const dd_findings *findings)
{
    const ref_string bytes = {file.data, file.size};
    const bool is_disguised = has_code(findings, DD_DAMAGED_START) || has_code(findings, DD_CRLF) ||
                              has_code(findings, DD_TEXT_CONVERSION);
    if (!ref_expect_of_first_line(all, bytes, false)) {
        return !is_disguised || !may_hide_profile(file, all->first->code);
    }
    if (reference_decode(all->profile, file.data, file.size)) {
        return !has_cause(findings) && is_believed(all->profile) &&
               ref_expect_of_profile(all, bytes);
    }
    ref_fault fault = all->profile->fault;
    if (strcmp(fault.code, "data-after-end") == 0) {
        return false;
    }
    require_same_fault(file, fault);
    if (all->profile->starts.count > 1) {
        if (!has_cause(findings) && is_believed(all->profile) && !ref_is(fault.code, "bad-id")) {
            require_fault_in_words(findings, ref_expect_fault(all, fault));
        }
        return false;
    }
    if (strcmp(fault.code, "count-too-large") == 0 && fault.value < 1 << 16) {
        fault.code = "truncated";
    }
    ref_lead_words(ref_expect_fault(all, fault), "in the header");
    return !is_disguised && strcmp(fault.code, "bad-flags") != 0;
}

void require_findings_of_profile(dd_bytes file, const dd_findings *findings,
                                 const dd_options *options)
{
    ref_profile profile = {0};
    ref_findings expected = {.profile = &profile};
    if (expect(&expected, file, findings)) {
        require_expected_findings(findings, &expected, options);
    } else {
        require_orderly_findings(findings, options);
    }
    reference_release(&profile);
}

static void require_same_findings(dd_bytes file, const reference_verdict *theirs, bool searches)
{
    dd_findings findings;
    allow_search(searches);
    const dd_status status = dd_validate(file, &findings, NULL);
    allow_search(true);
    REQUIRE((status == DD_OK) == theirs->valid);
    if (!searches) {
        require_findings_of_profile(file, &findings, NULL);
    }
    require_sound_findings(&findings, status, file.size);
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
    require_same_findings(file, &theirs, false);
    if (!theirs.valid && has_turn(seed_from(file), 0, SEARCH_TURNS)) {
        require_same_findings(file, &theirs, true);
    }
}
