/* The parts of diff's account of how two profiles differ. */
#ifndef DD_CANONICAL_DIFF_H
#define DD_CANONICAL_DIFF_H

#include "canonical/canonical.h"

typedef struct {
    const dd_profile *profile;
    const dd_ps_row *ps;
} dd_compared_ps;

/* Gives a line to each of the first few fields that differ, unless `out` is NULL. Returns whether
 * any does. */
bool dd_diff_fields(dd_output *out, dd_compared_ps p, dd_compared_ps q, bool with_callees);

/* Ends a line with two strings that differ, or if they are long, with the parts that do. */
void dd_append_strings(dd_output *out, dd_bytes x, dd_bytes y);

/* A counter as the account shows it, with a proved wrap undone. */
static inline uint64_t dd_true_count(const dd_counters *counters, size_t i)
{
    return i == DD_CALL_SEQS ? dd_true_call_seqs(counters->of) : counters->of[i];
}

#endif
