/* The format says most things twice, so a damaged byte usually has just one value that fits. This
 * tries every flipped bit near the fault, and if none fits, every changed, added or dropped byte.
 * An edit is made only if no other of its size makes the file whole too.
 *
 * For example, "02 07 05 0a 03 43" is CSD 7 with 3 exits and 67 call_seqs. Either count could be
 * the wrong one. But with 67 exits the calls no longer add up to the header's total, and with 3
 * call_seqs they do, so the last byte becomes 03.
 *
 * Checking a whole file for each edit would be slow. So an edit must first pass a quick test: the
 * few records around it must decode, have no fault and follow the runtime's order. */
#include "recover/correct.h"

#include "base/output.h"
#include "data/first_line.h"
#include "data/locate.h"
#include "data/record_rules.h"
#include "recover/resume.h"

enum {
    LONGEST_WINDOW = DD_LONGEST_BREAK, /* Bits are tried in this many bytes, */
    BYTE_WINDOW = 24,                  /* and whole bytes in the last this many before the fault. */
    BYTE_SUSPECTS = 4, /* That is done in no more than this many suspected records. */
    LOOK_AHEAD = 1024, /* The quick test sees this many bytes more. */
    RECORDS_AHEAD = 2,
    MOST_GAP = 4096,  /* One byte does not explain a longer gap. */
    MOST_JUMP = 8,    /* Nor does it explain more ids than this being left out. */
    MOST_TESTS = 400, /* Whole files are tested no more often than this. */
};

typedef struct {
    const dd_reading *reading;
    const dd_suspects *suspects;
    dd_decoder decoder;
    dd_order_walker walker;
    dd_place window; /* Where edits are tried. It starts at a record, or at the header. */
    uint8_t bytes[LONGEST_WINDOW + LOOK_AHEAD + 1];
    size_t size; /* Of the unedited bytes, from the window's start on. */
    bool
        is_reference[LONGEST_WINDOW]; /* Whether a byte is in a field that ties records together. */
    bool edits_call;                  /* The edit that was last tried is in a CSD. */
    dd_correction edits[MOST_TESTS + 1];
    bool is_in_call[MOST_TESTS + 1];
    size_t count;
} search;

/* Writes the edited `input` to `into`, and returns it. `base` is the offset of `input`. */
static dd_bytes apply(uint8_t *into, dd_bytes input, size_t base, dd_correction edit)
{
    const size_t at = edit.offset - base;
    uint8_t *end = dd_put_bytes(into, dd_slice(input, 0, at));
    *end = edit.byte;
    end = dd_put_bytes(end + (edit.kind != DD_DELETE_BYTE),
                       dd_after(input, at + (edit.kind != DD_INSERT_BYTE)));
    return (dd_bytes){into, (size_t)(end - into)};
}

dd_bytes dd_corrected(dd_task *task, dd_bytes input, dd_correction correction)
{
    return apply(dd_grow(task, NULL, input.size + 1, 1), input, 0, correction);
}

static bool is_in_tables(const dd_header *header, const dd_record *record)
{
    const uint64_t *sizes = header->sizes;
    return record->id - 1 < sizes[record->kind] &&
           (record->kind == DD_CSD  ? record->csd.callee - 1 < sizes[DD_PD]
            : record->kind == DD_PD ? record->pd.ps - 1 < sizes[DD_PS]
                                    : record->kind == DD_PS || record->css.kind != DD_NORMAL ||
                                          record->css.callee - 1 < sizes[DD_PS]);
}

/* Whether a PD has the shape that the stored statics give it, as far as there are any. */
static bool fits_statics(const dd_reading *r, const dd_pd *pd)
{
    const dd_profile *p = r->profile;
    const uint32_t row = dd_find_row(&r->ids[DD_PS], pd->ps);
    const dd_ps_row *ps = &p->ps[row];
    bool fits = ps->csss.count == pd->slot_count && dd_counts_due(p, ps) == pd->point_count;
    for (uint32_t slot = 0; fits && slot < ps->csss.count; slot++) {
        const uint32_t css = p->css_ids[ps->csss.first + slot];
        fits = !dd_is_defined(p, DD_CSS, css) || p->css[css].kind == pd->slots[slot];
    }
    return fits || !dd_is_defined(p, DD_PS, row);
}

