#include "check/checker.h"

#include "data/label.h"
#include "data/locate.h"

dd_checker dd_checker_for(dd_finding_log *log, dd_reading *reading, dd_profile *profile)
{
    return (dd_checker){
        .log = log,
        .reading = reading,
        .profile = profile,
        .css_owner = dd_alloc(log->task, (size_t)dd_last(profile, DD_CSS) + 1, sizeof(uint32_t))};
}

static void add_suspect(dd_suspects *suspects, size_t offset)
{
    size_t i = 0;
    while (i < suspects->count && suspects->offsets[i] != offset) {
        i++;
    }
    if (i == suspects->count && i < DD_MOST_SUSPECTS) {
        suspects->offsets[suspects->count++] = offset;
    }
}

void dd_suspect(dd_checker *checker, dd_kind kind, uint32_t row)
{
    add_suspect(&checker->suspects, kind != DD_END ? dd_offset_of(checker->reading, kind, row) : 0);
}

static size_t record_offset(const dd_checker *c, dd_where where)
{
    return where.offset != 0 || where.kind == DD_END
               ? where.offset
               : dd_offset_of(c->reading, where.kind, where.row);
}

uint32_t dd_ps_for(const dd_checker *checker, dd_kind kind, uint32_t row)
{
    const dd_profile *p = checker->profile;
    return kind == DD_PS     ? row
           : kind == DD_CSS  ? checker->css_owner[row]
           : p->has_dynamics ? p->pd[kind == DD_CSD ? p->callee[row] : row].ps
                             : 0;
}

void dd_name_record(const dd_checker *checker, dd_finding *finding, dd_kind kind, uint64_t id,
                    uint32_t ps)
{
    if (finding == NULL || kind == DD_END) {
        return;
    }
    finding->kind = kind;
    finding->id = id;
    dd_introduce(finding, ": ");
    if (dd_is_defined(checker->profile, DD_PS, ps)) {
        dd_text name = dd_text_in(finding->procedure, sizeof finding->procedure);
        dd_print(&name, "%s", dd_label_excerpt(&checker->profile->ps[ps].label).text);
        dd_introduce(finding, " (%s%s)",
                     kind == DD_CSD   ? "to "
                     : kind == DD_CSS ? "in "
                                      : "",
                     finding->procedure);
    }
    dd_introduce(finding, "%s %" PRIu64, dd_kind_name(kind), id);
}

dd_finding *dd_blame(dd_checker *checker, dd_code code, dd_where where, const char *format, ...)
{
    dd_checker *c = checker;
    const bool has_room = c->reading != NULL && dd_has_room(c->log, code);
    const size_t offset = has_room ? record_offset(c, where) : 0;
    if (!has_room || (offset != 0 && c->last_blamed[code] == offset)) {
        c->log->omitted[code]++;
        return NULL;
    }
    c->last_blamed[code] = offset;
    if (dd_describe(code)->severity == DD_ERROR || code == DD_ZERO_COUNTER) {
        add_suspect(&c->suspects, offset);
    }
    va_list arguments;
    va_start(arguments, format);
    dd_finding *finding = dd_add_finding_list(
        c->log, code, dd_locate(&c->locator, offset, where.field, where.nth), format, arguments);
    va_end(arguments);
    if (where.kind != DD_END) {
        dd_name_record(c, finding, where.kind, dd_id_of(c->reading, where.kind, where.row),
                       where.ps != 0 ? where.ps : dd_ps_for(c, where.kind, where.row));
    }
    return finding;
}

void dd_blame_also(dd_checker *checker, dd_finding *finding, dd_where where)
{
    if (finding != NULL) {
        const size_t offset = record_offset(checker, where);
        add_suspect(&checker->suspects, offset);
        dd_relate(finding, dd_locate(&checker->locator, offset, where.field, where.nth));
    }
}
