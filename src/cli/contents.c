#include "contents.h"

#include <string.h>

enum {
    MOST_PADDING = 64 << 20
};

const compression compressions[COMPRESSION_COUNT] = {
    [GZIP] = {"gzip", ".gz", "\x1f\x8b", read_gzip, end_gzip},
    [XZ] = {"xz", ".xz", "\3757zXZ", read_libarchive, end_libarchive},
    [ZSTD] = {"zstd", ".zst", "\x28\xb5\x2f\xfd", read_libarchive, end_libarchive},
    [BZIP2] = {"bzip2", ".bz2", "BZh", read_libarchive, end_libarchive},
};

const compression *compression_of(dd_bytes start)
{
    for (size_t i = 0; i < COMPRESSION_COUNT; i++) {
        const size_t size = strlen(compressions[i].magic);
        if (start.size >= size && memcmp(start.data, compressions[i].magic, size) == 0) {
            return &compressions[i];
        }
    }
    /* pzstd starts with a skippable frame, which has sixteen magic numbers. */
    const bool skippable = start.size >= 4 && start.data[0] >> 4 == 5 &&
                           memcmp(start.data + 1, "\x2a\x4d\x18", 3) == 0;
    return skippable ? &compressions[ZSTD] : NULL;
}

void start_contents(contents *c, int fd, uint64_t limit)
{
    *c = (contents){.limit = limit};
    start_source(&c->from, fd);
    c->packed = compression_of((dd_bytes){c->from.head, sizeof c->from.head});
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

size_t read_packed(contents *c, uint8_t *into)
{
    /* Endless padding unpacks to nothing, so the limit on the contents would never end it. */
    if (c->from.taken > 2 * c->size + MOST_PADDING) {
        set_fault(&c->from, FAULT_NO_ANSWER, "%s: over %d MiB of the %s stream unpack to nothing",
                  dd_describe(DD_OVER_LIMIT)->name, MOST_PADDING >> 20, c->packed->name);
    }
    return read_source(&c->from, into, PACKED_BLOCK);
}

size_t read_contents(contents *c, uint8_t *into, size_t room)
{
    if (c->from.fault != NO_FAULT) {
        return 0;
    }
    const size_t got =
        c->packed != NULL ? c->packed->read(c, into, room) : read_source(&c->from, into, room);
    if (!check_limit(c, c->size + got)) {
        return 0;
    }
    c->size += got;
    return got;
}

void end_contents(contents *c)
{
    if (c->state != NULL) {
        c->packed->end(c->state);
    }
    c->state = NULL;
}
