#include "data/encoder.h"

#include "data/label.h"

void dd_append_header(dd_output *out, const dd_header *header)
{
    dd_append_text(out, DD_DATA_MAGIC "%" PRIu32 "\n", header->version);
    dd_append_string(out, header->program);
    dd_append_u64(out, header->flags);
    for (size_t i = 0; i < DD_COUNT_OF(dd_table_order); i++) {
        dd_append_u64(out, header->sizes[dd_table_order[i]]);
    }
    dd_append_number(out, header->ticks_per_second);
    dd_append_number(out, header->instrument_quanta);
    dd_append_number(out, header->user_quanta);
    dd_append_number(out, header->call_seqs);
    dd_append_number(out, header->root);
}

static void append_css(dd_output *out, const dd_header *header, const dd_record *record)
{
    const dd_css *css = &record->css;
    dd_commit(out, dd_begin_record(out, record->kind, record->id, 0));
    dd_append_byte(out, css->kind);
    if (css->kind == DD_NORMAL) {
        dd_append_number(out, css->callee);
        dd_append_string(out, css->type_subst);
    }
#define APPEND(member, NAME, type, since, words)                                                   \
    if (dd_has_field(header->version, since)) {                                                    \
        dd_append_##type(out, css->member);                                                        \
    }
    DD_CSS_FIELDS(APPEND)
#undef APPEND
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
    dd_commit(out, dd_begin_record(out, record->kind, record->id, 0));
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

static void append_csd(dd_output *out, uint64_t id, const dd_csd *csd)
{
    uint8_t *at = dd_begin_csd(out, id, csd->callee, csd->mask);
    if (csd->mask & DD_STORED_CALLS_BIT) {
        at = dd_put_number(at, csd->stored_calls);
    }
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        if (csd->mask & dd_counter_bits[i]) {
            at = dd_put_number(at, csd->counters[i]);
        }
    }
    dd_commit(out, at);
}

void dd_append_record(dd_output *out, const dd_header *header, const dd_record *record)
{
    switch (record->kind) {
    case DD_CSS:
        append_css(out, header, record);
        break;
    case DD_CSD:
        append_csd(out, record->id, &record->csd);
        break;
    case DD_PS:
        append_ps(out, header, record);
        break;
    case DD_PD:
        dd_append_pd(out, dd_coverage_of(header), record->id, &record->pd);
        break;
    default:
        dd_append_byte(out, DD_END);
    }
}
