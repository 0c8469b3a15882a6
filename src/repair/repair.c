/* Repair tries, in order: the file as it is, the file with its bytes restored, and salvage.
 * Whatever it writes has passed the rules first. */
#include "repair/repair.h"

#include "base/bytes.h"
#include "data/first_line.h"
#include "data/label.h"
#include "data/placeholders.h"
#include "repair/salvage.h"
#include "witness/copies.h"

enum {
    MOST_BLOCKS = 2, /* Each costs a copy of the file. Any more are dropped record by record. */
    FEW_SPARES = 3,  /* The first repeated records may be torn, so a few are tried. */
    MOST_SHIFT = 64, /* Damage may have moved the copy of a block by this many bytes. */
    MOST_CONVERSIONS = 3, /* A file may have been converted again after the first time. */
};

typedef struct {
    dd_journal journal;
    dd_bytes bytes; /* The input, with what has been undone so far. */
    dd_finding_log log;
    dd_checked checked; /* These are the findings and the reading of `bytes`. */
} attempt;

static void check_bytes(attempt *a, dd_bytes bytes, unsigned how)
{
    dd_reading_free(&a->checked.reading);
    a->bytes = bytes;
    a->log = (dd_finding_log){.task = a->journal.task};
    a->checked = dd_check_file(&a->log, bytes, how | DD_WITH_NUMBERS | DD_PATIENTLY);
}

static void undo_conversions(attempt *a)
{
    for (int i = 0; i < MOST_CONVERSIONS && a->checked.conversion != DD_NOT_CONVERTED; i++) {
        bool lossy = false;
        const dd_conversion_kind kind = a->checked.conversion;
        const dd_bytes undone = dd_undo_conversion(a->journal.task, a->bytes, kind, &lossy);
        dd_note_fix_at(&a->journal,
                       kind == DD_TO_CRLF ? FIX_CRLF
                       : lossy            ? FIX_LOSSY_TEXT
                                          : FIX_TEXT,
                       a->log.items->place.offset);
        check_bytes(a, undone, DD_WAS_TEXT);
    }
}

/* Returns the one of two copies of a block that stand in a row, or an empty place. The first record
 * that comes twice gives the block's size, and the bytes around it show whether all of it does. */
static dd_place find_doubled_block(dd_reading *r)
{
    const uint8_t *bytes = r->input.data;
    for (size_t i = 0; i < dd_min(r->spares.count, FEW_SPARES); i++) {
        const dd_located spare = r->spares.items[i];
        const dd_kind kind = dd_ref_kind(spare.ref);
        const size_t first =
            dd_offset_of(r, kind, dd_first_with_id_of(r, kind, dd_ref_row(spare.ref)));
        const size_t size = spare.offset - first;
        size_t start = first;
        while (first != 0 && start > 0 && bytes[start - 1] == bytes[start - 1 + size]) {
            start--;
        }
        if (first != 0 && start + 2 * size <= r->input.size &&
            dd_repeats(r->input, start, (dd_place){start + size, size})) {
            return (dd_place){start + size, size};
        }
    }
    return (dd_place){0};
}

/* This also mends the record that the second copy begins in, which no dropping of records could. */
static void drop_doubled_blocks(attempt *a)
{
    for (int i = 0; i < MOST_BLOCKS && a->checked.reading.profile != NULL; i++) {
        const dd_place block = find_doubled_block(&a->checked.reading);
        if (block.size == 0) {
            return;
        }
        uint8_t *bytes = dd_grow(a->journal.task, NULL, a->bytes.size - block.size, 1);
        dd_put_bytes(dd_put_bytes(bytes, dd_slice(a->bytes, 0, block.offset)),
                     dd_after(a->bytes, block.offset + block.size));
        dd_note_fix_at(&a->journal, FIX_DOUBLED_BLOCK, block.offset);
        check_bytes(a, (dd_bytes){bytes, a->bytes.size - block.size}, 0);
    }
}

/* A repeated first block looks like a cut file joined to a second, if either header is damaged too.
 * It is known by its second half, which the other file has at about the same place. */
