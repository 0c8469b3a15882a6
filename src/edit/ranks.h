/* Ordering procedures by what they hold themselves: step 1 of spec/canonical.md. */
#ifndef DD_EDIT_RANKS_H
#define DD_EDIT_RANKS_H

#include "data/model.h"

/* Compares two procedures, of one profile or two, in all but the callees of their sites. */
int dd_compare_procs(const dd_profile *pa, uint32_t a, const dd_profile *pb, uint32_t b);

typedef struct {
    uint32_t *sorted; /* The ids of all procedures. */
    uint32_t *rank;   /* By id: how many procedures come strictly before it. */
    bool *twin;       /* By id: whether another has the same rank. */
    bool any_twins;
} dd_ranks;

dd_ranks dd_rank_procs(dd_task *task, const dd_profile *profile);

#endif
