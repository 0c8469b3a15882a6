#include "io/contents.h"

#include <stdlib.h>
#include <string.h>

enum {
    PACKED_BLOCK = 1 << 16,
    MOST_PADDING = 64 << 20
};

struct unpacker {
    decoder *decoder;
    transfer flow;
    bool in_stream;
    bool lacks_checksum;                        /* Whether any stream so far has none. */
    uint8_t packed[PACKED_BLOCK + STREAM_HEAD]; /* The head of a cut stream can be read too. */
};

void start_contents(contents *c, int fd, uint64_t limit)
{
    *c = (contents){.limit = limit};
    start_source(&c->from, fd);
    c->packed = compression_of((dd_bytes){c->from.head, c->from.head_size});
}

bool check_limit(contents *c, uint64_t size)
{
    if (size > c->limit) {
        const bool in_gib = c->limit % (1 << 30) == 0;
        set_fault(&c->from, FAULT_NO_ANSWER, "%s: the file %s than the limit of %" PRIu64 " %s",
                  dd_describe(DD_OVER_LIMIT)->name,
                  c->packed != NULL ? "unpacks to more" : "is larger",
                  in_gib ? c->limit >> 30 : c->limit, in_gib ? "GiB" : "bytes");
    }
    return size <= c->limit;
}

/* Returns whether `least` compressed bytes are at hand. */
static bool read_ahead(contents *c, size_t least)
{
    transfer *t = &c->state->flow;
    for (size_t got = 1; got > 0 && t->in_size < least; t->in_size += got) {
        /* Endless padding unpacks to nothing, so the limit on the contents would never end it. */
        if (c->from.taken > 2 * c->size + MOST_PADDING) {
            set_fault(&c->from, FAULT_NO_ANSWER,
                      "%s: over %d MiB of the %s stream unpack to nothing",
                      dd_describe(DD_OVER_LIMIT)->name, MOST_PADDING >> 20, c->packed->name);
        }
        t->in = memmove(c->state->packed, t->in, t->in_size);
        got = read_source(&c->from, t->in + t->in_size, PACKED_BLOCK - t->in_size);
    }
    return t->in_size >= least;
}

static void set_damage(contents *c, stream_damage damage)
{
    static const char *const problems[] = {
        [STREAM_CUT] = "is cut short",
        [STREAM_CORRUPT] = "fails its checksum or does not decode, so some byte is wrong",
        [STRAY_UNCHECKED] = "has no checksum, and other bytes follow it",
        [STRAY_AFTER_PROOF] = "is whole and its checksum holds, but other bytes follow it"};
    c->damage = damage;
    set_fault(&c->from, FAULT_DAMAGE, "the %s stream %s", c->packed->name, problems[damage]);
}

/* Skips zeros, with which tapes and block devices pad a file. Returns whether a stream follows. */
static bool begin_stream(contents *c)
{
    unpacker *u = c->state;
    transfer *t = &u->flow;
    for (; read_ahead(c, 1) && *t->in == 0; t->in_size--) {
        t->in++;
    }
    read_ahead(c, STREAM_HEAD);
    if (t->in_size == 0) {
        return false;
    }
    if (compression_of((dd_bytes){t->in, t->in_size}) != c->packed) {
        set_damage(c, u->lacks_checksum ? STRAY_UNCHECKED : STRAY_AFTER_PROOF);
    } else if (!c->packed->begin(u->decoder)) {
        set_fault(&c->from, FAULT_NO_ANSWER, "%s", dd_status_text(DD_NO_MEMORY));
    }
    u->lacks_checksum |= !c->packed->has_checksum(t->in);
    return c->from.fault == NO_FAULT;
}

static void take_step(contents *c)
{
    unpacker *u = c->state;
    const bool has_input = read_ahead(c, 1);
    const size_t room = u->flow.out_size;
    const step_result result = c->packed->step(u->decoder, &u->flow);
    u->in_stream = result == STEP_MORE;
    if (result == STEP_MORE && !has_input && u->flow.out_size == room) {
        set_damage(c, STREAM_CUT);
    } else if (result == STEP_CORRUPT) {
        set_damage(c, STREAM_CORRUPT);
    } else if (result == STEP_NO_MEMORY) {
        set_fault(&c->from, FAULT_NO_ANSWER, "%s", dd_status_text(DD_NO_MEMORY));
    } else if (result == STEP_UNSUPPORTED) {
        set_fault(&c->from, FAULT_NO_ANSWER,
                  "the %s stream is damaged, or needs too much memory, a dictionary or an unknown "
                  "filter; unpack it with %s itself",
                  c->packed->name, c->packed->name);
    }
}

static size_t read_unpacked(contents *c, uint8_t *into, size_t room)
{
    if (c->state == NULL) {
        c->state = must(calloc(1, sizeof *c->state));
        c->state->decoder = new_decoder();
        c->state->flow.in = c->state->packed;
    }
    unpacker *u = c->state;
    u->flow.out = into;
    u->flow.out_size = room;
    while (u->flow.out_size == room && c->from.fault == NO_FAULT &&
           (u->in_stream || begin_stream(c))) {
        take_step(c);
    }
    return room - u->flow.out_size;
}

size_t read_contents(contents *c, uint8_t *into, size_t room)
{
    if (c->from.fault != NO_FAULT) {
        return 0;
    }
    const size_t got =
        c->packed != NULL ? read_unpacked(c, into, room) : read_source(&c->from, into, room);
    if (!check_limit(c, c->size + got)) {
        return 0;
    }
    c->size += got;
    return got;
}

void end_contents(contents *c)
{
    if (c->state != NULL) {
        c->packed->end(c->state->decoder);
        free(c->state->decoder);
        free(c->state);
    }
    c->state = NULL;
}
