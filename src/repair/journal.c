#include "repair/journal.h"

#include "base/bytes.h"

enum {
    EXACT,
    LOSSY
};

static const struct {
    dd_code code;
    bool lossy;
    const char *text;
} fixes[FIX_COUNT] = {
    [FIX_CRLF] = {DD_CRLF, EXACT,
                  "turned each CR LF back into LF; other offsets count without the CRs"},
    [FIX_TEXT] = {DD_TEXT_CONVERSION, EXACT,
                  "turned the text back into bytes; other offsets count in those"},
    [FIX_LOSSY_TEXT] = {DD_TEXT_CONVERSION, LOSSY,
                        "turned the text back into bytes, of which some are not known; other "
                        "offsets count in the result"},
    [FIX_BYTE] = {DD_GARBLED_BYTES, EXACT,
                  "made the only edit of this byte, or any near it, that makes the file whole"},
    [FIX_LIKELY_BYTE] = {DD_GARBLED_BYTES, LOSSY,
                         "made the smallest edit that makes the file whole, at this byte; no rule "
                         "can confirm a count there"},
    [FIX_HEADER] = {DD_DAMAGED_START, LOSSY,
                    "wrote a new header, with what was left of the old one"},
    [FIX_TICKS] = {DD_ZERO_TICKS, LOSSY, "assumed the usual 100 ticks per second"},
    [FIX_LAYOUT] = {DD_WRONG_LAYOUT, EXACT,
                    "gave the header the version and coverage mode of the records"},
    [FIX_UNWRITTEN_SIZES] = {DD_WRITER_INTERRUPTED, EXACT, "filled in the table sizes"},
    [FIX_SIZES] = {DD_TABLE_SIZE, EXACT, "set the table sizes to the numbers of records"},
    [FIX_CUT_SIZES] = {DD_TRUNCATED, LOSSY, "lowered the table sizes to what is left of the file"},
    [FIX_SPARE_FLAGS] = {DD_BAD_FLAGS, EXACT, "cleared flag bits that mean nothing"},
    [FIX_WORD_SIZE] = {DD_BAD_FLAGS, LOSSY,
                       "assumed the usual word size of 8; memory in bytes may be wrong"},
    [FIX_MASK] = {DD_BAD_MASK, EXACT, "cleared mask bits that mean nothing"},
    [FIX_STORED_CALLS] = {DD_BAD_MASK, LOSSY, "dropped a stored call count"},
    [FIX_RANGE] = {DD_COUNTER_RANGE, LOSSY, "dropped an impossible count"},
    [FIX_NUL] = {DD_NUL_IN_STRING, LOSSY, "replaced each NUL in a string by a question mark"},
    [FIX_NAME] = {DD_BAD_NAME, LOSSY, "put \"damaged \" before a name, to make it an ordinary one"},
    [FIX_GOAL_PATH] = {DD_BAD_GOAL_PATH, LOSSY, "replaced a goal path by one that leads nowhere"},
    [FIX_INTERFACE_FLAG] = {DD_BAD_INTERFACE_FLAG, LOSSY,
                            "set an interface flag to 1, as mdprof reads it"},
    [FIX_POINT_TYPE] = {DD_BAD_COVERAGE_TYPE, LOSSY,
                        "gave a coverage point type 0 and a path that leads nowhere"},
    [FIX_DUPLICATE_POINT] = {DD_DUPLICATE_COVERAGE_POINT, LOSSY,
                             "gave a coverage point a path that leads nowhere"},
    [FIX_REPEAT] = {DD_DUPLICATE_ID, EXACT, "dropped a repeated record"},
    [FIX_SECOND_RECORD] = {DD_DUPLICATE_ID, LOSSY,
                           "gave a record whose id is taken or 0 an id of its own"},
    [FIX_SECOND_CSD] = {DD_DUPLICATE_ID, LOSSY, "dropped one of two differing records with one id"},
    [FIX_DISPUTED_PS] = {DD_DUPLICATE_ID, LOSSY,
                         "made a placeholder for an id that two procedures fit equally"},
    [FIX_BY_POSITION] = {DD_BAD_ID, LOSSY,
                         "linked a record by its place in the file, not by its damaged id"},
    [FIX_DOUBTED_CSD] = {DD_GARBLED_BYTES, LOSSY,
                         "did not believe a call at the edge of the damage"},
    [FIX_LOST_PS] = {DD_UNWRITTEN_PROCS, LOSSY, "made a placeholder for a lost procedure"},
    [FIX_BORROWED_PS] = {DD_UNWRITTEN_PROCS, LOSSY,
                         "took a lost procedure or call site from the donor"},
    [FIX_LOST_CSS] = {DD_UNDEFINED_ID, LOSSY, "made a call site with line 0 for a lost one"},
    [FIX_UNOWNED_CSS] = {DD_UNOWNED_CSS, LOSSY, "dropped a call site that no procedure lists"},
    [FIX_RENAMED_PD] =
        {DD_CALLEE_MISMATCH, LOSSY,
         "gave a context the procedure that its call site and its own calls agree on"},
    [FIX_UNNAMED_PD] =
        {DD_CALLEE_MISMATCH, LOSSY,
         "gave a context a placeholder, since the records disagree on its procedure"},
    [FIX_WRONG_CALLEE] = {DD_CALLEE_MISMATCH, LOSSY,
                          "took a call away from a context that it cannot have led to"},
    [FIX_CSS_CALLEE] = {DD_CALLEE_MISMATCH, LOSSY,
                        "gave a call site the callee that most of its calls have"},
    [FIX_SHAPE] = {DD_SLOT_COUNT_MISMATCH, LOSSY,
                   "gave a context the slots and coverage points of its procedure"},
    [FIX_LOST_CSD] = {DD_UNDEFINED_ID, LOSSY, "took a lost call out of its slot"},
    [FIX_LOST_PD] = {DD_UNDEFINED_ID, LOSSY, "gave a call an empty context for its lost one"},
    [FIX_SHARED_CSD] = {DD_SHARED_CSD, LOSSY, "left a call in only one of its slots"},
    [FIX_MISPLACED_CSD] =
        {DD_CALLEE_MISMATCH, LOSSY,
         "moved a call that does not fit its call site to an added site of its caller"},
    [FIX_ORPHAN] =
        {DD_UNOWNED_CSD, LOSSY,
         "hung what lost its caller below the nearest context that it is known to have been under"},
    [FIX_ROOT_LABEL] = {DD_UNWRITTEN_PROCS, LOSSY,
                        "gave the root the one label that a root can have"},
    [FIX_ROOT] = {DD_BAD_ROOT, LOSSY, "found or made a proper root"},
    [FIX_ROOT_CALLED] = {DD_ROOT_CALLED, LOSSY,
                         "gave a call to the root an empty context of its own"},
    [FIX_SECOND_ENTRY] = {DD_CLIQUE_ENTRIES, LOSSY,
                          "gave a second call into a clique an empty context of its own"},
    [FIX_CALL_SEQS] = {DD_CALLS_MISMATCH, EXACT,
                       "restored call_seqs from the port counts and the header's sum"},
    [FIX_PORTS] =
        {DD_CALLS_MISMATCH, LOSSY,
         "set a call's only port count to its call_seqs, which the header's sum confirms"},
    [FIX_UNSURE_COUNTERS] = {DD_CALLS_MISMATCH, LOSSY,
                             "dropped the counts of a call, since they contradict each other"},
    [FIX_UNCONFIRMED_COUNTERS] =
        {DD_GARBLED_BYTES, LOSSY,
         "dropped the counts of a damaged call, since nothing confirms them"},
    [FIX_MISSING_CALL_SEQS] = {DD_CALL_SEQS_SUM, LOSSY,
                               "put the call_seqs that are known to be missing on a placeholder"},
    [FIX_TOTAL_CALL_SEQS] = {DD_CALL_SEQS_SUM, LOSSY,
                             "set the header's call_seqs to the sum of the calls'"},
    [FIX_MISSING_QUANTA] =
        {DD_QUANTA_SUM, LOSSY,
         "put the quanta of lost calls, and of any time outside Mercury, on a placeholder"},
    [FIX_TOTAL_QUANTA] = {DD_QUANTA_SUM, LOSSY,
                          "set the header's user quanta to the sum of the calls'"},
};

