/* The grammar of records. It is inline so that a hot loop can have its own copy, without the
 * tracer; everything else calls it through decoder.h. */
#ifndef DD_DATA_GRAMMAR_H
#define DD_DATA_GRAMMAR_H

#include "data/decoder.h"
#include "data/label.h"

DD_INLINE dd_kind dd_read_tag(dd_cursor *c)
{
    return (dd_kind)dd_read_byte(c, FIELD_TAG, DD_PD, DD_BAD_TAG);
}

DD_INLINE uint8_t dd_read_call_kind(dd_cursor *c)
{
    return dd_read_byte(c, FIELD_CALL_KIND, DD_CALLBACK, DD_BAD_KIND);
}

DD_INLINE const uint64_t *dd_read_numbers(dd_decoder *d, dd_cursor *c, dd_field field, size_t count)
{
    uint64_t *numbers = dd_grow(d->task, d->numbers, count, sizeof *numbers);
    d->numbers = numbers;
    for (size_t i = 0; i < count && !c->failed; i++) {
        numbers[i] = dd_read_number(c, field);
    }
    return numbers;
}

DD_INLINE void dd_read_css(const dd_decoder *d, dd_cursor *c, dd_css *css)
{
    *css = (dd_css){.kind = dd_read_call_kind(c)};
    if (css->kind == DD_NORMAL) {
        css->callee = dd_read_number(c, FIELD_CALLEE);
        css->type_subst = dd_read_string(c, FIELD_TYPE_SUBST);
    }
#define READ(member, NAME, type, since, words)                                                     \
    if (dd_has_field(d->version, since)) {                                                         \
        css->member = dd_read_##type(c, FIELD_##NAME);                                             \
    }
    DD_CSS_FIELDS(READ)
#undef READ
}

DD_INLINE void dd_read_csd(dd_cursor *c, dd_csd *csd)
{
    csd->callee = dd_read_number(c, FIELD_CALLEE);
    const uint64_t mask = dd_read_number(c, FIELD_MASK);
    csd->mask = mask;
    csd->stored_calls = mask & DD_STORED_CALLS_BIT ? dd_read_number(c, FIELD_STORED_CALLS) : 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        csd->counters[i] = mask & dd_counter_bits[i] ? dd_read_counter(c) : 0;
    }
}

DD_INLINE void dd_read_points(dd_decoder *d, dd_cursor *c, dd_ps *ps)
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

DD_INLINE void dd_read_ps(dd_decoder *d, dd_cursor *c, dd_ps *ps)
{
    *ps = (dd_ps){.label = dd_read_label(c)};
    ps->file = dd_read_string(c, FIELD_FILE);
    ps->line = dd_read_number(c, FIELD_LINE);
    ps->in_interface = dd_read_byte(c, FIELD_IN_INTERFACE, UINT8_MAX, DD_BAD_INTERFACE_FLAG);
    ps->site_count = dd_read_count(c, FIELD_SLOT_COUNT, 1);
    ps->sites = dd_read_numbers(d, c, FIELD_SITE, ps->site_count);
    if (d->coverage != DD_NO_COVERAGE) {
        dd_read_points(d, c, ps);
    }
}

/* The id of a CSD in a slot. A 0 there is "none", and only a normal slot may pad it. */
DD_INLINE uint64_t dd_read_entry(dd_cursor *c, bool in_list)
{
    if (dd_skip_zero(c, FIELD_LIST_END, in_list ? DD_FIXED : DD_NUMBER)) {
        return 0;
    }
    const size_t offset = dd_offset(c);
    const uint64_t csd = dd_take_number(c, FIELD_ENTRY);
    if (csd == 0 && in_list) {
        return dd_fail(c, DD_BAD_ID, FIELD_ENTRY, offset, 0, 0);
    }
    return dd_trace(c, csd != 0 ? FIELD_ENTRY : FIELD_LIST_END, DD_NUMBER, offset, csd);
}

/* There is always room for one more entry in each slot, so only a list has to ask for more. */
DD_INLINE size_t dd_read_list(dd_decoder *d, dd_cursor *c, const dd_pd *pd, size_t slot,
                              size_t count)
{
    for (uint64_t csd = dd_read_entry(c, true); csd != 0; csd = dd_read_entry(c, true)) {
        d->entries = dd_grow(d->task, d->entries, count + 1 + pd->slot_count, sizeof *d->entries);
        d->entries[count++] = (dd_entry){csd, slot};
    }
    return count;
}

DD_INLINE void dd_read_slots(dd_decoder *d, dd_cursor *c, dd_pd *pd)
{
    const size_t slot_count = pd->slot_count;
    uint8_t *slots = dd_grow(d->task, d->slots, slot_count, 1);
    d->slots = slots;
    d->entries = dd_grow(d->task, d->entries, slot_count, sizeof *d->entries);
    size_t count = 0;
    for (size_t slot = 0; slot < slot_count && !c->failed; slot++) {
        const uint8_t kind = dd_read_call_kind(c);
        slots[slot] = kind;
        if (kind == DD_NORMAL) {
            const uint64_t csd = dd_read_entry(c, false);
            d->entries[count] = (dd_entry){csd, slot};
            count += csd != 0;
        } else {
            count = dd_read_list(d, c, pd, slot, count);
        }
    }
    pd->slots = slots;
    pd->entries = d->entries;
    pd->entry_count = count;
}

DD_INLINE void dd_read_pd(dd_decoder *d, dd_cursor *c, dd_pd *pd)
{
    pd->ps = dd_read_number(c, FIELD_PS);
    pd->slot_count = dd_read_count(c, FIELD_SLOT_COUNT, 2);
    pd->point_count = d->coverage == DD_COVERAGE_BY_PD ? dd_read_count(c, FIELD_POINT_COUNT, 1) : 0;
    pd->counts = dd_is_quick(c) && d->may_skip_counts && dd_skip_numbers(c, pd->point_count)
                     ? NULL
                     : dd_read_numbers(d, c, FIELD_COVERAGE_COUNT, pd->point_count);
    dd_read_slots(d, c, pd);
}

/* Reads what follows a tag. */
DD_INLINE bool dd_read_record(dd_decoder *d, dd_cursor *c, dd_kind kind, dd_record *record)
{
    record->kind = kind;
    record->id = kind != DD_END ? dd_read_number(c, FIELD_ID) : 0;
    if (kind == DD_CSD) {
        dd_read_csd(c, &record->csd);
    } else if (kind == DD_PD) {
        dd_read_pd(d, c, &record->pd);
    } else if (kind == DD_CSS) {
        dd_read_css(d, c, &record->css);
    } else if (kind == DD_PS) {
        dd_read_ps(d, c, &record->ps);
    }
    record->padded = c->padded;
    return !c->failed;
}

DD_INLINE bool dd_read_record_at(dd_decoder *d, size_t offset, dd_record *record,
                                 const dd_tracer *tracer)
{
    dd_cursor c = dd_cursor_at(d->input, offset, &d->fault, tracer);
    const bool decodes = dd_read_record(d, &c, dd_read_tag(&c), record);
    record->place = dd_since(&c, offset);
    return decodes;
}

#endif