static bool is_faultless(const dd_reading *r, const dd_header *header, const dd_record *record)
{
    return (record->kind != DD_PD || fits_statics(r, &record->pd)) &&
           !dd_has_faults(r->task, header, record);
}

/* Sets the decoder and the walker to the first record of `bytes`. Returns its offset, or
 * SIZE_MAX. */
static size_t start_window(search *s, dd_bytes bytes, dd_header *header, const dd_tracer *tracer)
{
    dd_frame *frames = s->walker.frames;
    *header = s->reading->profile->header;
    s->walker = dd_walker_at_start(s->reading->task);
    s->walker.frames = frames;
    s->decoder.input = bytes;
    if (s->window.offset > 0) {
        dd_rejoin(&s->walker, true);
        return 0;
    }
    dd_inspector inspector = {.task = s->reading->task, .header = header};
    if (!dd_decode_header(bytes, header, &s->decoder.fault, tracer) || header->root != 1 ||
        header->padded) {
        return SIZE_MAX;
    }
    dd_inspect_header(&inspector);
    const bool same_layout = dd_coverage_of(header) == s->decoder.coverage;
    /* Calling the file a sum would excuse any counter that is too large, so the calls must prove
     * it. */
    const bool is_excuse = dd_is_sum(header) && !dd_is_sum(&s->reading->profile->header) &&
                           header->call_seqs <= UINT32_MAX;
    return inspector.error || !same_layout || is_excuse ? SIZE_MAX : header->size;
}

/* The quick test. A record that runs beyond the bytes at hand gets the benefit of the doubt.
 * `edited` is the place of the edit within `bytes`. */
static bool passes_quick_test(search *s, dd_bytes bytes, size_t edited, const dd_tracer *tracer)
{
    const bool ends_file = s->window.offset + s->size == s->reading->input.size;
    dd_header header;
    dd_record record;
    size_t at = start_window(s, bytes, &header, tracer);
    s->edits_call = false;
    for (size_t ahead = 0; at < bytes.size && ahead < RECORDS_AHEAD; at += record.place.size) {
        if (!(tracer != NULL ? dd_trace_record(&s->decoder, at, &record, tracer)
                             : dd_decode_record(&s->decoder, at, &record))) {
            return !ends_file && at >= s->window.size && bytes.size - at < LOOK_AHEAD / 2;
        }
        const bool is_edited = edited - at < record.place.size;
        s->edits_call |= is_edited && record.kind == DD_CSD;
        if (record.kind == DD_END || !dd_walk_past(&s->walker, &record, true) ||
            !is_in_tables(&header, &record) ||
            (is_edited ? !is_faultless(s->reading, &header, &record)
                       : (record.kind == DD_CSD && !dd_looks_true(s->reading, &record)) ||
                             (record.kind == DD_PD && !fits_statics(s->reading, &record.pd)))) {
            return false;
        }
        ahead += at >= s->window.size;
    }
    return at != SIZE_MAX;
}

static void note_reference(void *context, const dd_span *span)
{
    search *s = context;
    const dd_field f = span->field;
    const bool is_reference =
        f == FIELD_ID || f == FIELD_CALLEE || f == FIELD_PS || f == FIELD_CALL_KIND ||
        f == FIELD_ENTRY || f == FIELD_LIST_END || f == FIELD_SITE || f == FIELD_SLOT_COUNT ||
        f == FIELD_POINT_COUNT || (f == FIELD_TOTAL_CALL_SEQS && !s->suspects->sum_is_loose) ||
        (s->suspects->may_be_catch &&
         (f == FIELD_NAME || f == FIELD_MODULE || f == FIELD_ARITY || f == FIELD_MODE));
    for (size_t at = span->place.offset;
         at < dd_min(span->place.offset + span->place.size, LONGEST_WINDOW); at++) {
        s->is_reference[at] = is_reference;
    }
}

