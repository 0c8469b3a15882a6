/* Making a valid profile from a damaged one. docs/repair.md says what is done in each case. */
#ifndef DEEPDATA_REPAIR_H
#define DEEPDATA_REPAIR_H

#include "profile.h"

typedef struct {
    dd_code code;     /* The fault that it answers. */
    bool lossy;       /* Whether something that the profile once held is gone. */
    size_t offset;    /* Where it was first needed. */
    uint64_t count;   /* How many times it was. */
    const char *text; /* What was done. */
} dd_action;

/* A procedure that ran, and whose name came from the donor. */
typedef struct {
    char name[120];
    const char *evidence;
} dd_inference;

typedef struct {
    dd_action *actions; /* None if the input was valid. */
    size_t action_count;
    dd_place *skipped; /* The ranges of the input that were left out. */
    size_t skipped_count;
    dd_inference *inferred;
    size_t inferred_count;
    bool lossy; /* Whether any action is. */

    uint64_t pds; /* The input's records that were kept. */
    uint64_t csds;
    uint64_t names_kept;      /* Of the procedures that ran, those with their own name, */
    uint64_t names_lost;      /* and those that are placeholders. */
    uint64_t call_seqs_kept;  /* Those of the CSDs that were kept, */
    uint64_t call_seqs_total; /* out of the header's, with any wraps undone. */

    char objection[320]; /* Why the donor was refused. */
} dd_repair_report;

/* Writes a valid profile: `input` itself if that is one. `donor` may be NULL, or a profile of
 * another run of the same executable, from which lost names are taken.
 *
 * Writes nothing unless it returns DD_OK. With DD_INVALID nothing could be saved, and `findings`
 * say why; otherwise there are none. `report` is always set, and must be freed. */
DD_API dd_status dd_repair(dd_bytes input, const dd_profile *donor, dd_sink sink,
                           dd_repair_report *report, dd_findings *findings,
                           const dd_options *options);

DD_API void dd_repair_report_free(dd_repair_report *report);

#endif
