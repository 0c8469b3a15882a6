/* Finds a procrep's dialect, and runs the decoder and the rules. */
#include "check/procrep.h"

#include "check/identify.h"
#include "procrep/decoder.h"

bool dd_is_procrep(dd_bytes input)
{
    return dd_has_prefix(input, DD_ANY_MAGIC "p");
}

/* Three dialects say version 5. A damaged file is of the one in which most bodies decode. */
static dd_procrep decode_version_5(dd_report *report, dd_bytes input)
{
    dd_procrep best = dd_decode_procrep(report, input, DD_5C);
    for (dd_dialect dialect = DD_5C; dialect-- > DD_5A && dd_verdict(report) == DD_INVALID;) {
        dd_report trial = {.task = report->task};
        dd_procrep other = dd_decode_procrep(&trial, input, dialect);
        const bool better = other.used.bodies > best.used.bodies;
        dd_procrep_free(better ? &best : &other);
        best = better ? other : best;
        *report = better ? trial : *report;
    }
    if (best.dialect == DD_5A) {
        *report = (dd_report){.task = report->task};
        dd_add_finding(report, DD_OLD_VERSION, (dd_place){DD_PROCREP_VERSION_OFFSET, 1},
                       "dialect 5a, of Mercury 10.04, is too old; expected 5b, 5c or version 6");
        return (dd_procrep){0};
    }
    return best;
}

static void advise(const dd_report *report)
{
    dd_finding *first = NULL;
    for (size_t i = report->findings.count; i-- > 0;) {
        dd_finding *finding = &report->findings.items[i];
        first = dd_describe(finding->code)->is_damage ? finding : first;
    }
    dd_amend(first, "; " DD_PROCREP_ADVICE);
}

dd_procrep dd_check_procrep(dd_report *report, dd_bytes input)
{
    dd_procrep procrep = {0};
    if (dd_identify(report, input, &dd_procrep_file)) {
        procrep = input.data[DD_PROCREP_VERSION_OFFSET] == '6'
                      ? dd_decode_procrep(report, input, DD_6)
                      : decode_version_5(report, input);
        dd_check_procrep_model(report, input, &procrep);
    }
    advise(report);
    return procrep;
}

typedef struct {
    dd_bytes input;
    const dd_profile *profile; /* NULL if there is no pair. */
    dd_pairing *pairing;
    dd_findings *findings;
} validate_call;

static dd_status validate(dd_task *task, void *arguments)
{
    const validate_call *call = arguments;
    dd_report report = {.task = task};
    const dd_procrep procrep = dd_check_procrep(&report, call->input);
    if (call->profile != NULL && dd_verdict(&report) == DD_OK) {
        *call->pairing = dd_check_pair(&report, &procrep, call->profile);
    }
    return dd_hand_over(&report, call->findings);
}

dd_status dd_validate_procrep(dd_bytes input, dd_findings *findings, const dd_options *options)
{
    return dd_task_run_reporting(options, validate, &(validate_call){input, NULL, NULL, findings},
                                 findings);
}

dd_status dd_validate_pair(dd_bytes procrep, const dd_profile *profile, dd_pairing *pairing,
                           dd_findings *findings, const dd_options *options)
{
    *pairing = (dd_pairing){0};
    return dd_task_run_reporting(options, validate,
                                 &(validate_call){procrep, profile, pairing, findings}, findings);
}
