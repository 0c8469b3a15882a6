#include "data/decoder.h"

#include "data/label.h"

static uint32_t version_of(dd_bytes input)
{
    if (dd_has_prefix(input, DD_DATA_MAGIC "8\n")) {
        return 8;
    }
    return dd_has_prefix(input, DD_DATA_MAGIC "9\n") ? 9 : 0;
}

bool dd_decode_header(dd_bytes input, dd_header *header, dd_fault *fault, const dd_tracer *tracer)
{
    *header = (dd_header){.version = version_of(input)};
    if (header->version == 0) {
        *fault = (dd_fault){.code = DD_NOT_A_PROFILE};
        return false;
    }
    dd_cursor c = dd_cursor_at(input, DD_FIRST_LINE_SIZE, fault, tracer);
    header->program = dd_read_string(&c, FIELD_PROGRAM);
    header->flags_offset = dd_offset(&c);
    header->flags = dd_read_u64(&c, FIELD_FLAGS);
    if (dd_coverage_of(header) > DD_COVERAGE_BY_PD) {
        dd_fail(&c, DD_BAD_FLAGS, FIELD_FLAGS, header->flags_offset, header->flags, 0);
    }
    for (size_t i = 0; i < DD_COUNT_OF(dd_table_order); i++) {
        header->sizes[dd_table_order[i]] = dd_read_u64(&c, FIELD_TABLE_SIZE);
    }
    header->ticks_per_second = dd_read_number(&c, FIELD_TICKS);
    header->instrument_quanta = dd_read_number(&c, FIELD_INSTRUMENT_QUANTA);
    header->user_quanta = dd_read_number(&c, FIELD_USER_QUANTA);
    header->call_seqs = dd_read_number(&c, FIELD_TOTAL_CALL_SEQS);
    header->root = dd_read_number(&c, FIELD_ROOT);
    header->size = dd_offset(&c);
    header->padded = c.padded;
    return !c.failed;
}

dd_decoder dd_decoder_for(dd_task *task, dd_bytes input, const dd_header *header)
{
    return (dd_decoder){.task = task,
                        .input = input,
                        .version = header->version,
                        .coverage = dd_coverage_of(header)};
}

static uint8_t read_call_kind(dd_cursor *c)
{
    return dd_read_byte(c, FIELD_CALL_KIND, DD_CALLBACK, DD_BAD_KIND);
}

static const uint64_t *read_numbers(dd_decoder *d, dd_cursor *c, dd_field field, size_t count)
{
    uint64_t *numbers = dd_grow(d->task, d->numbers, count, sizeof *numbers);
    d->numbers = numbers;
    for (size_t i = 0; i < count && !c->failed; i++) {
        numbers[i] = dd_read_number(c, field);
    }
    return numbers;
}

static void read_css(const dd_decoder *d, dd_cursor *c, dd_css *css)
{
    *css = (dd_css){.kind = read_call_kind(c)};
    if (css->kind == DD_NORMAL) {
        css->callee = dd_read_number(c, FIELD_CALLEE);
        css->type_subst = dd_read_string(c, FIELD_TYPE_SUBST);
    }
    if (d->version == 9) {
        css->file = dd_read_string(c, FIELD_FILE);
    }
    css->line = dd_read_number(c, FIELD_LINE);
    css->goal_path = dd_read_string(c, FIELD_GOAL_PATH);
}

static void read_csd(dd_cursor *c, dd_csd *csd)
{
    csd->callee = dd_read_number(c, FIELD_CALLEE);
    const uint64_t mask = dd_read_number(c, FIELD_MASK);
    csd->mask = mask;
    csd->stored_calls = mask & DD_STORED_CALLS_BIT ? dd_read_number(c, FIELD_STORED_CALLS) : 0;
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        csd->counters[i] = mask & dd_counter_bits[i] ? dd_read_number(c, FIELD_COUNTER) : 0;
    }
}

static void read_points(dd_decoder *d, dd_cursor *c, dd_ps *ps)
{
    ps->point_count = dd_read_count(c, FIELD_POINT_COUNT, 2);
    d->points = dd_grow(d->task, d->points, ps->point_count, sizeof *d->points);
    ps->points = d->points;
    for (size_t i = 0; i < ps->point_count && !c->failed; i++) {
        dd_point *point = &d->points[i];
        point->goal_path = dd_read_string(c, FIELD_GOAL_PATH);
        point->type = dd_read_number(c, FIELD_POINT_TYPE);
        point->count =
            d->coverage == DD_COVERAGE_BY_PS ? dd_read_number(c, FIELD_COVERAGE_COUNT) : 0;
    }
}

