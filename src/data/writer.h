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

/* Appends the header and the records in the profile's own order and numbering. */
void dd_append_profile(dd_output *out, const dd_profile *profile);

#endif
