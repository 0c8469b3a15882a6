/* A private folder in $TMPDIR. It exists only while signals are blocked, so a signal that ends this
 * process takes effect once it is gone. */
#ifndef CLI_IO_SCRATCH_H
#define CLI_IO_SCRATCH_H

#include <signal.h>

#include "cli.h"

typedef struct {
    const char *name; /* It may start with one folder. */
    dd_bytes bytes;
} named_file;

typedef struct {
    char *path;
    sigset_t unblocked;
} scratch;

/* Complains and exits if the files cannot be written. */
scratch open_scratch(const named_file *files, size_t count);

/* Removes the folder, with whatever has been put in it. */
void close_scratch(scratch *folder);

#endif
