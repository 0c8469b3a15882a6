/* Making test inputs for readers of Deep.data. */
#ifndef DEEPDATA_MUTATE_H
#define DEEPDATA_MUTATE_H

#include "findings.h"

/* Writes a changed copy of `input`, which may be damaged, or now and then a small new profile. Over
 * many seeds, some results are valid and the rest nearly so. The result never equals `input`, and
 * one version of the library gives the same bytes for it and `seed` on every machine.
 *
 * Returns DD_INVALID, and writes nothing, only if `input` lacks the first line of a Deep.data. */
DD_API dd_status dd_mutate(dd_bytes input, uint64_t seed, dd_sink sink, dd_findings *findings,
                           const dd_options *options);

#endif
