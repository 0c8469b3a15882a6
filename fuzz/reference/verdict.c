/* The rules under "The numbers" in spec/rules.md, and the verdict. */
#include "rules.h"

/* The numbers. Counters are below 2^48 by now, so nothing overflows. */

int64_t ref_port_sum(const ref_csd *csd)
{
    const uint64_t *c = csd->counters;
    return (int64_t)(c[EXITS] + c[FAILS] + c[EXCPS]) - (int64_t)c[REDOS];
}

static bool is_predicate(const ref_label *label, const char *module, const char *name,
                         uint64_t arity)
{
    return label->kind == LABEL_PREDICATE && ref_spells(label->module, module) &&
           ref_spells(label->name, name) && label->arity == arity;
}

const ref_label *ref_callee_label(const ref_profile *p, const ref_csd *csd)
{
    return &p->pss[p->pds[csd->callee - 1].ps - 1].label;
}

bool ref_ports_match(const ref_csd *csd)
{
    const uint64_t call_seqs = csd->counters[CALL_SEQS];
    const uint64_t *c = csd->counters;
    const bool may_wrap = c[EXITS] < TWO_TO_THE_32 && c[FAILS] < TWO_TO_THE_32 &&
                          c[REDOS] < TWO_TO_THE_32 && c[EXCPS] < TWO_TO_THE_32;
    const uint64_t sum = (uint64_t)ref_port_sum(csd);
    return call_seqs == 0 || call_seqs == sum || (may_wrap && call_seqs == sum % TWO_TO_THE_32);
}

bool ref_is_exempt_catch(const ref_label *callee, const ref_csd *csd)
{
    const uint64_t *c = csd->counters;
    const bool is_catch = is_predicate(callee, "exception", "builtin_catch", 3) &&
                          (callee->mode == 4 || callee->mode == 5);
    return (is_catch || ref_spells(callee->module, "lost+found")) && c[FAILS] == c[REDOS] &&
           c[REDOS] <= c[CALL_SEQS];
}

bool ref_is_exempt_closure(const ref_label *callee, const ref_csd *csd)
{
    const bool special =
        callee->kind == LABEL_COMPILER_MADE &&
        (ref_spells(callee->name, "__Unify__") || ref_spells(callee->name, "__Compare__"));
    const bool for_tuples = is_predicate(callee, "builtin", "unify_tuple", 2) ||
                            is_predicate(callee, "builtin", "compare_tuple", 3) ||
                            is_predicate(callee, "builtin", "compare_rep_tuple", 3);
    return (special || for_tuples || ref_spells(callee->module, "lost+found")) &&
           (int64_t)csd->counters[CALL_SEQS] <= ref_port_sum(csd);
}

/* Adds the ids of the CSDs that neither match nor are exempt. */
static void find_mismatches(ref_profile *p, const ref_slot *slot, ref_numbers *found)
{
    for (size_t i = 0; i < slot->csds.count; i++) {
        const ref_csd *csd = &p->csds[slot->csds.items[i] - 1];
        const ref_label *callee = ref_callee_label(p, csd);
        if (!ref_ports_match(csd) && !ref_is_exempt_catch(callee, csd) &&
            !(slot->kind == CALL_HIGHER_ORDER && ref_is_exempt_closure(callee, csd))) {
            found->items = reference_grow(p, found->items, found->count, sizeof *found->items);
            found->items[found->count++] = csd->id;
        }
    }
}

static uint64_t counter_sum(const ref_profile *p, size_t counter)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < p->csd_count; i++) {
        sum += p->csds[i].counters[counter];
    }
    return sum;
}

static void check_numbers(ref_profile *p)
{
    ref_require(p, RULE_CALL_SEQS_SUM,
                counter_sum(p, CALL_SEQS) >= p->call_seqs &&
                    (counter_sum(p, CALL_SEQS) - p->call_seqs) % TWO_TO_THE_32 == 0);
    ref_require(p, RULE_QUANTA_SUM, counter_sum(p, QUANTA) <= p->user_quanta);
    ref_numbers mismatches = {0};
    for (size_t i = 0; i < p->pd_count; i++) {
        for (size_t slot = 0; slot < p->pds[i].slot_count; slot++) {
            find_mismatches(p, &p->pds[i].slots[slot], &mismatches);
        }
    }
    p->has_open_calls =
        mismatches.count > 0 && !p->breaches.broken[RULE_CALL_SEQS_SUM] && ref_has_one_chain(p);
    for (size_t i = 0; i < mismatches.count; i++) {
        p->has_open_calls &= ref_may_be_open(p, &p->csds[mismatches.items[i] - 1]);
    }
    for (size_t i = 0; i < mismatches.count; i++) {
        ref_require_of(p, TAG_CSD, mismatches.items[i], RULE_CALLS_MISMATCH, p->has_open_calls);
    }
}

static bool breaks_any(const ref_profile *p, reference_rule first, reference_rule last)
{
    bool any = false;
    for (reference_rule rule = first; rule <= last; rule++) {
        any = any || p->breaches.broken[rule];
    }
    return any;
}

bool ref_ids_ok(ref_profile *p)
{
    ref_check_ids(p);
    if (!p->breaches.broken[RULE_BAD_ID]) {
        ref_check_owners(p);
    }
    return !breaks_any(p, RULE_BAD_ID, RULE_UNOWNED_CSS);
}

/* Returns the first rule that could not be decided. */
static reference_rule check_rules(ref_profile *p)
{
    ref_check_fields(p);
    if (!ref_ids_ok(p)) {
        return p->breaches.broken[RULE_BAD_ID] ? RULE_SHARED_CSD : RULE_SLOT_COUNT_MISMATCH;
    }
    ref_check_graph(p);
    if (p->breaches.broken[RULE_COUNTER_RANGE]) {
        return RULE_CALLS_MISMATCH;
    }
    check_numbers(p);
    return RULE_COUNT;
}

bool ref_rules_ok(ref_profile *p)
{
    p->breaches.decided = check_rules(p);
    return !breaks_any(p, RULE_BAD_FLAGS, RULE_QUANTA_SUM);
}

/* The verdict */

void ref_take_totals(reference_verdict *verdict, const ref_profile *p)
{
    verdict->records[TAG_END] = p->has_end_token;
    verdict->records[TAG_CSS] = p->css_count;
    verdict->records[TAG_CSD] = p->csd_count;
    verdict->records[TAG_PS] = p->ps_count;
    verdict->records[TAG_PD] = p->pd_count;
    for (size_t i = 0; i < COUNTERS; i++) {
        verdict->counter_sums[i] = counter_sum(p, i);
    }
}

reference_verdict reference_check(const uint8_t *data, size_t size)
{
    reference_verdict verdict = {0};
    ref_profile p = {0};
    verdict.decodes = reference_decode(&p, data, size);
    if (verdict.decodes) {
        ref_take_totals(&verdict, &p);
        verdict.valid = ref_rules_ok(&p);
    }
    reference_release(&p);
    return verdict;
}
