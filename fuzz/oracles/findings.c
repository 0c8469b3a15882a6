#include "oracles/findings.h"

bool has_code(const dd_findings *findings, dd_code code)
{
    bool has = false;
    for (size_t i = 0; i < findings->count; i++) {
        has |= findings->items[i].code == code;
    }
    return has;
}

bool is_cause(const dd_finding *finding)
{
    return dd_describe(finding->code)->is_cause;
}

bool is_noted(const dd_finding *finding, const ref_profile *p)
{
    return ref_is_noted(p, dd_describe(finding->code)->name, (uint8_t)finding->kind, finding->id);
}

void require_same_warnings(const dd_findings *findings, const ref_profile *p)
{
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *f = &findings->items[i];
        REQUIRE(dd_describe(f->code)->severity == DD_NOTE || is_noted(f, p));
    }
    for (size_t i = 0; i < p->noted_count; i++) {
        REQUIRE(has_code(findings, dd_code_named(p->noted[i].codes)));
    }
}

void require_orderly_findings(const dd_findings *findings, const dd_options *options)
{
    size_t shown[DD_CODE_COUNT] = {0};
    uint64_t by_severity[DD_ERROR + 1] = {0};
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *f = &findings->items[i];
        const dd_code_info *info = dd_describe(f->code);
        const bool allowed = options->allowed != NULL && options->allowed[f->code];
        REQUIRE(f->severity == (allowed && info->allowable ? DD_NOTE : info->severity));
        REQUIRE(i == 0 || f->severity < f[-1].severity || is_cause(f - 1) || !is_cause(f));
        by_severity[f->severity] += 1 + (shown[f->code] == 0 ? findings->omitted[f->code] : 0);
        shown[f->code]++;
        REQUIRE(options->max_repeats == 0 || shown[f->code] <= options->max_repeats);
    }
    for (dd_severity severity = DD_NOTE; severity <= DD_ERROR; severity++) {
        REQUIRE(dd_count_findings(findings, severity) == by_severity[severity]);
    }
}
