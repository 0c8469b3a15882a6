/* Recording what a repair does. */
#ifndef DD_REPAIR_JOURNAL_H
#define DD_REPAIR_JOURNAL_H

#include "deepdata/repair.h"
#include "read/reading.h"

/* How far a fix can be trusted, from most to least. */
typedef enum {
    DD_PROVED,       /* It undoes what befell the whole file, and that has only one inverse. */
    DD_STATICS_LOST, /* It follows from a cut or a hole, and touches no measurement. */
    DD_PLAUSIBLE,    /* A byte was changed, added or dropped, so others may have been, unseen. */
} dd_trust;

typedef enum {
#define FIX(name, trust, code, text) name,
#include "repair/fixes.h"
    FIX_COUNT
} dd_fix;

typedef struct {
    dd_task *task;
    dd_repair_report report;
    dd_trust trust;              /* That of the least trusted action. */
    bool is_cut_or_holed;        /* That explains why statics are lost. */
    bool lost_no_call_seqs;      /* Calls are lost, but the header has no more than the others. */
    bool lost_static_counts;     /* Coverage counts stood in PSs that are lost. */
    size_t action_of[FIX_COUNT]; /* Counting from 1; 0 until the fix is first made. */
    dd_ref first_row[FIX_COUNT]; /* Where it was first made, if that offset is unknown. */
} dd_journal;

void dd_note_fix_at(dd_journal *journal, dd_fix fix, size_t offset);

/* Notes a fix to a record. Its offset is filled in by dd_locate_fixes. */
void dd_note_fix_to(dd_journal *journal, dd_fix fix, dd_ref ref);
void dd_locate_fixes(dd_journal *journal, dd_reading *reading);

/* Whether a gap is zeros after a whole profile, so that nothing is lost by leaving it out. */
bool dd_is_padding(dd_bytes input, const dd_gap *gap);

/* Notes that the gaps are left out, and that the header gets the layout of the records. */
void dd_note_reading(dd_journal *journal, const dd_reading *reading);

/* Replaces all but the first `kept` actions by one fix, which has proved the result. */
void dd_call_restored(dd_journal *journal, size_t kept, dd_fix fix, size_t offset);

/* Completes the report from the profile that is to be written, whose calls have these call_seqs. */
void dd_settle_outcome(dd_journal *journal, const dd_profile *profile, uint64_t call_seqs);

#endif
