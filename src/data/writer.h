/* Turning the model back into records and bytes. */
#ifndef DD_DATA_WRITER_H
#define DD_DATA_WRITER_H

#include "base/output.h"
#include "data/model.h"

/* Lends a record its lists, until the next one is fetched. */
typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_entry *entries;
    uint64_t *numbers;
} dd_fetcher;

/* The inverse of dd_store. */
void dd_fetch(dd_fetcher *fetcher, dd_ref ref, dd_record *record);

/* Writes a profile in the order and numbering that Mercury's runtime would give it. Every PD that
 * has a PS must be reachable from the root. `pss` lists the PSs to write, in order, and must
 * include all that are referred to. */
void dd_append_in_runtime_order(dd_output *out, const dd_profile *profile, const uint32_t *pss,
                                size_t ps_count);

#endif
