/* Recording what a repair does. */
#ifndef DD_REPAIR_JOURNAL_H
#define DD_REPAIR_JOURNAL_H

#include "deepdata/repair.h"
#include "recover/reading.h"

typedef enum {
#define EXACT(name, code, text) name,
#define LOSSY(name, code, text) name,
#include "repair/fixes.h"
    FIX_COUNT
} dd_fix;

typedef struct {
    dd_task *task;
    dd_repair_report report;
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

#endif
