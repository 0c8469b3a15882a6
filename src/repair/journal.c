#include "repair/journal.h"

#include "base/bytes.h"

static const struct {
    dd_code code;
    bool lossy;
    const char *text;
} fixes[FIX_COUNT] = {
#define EXACT(name, code, text) {code, false, text},
#define LOSSY(name, code, text) {code, true, text},
#include "repair/fixes.h"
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
    const size_t missed_at = reading->gap_count > 0 ? reading->gaps->start : reading->input.size;
    for (dd_fix fix = 0; fix < FIX_COUNT; fix++) {
        const dd_ref ref = journal->first_row[fix];
        if (dd_ref_row(ref) != 0) {
            const size_t offset = dd_offset_of(reading, dd_ref_kind(ref), dd_ref_row(ref));
            journal->report.actions[journal->action_of[fix] - 1].offset =
                offset != 0 ? offset : missed_at;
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
        return gap->cause == DD_JOINED_FILES || gap->after_whole
                   ? "left out the other profile's bytes"
                   : "left out bytes of another run; what is kept may still be of both runs";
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
    const bool mixed = dd_is_mixed(reading);
    r->skipped = dd_alloc(journal->task, reading->gap_count, sizeof *r->skipped);
    for (const dd_gap *gap = reading->gaps; r->skipped_count < reading->gap_count; gap++) {
        const bool padding = dd_is_padding(reading->input, gap);
        if (gap->cause != DD_DAMAGED_START) {
            add_action(journal, mixed ? DD_MIXED_PROFILES : gap->cause, !padding,
                       gap->symptom.offset,
                       padding ? "removed zero bytes that stood for nothing" : text_for(gap));
        }
        r->skipped[r->skipped_count++] = (dd_place){gap->start, gap->end - gap->start};
        r->missing_bytes += gap->cause == DD_MISSING_BYTES && !mixed ? gap->missing_bytes : 0;
    }
}