static void drop_repeated_start(attempt *a)
{
    const dd_reading *r = &a->checked.reading;
    const dd_gap *last = r->gap_count > 0 ? &r->gaps[r->gap_count - 1] : NULL;
    if (last == NULL || last->cause != DD_JOINED_FILES || last->after_whole) {
        return;
    }
    const size_t half = last->start / 2;
    for (size_t shift = 0; half > MOST_SHIFT && shift <= (size_t)2 * MOST_SHIFT; shift++) {
        const dd_place copy = {last->start + half - MOST_SHIFT + shift, last->start - half};
        if (copy.offset + copy.size <= r->input.size && dd_repeats(r->input, half, copy)) {
            dd_note_fix_at(&a->journal, FIX_REPEATED_START, 0);
            check_bytes(a, dd_after(r->input, last->start), 0);
            return;
        }
    }
}

static void correct_byte(attempt *a)
{
    const dd_correction correction = dd_correct_file(&a->log, &a->checked);
    if (correction.kind != DD_NO_EDIT) {
        dd_note_fix_at(&a->journal, FIX_BYTE, correction.offset);
        a->journal.report.actions[a->journal.report.action_count - 1].code =
            dd_keep_first_error(&a->log)->code;
        check_bytes(a, dd_corrected(a->journal.task, a->bytes, correction), 0);
    }
}

static void note_layout(attempt *a, bool sizes_are_wrong)
{
    const size_t offset = dd_sizes_offset(&a->checked.reading.stated);
    dd_note_reading(&a->journal, &a->checked.reading);
    a->journal.is_cut_or_holed |=
        a->log.kept[DD_WRITER_INTERRUPTED] + a->log.kept[DD_TRUNCATED] > 0;
    if (a->log.kept[DD_WRITER_INTERRUPTED] > 0) {
        dd_note_fix_at(&a->journal, FIX_UNWRITTEN_SIZES, offset);
    } else if (sizes_are_wrong) {
        dd_note_fix_at(&a->journal, FIX_SIZES, offset);
    }
}

/* Zeros or garbage in the last table size may run on into the ticks per second, which no rule can
 * confirm. Returns whether they seem to, and then assumes the usual number. */
static bool replace_damaged_ticks(attempt *a)
{
    const dd_reading *r = &a->checked.reading;
    const uint64_t size = r->stated.sizes[DD_PS];
    const uint64_t ticks = r->stated.ticks_per_second;
    const bool are_damaged = ticks == 0 ? size == 0 || size > DD_MAX_RECORDS
                                        : ticks != DD_USUAL_TICKS && size >> 56 != 0;
    if (r->start_damaged || !are_damaged) {
        return false;
    }
    r->profile->header.ticks_per_second = DD_USUAL_TICKS;
    if (!r->totals_lost) {
        dd_note_fix_at(&a->journal, FIX_TICKS, dd_totals_offset(&r->stated));
    }
    return true;
}

/* Where only the layout and the table sizes are wrong, or padding follows, every other byte is
 * kept. */
static void restore_header(attempt *a)
{
    const dd_reading *r = &a->checked.reading;
    const bool body_is_whole = r->gap_count == 0 || dd_is_padding(r->input, r->gaps);
    if (!body_is_whole || a->checked.anything_missing || r->start_damaged ||
        a->log.kept[DD_TRUNCATED] > 0) {
        return;
    }
    size_t size = r->gap_count > 0 ? r->gaps->start : r->input.size;
    uint8_t *bytes = dd_grow(r->task, NULL, size, 1);
    dd_put_bytes(bytes, dd_slice(r->input, 0, size));
    uint8_t *at = dd_put_u64(bytes + r->stated.flags_offset, r->profile->header.flags);
    for (size_t i = 0; i < DD_COUNT_OF(dd_table_order); i++) {
        at = dd_put_u64(at, r->records[dd_table_order[i]]);
    }
    bytes = dd_restate_version(r->task, bytes, &size, r->profile->header.version);
    const dd_bytes restored = {bytes, size};
    dd_finding_log log = {.task = r->task};
    dd_checked checked = dd_same_bytes(restored, r->input) ? (dd_checked){.verdict = DD_INVALID}
                                                           : dd_check_file(&log, restored, 0);
    dd_reading_free(&checked.reading);
    if (checked.verdict != DD_OK) {
        dd_free(bytes);
        return;
    }
    note_layout(a, memcmp(r->stated.sizes, r->records, sizeof r->records) != 0);
    a->bytes = restored;
    a->checked.verdict = DD_OK;
}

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

static dd_status write_whole(attempt *a, dd_sink sink)
{
    sum_up(&a->journal, a->checked.reading.profile, 0);
    dd_settle_outcome(&a->journal, a->checked.reading.profile, a->checked.reading.call_seqs);
    return sink.write(sink.context, a->bytes) ? DD_OK : DD_STOPPED;
}

