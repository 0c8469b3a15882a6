/* Repair tries, in order: the file as it is, the file with its bytes restored, and salvage.
 * Whatever it writes has passed the rules first. */
#include "repair/repair.h"

#include "base/bytes.h"
#include "data/label.h"
#include "data/placeholders.h"
#include "repair/restore.h"
#include "repair/salvage.h"

/* Counts the file's own records that are kept, and the names of the procedures that ran. */
static void sum_up(dd_journal *journal, const dd_profile *p, unsigned made_up)
{
    dd_repair_report *report = &journal->report;
    bool *ran = dd_alloc(journal->task, (size_t)dd_last(p, DD_PS) + 1, sizeof *ran);
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const bool is_kept = (p->marks[DD_PD][pd] & (DD_DEFINED | made_up)) == DD_DEFINED;
        report->pds += is_kept;
        ran[p->pd[pd].ps] |= is_kept;
    }
    for (uint32_t csd = 1; csd <= dd_last(p, DD_CSD); csd++) {
        report->csds += (p->marks[DD_CSD][csd] & (DD_DEFINED | made_up)) == DD_DEFINED;
    }
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        *(dd_is_placeholder(&p->ps[ps].label) ? &report->names_lost : &report->names_kept) +=
            ran[ps];
    }
    report->names_kept -= dd_min((size_t)report->names_kept, report->inferred_count);
    dd_free(ran);
}

static dd_status write_whole(dd_attempt *a, dd_sink sink)
{
    sum_up(&a->journal, a->checked.reading.profile, 0);
    dd_settle_outcome(&a->journal, a->checked.reading.profile, a->checked.reading.call_seqs);
    return sink.write(sink.context, a->bytes) ? DD_OK : DD_STOPPED;
}

/* The offsets of the fixes are found last, when the tables no longer take up memory. */
static dd_status write_salvaged(dd_attempt *a, dd_testimony *testimony, dd_output *out)
{
    dd_reading *r = &a->checked.reading;
    const dd_header header = r->profile->header;
    dd_status status = dd_salvage_profile(&a->journal, r, testimony);
    if (!a->journal.report
             .lossy) { /* Nothing was mended, so only unmentioned statics were cut off. */
        dd_note_fix_at(&a->journal, FIX_CUT_SIZES, dd_sizes_offset(&header));
    }
    if (status == DD_OK) {
        sum_up(&a->journal, r->profile, DD_MADE_UP);
        dd_settle_outcome(&a->journal, r->profile, a->journal.report.call_seqs_total);
        dd_write_salvaged(r->profile, out);
    }
    dd_profile_free(r->profile);
    r->profile = dd_new_profile(r->task, &header, DD_REFERENCES);
    dd_locate_fixes(&a->journal, r);
    return status;
}

/* Whole measurements are read again alone, so that no noise after them can be taken for one. What
 * the result makes of the input shows afterwards whether the donor has proved it. */
static dd_status write_with_donor(dd_attempt *a, dd_testimony *testimony, dd_sink sink)
{
    dd_journal *j = &a->journal;
    const dd_reading whole = a->checked.reading;
    const size_t end = dd_end_of_measurements(&whole);
    const size_t proved_actions = j->trust == DD_PROVED ? j->report.action_count : SIZE_MAX;
    const size_t offset = whole.gap_count > 0 ? whole.gaps->start : end;
    dd_note_layout(a, a->log.kept[DD_TABLE_SIZE] > 0);
    dd_note_fix_at(j, testimony->differences > 0 ? FIX_OTHER_STATICS : FIX_LOST_STATICS, offset);
    if (end != 0) {
        dd_check_bytes(a, dd_slice(a->bytes, 0, end), 0);
    }
    dd_output out = {.task = j->task};
    const dd_status status =
        a->checked.reading.profile != NULL ? write_salvaged(a, testimony, &out) : DD_INVALID;
    if (status != DD_OK) {
        return status;
    }
    /* Static coverage counts stand among the statics, and a hole may have begun in one. */
    const bool counts_are_sure = j->report.coverage != DD_COVERAGE_BY_PS ||
                                 (testimony->shows_no_change && whole.misfits == whole.gap_count);
    if (!counts_are_sure && j->report.outcome == DD_MEASUREMENTS_INTACT) {
        j->report.outcome = DD_MEASUREMENTS_UNCONFIRMED;
    }
    if (counts_are_sure && proved_actions != SIZE_MAX && !testimony->is_guessed &&
        !j->lost_static_counts && j->report.names_lost == 0 &&
        dd_lacks_only_statics(&whole, end, dd_gathered(&out))) {
        dd_call_restored(j, proved_actions, FIX_ALL_STATICS, offset);
    }
    return sink.write(sink.context, dd_gathered(&out)) ? DD_OK : DD_STOPPED;
}

