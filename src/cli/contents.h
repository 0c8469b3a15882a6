/* What a file holds: its own bytes, or what they unpack to if they are compressed. */
#ifndef CLI_CONTENTS_H
#define CLI_CONTENTS_H

#include "source.h"

typedef struct contents contents;

typedef struct {
    const char *name;
    const char *suffix; /* Only for finding a file by name: the magic decides what a file is. */
    const char *magic;
    size_t (*read)(contents *c, uint8_t *into, size_t room);
    void (*end)(void *state);
} compression;

enum {
    GZIP,
    XZ,
    ZSTD,
    BZIP2,
    COMPRESSION_COUNT
};

extern const compression compressions[COMPRESSION_COUNT];

/* The compression of a file that starts with these bytes, or NULL. */
const compression *compression_of(dd_bytes start);

struct contents {
    source from;               /* It also holds any fault in unpacking. */
    const compression *packed; /* NULL for a plain file. */
    void *state;               /* The unpacker's, from its first read on. */
    uint64_t size;             /* How many bytes read_contents has given. */
    uint64_t limit;
};

void start_contents(contents *c, int fd, uint64_t limit);

/* Gives up to `room` bytes, which must be from 1 to 2^31. Gives 0 at the end or after a fault, and
 * only then is a stream known to be whole or not. */
size_t read_contents(contents *c, uint8_t *into, size_t room);

/* Frees the unpacker. The size and the fault stay. */
void end_contents(contents *c);

/* Sets a fault, and returns false, if contents of this size are too large. */
bool check_limit(contents *c, uint64_t size);

/* For the unpackers, in unpack_gzip.c and unpack_libarchive.c. */

enum {
    PACKED_BLOCK = 1 << 16
};

/* Reads up to PACKED_BLOCK compressed bytes. */
size_t read_packed(contents *c, uint8_t *into);

size_t read_gzip(contents *c, uint8_t *into, size_t room);
void end_gzip(void *state);
size_t read_libarchive(contents *c, uint8_t *into, size_t room);
void end_libarchive(void *state);

#endif