/* The offsets of the fixes are found last, when the tables no longer take up memory. */
static dd_status write_salvaged(attempt *a, dd_testimony *testimony, dd_output *out)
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
static dd_status write_with_donor(attempt *a, dd_testimony *testimony, dd_sink sink)
{
    dd_journal *j = &a->journal;
    const dd_reading whole = a->checked.reading;
    const size_t end = dd_end_of_measurements(&whole);
    const size_t proved_actions = j->trust == DD_PROVED ? j->report.action_count : SIZE_MAX;
    const size_t offset = whole.gap_count > 0 ? whole.gaps->start : end;
    note_layout(a, a->log.kept[DD_TABLE_SIZE] > 0);
    dd_note_fix_at(j, testimony->differences > 0 ? FIX_OTHER_STATICS : FIX_LOST_STATICS, offset);
    if (end != 0) {
        check_bytes(a, dd_slice(a->bytes, 0, end), 0);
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

static void restore_bytes(attempt *a)
{
    undo_conversions(a);
    drop_repeated_start(a);
    drop_doubled_blocks(a);
}

/* Returns false if a copy is refused. */
static bool merge_copies(attempt *a, const dd_witnesses *witnesses)
{
    dd_task *task = a->journal.task;
    dd_reading *readings = dd_alloc(task, witnesses->copy_count + 1, sizeof *readings);
    readings[0] = a->checked.reading;
    for (size_t i = 0; i < witnesses->copy_count; i++) {
        attempt other = {.journal.task = task};
        check_bytes(&other, witnesses->copies[i], 0);
        undo_conversions(&other);
        readings[i + 1] = other.checked.reading;
    }
    const dd_merged merged = dd_merge_copies(task, readings, witnesses->copy_count + 1);
    if (merged.refused != 0) {
        dd_text text = dd_text_in(a->journal.report.objection, sizeof a->journal.report.objection);
        dd_print(&text, "it is another run, or one of them was converted or repaired");
        a->journal.report.refused = merged.refused - 1;
        return false;
    }
    a->checked.reading = readings[0];
    for (size_t i = 1; i <= witnesses->copy_count; i++) {
        dd_reading_free(&readings[i]);
    }
    const bool has_changed = merged.bytes.size > 0 && !dd_same_bytes(merged.bytes, a->bytes);
    if (has_changed) {
        dd_note_fix_at(&a->journal, FIX_MERGED, dd_common_start(merged.bytes, a->bytes));
    }
    if (merged.disputed_at != SIZE_MAX || (has_changed && merged.doubted_at != SIZE_MAX)) {
        dd_note_fix_at(&a->journal, FIX_UNDECIDED, dd_min(merged.disputed_at, merged.doubted_at));
    }
    check_bytes(a, has_changed ? merged.bytes : a->bytes, 0);
    return true;
}

/* A donor mends those without the search for one wrong byte, which is slow. */
static bool has_errors_only_in_statics(const attempt *a, const dd_witnesses *witnesses)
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
static dd_status write_best(attempt *a, const dd_witnesses *witnesses, dd_sink sink)
{
    const dd_reading *r = &a->checked.reading;
    dd_testimony testimony;
    const bool has_donor = witnesses->donor_count > 0 && !dd_has_placeholders(r->profile);
    if (has_donor && !dd_hear_statics(r, witnesses, &testimony, &a->journal.report)) {
        return DD_WRONG_DONOR;
    }
    const bool needs_donor = has_donor && (testimony.differences > 0 || !testimony.is_complete);
    if (a->checked.verdict == DD_INVALID && !replace_damaged_ticks(a) && !needs_donor) {
        restore_header(a);
    }
    if (a->checked.verdict == DD_OK && !needs_donor) {
        return write_whole(a, sink);
    }
    if (has_donor) {
        return write_with_donor(a, &testimony, sink);
    }
    note_layout(a, a->log.kept[DD_TABLE_SIZE] > 0);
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
    attempt a = {.journal.task = task};
    check_bytes(&a, input, 0);
    dd_finding_log first = a.log;
    restore_bytes(&a);
    dd_status status =
        witnesses->copy_count == 0 || merge_copies(&a, witnesses) ? DD_OK : DD_WRONG_COPY;
    if (status == DD_OK) {
        if (!has_errors_only_in_statics(&a, witnesses)) {
            correct_byte(&a);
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
    attempt a = {*journal, input, *log, checked};
    undo_conversions(&a);
    *journal = a.journal;
    return a.checked.reading;
}
