/* What every rule works with, and how it blames a field. */
#ifndef DD_CHECK_CHECKER_H
#define DD_CHECK_CHECKER_H

#include "base/finding_log.h"
#include "data/locate.h"
#include "data/ports.h"

/* What the CSDs add up to. */
typedef struct {
    uint64_t call_seqs;
    uint64_t quanta;
    uint32_t correction; /* What the first would gain if each call_seqs were its calls. */
    size_t first_blank;  /* The offset of the first CSD whose counters are all 0. */
    bool unreliable;     /* Some count is missing, doubled or impossible. */
} dd_totals;

/* A PS, for the rule on labels. */
typedef struct {
    dd_label label;
    uint64_t id;
    size_t offset;
} dd_labelled;

typedef struct {
    dd_task *task;
    dd_bytes input;
    dd_header header;
    dd_finding_log *log;
    dd_decoder locator; /* Decodes records again, leaving the one being checked alone. */
    size_t last_blamed[DD_CODE_COUNT]; /* The record that each code was last shown for. */
    dd_totals totals;
    dd_counting (*counting_of)(const void *index, uint64_t csd); /* NULL without an index. */
    const void *index;
    bool needs_index; /* A CSD could not be judged without its callee's label. */
    dd_labelled *labels;
    size_t label_count;
} dd_checker;

/* The `nth` field of that name in a record, or in the header if `record` is NULL. */
typedef struct {
    const dd_record *record;
    dd_field field;
    size_t nth;
} dd_spot;

/* Reports a field. Returns NULL, without the cost of locating it, past the cap on repeats
 * and for a code that the record has just been given. */
DD_PRINTF(4, 5)
dd_finding *dd_blame(dd_checker *checker, dd_code code, dd_spot spot, const char *format, ...);

/* Gives a finding its second place: a field of the record at `offset`, or of the header at 0. */
void dd_blame_also(dd_checker *checker, dd_finding *finding, size_t offset, dd_field field,
                   size_t nth);

/* Counts a finding as a repeat, without showing it. */
void dd_count_repeat(dd_checker *checker, dd_code code);

/* The name of the procedure whose PS is at `offset`; empty if `offset` is 0. */
dd_excerpt dd_name_at(dd_checker *checker, size_t offset);

/* The offset of the PS that a record belongs to, or 0 if that is unknown. */
typedef size_t dd_procedure_finder(const void *context, dd_kind kind, uint64_t id);

/* Starts each finding's message with its record and procedure. This comes last because the
 * names stand at the end of a file. */
void dd_name_findings(dd_checker *checker, dd_procedure_finder *find, const void *context);

#endif
