#include "data/encoder.h"

#include "data/label.h"

static void append_u64(dd_output *out, uint64_t value)
{
    dd_commit(out, dd_put_u64(dd_reserve(out, sizeof value), value));
}

void dd_append_header(dd_output *out, const dd_header *header)
{
    dd_append(out, dd_bytes_of(header->version == 8 ? DD_DATA_MAGIC "8\n" : DD_DATA_MAGIC "9\n"));
    dd_append_string(out, header->program);
    append_u64(out, header->flags);
    for (size_t i = 0; i < DD_COUNT_OF(dd_table_order); i++) {
        append_u64(out, header->sizes[dd_table_order[i]]);
    }
    dd_append_number(out, header->ticks_per_second);
    dd_append_number(out, header->instrument_quanta);
    dd_append_number(out, header->user_quanta);
    dd_append_number(out, header->call_seqs);
    dd_append_number(out, header->root);
}

/* Writes the tag and the id, with room after them for `numbers` more numbers. */
static uint8_t *begin_record(dd_output *out, const dd_record *record, size_t numbers)
{
    uint8_t *at = dd_reserve(out, (numbers + 2) * DD_LONGEST_NUMBER);
    *at = (uint8_t)record->kind;
    return dd_put_number(at + 1, record->id);
}

static void append_css(dd_output *out, const dd_header *header, const dd_record *record)
{
    const dd_css *css = &record->css;
    dd_commit(out, begin_record(out, record, 0));
    dd_append_byte(out, css->kind);
    if (css->kind == DD_NORMAL) {
        dd_append_number(out, css->callee);
        dd_append_string(out, css->type_subst);
    }
    if (header->version == 9) {
        dd_append_string(out, css->file);
    }
    dd_append_number(out, css->line);
    dd_append_string(out, css->goal_path);
}

static void append_csd(dd_output *out, const dd_record *record)
{
    const dd_csd *csd = &record->csd;
    const uint64_t mask = csd->mask;
    uint8_t *at = begin_record(out, record, 3 + DD_COUNTER_COUNT);
    at = dd_put_number(at, csd->callee);
    at = dd_put_number(at, mask);
    if (mask & DD_STORED_CALLS_BIT) {
        at = dd_put_number(at, csd->stored_calls);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        if (mask & dd_counter_bits[i]) {
            at = dd_put_number(at, csd->counters[i]);
        }
    }
    dd_commit(out, at);
}

static void append_points(dd_output *out, dd_coverage coverage, const dd_ps *ps)
{
    dd_append_number(out, ps->point_count);
    for (size_t i = 0; i < ps->point_count; i++) {
        dd_append_string(out, ps->points[i].goal_path);
        dd_append_number(out, ps->points[i].type);
        if (coverage == DD_COVERAGE_BY_PS) {
            dd_append_number(out, ps->points[i].count);
        }
    }
}

static void append_ps(dd_output *out, const dd_header *header, const dd_record *record)
{
    const dd_ps *ps = &record->ps;
    dd_commit(out, begin_record(out, record, 0));
    dd_append_label(out, &ps->label);
    dd_append_string(out, ps->file);
    dd_append_number(out, ps->line);
    dd_append_byte(out, ps->in_interface);
    dd_append_number(out, ps->site_count);
    for (size_t i = 0; i < ps->site_count; i++) {
        dd_append_number(out, ps->sites[i]);
    }
    if (dd_coverage_of(header) != DD_NO_COVERAGE) {
        append_points(out, dd_coverage_of(header), ps);
    }
}

static uint8_t *put_slots(uint8_t *at, const dd_pd *pd)
{
    size_t next = 0;
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        const uint8_t kind = pd->slots[slot];
        const size_t first = next;
        *at++ = kind;
        for (; next < pd->entry_count && pd->entries[next].slot == slot; next++) {
            at = dd_put_number(at, pd->entries[next].csd);
        }
        if (kind != DD_NORMAL || next == first) {
            *at++ = 0;
        }
    }
    return at;
}

static void append_pd(dd_output *out, const dd_header *header, const dd_record *record)
{
    const dd_pd *pd = &record->pd;
    uint8_t *at = begin_record(out, record, 3 + pd->count_count + pd->slot_count + pd->entry_count);
    at = dd_put_number(at, pd->ps);
    at = dd_put_number(at, pd->slot_count);
    if (dd_coverage_of(header) == DD_COVERAGE_BY_PD) {
        at = dd_put_number(at, pd->count_count);
        for (size_t i = 0; i < pd->count_count; i++) {
            at = dd_put_number(at, pd->counts[i]);
        }
    }
    dd_commit(out, put_slots(at, pd));
}

void dd_append_record(dd_output *out, const dd_header *header, const dd_record *record)
{
    switch (record->kind) {
    case DD_CSS:
        append_css(out, header, record);
        break;
    case DD_CSD:
        append_csd(out, record);
        break;
    case DD_PS:
        append_ps(out, header, record);
        break;
    case DD_PD:
        append_pd(out, header, record);
        break;
    default:
        dd_append_byte(out, DD_END);
    }
}
