/* Telling which procedures of two builds of a program are the same. docs/reports.md has the rules.
 */
#ifndef DEEPDATA_BUILDS_H
#define DEEPDATA_BUILDS_H

#include "profile.h"
#include "report.h"

/* The labels point into the profiles, as those of dd_tally_up do. */
typedef void dd_match_found(void *context, const dd_label *before, const dd_label *after);

/* Calls `found` for each procedure that is linked into both programs, whether or not it ran. A
 * lambda is the same although its line moved, and a specialisation although it was renumbered.
 * Those that cannot be paired with confidence are left out. */
DD_API dd_status dd_match_builds(const dd_profile *before, const dd_profile *after,
                                 dd_match_found *found, void *context, const dd_options *options);

/* One procedure, or the sum of those that come from one source procedure and cannot be paired. In
 * each array, the earlier build is first. */
typedef struct {
    const dd_tally *of[2]; /* NULL where nothing ran. A sum has the label of one of its parts. */
    uint32_t procs[2];     /* How many procedures that ran it holds. */
    bool is_sum;
    const char *source; /* For a sum, the name of the source procedure, escaped. */
    DD_RESERVED(4, 4);
} dd_build_row;

typedef struct {
    dd_build_row *items; /* Each procedure that ran is in exactly one. */
    size_t count;
    dd_cost whole[2];     /* The cost of each program. */
    dd_tally *tallies[2]; /* The library's stores for the figures and the names. */
    char *names;
    DD_RESERVED(8, 8);
} dd_build_rows;

/* Sets the costs of two runs side by side, paired as by dd_match_builds. The total of a sum holds
 * each cost once, even where its parts call each other. The labels point into the profiles. Always
 * call dd_build_rows_free afterwards. */
DD_API dd_status dd_compare_builds(const dd_profile *before, const dd_profile *after,
                                   dd_build_rows *rows, const dd_options *options);
DD_API void dd_build_rows_free(dd_build_rows *rows);

#endif
