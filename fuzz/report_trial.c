#include "made_up.h"
#include "report_judges.h"

static bool judge_if_valid(dd_bytes file, dd_random *random, report_judge *judge)
{
    figures right;
    const bool valid = work_out_figures(&right, file);
    if (valid) {
        meter m;
        dd_profile *profile = NULL;
        start_meter(&m, 4 * file.size);
        REQUIRE(dd_load(file, &profile, NULL, &m.options) == DD_OK);
        REQUIRE(name_procs(&right, profile) == DD_OK);
        dd_find_caveats(profile, &right.caveats);
        judge(&(report_trial){file, profile, &right, random, &m.options});
        dd_profile_free(profile);
        stop_meter(&m);
    }
    reference_release(&right.model);
    return valid;
}

bool judge_reports(dd_bytes input, report_judge *judge)
{
    dd_random random = {seed_from(input)};
    if (judge_if_valid(input, &random, judge)) {
        return true;
    }
    const buffer file = made_up_run(&random);
    REQUIRE(judge_if_valid(bytes_of(file), &random, judge));
    free(file.data);
    return false;
}
