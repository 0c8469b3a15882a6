/* The canonical form, written plainly from spec/canonical.md. */
#ifndef REFERENCE_CANONICAL_H
#define REFERENCE_CANONICAL_H

#include "encode.h"

/* Puts the lists and file names of a valid model in canonical form, and returns its bytes. They are
 * null if finding them would take long, as it does for any profile that has none. */
ref_string ref_canonical(ref_whole *whole);

/* Compares item by item. */
int ref_compare_lists(ref_numbers a, ref_numbers b);

#endif
