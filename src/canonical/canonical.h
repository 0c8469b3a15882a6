/* What the files of this room share: a profile in the order of spec/canonical.md. */
#ifndef DD_CANONICAL_CANONICAL_H
#define DD_CANONICAL_CANONICAL_H

#include "base/output.h"
#include "data/model.h"

typedef struct {
    uint32_t *sorted; /* The ids of all PSs, by rank. */
    uint32_t *rank;   /* By id: how many PSs come strictly before it. */
    bool *twin;       /* By id: whether another PS has the same rank. */
    bool any_twins;
} dd_ranks;

typedef struct {
    dd_profile profile; /* It shares all arrays but `entries` and `css` with the original. */
    dd_ranks ranks;
    uint32_t *pss;    /* The ids of the PSs, in the order of writing. */
    dd_ref unsettled; /* A record at a tie that could not be settled; its id is 0 if none. */
} dd_ordered;

dd_ordered dd_put_in_order(dd_task *task, const dd_profile *profile);
void dd_append_ordered(dd_output *out, const dd_ordered *ordered);

dd_ranks dd_rank_pss(dd_task *task, const dd_profile *profile);

/* Compares two PSs, of one profile or two, in everything but the callees of their CSSs. */
int dd_compare_ps_rows(const dd_profile *pa, const dd_ps_row *x, const dd_profile *pb,
                       const dd_ps_row *y, bool with_counts);

static inline int dd_compare_pss(const dd_profile *pa, uint32_t a, const dd_profile *pb, uint32_t b)
{
    return dd_compare_ps_rows(pa, &pa->ps[a], pb, &pb->ps[b], true);
}

/* Lists the PSs that were added, removed or changed, and the largest changes in their counters. */
void dd_diff_pss(dd_output *out, const dd_ordered *a, const dd_ordered *b);

/* Describes the first PD at which the two graphs differ, if there is one. */
void dd_diff_graphs(dd_output *out, const dd_profile *a, const dd_profile *b);

#endif
