/* The one temporary file, which is removed on exit and on any signal that can be caught. */
#ifndef CLI_IO_TEMPORARY_H
#define CLI_IO_TEMPORARY_H

#include <stdbool.h>

/* Creates the file with mode 0600 in the folder of `path`, so that renaming it is one atomic step.
 * Returns its descriptor, or -1 with errno set. */
int create_temporary_beside(const char *path);

bool rename_temporary(const char *path);

/* Does nothing if there is no such file. */
void remove_temporary(void);

#endif
