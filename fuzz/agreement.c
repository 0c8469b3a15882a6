#include <stdio.h>

#include "harness.h"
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

/* Whether a breach may go unreported because it can follow from another. */
static bool may_be_echo(reference_rule rule, const bool *broken)
{
    const bool wrong_counts =
        broken[RULE_SLOT_COUNT_MISMATCH] || broken[RULE_COVERAGE_COUNT_MISMATCH];
    const bool broken_call = broken[RULE_CALLEE_MISMATCH] || broken[RULE_ROOT_CALLED];
    switch (rule) {
    case RULE_NUL_IN_STRING:
        return broken[RULE_BAD_GOAL_PATH];
    case RULE_COVERAGE_COUNT_MISMATCH:
        return broken[RULE_SLOT_COUNT_MISMATCH];
    case RULE_SLOT_KIND_MISMATCH:
        return wrong_counts;
    case RULE_CALLEE_MISMATCH:
        return wrong_counts || broken[RULE_SLOT_KIND_MISMATCH];
    case RULE_UNREACHABLE:
        return broken_call;
    case RULE_CLIQUE_ENTRIES:
        return broken_call || broken[RULE_UNREACHABLE];
    case RULE_CALL_SEQS_SUM:
        return broken[RULE_CALLS_MISMATCH];
    default:
        return false;
    }
}

/* RULE_COUNT stands for a cause: an error that tells what befell the file, and is no rule's. */
static reference_rule rule_of(dd_code code)
{
    if (code == DD_TABLE_SIZE || code == DD_DUPLICATE_ID || code == DD_UNDEFINED_ID ||
        code == DD_UNWRITTEN_PROCS) {
        return RULE_BAD_ID;
    }
    reference_rule rule = 0;
    while (rule < RULE_COUNT && dd_code_named(reference_code_of(rule)) != code) {
        rule++;
    }
    return rule;
}

/* Each error is a breach, and each breach is an error or an echo. A cause stands for any breaches,
 * and an edit that makes the file whole leaves only one error. */
static void require_same_breaches(const dd_findings *findings, const reference_breaches *theirs)
{
    bool drawn[RULE_COUNT + 1] = {false};
    bool has_edit = false;
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *finding = &findings->items[i];
        drawn[rule_of(finding->code)] |= finding->severity == DD_ERROR;
        has_edit |= strstr(finding->message, "one edit makes the file whole") != NULL;
    }
    for (reference_rule rule = 0; rule < theirs->judged && !drawn[RULE_COUNT]; rule++) {
        const bool invented = drawn[rule] && !theirs->broken[rule];
        const bool missed =
            !drawn[rule] && theirs->broken[rule] && !has_edit && !may_be_echo(rule, theirs->broken);
        if (invented || missed) {
            fprintf(stderr, "the checkers differ on %s\n", reference_code_of(rule));
        }
        REQUIRE(!invented);
        REQUIRE(!missed);
    }
}

static void require_same_findings(dd_bytes file, const reference_verdict *theirs)
{
    dd_findings findings;
    const dd_status status = dd_validate(file, &findings, NULL);
    REQUIRE((status == DD_OK) == theirs->valid);
    if (theirs->valid) {
        require_same_codes(&findings, theirs);
    } else if (theirs->decodes) {
        require_same_breaches(&findings, &theirs->breaches);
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
    allow_search(false);
    require_same_findings(file, &theirs);
    allow_search(true);
    if (!theirs.valid && has_turn(seed_from(file), 0, SEARCH_TURNS)) {
        require_same_findings(file, &theirs);
    }
}
