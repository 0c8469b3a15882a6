/* Saying where procedures are, and why a name did not serve. */
#ifndef CLI_FORMATS_CANDIDATES_H
#define CLI_FORMATS_CANDIDATES_H

#include "io/input.h"

/* Whether a file is other than those that the compiler writes for modules to import, such as
 * list.opt. A line of one of those is marked with a `*`, which the note explains. */
bool is_source(dd_bytes file);
extern const char not_source_note[];

/* Complains that `name` stands for nothing that ran, or for too much, and lists the candidates.
 * Returns EXIT_NO_ANSWER. */
exit_status complain_of_name(const input *in, const char *name, const dd_candidates *candidates,
                             size_t limit);

/* Ends a list of `count` rows, if `limit` has cut it. */
void mention_rest(channel *stream, size_t limit, size_t count);

#endif
