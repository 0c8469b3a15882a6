/* Cutting a troublesome profile or procrep down to a small one without its names. See
 * docs/shrink.md. */
#ifndef DEEPDATA_SHRINK_H
#define DEEPDATA_SHRINK_H

#include "procrep.h"

/* Says whether a file still shows the trouble. The bytes live until `holds` returns. */
typedef struct {
    bool (*holds)(void *context, dd_bytes file);
    void *context;
} dd_predicate;

/* Writes to `sink` a file, no larger than `input`, of which `trouble` holds. If `trouble.holds` is
 * NULL, the trouble is the code of the input's first finding. Before that, `left` is given each
 * piece of the input's text that the file still has, unescaped, in one call each.
 *
 * Returns DD_BAD_ARGUMENT, and writes nothing, if the input itself does not show the trouble.
 *
 * Progress is shown after each trial, as the bytes that are gone. If the call is cancelled, it
 * lists and writes the smallest file so far, and returns DD_CANCELLED. */
DD_API dd_status dd_shrink(dd_bytes input, dd_predicate trouble, dd_sink sink, dd_sink left,
                           const dd_options *options);

/* Likewise for two files, which are indexed by DD_PROFILE_FILE and DD_PROCREP_FILE. */
typedef struct {
    bool (*holds)(void *context, const dd_bytes *files);
    void *context;
} dd_pair_predicate;

/* Shrinks a profile and its procrep together. The first finding is that of dd_load_pair, or if that
 * has none, of dd_validate_pair. */
DD_API dd_status dd_shrink_pair(const dd_bytes files[DD_PAIR_FILES], dd_pair_predicate trouble,
                                const dd_sink sinks[DD_PAIR_FILES], dd_sink left,
                                const dd_options *options);

#endif
