/* The standard streams, which the parent may have left closed or non-blocking. The tool prints
 * through these functions alone, because stdio drops its buffer when a write would block. */
#ifndef CLI_IO_STREAMS_H
#define CLI_IO_STREAMS_H

#include <stdarg.h>

#include "deepdata.h"

typedef struct channel channel;

/* As in stdio, output is buffered, by lines on a terminal, and errors are not. */
extern channel *const standard_output;
extern channel *const standard_error;

/* Call this before anything is opened or printed. Afterwards no file can land on a closed standard
 * descriptor, whose use still fails. */
bool prepare_standard_streams(void);

/* These act as printf and fprintf do. They return the length of the text. */
__attribute__((format(printf, 1, 2))) int print(const char *format, ...);
__attribute__((format(printf, 2, 3))) int print_to(channel *stream, const char *format, ...);
__attribute__((format(printf, 2, 0))) int print_list(channel *stream, const char *format,
                                                     va_list values);

/* Returns false if any write to the stream has failed. */
bool put_bytes(channel *stream, dd_bytes bytes);

bool is_terminal(const channel *stream);

/* Flushes standard output. Returns the errno of the first write to it that failed, or 0. */
int flush_output(void);

/* Writes all of the bytes, even if `fd` is non-blocking. Returns an errno, or 0. */
int write_fully(int fd, dd_bytes bytes);

#endif