static void read_ps(dd_decoder *d, dd_cursor *c, dd_ps *ps)
{
    *ps = (dd_ps){.label = dd_read_label(c)};
    ps->file = dd_read_string(c, FIELD_FILE);
    ps->line = dd_read_number(c, FIELD_LINE);
    ps->in_interface = dd_read_byte(c, FIELD_IN_INTERFACE, UINT8_MAX, DD_BAD_INTERFACE_FLAG);
    ps->site_count = dd_read_count(c, FIELD_SLOT_COUNT, 1);
    ps->sites = read_numbers(d, c, FIELD_SITE, ps->site_count);
    if (d->coverage != DD_NO_COVERAGE) {
        read_points(d, c, ps);
    }
}

/* The id of a CSD in a slot. A 0 there is "none", and only a normal slot may pad it. */
static uint64_t read_entry(dd_cursor *c, uint8_t kind)
{
    if (dd_skip_zero(c, FIELD_LIST_END, kind == DD_NORMAL ? DD_NUMBER : DD_FIXED)) {
        return 0;
    }
    const size_t offset = dd_offset(c);
    const uint64_t csd = dd_take_number(c, FIELD_ENTRY);
    if (csd == 0 && kind != DD_NORMAL) {
        return dd_fail(c, DD_BAD_ID, FIELD_ENTRY, offset, 0, 0);
    }
    return dd_trace(c, csd != 0 ? FIELD_ENTRY : FIELD_LIST_END, DD_NUMBER, offset, csd);
}

static void read_slots(dd_decoder *d, dd_cursor *c, dd_pd *pd)
{
    const size_t slot_count = pd->slot_count;
    uint8_t *slots = dd_grow(d->task, d->slots, slot_count, 1);
    d->slots = slots;
    size_t entry_count = 0;
    for (size_t slot = 0; slot < slot_count && !c->failed; slot++) {
        const uint8_t kind = read_call_kind(c);
        slots[slot] = kind;
        for (uint64_t csd = read_entry(c, kind); csd != 0;) {
            d->entries = dd_grow(d->task, d->entries, entry_count + 1, sizeof *d->entries);
            d->entries[entry_count++] = (dd_entry){csd, slot};
            csd = kind == DD_NORMAL ? 0 : read_entry(c, kind);
        }
    }
    pd->slots = slots;
    pd->entries = d->entries;
    pd->entry_count = entry_count;
}

static void read_pd(dd_decoder *d, dd_cursor *c, dd_pd *pd)
{
    pd->ps = dd_read_number(c, FIELD_PS);
    pd->slot_count = dd_read_count(c, FIELD_SLOT_COUNT, 2);
    pd->count_count = d->coverage == DD_COVERAGE_BY_PD ? dd_read_count(c, FIELD_POINT_COUNT, 1) : 0;
    pd->counts = read_numbers(d, c, FIELD_COVERAGE_COUNT, pd->count_count);
    read_slots(d, c, pd);
}

static bool read_record(dd_decoder *d, size_t offset, dd_record *record, const dd_tracer *tracer)
{
    dd_cursor c = dd_cursor_at(d->input, offset, &d->fault, tracer);
    const dd_kind kind = (dd_kind)dd_read_byte(&c, FIELD_TAG, DD_PD, DD_BAD_TAG);
    record->kind = kind;
    record->id = kind != DD_END ? dd_read_number(&c, FIELD_ID) : 0;
    if (kind == DD_CSD) {
        read_csd(&c, &record->csd);
    } else if (kind == DD_PD) {
        read_pd(d, &c, &record->pd);
    } else if (kind == DD_CSS) {
        read_css(d, &c, &record->css);
    } else if (kind == DD_PS) {
        read_ps(d, &c, &record->ps);
    }
    record->place = dd_since(&c, offset);
    record->padded = c.padded;
    return !c.failed;
}

/* Flattening makes a copy of the grammar without the tracer. */
__attribute__((flatten)) bool dd_decode_record(dd_decoder *decoder, size_t offset,
                                               dd_record *record)
{
    return read_record(decoder, offset, record, NULL);
}

bool dd_trace_record(dd_decoder *decoder, size_t offset, dd_record *record, const dd_tracer *tracer)
{
    return read_record(decoder, offset, record, tracer);
}
