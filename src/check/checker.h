/* What the rules on Deep.data work with, and how they blame a field. */
#ifndef DD_CHECK_CHECKER_H
#define DD_CHECK_CHECKER_H

#include "base/finding_log.h"
#include "check/evidence.h"
#include "recover/correct.h"

/* The marks that checking sets. */
enum {
    DD_MENTIONED = DD_FIRST_FREE_MARK,   /* Some record refers to this row. */
    DD_LISTED = DD_FIRST_FREE_MARK << 1, /* A PD lists this CSD, or a PS this CSS. */
    DD_LISTED_TWICE = DD_FIRST_FREE_MARK << 2,
    DD_RAN = DD_FIRST_FREE_MARK << 3,      /* This PS has a PD. */
    DD_REPORTED = DD_FIRST_FREE_MARK << 4, /* A finding names this row; more are only counted. */
    DD_ODD = DD_FIRST_FREE_MARK << 6,      /* This CSD is among the reading's faulty records. */
    DD_HAS_GOAL_TWICE = DD_FIRST_FREE_MARK << 5, /* This PS draws duplicate-goal-path. */
};

typedef struct {
    dd_finding_log *log;
    dd_reading *reading; /* NULL where only the verdict on a model is wanted. */
    dd_profile *profile;
    const dd_evidence *evidence;
    bool is_from_store; /* The evidence is from a walk over the store, and not from the walker. */
    dd_decoder locator;
    size_t last_blamed[DD_CODE_COUNT]; /* The record that each code was last shown for. */
    dd_suspects suspects;

    /* These are set by causes.c. */
    bool loss_explained;           /* A finding says why records are missing. */
    bool anything_missing;         /* Some record that is referred to is missing. */
    uint64_t sizes[DD_KIND_COUNT]; /* The table sizes that ids are held to. */
    uint64_t missing_pss;
    uint64_t nameless; /* How many of the missing PSs ran. */

    uint32_t *css_owner;
    uint32_t *csd_owner;   /* Worked out when it is first needed. */
    uint64_t broken_calls; /* How many calls are lost or lead astray. */
    bool sums_unknown;     /* Some counter is missing, doubled or impossible. */
    /* What the sum of call_seqs would gain if the port counts were right. */
    uint32_t ports_surplus;
} dd_checker;

dd_checker dd_checker_for(dd_finding_log *log, dd_reading *reading, dd_profile *profile);

/* The `nth` field of that name in a row's record, or in the header if `kind` is DD_END. */
typedef struct {
    dd_kind kind;
    uint32_t row;
    dd_field field;
    size_t nth;
    size_t offset; /* The record's, or 0 to have it looked up. */
    uint32_t ps;   /* The one to name the record by, or 0 likewise. */
} dd_where;

static inline dd_where dd_in_header(dd_field field, size_t nth)
{
    return (dd_where){.kind = DD_END, .field = field, .nth = nth};
}

static inline dd_where dd_in_row(dd_kind kind, uint32_t row, dd_field field, size_t nth)
{
    return (dd_where){.kind = kind, .row = row, .field = field, .nth = nth};
}

static inline dd_where dd_at_call(const dd_event *call, dd_field field)
{
    return (dd_where){.kind = DD_CSD, .row = call->csd, .field = field, .ps = call->ps};
}

static inline uint64_t dd_id_for(const dd_checker *checker, dd_kind kind, uint32_t row)
{
    return checker->reading != NULL ? dd_id_of(checker->reading, kind, row) : row;
}

/* Whether a PD or CSD has a mark. None has, unless it was checked in the store. */
static inline bool dd_has_mark(const dd_checker *checker, dd_kind kind, uint32_t row, unsigned mark)
{
    return checker->is_from_store && dd_is_marked(checker->profile, kind, row, mark);
}

/* Reports a field, starting the message with its record and procedure. Returns NULL, without the
 * cost of locating the field, past the cap on repeats and for a code that the record just drew. */
DD_PRINTF(4, 5)
dd_finding *dd_blame(dd_checker *checker, dd_code code, dd_where where, const char *format, ...);

/* Gives a finding, unless it is NULL, its second place. The message must end by naming that. */
void dd_blame_also(dd_checker *checker, dd_finding *finding, dd_where where);

/* Starts a finding, unless it is NULL, with this record and the name of a PS, which may be 0. */
void dd_name_record(const dd_checker *checker, dd_finding *finding, dd_kind kind, uint64_t id,
                    uint32_t ps);

/* The PS that a row belongs to, or for a CSD leads to; 0 if that is unknown. */
uint32_t dd_ps_for(const dd_checker *checker, dd_kind kind, uint32_t row);

/* Notes a record as one in which a wrong byte could have caused a finding. */
void dd_suspect(dd_checker *checker, dd_kind kind, uint32_t row);

/* The rules, in the order in which they are applied. */
void dd_check_causes(dd_checker *checker);     /* causes.c: what befell the file as a whole. */
void dd_check_references(dd_checker *checker); /* references.c: references and owners. */
void dd_check_shapes(dd_checker *checker);     /* shapes.c: each PD fits its PS. */
void dd_check_ids(dd_checker *checker);        /* ids.c: each id has exactly one record. */
void dd_check_graph(dd_checker *checker);      /* graph.c: the root and the cliques. */
void dd_check_records(dd_checker *checker);    /* records.c: each record alone, and the labels. */
void dd_check_paths(dd_checker *checker);      /* paths.c: no goal has two call sites or points. */
void dd_check_sums(dd_checker *checker, uint64_t call_seqs, uint64_t quanta); /* records.c */

/* ids.c: reports a reference that leads to no record. */
void dd_blame_dangling(dd_checker *checker, dd_where where, dd_kind kind, uint32_t row);

#endif
