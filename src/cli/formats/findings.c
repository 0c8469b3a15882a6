#include "formats/findings.h"

#include <string.h>

#include <stdlib.h>

enum {
    BYTES_BEFORE = 6,
    BYTES_SHOWN = 16
};

typedef struct {
    const char *on;
    const char *off;
} colour;

static colour colour_for(channel *stream, dd_severity severity)
{
    static const char *const codes[] = {"\033[1;36m", "\033[1;33m", "\033[1;31m"};
    const char *no_color = getenv("NO_COLOR");
    if (!is_terminal(stream) || (no_color != NULL && no_color[0] != '\0')) {
        return (colour){"", ""};
    }
    return (colour){codes[severity], "\033[0m"};
}

static void print_bytes(channel *stream, dd_bytes bytes, dd_place place, char mark, colour c)
{
    const size_t start = place.offset > BYTES_BEFORE ? place.offset - BYTES_BEFORE : 0;
    const size_t end = bytes.size - start > BYTES_SHOWN ? start + BYTES_SHOWN : bytes.size;
    const int indent = print_to(stream, "  %08zx ", start);
    for (size_t at = start; at < end; at++) {
        print_to(stream, " %02x", bytes.data[at]);
    }
    print_to(stream, "%s\n%*s%s", end == bytes.size ? " (end)" : "",
             indent + 3 * (int)(place.offset - start), "", c.on);
    size_t at = place.offset;
    do {
        print_to(stream, " %c%c", mark, mark);
    } while (++at < end && at < place.offset + place.size);
    print_to(stream, "%s\n", c.off);
}

/* The table's texts are about a profile, unless a code is drawn only by a procrep. */
static const char *mdprof_text_for(const input *in, const dd_code_info *info)
{
    return dd_is_procrep(in->bytes) && info->remedy_runs_tool
               ? "mdprof can abort, or go on without the procrep."
               : info->mdprof;
}

const char *remedy_for(const input *in, const dd_code_info *info)
{
    return dd_is_procrep(in->bytes) && info->remedy_runs_tool ? "" : info->remedy;
}

static void print_finding(channel *stream, const input *in, const dd_finding *finding, bool advise)
{
    const dd_code_info *info = dd_describe(finding->code);
    const colour c = colour_for(stream, finding->severity);
    print_to(stream, "%s:0x%zx: %s%s[%s]%s: %s\n", shown(in->name), finding->place.offset, c.on,
             dd_severity_name(finding->severity), info->name, c.off, finding->message);
    if (in->bytes.size > 0) {
        print_bytes(stream, in->bytes, finding->place, '^', c);
    }
    if (finding->other.offset != 0) {
        print_bytes(stream, in->bytes, finding->other, '-', c);
    }
    const char *remedy = remedy_for(in, info);
    if (advise) {
        print_to(stream, "  %s%s%s\n", mdprof_text_for(in, info), *remedy != '\0' ? " " : "",
                 remedy);
    }
}

dd_findings findings_for(const input *in, const dd_findings *of_contents)
{
    return is_damaged(in) ? (dd_findings){.items = (dd_finding *)&in->damage, .count = 1}
                          : *of_contents;
}

void print_offset_note(channel *stream, const input *in)
{
    if (in->stream.packed != NULL) {
        print_to(stream, "%s: offsets are of the contents, unpacked from %s\n", shown(in->name),
                 in->stream.packed->name);
    }
}

void add_offset_note_json(json_t *object, const input *in)
{
    if (in->stream.packed != NULL) {
        json_object_set_new(object, "compression", json_string(in->stream.packed->name));
        json_object_set_new(object, "offsets", json_string("contents"));
    }
}

void print_findings(channel *stream, const input *in, const dd_findings *findings)
{
    if (findings->count > 0) {
        print_offset_note(stream, in);
    }
    bool seen[DD_CODE_COUNT] = {false};
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *finding = &findings->items[i];
        print_finding(stream, in, finding, !seen[finding->code]);
        seen[finding->code] = true;
    }
    for (dd_code code = 0; code < DD_CODE_COUNT; code++) {
        if (findings->omitted[code] > 0) {
            print_to(stream, "%s: %" PRIu64 " more %s not shown\n", shown(in->name),
                     findings->omitted[code], dd_describe(code)->name);
        }
    }
}

exit_status conclude_despite_errors(const input *in, dd_status status, dd_findings *findings)
{
    status = status == DD_OK && is_damaged(in) ? DD_INVALID : status;
    if (status == DD_INVALID || status == DD_AMBIGUOUS || status == DD_TOO_LARGE) {
        flush_output();
        const dd_findings to_show = findings_for(in, findings);
        print_findings(standard_error, in, &to_show);
    }
    dd_findings_free(findings);
    return exit_for(status, in->name);
}

