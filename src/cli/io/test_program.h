/* Asking the user's program about a file, for shrink --test. */
#ifndef CLI_IO_TEST_PROGRAM_H
#define CLI_IO_TEST_PROGRAM_H

#include "cli.h"

typedef struct {
    const char *name;
    double patience;  /* In seconds. The first run, which is on the input, sets it. */
    uint64_t stopped; /* How many runs were ended for taking too long. */
} test_program;

/* A dd_predicate's function: whether the program exits 0 on a temporary copy of `file`. Complains
 * and exits if it cannot be run. */
bool program_accepts(void *program, dd_bytes file);

#endif
