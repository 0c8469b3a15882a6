/* A profile put in the order of spec/canonical.md. */
#ifndef DD_CANONICAL_CANONICAL_H
#define DD_CANONICAL_CANONICAL_H

#include "base/output.h"
#include "canonical/ranks.h"

typedef struct {
    dd_profile profile; /* It shares all arrays but `entries` and `css` with the original. */
    dd_ranks ranks;
    uint32_t *pss;    /* The ids of the PSs, in the order of writing. */
    dd_ref unsettled; /* A record at a tie that could not be settled; its id is 0 if none. */
} dd_ordered;

dd_ordered dd_put_in_order(dd_task *task, const dd_profile *profile);

void dd_append_ordered(dd_output *out, const dd_ordered *ordered);

#endif
