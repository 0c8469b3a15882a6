/* Making test inputs for readers of Deep.data and Deep.procrep. */
#ifndef DEEPDATA_MUTATE_H
#define DEEPDATA_MUTATE_H

#include "procrep.h"

/* Writes a changed copy of a profile or procrep, which may be damaged. For a profile it now and
 * then writes a small new one. Over many seeds, some results are valid and the rest nearly so. The
 * result never equals `input`, and one version of the library gives the same bytes for it and
 * `seed` on every machine.
 *
 * Returns DD_INVALID, and writes nothing, only if `input` lacks the first line of either. */
DD_API dd_status dd_mutate(dd_bytes input, uint64_t seed, dd_sink sink, dd_findings *findings,
                           const dd_options *options);

/* Changes a profile, its procrep or both, in the same ways. Where both results are valid, they are
 * of one build. Returns DD_INVALID, and writes nothing, unless the inputs are valid and of one
 * build. */
DD_API dd_status dd_mutate_pair(const dd_bytes files[DD_PAIR_FILES], uint64_t seed,
                                const dd_sink sinks[DD_PAIR_FILES], const dd_options *options);

#endif
