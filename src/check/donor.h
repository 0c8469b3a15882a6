/* Holding a file's statics against those of a donor, which is another run of the same executable.
 */
#ifndef DD_CHECK_DONOR_H
#define DD_CHECK_DONOR_H

#include "check/checker.h"

/* By PS of `profile`: the donor's PS that has its label, or 0. No two get the same. */
uint32_t *dd_pair_labels(dd_task *task, const dd_profile *profile, const dd_profile *donor);

/* The first field in which two CSSs differ, their callees aside, or FIELD_TAG if there is none. */
dd_field dd_css_difference(const dd_css *a, const dd_css *b);

/* Counts the stored statics that are not as the donor has them, and blames each unless `checker` is
 * NULL. */
uint64_t dd_count_differences(const dd_profile *profile, const dd_profile *donor,
                              const uint32_t *pairs, dd_checker *checker);

/* How many of the donor's PSs have no pair. */
uint32_t dd_count_unpaired(const dd_profile *profile, const dd_profile *donor,
                           const uint32_t *pairs);

/* Why damage cannot explain how a reading differs from a donor, or NULL if it can. */
const char *dd_objection_to(const dd_reading *reading, const dd_profile *donor,
                            const uint32_t *pairs);

#endif
