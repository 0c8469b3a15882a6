/* A module's string table, and references into it. */
#ifndef DD_PROCREP_STRINGS_H
#define DD_PROCREP_STRINGS_H

#include "procrep/model.h"

/* Returns the offset of a table's first wrong byte, its size if it ends too soon, or SIZE_MAX if it
 * is sound. */
size_t dd_flaw_in_strings(dd_bytes table);

/* Whether `ref` names a string of the table, which must be sound. */
bool dd_is_string_ref(dd_dialect dialect, dd_bytes table, uint32_t ref);

/* The text that a reference stands for. A long string is cut, since many goals may refer to it and
 * each would pay for its length. */
typedef struct {
    uint8_t data[256];
    size_t size;
} dd_expanded_string;

dd_expanded_string dd_expand_string_ref(dd_dialect dialect, dd_bytes table, uint32_t ref);

static inline dd_bytes dd_expanded_bytes(const dd_expanded_string *expanded)
{
    return (dd_bytes){expanded->data, expanded->size};
}

#endif
