/* Versions and coverage modes differ only in a few fields, so conversion copies every other byte.
 */
#include "base/output.h"
#include "check/validate.h"
#include "data/decoder.h"
#include "data/model.h"
#include "deepdata/edit.h"

typedef struct {
    dd_bytes input;
    uint32_t version;
    bool drop_coverage;
    const dd_profile *profile;
    dd_output out;
    size_t copied;
    dd_record record; /* The one whose fields are being read. */
} converter;

static uint64_t count_own_file_names(const dd_profile *profile)
{
    uint64_t count = 0;
    for (uint32_t id = 1; id <= dd_last(profile, DD_PS); id++) {
        const dd_ps_row *proc = &profile->ps[id];
        for (uint32_t slot = 0; slot < proc->csss.count; slot++) {
            count += !dd_same_bytes(dd_file_of(proc, dd_css_of(profile, proc, slot)), proc->file);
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
    const dd_profile *p = c->profile;
    const bool changes_css = c->record.kind == DD_CSS &&
                             dd_css_has_file(c->version) != dd_css_has_file(p->header.version);
    if ((c->drop_coverage && is_coverage(c->record.kind, span->field)) ||
        (changes_css && span->field == FIELD_FILE)) {
        skip(c, span->place);
    } else if (changes_css && dd_css_has_file(c->version) && span->field == FIELD_LINE) {
        /* The runtime spells out the root's file name, and no other that is its procedure's. */
        const dd_ps_row *root = dd_ps_of(p, dd_root(p));
        const bool is_roots = c->record.id == p->css_ids[root->csss.first];
        skip(c, (dd_place){span->place.offset, 0});
        dd_append_string(&c->out, is_roots ? root->file : dd_bytes_of(""));
    }
}

static void append_converted(converter *c)
{
    const dd_header *header = &c->profile->header;
    skip(c, (dd_place){DD_VERSION_OFFSET, 1});
    dd_append_byte(&c->out, (uint8_t)('0' + c->version));
    if (c->drop_coverage) {
        skip(c, (dd_place){header->flags_offset, sizeof header->flags});
        dd_append_u64(&c->out, dd_flags_with_coverage(header->flags, DD_NO_COVERAGE));
    }
    dd_decoder decoder = dd_decoder_for(c->out.task, c->input, header);
    for (size_t at = header->size; at < c->input.size; at += c->record.place.size) {
        dd_trace_record(&decoder, at, &c->record, &(dd_tracer){convert_field, c});
        dd_tick(c->out.task, "converting", at, c->input.size);
    }
    dd_append(&c->out, dd_after(c->input, c->copied));
}

static dd_status convert(dd_task *task, converter *c, dd_sink sink, uint64_t *file_names,
                         uint64_t *points, dd_findings *findings)
{
    if (dd_find_version(c->version) == NULL && (c->version != 0 || !c->drop_coverage)) {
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
    *file_names = dd_css_has_file(c->version) ? 0 : count_own_file_names(profile);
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
