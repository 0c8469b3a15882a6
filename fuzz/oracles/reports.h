/* Each oracle runs one report on a valid profile, and holds all that it gives against figures.h.
 * They stand apart from the targets so that the engine does not trace them. */
#ifndef FUZZ_ORACLES_REPORTS_H
#define FUZZ_ORACLES_REPORTS_H

#include "oracles/figures.h"

typedef struct {
    dd_bytes file;
    const dd_profile *profile;
    figures *right;
    dd_random *random;
    const dd_options *options;
} report_trial;

typedef void report_oracle(const report_trial *t);

/* If the input is a small valid profile, this checks it and returns true. Otherwise it checks a
 * profile that is made up from the input's hash. */
bool check_reports(dd_bytes input, report_oracle *oracle);

report_oracle check_census, check_caveats, check_tallies, check_walk;
report_oracle check_finding, check_procedure;
report_oracle check_folded, check_pprof, check_callgrind;
report_oracle check_graph;

/* Requires safe text. In DOT, a name that left its string would unbalance quotes or braces. */
void require_well_formed_graph(dd_bytes text, bool is_tree);

/* Requires that these are the candidates for a typed name. */
void require_candidates(const report_trial *t, const char *typed, const dd_candidates *found);

/* Asks the library what a name stands for, and sets `named` by PS. check_finding checks that. */
dd_naming look_up(const report_trial *t, const char *typed, bool named[MOST_IDS]);

/* Now and then this is DD_METRIC_COUNT, which a report must refuse. */
static inline dd_metric any_metric_or_none(const report_trial *t)
{
    return dd_chance(t->random, 2) ? DD_METRIC_COUNT
                                   : (dd_metric)dd_below(t->random, DD_METRIC_COUNT);
}

#endif
