/* The list of what a file breaks, by the codes of spec/rules.md. */
#include <string.h>

#include "rules.h"

static const char *const codes_of[RULE_COUNT] = {
    [RULE_BAD_FLAGS] = "bad-flags",
    [RULE_BAD_MASK] = "bad-mask",
    [RULE_COUNTER_RANGE] = "counter-range",
    [RULE_NUL_IN_STRING] = "nul-in-string",
    [RULE_BAD_GOAL_PATH] = "bad-goal-path",
    [RULE_BAD_NAME] = "bad-name",
    [RULE_BAD_INTERFACE_FLAG] = "bad-interface-flag",
    [RULE_BAD_COVERAGE_TYPE] = "bad-coverage-type",
    [RULE_DUPLICATE_COVERAGE_POINT] = "duplicate-coverage-point",
    [RULE_BAD_ID] = "table-size bad-id duplicate-id undefined-id unwritten-procs",
    [RULE_SHARED_CSD] = "shared-csd",
    [RULE_UNOWNED_CSD] = "unowned-csd",
    [RULE_SHARED_CSS] = "shared-css",
    [RULE_UNOWNED_CSS] = "unowned-css",
    [RULE_SLOT_COUNT_MISMATCH] = "slot-count-mismatch",
    [RULE_SLOT_KIND_MISMATCH] = "slot-kind-mismatch",
    [RULE_COVERAGE_COUNT_MISMATCH] = "coverage-count-mismatch",
    [RULE_CALLEE_MISMATCH] = "callee-mismatch",
    [RULE_BAD_ROOT] = "bad-root",
    [RULE_ROOT_CALLED] = "root-called",
    [RULE_UNREACHABLE] = "unreachable",
    [RULE_CLIQUE_ENTRIES] = "clique-entries",
    [RULE_CALLS_MISMATCH] = "calls-mismatch",
    [RULE_CALL_SEQS_SUM] = "call-seqs-sum",
    [RULE_QUANTA_SUM] = "quanta-sum",
};

void ref_note_of(ref_profile *p, uint8_t tag, uint64_t id, const char *code, bool holds)
{
    if (!holds) {
        p->noted = reference_grow(p, p->noted, p->noted_count, sizeof *p->noted);
        p->noted[p->noted_count++] = (ref_breach){code, tag, id};
    }
}

void ref_note(ref_profile *p, const char *code, bool holds)
{
    ref_note_of(p, TAG_END, 0, code, holds);
}

void ref_require_of(ref_profile *p, uint8_t tag, uint64_t id, reference_rule rule, bool holds)
{
    p->breaches.broken[rule] |= !holds;
    ref_note_of(p, tag, id, codes_of[rule], holds);
}

void ref_require(ref_profile *p, reference_rule rule, bool holds)
{
    ref_require_of(p, TAG_END, 0, rule, holds);
}

static bool is_among(const char *code, const char *codes)
{
    for (size_t size = 0; *codes != '\0'; codes += size + (codes[size] == ' ')) {
        size = strcspn(codes, " ");
        if (ref_spells((ref_string){(const uint8_t *)codes, size}, code)) {
            return true;
        }
    }
    return false;
}

bool ref_is_noted(const ref_profile *p, const char *code, uint8_t tag, uint64_t id)
{
    for (size_t i = 0; i < p->noted_count; i++) {
        const ref_breach *b = &p->noted[i];
        if ((b->tag == TAG_END || (b->tag == tag && b->id == id)) && is_among(code, b->codes)) {
            return true;
        }
    }
    return false;
}

bool ref_is_undecided(const ref_profile *p, const char *code)
{
    bool is_undecided = false;
    for (reference_rule rule = p->breaches.decided; rule < RULE_COUNT; rule++) {
        is_undecided |= is_among(code, codes_of[rule]);
    }
    return is_undecided;
}
