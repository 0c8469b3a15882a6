/* The canonical form, written plainly from spec/canonical.md. */
#ifndef REFERENCE_CANONICAL_H
#define REFERENCE_CANONICAL_H

#include "encode.h"

/* Puts the lists and file names of a valid model in canonical form, and returns its bytes. They are
 * null if finding them would take long, as it does for any profile that has none. */
ref_string ref_canonical(ref_whole *whole);

/* The keys of step 1, as lists that ref_compare_lists orders. */
ref_numbers ref_label_key(ref_profile *p, const ref_label *label);
ref_numbers ref_ps_key(ref_whole *whole, const ref_ps *ps);
int ref_compare_lists(ref_numbers a, ref_numbers b);

#endif
