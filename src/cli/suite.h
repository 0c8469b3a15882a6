/* The conformance suite, which tools/embed-suite.sh compiles into the tool. */
#ifndef CLI_SUITE_H
#define CLI_SUITE_H

#include "io/scratch.h"

typedef struct {
    named_file file;     /* Its name is the path within corpus/. */
    const char *finding; /* As expected.tsv has it; "" for a file that is no case. */
} suite_file;

/* The last has a name of NULL. */
extern const suite_file suite_files[];

#endif
