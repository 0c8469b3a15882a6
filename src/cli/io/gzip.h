/* A sink that compresses what it gets, and passes it on. */
#ifndef CLI_IO_GZIP_H
#define CLI_IO_GZIP_H

#define ZLIB_CONST
#include <zlib.h>

#include "cli.h"

typedef struct {
    z_stream stream;
    dd_sink next;
} gzip_writer;

dd_sink begin_gzip(gzip_writer *writer, dd_sink next);

/* Ends the stream only if `status` is DD_OK, so that a part does not pass for the whole. Returns
 * the status of it all. */
dd_status end_gzip(gzip_writer *writer, dd_status status);

#endif