static void add_action(dd_journal *journal, dd_code code, bool lossy, size_t offset,
                       const char *text)
{
    dd_repair_report *r = &journal->report;
    r->actions = dd_grow(journal->task, r->actions, r->action_count + 1, sizeof *r->actions);
    r->actions[r->action_count++] =
        (dd_action){.code = code, .lossy = lossy, .offset = offset, .count = 1, .text = text};
    r->lossy |= lossy;
}

void dd_note_fix_at(dd_journal *journal, dd_fix fix, size_t offset)
{
    if (journal->action_of[fix] != 0) {
        journal->report.actions[journal->action_of[fix] - 1].count++;
        return;
    }
    add_action(journal, fixes[fix].code, fixes[fix].lossy, offset, fixes[fix].text);
    journal->action_of[fix] = journal->report.action_count;
}

void dd_note_fix_to(dd_journal *journal, dd_fix fix, dd_ref ref)
{
    journal->first_row[fix] = journal->action_of[fix] == 0 ? ref : journal->first_row[fix];
    dd_note_fix_at(journal, fix, 0);
}

/* A record that is not in the file is missed at the first gap, or else at the end. */
void dd_locate_fixes(dd_journal *journal, dd_reading *reading)
{
    for (dd_fix fix = 0; fix < FIX_COUNT; fix++) {
        const dd_ref ref = journal->first_row[fix];
        if (dd_ref_row(ref) != 0) {
            const size_t offset = dd_offset_of(reading, dd_ref_kind(ref), dd_ref_row(ref));
            journal->report.actions[journal->action_of[fix] - 1].offset = offset != 0 ? offset
                                                                          : reading->gap_count > 0
                                                                              ? reading->gaps->start
                                                                              : reading->input.size;
        }
    }
}

