#include "repair/journal.h"

#include "base/bytes.h"

#define EXACT(fault, done)                                                                         \
    {                                                                                              \
        .code = (fault), .text = (done)                                                            \
    }
#define LOSSY(fault, done)                                                                         \
    {                                                                                              \
        .code = (fault), .lossy = true, .text = (done)                                             \
    }

static const dd_action fixes[FIX_COUNT] = {
    [FIX_CRLF] =
        EXACT(DD_CRLF, "turned each CR LF back into LF; other offsets count without the CRs"),
    [FIX_LAYOUT] =
        EXACT(DD_WRONG_LAYOUT, "gave the header the version and coverage mode of the records"),
    [FIX_UNWRITTEN_SIZES] = EXACT(DD_WRITER_INTERRUPTED, "filled in the table sizes"),
    [FIX_SIZES] = EXACT(DD_TABLE_SIZE, "set the table sizes to the numbers of records"),
    [FIX_CUT_SIZES] = LOSSY(DD_TRUNCATED, "lowered the table sizes to what is left of the file"),
    [FIX_REPEAT] = EXACT(DD_DUPLICATE_ID, "dropped a repeated record"),
    [FIX_CALL_SEQS] =
        EXACT(DD_CALLS_MISMATCH, "restored call_seqs from the port counts and the header's sum"),
    [FIX_COVERAGE_MODE] = EXACT(DD_BAD_FLAGS, "replaced the impossible coverage mode"),
    [FIX_SPARE_FLAGS] = EXACT(DD_BAD_FLAGS, "cleared flag bits that mean nothing"),
    [FIX_WORD_SIZE] =
        LOSSY(DD_BAD_FLAGS, "set the word size to the usual 8; memory in bytes may be wrong"),
    [FIX_MASK] = EXACT(DD_BAD_MASK, "cleared mask bits that mean nothing"),
    [FIX_STORED_CALLS] = LOSSY(DD_BAD_MASK, "dropped a stored call count"),
    [FIX_RANGE] = LOSSY(DD_COUNTER_RANGE, "dropped an impossible count"),
    [FIX_NUL] = LOSSY(DD_NUL_IN_STRING, "replaced each NUL in a string by a question mark"),
    [FIX_NAME] = LOSSY(DD_BAD_NAME, "put \"damaged \" before a name, to make it an ordinary one"),
    [FIX_GOAL_PATH] = LOSSY(DD_BAD_GOAL_PATH, "replaced a goal path by one that leads nowhere"),
    [FIX_INTERFACE_FLAG] =
        LOSSY(DD_BAD_INTERFACE_FLAG, "set an interface flag to 1, as mdprof reads it"),
    [FIX_POINT_TYPE] =
        LOSSY(DD_BAD_COVERAGE_TYPE, "gave a coverage point type 0 and a path that leads nowhere"),
    [FIX_DUPLICATE_POINT] =
        LOSSY(DD_DUPLICATE_COVERAGE_POINT, "gave a coverage point a path that leads nowhere"),
    [FIX_BAD_ID] = LOSSY(DD_BAD_ID, "took an impossible id for that of a lost record"),
    [FIX_SECOND_ID] = LOSSY(DD_DUPLICATE_ID, "gave one of two records with one id a new id"),
    [FIX_SECOND_CSD] = LOSSY(
        DD_DUPLICATE_ID, "dropped a second call with one id, which the header's sum leaves out"),
    [FIX_LOST_PROC] = LOSSY(DD_UNWRITTEN_PROCS, "made a placeholder for a lost procedure"),
    [FIX_BORROWED_PROC] =
        LOSSY(DD_UNWRITTEN_PROCS, "took a lost procedure or call site from the donor"),
    [FIX_LOST_SITE] = LOSSY(DD_UNDEFINED_ID, "made a call site with line 0 for a lost one"),
    [FIX_LOST_EDGE] = LOSSY(DD_UNDEFINED_ID, "took a lost call out of its slot"),
    [FIX_LOST_NODE] = LOSSY(DD_UNDEFINED_ID, "gave a call an empty context for its lost one"),
    [FIX_SHARED_SITE] =
        LOSSY(DD_SHARED_CSS, "left a call site with the first procedure that lists it"),
    [FIX_UNOWNED_SITE] = LOSSY(DD_UNOWNED_CSS, "dropped a call site that no procedure lists"),
    [FIX_SHARED_EDGE] = LOSSY(DD_SHARED_CSD, "left a call in only one of its slots"),
    [FIX_UNOWNED_EDGE] = LOSSY(DD_UNOWNED_CSD, "hung a call that lost its caller under lost+found"),
    [FIX_SLOT_COUNT] = LOSSY(DD_SLOT_COUNT_MISMATCH, "gave a context the slots of its procedure"),
    [FIX_SLOT_KIND] =
        LOSSY(DD_SLOT_KIND_MISMATCH, "gave a context's slots the kinds of their call sites"),
    [FIX_COVERAGE_COUNTS] = LOSSY(DD_COVERAGE_COUNT_MISMATCH,
                                  "cut a context's coverage counts, or filled them up with 0"),
    [FIX_SITE_CALLEE] =
        LOSSY(DD_CALLEE_MISMATCH, "gave a call site the callee that all its calls have"),
    [FIX_SITE_KIND] =
        LOSSY(DD_CALLEE_MISMATCH, "made a call site higher-order, since its calls disagree"),
    [FIX_ROOT_LABEL] =
        LOSSY(DD_UNWRITTEN_PROCS, "gave the root the one label that a root can have"),
    [FIX_ROOT] = LOSSY(DD_BAD_ROOT, "found or made a proper root"),
    [FIX_ROOT_CALLED] =
        LOSSY(DD_ROOT_CALLED, "gave a call to the root an empty context of its own"),
    [FIX_UNREACHABLE] = LOSSY(DD_UNREACHABLE, "hung a context that lost its call under lost+found"),
    [FIX_SECOND_ENTRY] =
        LOSSY(DD_CLIQUE_ENTRIES, "gave a second call into a clique an empty context of its own"),
    [FIX_PORTS] =
        LOSSY(DD_CALLS_MISMATCH,
              "set a call's only port count to its call_seqs, which the header's sum confirms"),
    [FIX_UNSURE_CALL_SEQS] =
        LOSSY(DD_CALLS_MISMATCH, "dropped call_seqs that the port counts contradict"),
    [FIX_MISSING_CALL_SEQS] =
        LOSSY(DD_CALL_SEQS_SUM, "put the header's unaccounted call_seqs on a placeholder"),
    [FIX_TOTAL_CALL_SEQS] =
        LOSSY(DD_CALL_SEQS_SUM, "set the header's call_seqs to the sum of the calls'"),
    [FIX_TOTAL_QUANTA] =
        LOSSY(DD_QUANTA_SUM, "set the header's user quanta to the sum of the calls'"),
};

