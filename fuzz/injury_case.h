/* A generated profile with one known injury, and what validate and repair make of it. */
#ifndef FUZZ_INJURY_CASE_H
#define FUZZ_INJURY_CASE_H

#include "linked_file.h"
#include "repair_judge.h"

enum {
    VERSION_OFFSET = 35,
    FIRST_LINE_SIZE = 37,
    ZERO_BLOCK = 16
};

typedef struct {
    dd_random random;
    dd_recipe recipe;
    linked_file truth;
    buffer injured; /* These two start as copies of the truth. */
    buffer due;
    dd_findings findings;
    repair_outcome repair;
} injury_case;

size_t draw(injury_case *c, size_t bound);
/* The same, but often the first or the last. */
size_t draw_edge(injury_case *c, size_t bound);
/* A random record that `suits`, or NULL if there is none. */
record *draw_record(injury_case *c, bool (*suits)(const record *));
size_t count_records(const record *first, const record *end, unsigned tag);
bool is_call(const record *r);
bool is_context(const record *r);
bool is_confirmed_call(const record *r);
/* The end of a record can decode as another, which damage just after it makes look true. */
bool may_hold_record(const injury_case *c, const record *r);

/* Validates and repairs the injured file. */
void examine(injury_case *c, const dd_profile *donor);
/* Only repairs it. */
void mend(injury_case *c, const dd_profile *donor);

/* Requires that the injury draws just one error, which has this code and starts here. */
void require_error(const injury_case *c, dd_code code, size_t offset);
/* Whether the first finding's message holds this text. */
bool says(const injury_case *c, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The action whose text holds these words, or one with a count of 0. */
dd_action action_with(const injury_case *c, const char *words);
/* Requires that repair wrote the due bytes with only one action, and reports all as kept. */
void require_due(const injury_case *c, dd_outcome outcome, dd_code code, size_t offset);
/* The same, with any actions. */
void require_due_bytes(const injury_case *c, dd_outcome outcome);

/* How many single bits, up to 2, make the injured file valid by the reference checker. Those of a
 * record are tried, and those of the first bytes of each record that could mirror it. */
size_t count_mending_flips(injury_case *c, const record *injured);

/* injury_audit.c compares the repair with the records that are not marked as lost. */
void audit_calls(const injury_case *c);
void audit_actions(const injury_case *c, size_t missed_at);
void audit_borrowed_names(const injury_case *c);
bool has_run(const linked_file *file, const record *ps);

/* Each of these makes one injury and checks its result. The lists end in NULL. */
typedef void injury(injury_case *c);
extern injury *const file_injuries[];                      /* injury_files.c */
extern injury *const field_injuries[];                     /* injury_fields.c */
extern injury *const loss_injuries[];                      /* injury_losses.c */
injury flip_any_bit, change_any_byte;                      /* injury_edits.c */
injury leave_islands;                                      /* injury_islands.c */
injury keep_only_statics, keep_fragment, mix_in_other_run; /* injury_fragments.c */

/* Repair is heuristic, and chance can make any injury look like another. So the exact checks keep
 * to this many profiles, all of which `make exhaustive` tries. */
enum {
    KNOWN_PROFILES = 16384
};

/* Generates the profile with this number, and tries a few injuries on it. */
void try_known_injuries(uint32_t number);

#endif
