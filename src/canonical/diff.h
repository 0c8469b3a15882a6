/* The parts of the account that dd_diff gives. Each appends nothing if it sees no difference. */
#ifndef DD_CANONICAL_DIFF_H
#define DD_CANONICAL_DIFF_H

#include "canonical/canonical.h"

/* Lists the PSs that were added, removed or changed, and the largest changes in their counters. */
void dd_diff_pss(dd_output *out, const dd_ordered *a, const dd_ordered *b);

/* Describes the first PD at which the two graphs differ. */
void dd_diff_graphs(dd_output *out, const dd_profile *a, const dd_profile *b);

#endif