static void add_action(dd_journal *journal, dd_action action, size_t offset)
{
    dd_repair_report *r = &journal->report;
    action.offset = offset;
    action.count = 1;
    r->actions = dd_grow(journal->task, r->actions, r->action_count + 1, sizeof *r->actions);
    r->actions[r->action_count++] = action;
    r->lossy |= action.lossy;
}

void dd_note_fix(dd_journal *journal, dd_fix fix, size_t offset)
{
    if (journal->mended != NULL) {
        journal->mended[offset / 8] |= (uint8_t)(1U << offset % 8);
    }
    if (journal->action_of[fix] != 0) {
        journal->report.actions[journal->action_of[fix] - 1].count++;
        return;
    }
    add_action(journal, fixes[fix], offset);
    journal->action_of[fix] = journal->report.action_count;
}

bool dd_is_padding(dd_bytes input, const dd_gap *gap)
{
    return gap->cause == DD_DATA_AFTER_END &&
           dd_zeros_at(input, gap->start, gap->end) == gap->end - gap->start;
}

static dd_action action_for(dd_bytes input, const dd_gap *gap)
{
    if (dd_is_padding(input, gap)) {
        return (dd_action)EXACT(gap->cause, "removed zero bytes that stood for nothing");
    }
    switch (gap->cause) {
    case DD_TRUNCATED:
        return (dd_action)LOSSY(gap->cause, "left out the record that the file ends in");
    case DD_JOINED_FILES:
    case DD_MIXED_PROFILES:
        return (dd_action)LOSSY(gap->cause, "left out the other profile's bytes");
    default:
        return (dd_action)LOSSY(gap->cause, "skipped damaged bytes, up to the next true record");
    }
}

void dd_note_gaps(dd_journal *journal, dd_bytes input, dd_gaps gaps)
{
    dd_repair_report *r = &journal->report;
    r->skipped = dd_alloc(journal->task, gaps.count, sizeof *r->skipped);
    for (size_t i = 0; i < gaps.count; i++) {
        const dd_gap *gap = &gaps.items[i];
        add_action(journal, action_for(input, gap), gap->symptom.offset);
        r->skipped[r->skipped_count++] = (dd_place){gap->start, gap->end - gap->start};
    }
}

void dd_note_sizes(dd_journal *journal, const dd_header *header, const uint64_t *counts,
                   dd_gaps gaps)
{
    const uint64_t *sizes = header->sizes;
    const size_t offset = dd_sizes_offset(header);
    const bool explained = journal->report.lossy && gaps.count > 0;
    if (dd_sizes_unwritten(header)) {
        dd_note_fix(journal, FIX_UNWRITTEN_SIZES, offset);
    } else if (!explained && memcmp(sizes, counts, sizeof header->sizes) != 0) {
        dd_note_fix(journal, dd_sizes_suggest_cut(header, counts) ? FIX_CUT_SIZES : FIX_SIZES,
                    offset);
    }
}
