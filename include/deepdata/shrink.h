/* Cutting a troublesome Deep.data down to a small one without its names. See docs/shrink.md. */
#ifndef DEEPDATA_SHRINK_H
#define DEEPDATA_SHRINK_H

#include "base.h"

/* Says whether a file still shows the trouble. The bytes live until `holds` returns. */
typedef struct {
    bool (*holds)(void *context, dd_bytes file);
    void *context;
} dd_predicate;

/* Writes to `sink` a file, no larger than `input`, of which `trouble` holds. If `trouble.holds` is
 * NULL, the trouble is the code of dd_validate's first finding. Before that, `left` is given each
 * piece of the input's text that the file still has, unescaped, in one call each.
 *
 * Returns DD_BAD_ARGUMENT, and writes nothing, if the input itself does not show the trouble. */
DD_API dd_status dd_shrink(dd_bytes input, dd_predicate trouble, dd_sink sink, dd_sink left,
                           const dd_options *options);

#endif