/* A donor mends those without the search for one wrong byte, which is slow. */
static bool has_errors_only_in_statics(const dd_attempt *a, const dd_witnesses *witnesses)
{
    const dd_reading *r = &a->checked.reading;
    if (witnesses->donor_count == 0 || r->profile == NULL || dd_has_placeholders(r->profile)) {
        return false;
    }
    const size_t end = dd_end_of_measurements(r);
    bool only = end != 0;
    for (size_t i = 0; i < a->log.count; i++) {
        only &= a->log.items[i].severity != DD_ERROR || a->log.items[i].place.offset >= end;
    }
    return only;
}

/* A file that was repaired before has statics that no donor has. */
static dd_status write_best(dd_attempt *a, const dd_witnesses *witnesses, dd_sink sink)
{
    const dd_reading *r = &a->checked.reading;
    dd_testimony testimony;
    const bool has_donor = witnesses->donor_count > 0 && !dd_has_placeholders(r->profile);
    if (has_donor && !dd_hear_statics(r, witnesses, &testimony, &a->journal.report)) {
        return DD_WRONG_DONOR;
    }
    const bool needs_donor = has_donor && (testimony.differences > 0 || !testimony.is_complete);
    if (a->checked.verdict == DD_INVALID && !dd_replace_damaged_ticks(a) && !needs_donor) {
        dd_restore_header(a);
    }
    if (a->checked.verdict == DD_OK && !needs_donor) {
        return write_whole(a, sink);
    }
    if (has_donor) {
        return write_with_donor(a, &testimony, sink);
    }
    dd_note_layout(a, a->log.kept[DD_TABLE_SIZE] > 0);
    dd_output out = {.task = r->task, .sink = sink};
    const dd_status status = write_salvaged(a, NULL, &out);
    if (status == DD_OK) {
        dd_flush(&out);
    }
    return status;
}

static void for_each_array(dd_repair_report *report, void (*action)(void *))
{
    action(report->actions);
    action(report->skipped);
    action(report->inferred);
}

static dd_status repair(dd_task *task, dd_bytes input, const dd_witnesses *witnesses, dd_sink sink,
                        dd_repair_report *report, dd_findings *findings)
{
    dd_attempt a = {.journal.task = task};
    dd_check_bytes(&a, input, 0);
    dd_finding_log first = a.log;
    dd_restore_bytes(&a);
    dd_status status =
        witnesses->copy_count == 0 || dd_mend_from_copies(&a, witnesses) ? DD_OK : DD_WRONG_COPY;
    if (status == DD_OK) {
        if (!has_errors_only_in_statics(&a, witnesses)) {
            dd_correct_byte(&a);
        }
        status = a.checked.reading.profile != NULL ? write_best(&a, witnesses, sink) : DD_INVALID;
    }
    if (status == DD_INVALID) {
        return dd_hand_over(&first, findings);
    }
    dd_repair_report *r = &a.journal.report;
    for (size_t i = 0; i < r->action_count; i++) {
        r->actions[i].offset = dd_min(r->actions[i].offset, input.size);
    }
    /* Lost bytes make false ids, whose jumps say nothing of holes. */
    r->missing_bytes = a.journal.action_of[FIX_LOSSY_TEXT] != 0 ? 0 : r->missing_bytes;
    for_each_array(r, dd_keep);
    *report = *r;
    return status;
}

dd_status dd_repair(dd_bytes input, const dd_profile *donor, dd_sink sink, dd_repair_report *report,
                    dd_findings *findings, const dd_options *options)
{
    const dd_witnesses witnesses = {.donors = &donor, .donor_count = donor != NULL};
    return dd_repair_with(input, &witnesses, sink, report, findings, options);
}

dd_status dd_repair_with(dd_bytes input, const dd_witnesses *witnesses, dd_sink sink,
                         dd_repair_report *report, dd_findings *findings, const dd_options *options)
{
    *report = (dd_repair_report){0};
    DD_RETURN_AS_TASK(options, findings, repair(task, input, witnesses, sink, report, findings));
}

void dd_repair_report_free(dd_repair_report *report)
{
    for_each_array(report, dd_free);
    *report = (dd_repair_report){0};
}

dd_reading dd_read_unconverted(dd_journal *journal, const dd_finding_log *log, dd_bytes input,
                               dd_checked checked)
{
    dd_attempt a = {*journal, input, *log, checked};
    dd_undo_conversions(&a);
    *journal = a.journal;
    return a.checked.reading;
}
