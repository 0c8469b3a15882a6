/* What diff should say of two profiles, worked out from their reference models. */
#ifndef FUZZ_ACCOUNT_H
#define FUZZ_ACCOUNT_H

#include "judged.h"

/* The models must be in canonical form, and must differ. */
buffer expected_account(ref_whole *first, ref_whole *second);

#endif
