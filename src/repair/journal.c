#include "repair/journal.h"

#include "base/bytes.h"
#include "data/placeholders.h"

static const struct {
    dd_trust trust;
    dd_code code;
    const char *text;
} fixes[FIX_COUNT] = {
#define FIX(name, trust, code, text) {trust, code, text},
#include "repair/fixes.h"
};

static void add_action(dd_journal *journal, dd_code code, dd_trust trust, size_t offset,
                       const char *text)
{
    dd_repair_report *r = &journal->report;
    const bool lossy = trust != DD_PROVED;
    journal->trust = trust > journal->trust ? trust : journal->trust;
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
    add_action(journal, fixes[fix].code, fixes[fix].trust, offset, fixes[fix].text);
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
    if (gap->is_unsearched) {
        return "left out the rest, in which the search for records gave up";
    }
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

/* The runtime writes every measurement before the first static, except static coverage counts. */
static dd_trust trust_after(const dd_reading *reading, const dd_gap *gap)
{
    const size_t first_css = reading->first_offset[DD_CSS];
    const size_t first_ps = reading->first_offset[DD_PS];
    const bool follows_measurements =
        reading->ordered && dd_coverage_of(&reading->profile->header) != DD_COVERAGE_BY_PS &&
        ((first_css != 0 && first_css <= gap->end) || (first_ps != 0 && first_ps <= gap->end));
    return dd_is_padding(reading->input, gap) ? DD_PROVED
           : gap->cause == DD_TRUNCATED || (gap->cause == DD_MISSING_BYTES && follows_measurements)
               ? DD_STATICS_LOST
               : DD_PLAUSIBLE;
}

void dd_note_reading(dd_journal *journal, const dd_reading *reading)
{
    const dd_header *header = &reading->profile->header;
    dd_repair_report *r = &journal->report;
    if (reading->start_damaged) {
        dd_note_fix_at(journal, FIX_HEADER, 0);
    } else if (header->version != reading->stated.version ||
               dd_coverage_of(header) != dd_coverage_of(&reading->stated)) {
        dd_note_fix_at(journal, FIX_LAYOUT,
                       header->version != reading->stated.version ? DD_VERSION_OFFSET
                                                                  : header->flags_offset);
    }
    const bool mixed = dd_is_mixed(reading);
    r->skipped = dd_alloc(journal->task, reading->gap_count, sizeof *r->skipped);
    for (const dd_gap *gap = reading->gaps; r->skipped_count < reading->gap_count; gap++) {
        const dd_trust trust = trust_after(reading, gap);
        journal->is_cut_or_holed |= trust == DD_STATICS_LOST;
        if (gap->cause != DD_DAMAGED_START) {
            add_action(journal, mixed ? DD_MIXED_PROFILES : gap->cause, trust, gap->symptom.offset,
                       trust == DD_PROVED ? "removed zero bytes that stood for nothing"
                                          : text_for(gap));
        }
        r->skipped[r->skipped_count++] = (dd_place){gap->start, gap->end - gap->start};
        r->missing_bytes += gap->cause == DD_MISSING_BYTES && !mixed ? gap->missing_bytes : 0;
    }
}

static dd_outcome outcome_of(const dd_journal *j, dd_losses losses)
{
    if (j->trust == DD_PROVED) {
        return j->report.action_count == 0 ? DD_WAS_VALID : DD_RESTORED;
    }
    if (losses.any) {
        return losses.share_is_known || j->lost_no_call_seqs ? DD_SHARE_MISSING : DD_SHARE_UNKNOWN;
    }
    return j->lost_static_counts                               ? DD_SHARE_MISSING
           : j->trust == DD_STATICS_LOST && j->is_cut_or_holed ? DD_MEASUREMENTS_INTACT
                                                               : DD_MEASUREMENTS_UNCONFIRMED;
}

/* The losses are read from the placeholders, so those of an earlier repair count too. */
void dd_settle_outcome(dd_journal *journal, const dd_profile *profile, uint64_t call_seqs)
{
    const dd_losses losses = dd_losses_of(profile);
    dd_repair_report *report = &journal->report;
    report->outcome = outcome_of(journal, losses);
    report->call_seqs_total = call_seqs;
    report->call_seqs_kept = call_seqs - (report->lossy ? losses.call_seqs : 0);
    report->coverage = dd_coverage_of(&profile->header);
}

void dd_call_restored(dd_journal *journal, size_t kept, dd_fix fix, size_t offset)
{
    dd_repair_report *report = &journal->report;
    report->action_count = kept;
    report->skipped_count = 0;
    report->missing_bytes = 0;
    report->lossy = false;
    report->outcome = DD_RESTORED;
    dd_note_fix_at(journal, fix, offset);
}
