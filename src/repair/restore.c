#include "repair/restore.h"

#include "base/bytes.h"
#include "data/first_line.h"
#include "data/writer.h"
#include "witness/copies.h"

enum {
    MOST_BLOCKS = 2, /* Each costs a copy of the file. Any more are dropped record by record. */
    FEW_SPARES = 3,  /* The first repeated records may be torn, so a few are tried. */
    MOST_SHIFT = 64, /* Damage may have moved the copy of a block by this many bytes. */
    MOST_CONVERSIONS = 3, /* A file may have been converted again after the first time. */
};

void dd_check_bytes(dd_attempt *a, dd_bytes bytes, unsigned how)
{
    dd_reading_free(&a->checked.reading);
    a->bytes = bytes;
    a->log = (dd_finding_log){.task = a->journal.task};
    a->checked = dd_check_file(&a->log, bytes, how | DD_WITH_NUMBERS | DD_PATIENTLY);
}

void dd_undo_conversions(dd_attempt *a)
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
        dd_check_bytes(a, undone, DD_WAS_TEXT);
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
static void drop_doubled_blocks(dd_attempt *a)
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
        dd_check_bytes(a, (dd_bytes){bytes, a->bytes.size - block.size}, 0);
    }
}

/* A repeated first block looks like a cut file joined to a second, if either header is damaged too.
 * It is known by its second half, which the other file has at about the same place. */
static void drop_repeated_start(dd_attempt *a)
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
            dd_check_bytes(a, dd_after(r->input, last->start), 0);
            return;
        }
    }
}

void dd_correct_byte(dd_attempt *a)
{
    const dd_correction correction = dd_correct_file(&a->log, &a->checked);
    if (correction.kind != DD_NO_EDIT) {
        dd_note_fix_at(&a->journal, FIX_BYTE, correction.offset);
        a->journal.report.actions[a->journal.report.action_count - 1].code =
            dd_keep_first_error(&a->log)->code;
        dd_check_bytes(a, dd_corrected(a->journal.task, a->bytes, correction), 0);
    }
}

void dd_note_layout(dd_attempt *a, bool sizes_are_wrong)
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

bool dd_replace_damaged_ticks(dd_attempt *a)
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

void dd_restore_header(dd_attempt *a)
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
    dd_note_layout(a, memcmp(r->stated.sizes, r->records, sizeof r->records) != 0);
    a->bytes = restored;
    a->checked.verdict = DD_OK;
}

void dd_restore_bytes(dd_attempt *a)
{
    dd_undo_conversions(a);
    drop_repeated_start(a);
    drop_doubled_blocks(a);
}

bool dd_mend_from_copies(dd_attempt *a, const dd_witnesses *witnesses)
{
    dd_task *task = a->journal.task;
    dd_reading *readings = dd_alloc(task, witnesses->copy_count + 1, sizeof *readings);
    readings[0] = a->checked.reading;
    for (size_t i = 0; i < witnesses->copy_count; i++) {
        dd_attempt other = {.journal.task = task};
        dd_check_bytes(&other, witnesses->copies[i], 0);
        dd_undo_conversions(&other);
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
    dd_check_bytes(a, has_changed ? merged.bytes : a->bytes, 0);
    return true;
}
