/* A damaged file, as far as it can be read, and the two ways to make a valid one of it. */
#ifndef DD_REPAIR_REMAINS_H
#define DD_REPAIR_REMAINS_H

#include "base/output.h"
#include "repair/journal.h"

typedef struct {
    dd_bytes bytes;
    dd_header header;
    dd_gaps gaps;
} dd_remains;

/* Returns false if the header cannot be read. */
bool dd_find_remains(dd_journal *journal, dd_bytes input, dd_remains *r);

/* Undoes what can be undone without a loss, keeping every other byte. Returns false if it sees
 * that this is not enough; the caller must validate the result anyway. */
bool dd_restore(dd_journal *journal, const dd_remains *remains, dd_output *out);

/* Rebuilds the profile from the records that survive. DD_INVALID if there is nothing to save. */
dd_status dd_salvage(dd_journal *journal, const dd_remains *remains, const dd_profile *donor,
                     dd_output *out);

#endif