/* Inserting or deleting a byte in a run of equal ones counts as one edit, at the run's start. */
static void try_edit(search *s, dd_bytes bytes, dd_correction edit)
{
    const uint8_t *input = s->reading->input.data;
    const uint8_t moved = edit.kind == DD_DELETE_BYTE ? input[edit.offset] : edit.byte;
    if (s->count > MOST_TESTS ||
        !passes_quick_test(s, bytes, edit.offset - s->window.offset, NULL)) {
        return;
    }
    while (edit.kind != DD_REPLACE_BYTE && edit.offset > s->window.offset &&
           input[edit.offset - 1] == moved) {
        edit.offset--;
    }
    for (size_t i = 0; i < s->count; i++) {
        if (s->edits[i].kind == edit.kind && s->edits[i].offset == edit.offset &&
            s->edits[i].byte == edit.byte) {
            return;
        }
    }
    s->is_in_call[s->count] = s->edits_call;
    s->edits[s->count++] = edit;
}

/* Tries each value at one place: those one bit away from the byte there, or all the others. */
static void try_values(search *s, dd_edit_kind kind, size_t at, bool one_bit)
{
    const dd_bytes plain =
        dd_slice(s->reading->input, s->window.offset, s->window.offset + s->size);
    dd_correction edit = {kind, s->window.offset + at, 0};
    const dd_bytes bytes = apply(s->bytes, plain, s->window.offset, edit);
    if (kind == DD_DELETE_BYTE) {
        try_edit(s, bytes, edit);
        return;
    }
    for (unsigned change = kind == DD_REPLACE_BYTE; change <= UINT8_MAX;
         change += one_bit ? change : 1) {
        edit.byte = s->bytes[at] =
            (uint8_t)(change ^ (kind == DD_REPLACE_BYTE ? plain.data[at] : 0));
        try_edit(s, bytes, edit);
    }
}

/* In a header, only the first wrong byte of the first line, the length of the program's name and
 * the totals have just one value that fits. */
static bool is_worth_every_value(const search *s, size_t at)
{
    const dd_reading *r = s->reading;
    if (s->window.offset > 0) {
        return at + BYTE_WINDOW >= s->window.size;
    }
    if (r->stated.version == 0) {
        const size_t agreed = dd_common_prefix(r->input, DD_DATA_MAGIC);
        return at == agreed ||
               (agreed == DD_VERSION_OFFSET && at > agreed && at < dd_first_line_size(r->input));
    }
    return at == dd_first_line_size(r->input) || at + BYTE_WINDOW / 2 >= s->window.size;
}

/* Where the records pass the quick test as they are, only an edit to a reference can help. */
static void try_window(search *s, dd_place window, bool one_bit)
{
    const dd_bytes rest = dd_after(s->reading->input, window.offset);
    s->window = (dd_place){window.offset, dd_min(dd_min(window.size, rest.size), LONGEST_WINDOW)};
    s->size = dd_min(rest.size, s->window.size + LOOK_AHEAD);
    const bool only_references = passes_quick_test(
        s, dd_slice(rest, 0, s->size), s->window.size - 1, &(dd_tracer){note_reference, s});
    for (size_t at = 0; at < s->window.size; at++) {
        const bool near = one_bit || is_worth_every_value(s, at);
        if (only_references ? s->is_reference[at] && (one_bit || window.offset > 0) : near) {
            try_values(s, DD_REPLACE_BYTE, at, one_bit);
        }
        if (!only_references && !one_bit && near) {
            try_values(s, DD_DELETE_BYTE, at, false);
            try_values(s, DD_INSERT_BYTE, at, false);
        }
    }
}

