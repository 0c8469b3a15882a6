#include "io/gzip.h"

#include <stdlib.h>

enum {
    GZIP_WINDOW = 16 + MAX_WBITS,
    MEMORY_LEVEL = 8, /* This is zlib's default. */
    PIECE = 1 << 16
};

static bool drain(gzip_writer *w, int flush)
{
    uint8_t piece[PIECE];
    bool fine = true;
    do {
        w->stream.next_out = piece;
        w->stream.avail_out = PIECE;
        deflate(&w->stream, flush);
        fine = w->next.write(w->next.context, (dd_bytes){piece, PIECE - w->stream.avail_out});
    } while (fine && w->stream.avail_out == 0);
    w->stream.next_out = NULL;
    return fine;
}

static bool write_gzip(void *context, dd_bytes bytes)
{
    gzip_writer *w = context;
    bool fine = true;
    for (size_t at = 0; at < bytes.size && fine; at += PIECE) {
        w->stream.next_in = bytes.data + at;
        w->stream.avail_in = bytes.size - at < PIECE ? (unsigned)(bytes.size - at) : PIECE;
        fine = drain(w, Z_NO_FLUSH);
    }
    return fine;
}

dd_sink begin_gzip(gzip_writer *writer, dd_sink next)
{
    *writer = (gzip_writer){.next = next};
    if (deflateInit2(&writer->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        exit((int)complain("%s", dd_status_text(DD_NO_MEMORY)));
    }
    return (dd_sink){write_gzip, writer};
}

dd_status end_gzip(gzip_writer *writer, dd_status status)
{
    status = status == DD_OK && !drain(writer, Z_FINISH) ? DD_STOPPED : status;
    deflateEnd(&writer->stream);
    return status;
}
