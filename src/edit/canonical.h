/* A profile put in the order of spec/canonical.md. */
#ifndef DD_EDIT_CANONICAL_H
#define DD_EDIT_CANONICAL_H

#include "base/output.h"
#include "edit/ranks.h"

typedef struct {
    dd_profile profile; /* Shares all but its calls and sites with the original. */
    dd_ranks ranks;
    uint32_t *procs; /* In the order of writing. */
    dd_ref rigid;    /* A record at a tie that content does not settle; its id is 0 if none. */
} dd_ordered;

dd_ordered dd_put_in_order(dd_task *task, const dd_profile *profile);

void dd_append_ordered(dd_output *out, const dd_ordered *ordered);

#endif