static void collect_edits(search *s, const dd_suspects *suspects, bool one_bit)
{
    const dd_reading *r = s->reading;
    const dd_place first_break = r->first_break;
    const size_t header_size =
        dd_max(r->stated.size * !r->start_damaged,
               r->gap_count > 0 && r->gaps->start == 0 ? r->gaps->end : r->stated.size);
    const bool has_break = first_break.size > 0 && !r->start_damaged;
    if (has_break) {
        try_window(s, first_break, one_bit);
    }
    for (size_t i = 0; i < (one_bit ? suspects->count : dd_min(suspects->count, BYTE_SUSPECTS));
         i++) {
        dd_record record = {.place.size = header_size};
        s->decoder.input = r->input;
        /* Only an edit near a break can mend it, or one in the header. */
        if (suspects->offsets[i] == 0 ||
            ((one_bit || !has_break) &&
             dd_decode_record(&s->decoder, suspects->offsets[i], &record))) {
            try_window(s, record.place, one_bit);
        }
    }
}

/* Returns how many of the collected edits make the file whole, up to 2, and the last of them. */
static size_t count_whole(search *s, dd_whole_test *is_whole, size_t *found)
{
    const dd_reading *r = s->reading;
    if (s->count > MOST_TESTS || !dd_afford(r->task, (uint64_t)s->count * r->input.size)) {
        return 2;
    }
    uint8_t *copy = dd_grow(r->task, NULL, s->count > 0 ? r->input.size + 1 : 0, 1);
    size_t whole = 0;
    for (size_t i = 0; i < s->count && whole < 2; i++) {
        if (is_whole(r->task, apply(copy, r->input, 0, s->edits[i]))) {
            *found = i;
            whole++;
        }
    }
    dd_free(copy);
    return whole;
}

/* A flip of the top bit splits a number or joins two, and so makes up for any byte that a call's
 * counters gained or lost. That would give the call a false cost, unless a rule fixes the byte. */
static bool may_invent_cost(const search *s, size_t nth, dd_whole_test *is_whole)
{
    const dd_reading *r = s->reading;
    dd_correction rival = s->edits[nth];
    if (!s->is_in_call[nth] || rival.kind != DD_REPLACE_BYTE ||
        (rival.byte ^ r->input.data[rival.offset]) != 0x80) {
        return false;
    }
    rival.byte ^= (rival.byte & 0x7f) == 1 ? 2 : 1;
    const dd_bytes edited = dd_corrected(r->task, r->input, rival);
    const bool fits_too = is_whole(r->task, edited);
    dd_free((void *)edited.data);
    return fits_too;
}

/* One byte can cost a record, and a second where the reading falls into step again. It can also
 * make a false one, so a table may have two records too many; the subtraction wraps for more. */
static bool one_byte_could_explain(const dd_reading *r)
{
    bool could = r->ordered && r->gap_count <= 2 && !dd_sizes_unwritten(&r->stated);
    for (size_t i = 0; could && i < r->gap_count; i++) {
        could = r->gaps[i].end - r->gaps[i].start <= (r->gaps[i].after_whole ? 1 : MOST_GAP) &&
                (r->gaps[i].cause != DD_MISSING_BYTES || r->gaps[i].lost <= MOST_JUMP);
    }
    for (dd_kind kind = DD_CSS; could && kind < DD_KIND_COUNT && !r->start_damaged; kind++) {
        could = r->stated.sizes[kind] - r->records[kind] + 2 < MOST_GAP / 8;
    }
    return could;
}

dd_correction dd_find_correction(const dd_reading *reading, const dd_suspects *suspects,
                                 dd_whole_test *is_whole)
{
    dd_correction correction = {.kind = DD_NO_EDIT};
    if (!one_byte_could_explain(reading)) {
        return correction;
    }
    search *s = dd_alloc(reading->task, 1, sizeof *s);
    s->reading = reading;
    s->suspects = suspects;
    s->decoder = dd_decoder_for(reading->task, reading->input, &reading->profile->header);
    size_t whole = 0;
    for (int one_bit = 1; one_bit >= 0 && whole == 0; one_bit--) {
        size_t found = 0;
        s->count = 0;
        collect_edits(s, suspects, one_bit);
        whole = count_whole(s, is_whole, &found);
        if (whole == 1 && !may_invent_cost(s, found, is_whole)) {
            correction = s->edits[found];
        }
    }
    dd_decoder_free(&s->decoder);
    dd_free(s->walker.frames);
    dd_free(s);
    return correction;
}
