/* The standard streams, which the parent may have left closed or non-blocking. */
#ifndef CLI_IO_STREAMS_H
#define CLI_IO_STREAMS_H

#include "cli.h"

/* Call this before anything is opened or printed. Afterwards no file can land on a closed standard
 * descriptor, whose use still fails, and stdout and stderr wait for a slow reader. */
bool prepare_standard_streams(void);

/* Flushes stdout. Returns the errno of the first write to it that failed, or 0. */
int finish_stdout(void);

/* Writes all of the bytes, even if `fd` is non-blocking. Returns an errno, or 0. */
int write_fully(int fd, dd_bytes bytes);

#endif
