/* Recording what a repair does. */
#ifndef DD_REPAIR_JOURNAL_H
#define DD_REPAIR_JOURNAL_H

#include "data/gaps.h"
#include "deepdata/repair.h"

typedef enum {
    FIX_CRLF,
    FIX_LAYOUT,
    FIX_UNWRITTEN_SIZES,
    FIX_SIZES,
    FIX_CUT_SIZES,
    FIX_REPEAT,
    FIX_CALL_SEQS,
    FIX_COVERAGE_MODE,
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
    FIX_BAD_ID,
    FIX_SECOND_ID,
    FIX_SECOND_CSD,
    FIX_LOST_PROC,
    FIX_BORROWED_PROC,
    FIX_LOST_SITE,
    FIX_LOST_EDGE,
    FIX_LOST_NODE,
    FIX_SHARED_SITE,
    FIX_UNOWNED_SITE,
    FIX_SHARED_EDGE,
    FIX_UNOWNED_EDGE,
    FIX_SLOT_COUNT,
    FIX_SLOT_KIND,
    FIX_COVERAGE_COUNTS,
    FIX_SITE_CALLEE,
    FIX_SITE_KIND,
    FIX_ROOT_LABEL,
    FIX_ROOT,
    FIX_ROOT_CALLED,
    FIX_UNREACHABLE,
    FIX_SECOND_ENTRY,
    FIX_PORTS,
    FIX_UNSURE_CALL_SEQS,
    FIX_MISSING_CALL_SEQS,
    FIX_TOTAL_CALL_SEQS,
    FIX_TOTAL_QUANTA,
    FIX_COUNT
} dd_fix;

typedef struct {
    dd_task *task;
    dd_repair_report report;
    size_t action_of[FIX_COUNT]; /* From 1; 0 until the fix is first made. */
    uint8_t *mended;             /* Unless NULL, a bit for each offset at which one is made. */
} dd_journal;

void dd_note_fix(dd_journal *journal, dd_fix fix, size_t offset);

/* Whether nothing is lost by leaving a gap out: it is all zeros, and no record is missing for it.
 */
bool dd_is_padding(dd_bytes input, const dd_gap *gap);

void dd_note_gaps(dd_journal *journal, dd_bytes input, dd_gaps gaps);

/* Notes what it means if the header's sizes are not these numbers of records. */
void dd_note_sizes(dd_journal *journal, const dd_header *header, const uint64_t *counts,
                   dd_gaps gaps);

#endif
