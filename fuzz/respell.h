/* Writing the reachable part of a model without the library's own layout code. */
#ifndef FUZZ_RESPELL_H
#define FUZZ_RESPELL_H

#include "base/random.h"
#include "data/model.h"
#include "harness.h"

typedef struct {
    bool scrambled; /* Other ids, orders and spellings than the runtime's, with the same meaning. */
    bool mend_sums; /* The header's totals are made to fit the calls. */
} spelling;

/* May reorder the lists of `profile` and respell its file names. */
void write_spelled(dd_task *task, dd_profile *profile, spelling how, dd_random *random,
                   buffer *out);

/* A scrambled copy of a valid file. */
buffer respelled(dd_bytes file, uint64_t seed);

/* A number that no respelling of a valid file changes, and nearly any other change does. */
uint64_t fingerprint(dd_bytes file);

#endif
