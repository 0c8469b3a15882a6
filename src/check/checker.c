#include "check/checker.h"

#include "data/label.h"

dd_finding *dd_blame(dd_checker *checker, dd_code code, dd_spot spot, const char *format, ...)
{
    const size_t offset = spot.record != NULL ? spot.record->place.offset : 0;
    if (!dd_has_room(checker->log, code) || (offset != 0 && checker->last_blamed[code] == offset)) {
        dd_count_repeat(checker, code);
        return NULL;
    }
    checker->last_blamed[code] = offset;
    const dd_place place = dd_locate(&checker->locator, offset, spot.field, spot.nth);
    va_list arguments;
    va_start(arguments, format);
    dd_finding *finding = dd_add_finding_list(checker->log, code, place, format, arguments);
    va_end(arguments);
    if (spot.record != NULL) {
        finding->kind = spot.record->kind;
        finding->id = spot.record->id;
    }
    return finding;
}

void dd_blame_also(dd_checker *checker, dd_finding *finding, size_t offset, dd_field field,
                   size_t nth)
{
    if (finding != NULL) {
        dd_relate(finding, dd_locate(&checker->locator, offset, field, nth));
    }
}

void dd_count_repeat(dd_checker *checker, dd_code code)
{
    checker->log->omitted[code]++;
}

dd_excerpt dd_name_at(dd_checker *checker, size_t offset)
{
    dd_record record;
    if (offset == 0 || !dd_decode_record(&checker->locator, offset, &record)) {
        return (dd_excerpt){""};
    }
    return dd_label_excerpt(&record.ps.label);
}

void dd_name_findings(dd_checker *checker, dd_procedure_finder *find, const void *context)
{
    const dd_finding_log *log = checker->log;
    for (size_t i = 0; i < log->count; i++) {
        dd_finding *finding = &log->items[i];
        if (finding->kind == DD_END) {
            continue;
        }
        const dd_excerpt name = dd_name_at(checker, find(context, finding->kind, finding->id));
        dd_text procedure = dd_text_in(finding->procedure, sizeof finding->procedure);
        dd_print(&procedure, "%s", name.text);
        const char *relation = finding->kind == DD_CSD   ? "to "
                               : finding->kind == DD_CSS ? "in "
                                                         : "";
        if (procedure.length > 0) {
            dd_introduce(finding, " (%s%s): ", relation, name.text);
        } else {
            dd_introduce(finding, ": ");
        }
        dd_introduce(finding, "%s %" PRIu64, dd_kind_name(finding->kind), finding->id);
    }
}
