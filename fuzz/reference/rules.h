/* What the files that check spec/rules.md share. */
#ifndef REFERENCE_RULES_H
#define REFERENCE_RULES_H

#include "model.h"

#define TWO_TO_THE_32 (UINT64_C(1) << 32)

static inline bool ref_is_sum(const ref_profile *p)
{
    return (p->flags >> 8 & 1) == 0;
}

static const uint64_t ref_counter_bits[COUNTERS] = {0x2, 0x4, 0x40, 0x80, 0x100, 0x8, 0x10, 0x20};

bool ref_same_string(ref_string a, ref_string b);
bool ref_spells(ref_string string, const char *text);
bool ref_is_goal_path(ref_string rest);
bool ref_is_utf8(ref_string rest);
bool ref_holds_nul(ref_string string);

/* Drops a prefix, if the string has it. */
bool ref_take(ref_string *rest, const char *prefix);

bool ref_name_ok(const ref_label *label);
bool ref_same_label(const ref_label *a, const ref_label *b);
bool ref_is_root_label(const ref_label *label);

/* This needs sound ids and sorted tables. */
const ref_label *ref_callee_label(const ref_profile *p, const ref_csd *csd);

/* These need counters below 2^32. A closure is exempt only in a higher-order slot. */
int64_t ref_port_sum(const ref_csd *csd);
bool ref_ports_match(const ref_csd *csd);
bool ref_is_exempt_catch(const ref_label *callee, const ref_csd *csd);
bool ref_is_exempt_closure(const ref_label *callee, const ref_csd *csd);

/* open_calls.c. These need sound ids and owners. */
bool ref_may_be_open(const ref_profile *p, const ref_csd *csd);
bool ref_has_one_chain(ref_profile *p);

/* Under a fuzzing engine strcmp is slow, and feeds it its arguments. */
static inline bool ref_is(const char *a, const char *b)
{
    while (*a == *b && *a != '\0') {
        a++, b++;
    }
    return *a == *b;
}

/* breaches.c. Each of these notes a breach unless the rule holds. The first and third are for rules
 * that name no single record. */
void ref_require(ref_profile *p, reference_rule rule, bool holds);
void ref_require_of(ref_profile *p, uint8_t tag, uint64_t id, reference_rule rule, bool holds);
void ref_note(ref_profile *p, const char *code, bool holds);
void ref_note_of(ref_profile *p, uint8_t tag, uint64_t id, const char *code, bool holds);

/* Whether a breach was noted that a finding with this code, about this record, would report. */
bool ref_is_noted(const ref_profile *p, const char *code, uint8_t tag, uint64_t id);

/* Whether the code is that of a rule that has no meaning, given those that are broken. */
bool ref_is_undecided(const ref_profile *p, const char *code);

/* Groups of rules, in the spec's order. Those after the ids rely on the ids, and the graph also
 * relies on the owners. */
void ref_check_fields(ref_profile *p);
void ref_check_ids(ref_profile *p); /* Sorts the tables by id. */
void ref_check_owners(ref_profile *p);
void ref_check_graph(ref_profile *p);

/* Checks the ids and the owners, and says whether all their rules hold. */
bool ref_ids_ok(ref_profile *p);

/* Whether a profile that decodes is valid. If it is, its tables are left sorted by id. */
bool ref_rules_ok(ref_profile *p);

/* Fills in the records and sums of a profile that decodes. */
void ref_take_totals(reference_verdict *verdict, const ref_profile *p);

/* warnings.c: notes those of a profile for which ref_rules_ok held. */
void ref_check_warnings(ref_profile *p);

#endif
