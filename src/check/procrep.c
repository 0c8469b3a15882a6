/* Finds a procrep's dialect, and runs the decoder and the rules. */
#include "check/procrep.h"

#include "check/identify.h"
#include "procrep/decoder.h"

bool dd_is_procrep(dd_bytes input)
{
    return dd_has_prefix(input, DD_ANY_MAGIC "p");
}

/* Three dialects say version 5. A damaged file is of the one in which most bodies decode. */
static dd_procrep decode_version_5(dd_finding_log *log, dd_bytes input)
{
    dd_procrep best = dd_decode_procrep(log, input, DD_5C, NULL);
    for (dd_dialect dialect = DD_5C; dialect-- > DD_5A && dd_verdict(log) == DD_INVALID;) {
        dd_finding_log trial = {.task = log->task};
        dd_procrep other = dd_decode_procrep(&trial, input, dialect, NULL);
        const bool better = other.used.bodies > best.used.bodies;
        dd_procrep_free(better ? &best : &other);
        best = better ? other : best;
        *log = better ? trial : *log;
    }
    if (best.dialect == DD_5A) {
        *log = (dd_finding_log){.task = log->task};
        dd_add_finding(log, DD_OLD_VERSION, (dd_place){DD_PROCREP_VERSION_OFFSET, 1},
                       "dialect 5a, of Mercury 10.04, is too old; expected 5b, 5c or version 6");
        return (dd_procrep){0};
    }
    return best;
}

/* The runtime writes the first line before the profile, and the rest after the measurements. */
static void advise(const dd_finding_log *log, dd_bytes input)
{
    dd_finding *first = NULL;
    for (size_t i = log->count; i-- > 0;) {
        dd_finding *finding = &log->items[i];
        first = dd_describe(finding->code)->is_damage ? finding : first;
    }
    dd_amend(
        first, "; %s",
        input.size == DD_PROCREP_VERSION_OFFSET + 2
            ? "it has only its first line, as when the runtime stops at an assertion of its own"
            : "a procrep needs no repair, since every run of the same executable writes the same "
              "one");
}

dd_procrep dd_check_procrep(dd_finding_log *log, dd_bytes input)
{
    dd_procrep procrep = {0};
    if (dd_identify(log, input, &dd_procrep_file)) {
        procrep = input.data[DD_PROCREP_VERSION_OFFSET] == '6'
                      ? dd_decode_procrep(log, input, DD_6, NULL)
                      : decode_version_5(log, input);
        dd_check_procrep_model(log, input, &procrep);
    }
    advise(log, input);
    return procrep;
}

dd_procrep dd_trace_procrep(dd_finding_log *log, dd_bytes input, const dd_tracer *observer)
{
    void *mark = dd_alloc(log->task, 0, 1);
    const dd_dialect dialect =
        dd_check_procrep(&(dd_finding_log){.task = log->task}, input).dialect;
    dd_free_since(log->task, mark);
    dd_free(mark);
    return dialect == DD_5A ? (dd_procrep){0} : dd_decode_procrep(log, input, dialect, observer);
}

static dd_status validate(dd_task *task, dd_bytes input, dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    dd_check_procrep(&log, input);
    return dd_hand_over(&log, findings);
}

dd_status dd_validate_procrep(dd_bytes input, dd_findings *findings, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, validate(task, input, findings));
}
