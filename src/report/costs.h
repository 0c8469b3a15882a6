/* What a CSD's counters mean to a report. */
#ifndef DD_REPORT_COSTS_H
#define DD_REPORT_COSTS_H

#include "data/model.h"
#include "deepdata/walk.h"

typedef struct {
    dd_cost cost;   /* With a proved wrap of call_seqs undone. */
    uint64_t calls; /* With a wrapped port count undone. */
    bool wrapped;   /* The counters show one of the signs that spec/rules.md lists. */
} dd_csd_figures;

/* The figures of the CSD in one of the entries of the PD `caller`. In a `repaired` profile a CSD
 * with no counts may be a link that repair made, so it is no sign of a wrap. */
DD_INLINE dd_csd_figures dd_figures_at(const dd_profile *profile, uint32_t caller, uint32_t entry,
                                       bool repaired)
{
    const dd_counters counters = dd_counters_at(profile, entry);
    const uint64_t *c = counters.of;
    const int64_t calls = dd_calls(c, dd_counting_at(profile, caller, entry, &counters));
    const bool is_link = repaired && profile->present[profile->entries[entry].csd] == 0;
    const uint64_t call_seqs = dd_true_call_seqs(c);
    return (dd_csd_figures){.cost = {{c[DD_QUANTA], call_seqs, c[DD_ALLOCS], c[DD_WORDS]}},
                            .calls = calls >= 0 ? (uint64_t)calls : (uint32_t)calls,
                            .wrapped = c[DD_WORDS] < c[DD_ALLOCS] || (calls < 1 && !is_link)};
}

static inline void dd_add_ports(dd_ports *sum, const dd_profile *profile, uint32_t csd)
{
    const dd_counters counters = dd_counters_of(profile, csd);
    sum->exits += counters.of[DD_EXITS];
    sum->fails += counters.of[DD_FAILS];
    sum->redos += counters.of[DD_REDOS];
    sum->excps += counters.of[DD_EXCPS];
}

static inline void dd_add_cost(dd_cost *sum, const dd_cost *cost)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < DD_METRIC_COUNT; i++) {
        sum->of[i] += cost->of[i];
    }
}

static inline void dd_subtract_cost(dd_cost *sum, const dd_cost *cost)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < DD_METRIC_COUNT; i++) {
        sum->of[i] -= cost->of[i];
    }
}

#endif
