/* Telling which procedures of two builds of a program are the same. */
#ifndef DEEPDATA_BUILDS_H
#define DEEPDATA_BUILDS_H

#include "profile.h"

/* The labels point into the profiles, as those of dd_tally_up do. */
typedef void dd_match_found(void *context, const dd_label *before, const dd_label *after);

/* Calls `found` for each procedure that is linked into both programs, whether or not it ran. A
 * lambda is the same although its line moved, and a specialisation although it was renumbered. */
DD_API dd_status dd_match_builds(const dd_profile *before, const dd_profile *after,
                                 dd_match_found *found, void *context, const dd_options *options);

#endif
