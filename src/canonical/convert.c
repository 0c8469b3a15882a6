/* Versions and coverage modes differ only in a few fields, so conversion copies every other byte.
 */
#include "base/output.h"
#include "check/validate.h"
#include "data/decoder.h"
#include "data/first_line.h"
#include "data/model.h"
#include "deepdata/edit.h"

#define ROW(member, NAME, type, since, words) {FIELD_##NAME, since},
static const struct {
    dd_field field;
    uint32_t since;
} css_fields[] = {DD_CSS_FIELDS(ROW)};

typedef struct {
    dd_bytes input;
    uint32_t version;
    bool drop_coverage;
    const dd_profile *profile;
    dd_output out;
    size_t copied;
    dd_record record;                         /* The one whose fields are being read. */
    dd_place places[DD_COUNT_OF(css_fields)]; /* Where those of a CSS stand. */
} converter;

/* A file name that is the procedure's own is no loss. */
static bool loses_value(const dd_ps_row *proc, dd_css css, uint32_t version)
{
    static const dd_css none;
    bool loses = false;
    css.file = dd_same_bytes(css.file, proc->file) ? none.file : css.file;
#define LOSES(member, NAME, type, since, words)                                                    \
    loses |= !dd_has_field(version, since) && DD_COMPARE(css.member, none.member) != 0;
    DD_CSS_FIELDS(LOSES)
#undef LOSES
    return loses;
}

static uint64_t count_losses(const dd_profile *profile, uint32_t version)
{
    uint64_t count = 0;
    for (uint32_t id = 1; id <= dd_last(profile, DD_PS); id++) {
        const dd_ps_row *proc = &profile->ps[id];
        for (uint32_t slot = 0; slot < proc->csss.count; slot++) {
            count += loses_value(proc, *dd_css_of(profile, proc, slot), version);
        }
    }
    return count;
}

/* Copies the input up to `place`, and leaves that out. */
static void skip(converter *c, dd_place place)
{
    dd_append(&c->out, dd_slice(c->input, c->copied, place.offset));
    c->copied = place.offset + place.size;
}

static bool is_coverage(dd_kind kind, dd_field field)
{
    return field == FIELD_POINT_COUNT || field == FIELD_COVERAGE_COUNT ||
           field == FIELD_POINT_TYPE || (field == FIELD_GOAL_PATH && kind == DD_PS);
}

static void convert_field(void *context, const dd_span *span)
{
    converter *c = context;
    if (c->drop_coverage && is_coverage(c->record.kind, span->field)) {
        skip(c, span->place);
    }
    for (size_t i = 0; c->record.kind == DD_CSS && i < DD_COUNT_OF(css_fields); i++) {
        c->places[i] = span->field == css_fields[i].field ? span->place : c->places[i];
    }
}

/* A new field is 0 or empty, which are spelled alike. But the runtime spells out the root's file
 * name, and no other that is its procedure's. */
static dd_bytes new_value(const converter *c, dd_field field)
{
    const dd_profile *p = c->profile;
    const dd_ps_row *root = dd_ps_of(p, dd_root(p));
    const bool is_roots = c->record.id == p->css_ids[root->csss.first];
    return field == FIELD_FILE && is_roots ? root->file : dd_bytes_of("");
}

static void convert_css(converter *c)
{
    const uint32_t from = c->profile->header.version;
    size_t at = c->record.place.offset + c->record.place.size;
    for (size_t i = 0; i < DD_COUNT_OF(css_fields); i++) {
        at -= c->places[i].size;
    }
    for (size_t i = 0; i < DD_COUNT_OF(css_fields); at += c->places[i++].size) {
        const bool is_wanted = dd_has_field(c->version, css_fields[i].since);
        if (is_wanted != dd_has_field(from, css_fields[i].since)) {
            skip(c, (dd_place){at, c->places[i].size});
            if (is_wanted) {
                dd_append_string(&c->out, new_value(c, css_fields[i].field));
            }
        }
    }
}

static void append_converted(converter *c)
{
    const dd_header *header = &c->profile->header;
    skip(c, (dd_place){DD_VERSION_OFFSET, dd_line_ending_for(header->version).size});
    dd_append(&c->out, dd_bytes_of(dd_line_ending_for(c->version).text));
    if (c->drop_coverage) {
        skip(c, (dd_place){header->flags_offset, sizeof header->flags});
        dd_append_u64(&c->out, dd_flags_with_coverage(header->flags, DD_NO_COVERAGE));
    }
    dd_decoder decoder = dd_decoder_for(c->out.task, c->input, header);
    for (size_t at = header->size; at < c->input.size; at += c->record.place.size) {
        dd_trace_record(&decoder, at, &c->record, &(dd_tracer){convert_field, c});
        if (c->record.kind == DD_CSS) {
            convert_css(c);
        }
        dd_tick(c->out.task, "converting", at, c->input.size);
    }
    dd_append(&c->out, dd_after(c->input, c->copied));
}

static dd_status convert(dd_task *task, converter *c, dd_sink sink, uint64_t *file_names,
                         uint64_t *points, dd_findings *findings)
{
    if (!dd_is_known_version(c->version) && (c->version != 0 || !c->drop_coverage)) {
        return DD_BAD_ARGUMENT;
    }
    dd_finding_log log = {.task = task};
    const dd_profile *profile = dd_check_and_load(&log, c->input);
    const dd_status verdict = dd_hand_over(&log, findings);
    if (profile == NULL) {
        return verdict;
    }
    c->profile = profile;
    c->version = c->version != 0 ? c->version : profile->header.version;
    c->out = (dd_output){.task = task, .sink = sink};
    *file_names = count_losses(profile, c->version);
    *points = c->drop_coverage ? profile->used.points : 0;
    append_converted(c);
    dd_flush(&c->out);
    return DD_OK;
}

dd_status dd_drop_coverage(dd_bytes input, uint32_t version, dd_sink sink, dd_dropped *dropped,
                           dd_findings *findings, const dd_options *options)
{
    *dropped = (dd_dropped){0};
    converter c = {.input = input, .version = version, .drop_coverage = true};
    DD_RETURN_AS_TASK(
        options, findings,
        convert(task, &c, sink, &dropped->file_names, &dropped->coverage_points, findings));
}

dd_status dd_convert(dd_bytes input, uint32_t version, dd_sink sink, uint64_t *lost,
                     dd_findings *findings, const dd_options *options)
{
    *lost = 0;
    converter c = {.input = input, .version = version};
    DD_RETURN_AS_TASK(options, findings, convert(task, &c, sink, lost, &(uint64_t){0}, findings));
}
