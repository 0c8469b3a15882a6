/* Recording what a repair does. */
#ifndef DD_REPAIR_JOURNAL_H
#define DD_REPAIR_JOURNAL_H

#include "deepdata/repair.h"
#include "recover/reading.h"

/* journal.c says what each of these means. */
typedef enum {
    FIX_CRLF,
    FIX_TEXT,
    FIX_LOSSY_TEXT,
    FIX_BYTE,
    FIX_LIKELY_BYTE,
    FIX_HEADER,
    FIX_TICKS,
    FIX_LAYOUT,
    FIX_UNWRITTEN_SIZES,
    FIX_SIZES,
    FIX_CUT_SIZES,
    FIX_SPARE_FLAGS,
    FIX_WORD_SIZE,
    FIX_MASK,
    FIX_STORED_CALLS,
    FIX_RANGE,
    FIX_NUL,
    FIX_NAME,
    FIX_GOAL_PATH,
    FIX_INTERFACE_FLAG,
    FIX_POINT_TYPE,
    FIX_DUPLICATE_POINT,
    FIX_REPEAT,
    FIX_SECOND_RECORD,
    FIX_SECOND_CSD,
    FIX_DISPUTED_PS,
    FIX_BY_POSITION,
    FIX_DOUBTED_CSD,
    FIX_LOST_PS,
    FIX_BORROWED_PS,
    FIX_LOST_CSS,
    FIX_UNOWNED_CSS,
    FIX_RENAMED_PD,
    FIX_UNNAMED_PD,
    FIX_WRONG_CALLEE,
    FIX_CSS_CALLEE,
    FIX_SHAPE,
    FIX_LOST_CSD,
    FIX_LOST_PD,
    FIX_SHARED_CSD,
    FIX_MISPLACED_CSD,
    FIX_ORPHAN,
    FIX_ROOT_LABEL,
    FIX_ROOT,
    FIX_ROOT_CALLED,
    FIX_SECOND_ENTRY,
    FIX_CALL_SEQS,
    FIX_PORTS,
    FIX_UNSURE_COUNTERS,
    FIX_UNCONFIRMED_COUNTERS,
    FIX_MISSING_CALL_SEQS,
    FIX_TOTAL_CALL_SEQS,
    FIX_MISSING_QUANTA,
    FIX_TOTAL_QUANTA,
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
