/* The parts of the account that dd_diff gives. Each appends nothing if it sees no difference. */
#ifndef DD_EDIT_DIFF_H
#define DD_EDIT_DIFF_H

#include "edit/canonical.h"

/* Procedures that were added, removed or changed, and the largest changes in their counters. */
void dd_diff_procs(dd_output *out, const dd_ordered *a, const dd_ordered *b);

/* The first calling context where the graphs part. */
void dd_diff_graphs(dd_output *out, const dd_profile *a, const dd_profile *b);

#endif
