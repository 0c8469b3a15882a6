/* Orders PSs by their own fields: step 1 of spec/canonical.md. */
#ifndef DD_CANONICAL_RANKS_H
#define DD_CANONICAL_RANKS_H

#include "data/model.h"

/* Compares two PSs, of one profile or two, in everything but the callees of their CSSs. */
int dd_compare_pss(const dd_profile *pa, uint32_t a, const dd_profile *pb, uint32_t b);

typedef struct {
    uint32_t *sorted; /* The ids of all PSs, by rank. */
    uint32_t *rank;   /* By id: how many PSs come strictly before it. */
    bool *twin;       /* By id: whether another PS has the same rank. */
    bool any_twins;
} dd_ranks;

dd_ranks dd_rank_pss(dd_task *task, const dd_profile *profile);

#endif
