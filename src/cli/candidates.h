/* Saying why a procedure's name did not serve. */
#ifndef CLI_CANDIDATES_H
#define CLI_CANDIDATES_H

#include "input.h"

/* Complains that `name` stands for nothing that ran, or for too much, and lists the candidates.
 * Returns EXIT_NO_ANSWER. */
exit_status complain_of_name(const input *in, const char *name, const dd_candidates *candidates);

#endif
