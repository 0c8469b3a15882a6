/* Running the user's program on files that exist only for that run. */
#ifndef CLI_IO_PROGRAM_H
#define CLI_IO_PROGRAM_H

#include "io/scratch.h"

enum {
    MOST_CAPTURED = 1 << 20
};

typedef struct {
    enum {
        EXITED,
        SIGNALLED,
        TIMED_OUT
    } how;
    int number; /* The exit status or the signal. */
    double seconds;
    dd_bytes output; /* The starts of its two streams, which last until the next run. */
    dd_bytes errors;
} ending;

/* `words` ends in NULL. The first file's path replaces each {} in the arguments, or else follows
 * them. The program has no input, and is ended after `patience` seconds or on an interrupt. This
 * complains and exits if it cannot be run. */
ending run_program(char *const *words, const named_file *files, size_t file_count, double patience);

#endif