bool dd_is_padding(dd_bytes input, const dd_gap *gap)
{
    return gap->after_whole &&
           dd_zeros_at(input, gap->start, input.size) == input.size - gap->start;
}

static const char *text_for(const dd_gap *gap)
{
    switch (gap->cause) {
    case DD_TRUNCATED:
        return "left out the record that the file ends in";
    case DD_JOINED_FILES:
    case DD_MIXED_PROFILES:
        return "left out the other profile's bytes";
    default:
        return "skipped damaged bytes, up to the next true record";
    }
}

void dd_note_reading(dd_journal *journal, const dd_reading *reading)
{
    const dd_header *header = &reading->profile->header;
    dd_repair_report *r = &journal->report;
    if (reading->start_damaged) {
        dd_note_fix_at(journal, FIX_HEADER, 0);
    } else if (header->version != reading->stated.version ||
               header->flags != reading->stated.flags) {
        dd_note_fix_at(journal, FIX_LAYOUT,
                       header->version != reading->stated.version ? DD_VERSION_OFFSET
                                                                  : header->flags_offset);
    }
    r->skipped = dd_alloc(journal->task, reading->gap_count, sizeof *r->skipped);
    for (const dd_gap *gap = reading->gaps; r->skipped_count < reading->gap_count; gap++) {
        const bool padding = dd_is_padding(reading->input, gap);
        if (gap->cause != DD_DAMAGED_START) {
            add_action(journal, gap->cause, !padding, gap->symptom.offset,
                       padding ? "removed zero bytes that stood for nothing" : text_for(gap));
        }
        r->skipped[r->skipped_count++] = (dd_place){gap->start, gap->end - gap->start};
        r->missing_bytes += gap->cause == DD_MISSING_BYTES ? gap->missing_bytes : 0;
    }
}