exit_status conclude(const arguments *args, const input *in, dd_status status,
                     dd_findings *findings)
{
    const dd_finding *first = findings_for(in, findings).items;
    const bool repairable =
        status == DD_INVALID && !dd_is_procrep(in->bytes) && dd_describe(first->code)->is_damage;
    const bool is_foreign = status == DD_INVALID && first->code == DD_WRONG_FILE;
    const exit_status result = conclude_despite_errors(in, status, findings);
    if (status == DD_INVALID) {
        complain("%s: %s needs a valid %s", shown(in->name), args->command,
                 repairable   ? "profile; 'deepdata repair' can make one from it"
                 : is_foreign ? "profile, and this is a procrep"
                              : "file");
    }
    return result;
}

void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

json_t *cost_json(const dd_cost *cost)
{
    json_t *object = json_object();
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        set_count(object, dd_metric_name(m), cost->of[m]);
    }
    return object;
}

void print_caveats(channel *stream, const dd_caveats *caveats, dd_metric metric)
{
    char text[DD_CAVEAT_CAPACITY];
    dd_caveat_text(caveats, metric, text, sizeof text);
    flush_output();
    print_to(stream, "%s", text);
}

void add_caveats_json(json_t *object, const dd_caveats *caveats)
{
    json_t *metrics = json_array();
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        if (caveats->of_survivors[m]) {
            json_array_append_new(metrics, json_string(dd_metric_name(m)));
        }
    }
    json_object_set_new(object, "lost", json_boolean(caveats->calls_lost));
    json_object_set_new(object, "of_survivors", metrics);
    json_object_set_new(object, "counter_wrapped", json_boolean(caveats->wrapped));
    json_object_set_new(object, "ended_early", json_boolean(caveats->ended_early));
}

double run_seconds(const dd_header *header)
{
    return dd_seconds(header, header->user_quanta + header->instrument_quanta);
}

void mention_if_zero(const input *in, dd_metric metric, uint64_t whole)
{
    if (whole == 0) {
        complain("%s: the profile has no %s%s", shown(in->name), dd_metric_name(metric),
                 metric == DD_COST_QUANTA
                     ? ", since the run was too short for the clock; --by call_seqs needs none"
                     : "");
    }
}

static json_t *finding_json(const dd_finding *finding)
{
    json_t *object = must(
        json_pack("{ss ss sI sI ss}", "severity", dd_severity_name(finding->severity), "code",
                  dd_describe(finding->code)->name, "offset", (json_int_t)finding->place.offset,
                  "size", (json_int_t)finding->place.size, "message", finding->message));
    if (finding->other.offset != 0) {
        set_count(object, "other_offset", finding->other.offset);
    }
    if (finding->kind != DD_END) {
        json_object_set_new(object, "record", json_string(dd_kind_name(finding->kind)));
        set_count(object, "id", finding->id);
    }
    if (finding->procedure[0] != '\0') {
        json_object_set_new(object, "procedure", json_string(finding->procedure));
    }
    return object;
}

void add_findings_json(json_t *object, const input *in, const dd_findings *findings)
{
    add_offset_note_json(object, in);
    json_t *list = json_array();
    for (size_t i = 0; i < findings->count; i++) {
        json_array_append_new(list, finding_json(&findings->items[i]));
    }
    json_object_set_new(object, "findings", list);
    json_t *omitted = json_object();
    for (dd_code code = 0; code < DD_CODE_COUNT; code++) {
        if (findings->omitted[code] > 0) {
            set_count(omitted, dd_describe(code)->name, findings->omitted[code]);
        }
    }
    json_object_set_new(object, "omitted", omitted);
}

void print_json_line(channel *stream, json_t *object)
{
    char *line = must(json_dumps(must(object), JSON_COMPACT));
    print_to(stream, "%s\n", line);
    free(line);
    json_decref(object);
}

dd_caveats complain_of_caveats(const input *in, const dd_profile *profile)
{
    dd_caveats caveats;
    dd_find_caveats(profile, &caveats);
    char text[DD_CAVEAT_CAPACITY];
    dd_caveat_text(&caveats, DD_METRIC_COUNT, text, sizeof text);
    for (const char *line = text; *line != '\0'; line += strcspn(line, "\n") + 1) {
        complain("%s: %.*s", shown(in->name), (int)strcspn(line, "\n"), line);
    }
    return caveats;
}
