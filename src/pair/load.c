/* Checking a profile together with its procrep, which is given as bytes or already decoded. */
#include "check/validate.h"
#include "pair/flow.h"

struct dd_bodies {
    dd_procrep procrep;
};

/* Returns false if the profile is invalid. */
static bool check_profile(dd_finding_log *log, dd_bytes input, dd_checked *checked)
{
    *checked = dd_check_file(log, input, DD_WITH_NUMBERS);
    if (checked->verdict != DD_OK) {
        dd_report_correction(log, checked);
    }
    return checked->verdict == DD_OK;
}

/* `of_procrep` has the procrep's findings so far, and gets a mismatch. */
static dd_flow check_with_bodies(dd_finding_log *log, dd_reading *reading,
                                 const dd_procrep *procrep, dd_finding_log *of_procrep)
{
    dd_flow flow = {0};
    if (dd_verdict(of_procrep) == DD_OK) {
        dd_matcher *matcher = dd_match_bodies(log->task, procrep, reading->profile);
        const dd_pairing pairing = dd_check_pair(of_procrep, matcher);
        if (of_procrep->count == 0) {
            flow = (dd_flow){
                .bodies = pairing.bodies, .sites = pairing.sites, .points = pairing.points};
        }
        if (of_procrep->kept[DD_ANOTHER_BUILD] == 0) {
            dd_check_flow(log, reading, procrep, matcher, &flow);
        }
    }
    flow.skipped = dd_last(reading->profile, DD_PD) - flow.checked;
    return flow;
}

/* Whatever is wrong with the procrep is for dd_validate_pair to report. */
static dd_status load_pair(dd_task *task, dd_bytes input, dd_bytes bytes, dd_profile **profile,
                           dd_flow *result, dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    dd_finding_log of_procrep = {.task = task};
    dd_checked checked;
    if (!check_profile(&log, input, &checked)) {
        return dd_hand_over(&log, findings);
    }
    const dd_procrep procrep = dd_check_procrep(&of_procrep, bytes);
    const dd_flow flow = check_with_bodies(&log, &checked.reading, &procrep, &of_procrep);
    const dd_status verdict = dd_hand_over(&log, findings);
    dd_keep_profile(checked.reading.profile);
    *profile = checked.reading.profile;
    *result = flow;
    return verdict;
}

dd_status dd_load_pair(dd_bytes input, dd_bytes procrep, dd_profile **profile, dd_flow *flow,
                       dd_findings *findings, const dd_options *options)
{
    *profile = NULL;
    *flow = (dd_flow){0};
    DD_RETURN_AS_TASK(options, findings, load_pair(task, input, procrep, profile, flow, findings));
}

static dd_status load_procrep(dd_task *task, dd_bytes input, dd_bodies **bodies,
                              dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    dd_bodies *loaded = dd_alloc(task, 1, sizeof *loaded);
    loaded->procrep = dd_check_procrep(&log, input);
    const dd_status verdict = dd_hand_over(&log, findings);
    if (verdict == DD_OK) {
        dd_keep_procrep(&loaded->procrep);
        dd_keep(loaded);
        *bodies = loaded;
    }
    return verdict;
}

dd_status dd_load_procrep(dd_bytes input, dd_bodies **bodies, dd_findings *findings,
                          const dd_options *options)
{
    *bodies = NULL;
    DD_RETURN_AS_TASK(options, findings, load_procrep(task, input, bodies, findings));
}

void dd_bodies_free(dd_bodies *bodies)
{
    if (bodies != NULL) {
        dd_procrep_free(&bodies->procrep);
        dd_free(bodies);
    }
}

static dd_status validate_with_bodies(dd_task *task, dd_bytes input, const dd_bodies *bodies,
                                      dd_flow *flow, dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    dd_finding_log of_procrep = {.task = task};
    dd_checked checked;
    if (check_profile(&log, input, &checked)) {
        *flow = check_with_bodies(&log, &checked.reading, &bodies->procrep, &of_procrep);
    }
    for (size_t i = 0; i < of_procrep.count; i++) {
        const dd_finding *mismatch = &of_procrep.items[i];
        dd_add_finding(&log, mismatch->code, (dd_place){0, 0}, "at 0x%zx in the procrep: %s",
                       mismatch->place.offset, mismatch->message);
    }
    return dd_hand_over(&log, findings);
}

dd_status dd_validate_with_bodies(dd_bytes input, const dd_bodies *bodies, dd_flow *flow,
                                  dd_findings *findings, const dd_options *options)
{
    *flow = (dd_flow){0};
    DD_RETURN_AS_TASK(options, findings, validate_with_bodies(task, input, bodies, flow, findings));
}
