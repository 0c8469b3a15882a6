/* Making a valid profile from a damaged one. docs/repair.md says what is done in each case. */
#ifndef DEEPDATA_REPAIR_H
#define DEEPDATA_REPAIR_H

#include "profile.h"

typedef struct {
    dd_code code;     /* The fault that the action mends. */
    bool lossy;       /* Whether it is unproved, so that something may be gone or changed. */
    size_t offset;    /* Where the action was first needed. */
    uint64_t count;   /* How many times the action was taken. */
    const char *text; /* What was done. */
    DD_RESERVED(12, 8);
} dd_action;

/* A procedure that ran, and whose name came from the donor. */
typedef struct {
    char name[120];
    const char *evidence;
    DD_RESERVED(8, 4);
} dd_inference;

/* What a repair means for the measurements. */
typedef enum {
    DD_WAS_VALID,
    DD_RESTORED,                 /* The damage has one inverse, or witnesses gave the bytes. */
    DD_MEASUREMENTS_UNCONFIRMED, /* None was found missing, but any may have changed. */
    DD_MEASUREMENTS_INTACT,      /* A cut or a hole came after the last, and cost only names. */
    DD_SHARE_MISSING, /* Counts are lost; by the header's word, call_seqs_total - call_seqs_kept. */
    DD_SHARE_UNKNOWN, /* Calls are lost, and the header's total is lost or may have wrapped. */
} dd_outcome;

typedef struct {
    dd_action *actions; /* None if the input was valid. */
    size_t action_count;
    dd_place *skipped; /* The ranges of the input that were left out. */
    size_t skipped_count;
    dd_inference *inferred;
    size_t inferred_count;
    bool lossy; /* Whether any action is lossy. */

    uint64_t pds; /* The input's records that were kept. */
    uint64_t csds;
    uint64_t names_kept;      /* The procedures that ran and kept their own name. */
    uint64_t names_lost;      /* The procedures that ran and became placeholders. */
    uint64_t call_seqs_kept;  /* The call_seqs of the CSDs that were kept. */
    uint64_t call_seqs_total; /* Those, and the ones that the header has beyond them. */

    char objection[320];    /* Why a witness was refused. */
    uint64_t outcome;       /* A dd_outcome. */
    uint64_t missing_bytes; /* An estimate of the size of the holes in the input. */
    uint64_t coverage;      /* The result's dd_coverage. */
    uint64_t refused;       /* Which of the donors or copies that was, counting from 0. */
    DD_RESERVED(28, 24);
} dd_repair_report;

/* Writes a valid profile: `input` itself if that is one. `donor` may be NULL, or a profile of
 * another run of the same executable, whose statics replace those of the input.
 *
 * Writes nothing unless it returns DD_OK. With DD_INVALID nothing could be saved, and `findings`
 * say why; otherwise there are none. `report` is always set, and must be freed. */
DD_API dd_status dd_repair(dd_bytes input, const dd_profile *donor, dd_sink sink,
                           dd_repair_report *report, dd_findings *findings,
                           const dd_options *options);

typedef struct {
    const dd_profile *const *donors; /* Profiles of other runs of the same executable. */
    size_t donor_count;
    const dd_bytes *copies; /* Other copies of the same file, which may be damaged too. */
    size_t copy_count;
    DD_RESERVED(8, 8);
} dd_witnesses;

/* Acts as dd_repair does, with any number of witnesses. Returns DD_WRONG_DONOR or DD_WRONG_COPY if
 * it refuses one. */
DD_API dd_status dd_repair_with(dd_bytes input, const dd_witnesses *witnesses, dd_sink sink,
                                dd_repair_report *report, dd_findings *findings,
                                const dd_options *options);

DD_API void dd_repair_report_free(dd_repair_report *report);

#endif
