/* Changing a profile's bytes without changing its meaning. */
#ifndef FUZZ_GENERATORS_RESPELL_H
#define FUZZ_GENERATORS_RESPELL_H

#include "base/random.h"
#include "data/model.h"
#include "harness.h"

/* A scrambled copy of a valid file. */
buffer respelled(dd_bytes file, uint64_t seed);

/* A number that no respelling of a valid file changes, and nearly any other change does. */
uint64_t fingerprint(dd_bytes file);

#endif
