/* A generated profile with one known injury, and what validate and repair make of it. */
#ifndef FUZZ_INJURY_CASE_H
#define FUZZ_INJURY_CASE_H

#include "repair_judge.h"

typedef struct record record;
struct record {
    uint8_t tag;
    uint64_t id;
    size_t start, end;
    const ref_csd *csd; /* Of these four, only the one for its tag is set. */
    const ref_pd *pd;
    const ref_ps *ps;
    const ref_css *css;
    record *parent; /* The PD or PS that lists it; for a PD, the call just before it. */
    size_t slot;    /* In the PD or PS that lists it. */
    record *target; /* A callee; for a PD, its PS. */
    bool lost;      /* The injury took it; for a CSD, its counts at least. */
    bool at_edge;   /* It adjoins the injury, so repair may give up its name or its callee's. */
};

/* A valid file in the runtime's order. */
typedef struct {
    dd_bytes bytes;
    ref_profile model;
    record *records, *end; /* In file order. */
    record *statics;       /* The first PS. */
    record **by_id[TAG_PD + 1];
    size_t flags, sizes, totals; /* Offsets in the header. */
} linked_file;

/* The caller releases its model. */
linked_file link_file(dd_bytes bytes);

typedef struct {
    dd_random random;
    dd_recipe recipe;
    linked_file truth; /* No two of its calls have the same counters, and none has a link's. */
    buffer injured;    /* These two start as copies of the truth. */
    buffer due;
    dd_findings findings;
    repair_outcome repair;
} injury_case;

/* The positions of numbers in a record, whose tag is number 0, and in the header's totals. */
enum {
    AT_ID = 1,
    AT_TARGET,
    AT_MASK,
    AT_SLOT_COUNT = AT_MASK,
    AT_CSS_CALLEE = AT_MASK
};
enum {
    AT_TICKS,
    AT_INSTRUMENT_QUANTA,
    AT_USER_QUANTA,
    AT_CALL_SEQS,
    AT_ROOT
};

void splice(buffer *file, size_t start, size_t end, dd_bytes bytes);
size_t skip_numbers(dd_bytes file, size_t offset, size_t count);
/* Replaces the `nth` number from `offset` on. */
void set_number(buffer *file, size_t offset, size_t nth, uint64_t value);
void set_counters(buffer *file, const record *call, const uint64_t *counters);

size_t draw(injury_case *c, size_t bound);
/* A random record that `suits`, or NULL if there is none. */
record *draw_record(injury_case *c, bool (*suits)(const record *));
bool is_call(const record *r);
bool is_context(const record *r);
bool is_confirmed_call(const record *r);

/* Validates and repairs the injured file. */
void examine(injury_case *c, const dd_profile *donor);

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

/* injury_audit.c compares the repair with the records that are not marked as lost. */
void audit_calls(const injury_case *c);
void audit_actions(const injury_case *c, size_t missed_at);
void audit_borrowed_names(const injury_case *c);
bool has_run(const linked_file *file, const record *ps);

/* Each of these makes one injury and checks its result. The lists end in NULL. */
typedef void injury(injury_case *c);
extern injury *const file_injuries[];  /* injury_files.c */
extern injury *const field_injuries[]; /* injury_fields.c */
extern injury *const loss_injuries[];  /* injury_losses.c */

/* Generates the profile with this number, and tries a few injuries on it. */
void try_known_injuries(uint32_t number);

#endif
