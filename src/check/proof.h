/* The short way to a verdict: one pass over a file in the runtime's order and numbering.
 *
 * It applies the same rules on single records as the long way does. Those across records it only
 * proves, and never reports: at the first doubt it gives up, and the long way says what is wrong,
 * if anything is. So the findings do not depend on which way was taken. */
#ifndef DD_CHECK_PROOF_H
#define DD_CHECK_PROOF_H

#include "check/checker.h"
#include "data/model.h"

/* Returns true if the findings are complete; `profile`, unless NULL, then has every record.
 * Otherwise the checker, its report and the profile are only fit to be thrown away. */
bool dd_prove(dd_checker *checker, dd_profile *profile);

#endif
