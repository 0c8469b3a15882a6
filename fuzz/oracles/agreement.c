/* spec/rules.md fixes the verdict on any file, and the warnings of a valid one. Which errors an
 * invalid file draws is left open, so the first need only be true. */
#include "data/decoder.h"
#include "oracles/findings.h"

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
    REQUIRE(ours.place.offset == theirs.place.offset && ours.place.size == theirs.place.size);
}

/* The fault is shown, unless a cause or an earlier error explains it. */
static void require_fault_shown(const dd_findings *findings, ref_fault fault)
{
    const dd_finding *first = findings->items;
    const bool is_explained = is_cause(first) || (dd_count_findings(findings, DD_ERROR) == 1 &&
                                                  first->place.offset < fault.place.offset);
    REQUIRE(is_explained || has_code(findings, dd_code_named(fault.code)));
}

static void require_same_verdict(dd_bytes file, ref_profile *p, bool decodes)
{
    dd_findings findings;
    const dd_status status = dd_validate(file, &findings, NULL);
    const bool valid = decodes && ref_rules_ok(p);
    REQUIRE((status == DD_OK) == valid);
    const dd_finding *first = findings.items;
    if (valid) {
        ref_check_warnings(p);
        require_same_warnings(&findings, p);
    } else if (decodes) {
        REQUIRE(is_cause(first) || is_noted(first, p) ||
                ref_is_undecided(p, dd_describe(first->code)->name));
    } else {
        require_fault_shown(&findings, p->fault);
    }
    require_sound_findings(&findings, status, file.size);
}

bool require_agreement(dd_bytes file)
{
    ref_profile p = {0};
    const bool decodes = reference_decode(&p, file.data, file.size);
    reference_verdict ours = {0};
    REQUIRE(decodes == (dd_decode(file, &(dd_visitor){skip_header, tally, &ours}, NULL) == DD_OK));
    if (decodes) {
        reference_verdict theirs = {0};
        ref_take_totals(&theirs, &p);
        REQUIRE(memcmp(ours.records, theirs.records, sizeof ours.records) == 0);
        REQUIRE(memcmp(ours.counter_sums, theirs.counter_sums, sizeof ours.counter_sums) == 0);
    } else if (p.version != 0 && !ref_is(p.fault.code, "data-after-end")) {
        /* The first line and the end are not the business of the decoder of records. */
        require_same_fault(file, p.fault);
    }
    require_same_verdict(file, &p, decodes);
    reference_release(&p);
    return decodes;
}
