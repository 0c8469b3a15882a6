/* Applying the rules of spec/rules.md. */
#ifndef DEEPDATA_CHECK_H
#define DEEPDATA_CHECK_H

#include "profile.h"

/* Checks a Deep.data. Returns DD_OK if no finding is an error, and DD_INVALID if one is. */
DD_API dd_status dd_validate(dd_bytes input, dd_findings *findings, const dd_options *options);

/* Checks as dd_validate does, and also reports where the procedures and call sites differ from
 * those of `donor`, a profile of another run of the same executable. Returns DD_WRONG_DONOR, with
 * no findings, if it is plainly of another. */
DD_API dd_status dd_validate_with_donor(dd_bytes input, const dd_profile *donor,
                                        dd_findings *findings, const dd_options *options);

/* Checks as dd_validate does. Sets `*profile` on DD_OK, and to NULL otherwise. The profile's
 * strings point into `input`, which must outlive it. */
DD_API dd_status dd_load(dd_bytes input, dd_profile **profile, dd_findings *findings,
                         const dd_options *options);

#endif
