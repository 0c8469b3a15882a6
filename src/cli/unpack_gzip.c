/* gzip, through zlib. libarchive 3.6 checks neither the CRC nor the length of a gzip stream, so it
 * would pass changed contents. */
#include <stdlib.h>
#include <zlib.h>

#include "contents.h"

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS
};

typedef struct {
    z_stream stream;
    bool between_members; /* The only place where the file may end. */
    uint8_t packed[PACKED_BLOCK];
} gzip_state;

static gzip_state *start_gzip(void)
{
    gzip_state *g = must(calloc(1, sizeof *g));
    must(inflateInit2(&g->stream, GZIP_WINDOW_BITS) == Z_OK ? g : NULL);
    return g;
}

/* Returns false at the end of the file or at a fault. */
static bool inflate_some(contents *c, gzip_state *g)
{
    z_stream *z = &g->stream;
    if (z->avail_in == 0) {
        z->next_in = g->packed;
        z->avail_in = (uInt)read_packed(c, g->packed);
    }
    if (z->avail_in == 0 && g->between_members) {
        return false;
    }
    const int result = inflate(z, Z_NO_FLUSH);
    g->between_members = result == Z_STREAM_END;
    if (result == Z_STREAM_END) {
        inflateReset(z);
    } else if (result == Z_MEM_ERROR) {
        set_fault(&c->from, FAULT_NO_ANSWER, "%s", dd_status_text(DD_NO_MEMORY));
    } else if (result != Z_OK) {
        set_fault(&c->from, FAULT_DAMAGE, "%s", z->msg != NULL ? z->msg : "it ends too soon");
    }
    return c->from.fault == NO_FAULT;
}

size_t read_gzip(contents *c, uint8_t *into, size_t room)
{
    if (c->state == NULL) {
        c->state = start_gzip();
    }
    gzip_state *g = c->state;
    g->stream.next_out = into;
    g->stream.avail_out = (uInt)room;
    while (inflate_some(c, g) && g->stream.avail_out == room) {
    }
    return room - g->stream.avail_out;
}

void end_gzip(void *state)
{
    inflateEnd(&((gzip_state *)state)->stream);
    free(state);
}
