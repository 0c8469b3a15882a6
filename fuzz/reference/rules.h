/* What the files that check spec/rules.md share. */
#ifndef REFERENCE_RULES_H
#define REFERENCE_RULES_H

#include "model.h"

#define TWO_TO_THE_32 (UINT64_C(1) << 32)

bool ref_same_string(ref_string a, ref_string b);
bool ref_spells(ref_string string, const char *text);
bool ref_is_goal_path(ref_string rest);
bool ref_is_utf8(ref_string rest);
bool ref_holds_nul(ref_string string);

/* Drops a prefix, if the string has it. */
bool ref_take(ref_string *rest, const char *prefix);

/* Groups of rules, in the spec's order. Each relies on those before it having held. */
bool ref_fields_ok(const ref_profile *p);
bool ref_ids_ok(ref_profile *p); /* Sorts the tables by id. */
bool ref_graph_ok(ref_profile *p);

/* Whether a profile that decodes is valid. If it is, its tables are left sorted by id. */
bool ref_rules_ok(ref_profile *p);

#endif
