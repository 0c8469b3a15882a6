/* The steps of a repair that give back bytes, and need no salvage. */
#ifndef DD_REPAIR_RESTORE_H
#define DD_REPAIR_RESTORE_H

#include "repair/repair.h"

typedef struct {
    dd_journal journal;
    dd_bytes bytes; /* The input, with what has been undone so far. */
    dd_finding_log log;
    dd_checked checked; /* These are the findings and the reading of `bytes`. */
} dd_attempt;

/* Makes `bytes` the attempt's, and reads them. `how` is as for dd_check_file. */
void dd_check_bytes(dd_attempt *a, dd_bytes bytes, unsigned how);

void dd_undo_conversions(dd_attempt *a);

void dd_correct_byte(dd_attempt *a);

/* Notes what the reading skipped, and how its header differs from the file's. */
void dd_note_layout(dd_attempt *a, bool sizes_are_wrong);

/* Zeros or garbage in the last table size may run on into the ticks per second, which no rule can
 * confirm. Returns whether they seem to, and then assumes the usual number. */
bool dd_replace_damaged_ticks(dd_attempt *a);

/* Where only the layout and the table sizes are wrong, or padding follows, every other byte is
 * kept. */
void dd_restore_header(dd_attempt *a);

/* Undoes conversions to text, and drops blocks that were written twice. */
void dd_restore_bytes(dd_attempt *a);

/* Returns false if a copy is refused. */
bool dd_mend_from_copies(dd_attempt *a, const dd_witnesses *witnesses);

#endif
