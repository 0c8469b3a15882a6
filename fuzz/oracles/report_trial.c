#include "generators/made_up.h"
#include "oracles/reports.h"

static bool check_if_valid(dd_bytes file, dd_random *random, report_oracle *oracle)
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
        oracle(&(report_trial){file, profile, &right, random, &m.options});
        dd_profile_free(profile);
        stop_meter(&m);
    }
    reference_release(&right.model);
    return valid;
}

bool check_reports(dd_bytes input, report_oracle *oracle)
{
    dd_random random = {seed_from(input)};
    if (check_if_valid(input, &random, oracle)) {
        return true;
    }
    const buffer file = made_up_run(&random);
    REQUIRE(check_if_valid(bytes_of(file), &random, oracle));
    free(file.data);
    return false;
}
