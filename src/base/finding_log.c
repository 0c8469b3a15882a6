#include "base/finding_log.h"

#include "base/bytes.h"
#include "base/sort.h"

bool dd_has_room(const dd_finding_log *log, dd_code code)
{
    return log->kept[code] < log->task->options.max_repeats;
}

static dd_severity severity_of(const dd_options *options, dd_code code)
{
    const dd_code_info *info = dd_describe(code);
    const bool allowed = info->allowable && options->allowed != NULL && options->allowed[code];
    return allowed ? DD_NOTE : info->severity;
}

dd_finding *dd_add_finding_list(dd_finding_log *log, dd_code code, dd_place place,
                                const char *format, va_list arguments)
{
    if (!dd_has_room(log, code)) {
        log->omitted[code]++;
        return NULL;
    }
    log->kept[code]++;
    log->items = dd_grow(log->task, log->items, log->count + 1, sizeof *log->items);
    dd_finding *finding = &log->items[log->count++];
    *finding = (dd_finding){
        .code = code, .severity = severity_of(&log->task->options, code), .place = place};
    dd_text text = dd_text_in(finding->message, sizeof finding->message);
    dd_print_list(&text, format, arguments);
    return finding;
}

dd_finding *dd_add_finding(dd_finding_log *log, dd_code code, dd_place place, const char *format,
                           ...)
{
    va_list arguments;
    va_start(arguments, format);
    dd_finding *finding = dd_add_finding_list(log, code, place, format, arguments);
    va_end(arguments);
    return finding;
}

void dd_amend(dd_finding *finding, const char *format, ...)
{
    if (finding == NULL) {
        return;
    }
    dd_text text = dd_text_after(finding->message, sizeof finding->message);
    va_list arguments;
    va_start(arguments, format);
    dd_print_list(&text, format, arguments);
    va_end(arguments);
}

void dd_introduce(dd_finding *finding, const char *format, ...)
{
    if (finding == NULL) {
        return;
    }
    char rest[sizeof finding->message];
    memcpy(rest, finding->message, sizeof rest);
    dd_text text = dd_text_in(finding->message, sizeof finding->message);
    va_list arguments;
    va_start(arguments, format);
    dd_print_list(&text, format, arguments);
    va_end(arguments);
    dd_print(&text, "%s", rest);
}

void dd_relate(dd_finding *finding, dd_place other)
{
    if (finding != NULL) {
        finding->other = other;
        dd_amend(finding, " (at 0x%zx)", other.offset);
    }
}

void dd_name_finding(dd_finding *finding, const char *procedure)
{
    if (finding != NULL) {
        dd_text text = dd_text_in(finding->procedure, sizeof finding->procedure);
        dd_print(&text, "%s", procedure);
        dd_introduce(finding, "%s: ", procedure);
    }
}

dd_status dd_verdict(const dd_finding_log *log)
{
    if (log->kept[DD_OVER_LIMIT] > 0) {
        return DD_TOO_LARGE;
    }
    for (size_t i = 0; i < log->count; i++) {
        if (log->items[i].severity == DD_ERROR) {
            return DD_INVALID;
        }
    }
    return DD_OK;
}

static int compare_findings(const void *context, uint32_t a, uint32_t b)
{
    const dd_finding *items = context;
    if (items[a].severity != items[b].severity) {
        return dd_compare_numbers(items[b].severity, items[a].severity);
    }
    const bool a_is_cause = dd_describe(items[a].code)->is_cause;
    if (a_is_cause != dd_describe(items[b].code)->is_cause) {
        return a_is_cause ? -1 : 1;
    }
    return dd_compare_numbers(items[a].place.offset, items[b].place.offset);
}

dd_finding *dd_keep_first_error(dd_finding_log *log)
{
    uint32_t first = 0;
    for (uint32_t i = 1; i < log->count; i++) {
        first = compare_findings(log->items, i, first) < 0 ? i : first;
    }
    const dd_finding error = log->items[first];
    size_t count = 0;
    for (size_t i = 0; i < log->count; i++) {
        if (log->items[i].severity != DD_ERROR) {
            log->items[count++] = log->items[i];
        } else {
            log->omitted[log->items[i].code] = 0;
        }
    }
    log->items[count] = error;
    log->count = count + 1;
    return &log->items[count];
}

dd_status dd_hand_over(dd_finding_log *log, dd_findings *findings)
{
    if (findings != NULL) {
        const uint32_t *order =
            dd_sorted_range(log->task, 0, log->count, compare_findings, log->items);
        dd_finding *sorted = dd_alloc(log->task, log->count, sizeof *sorted);
        for (size_t i = 0; i < log->count; i++) {
            sorted[i] = log->items[order[i]];
        }
        dd_keep(sorted);
        *findings = (dd_findings){.items = sorted, .count = log->count};
        memcpy(findings->omitted, log->omitted, sizeof log->omitted);
    }
    return dd_verdict(log);
}

uint64_t dd_count_findings(const dd_findings *findings, dd_severity severity)
{
    bool seen[DD_CODE_COUNT] = {false};
    uint64_t count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *finding = &findings->items[i];
        if (finding->severity == severity) {
            count += 1 + (seen[finding->code] ? 0 : findings->omitted[finding->code]);
            seen[finding->code] = true;
        }
    }
    return count;
}

void dd_findings_free(dd_findings *findings)
{
    dd_free(findings->items);
    *findings = (dd_findings){0};
}
