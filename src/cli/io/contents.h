/* What a file holds: its own bytes, or what they unpack to if they are compressed. */
#ifndef CLI_IO_CONTENTS_H
#define CLI_IO_CONTENTS_H

#include "io/codecs.h"
#include "io/source.h"

/* What is known of a compressed file that has FAULT_DAMAGE. */
typedef enum {
    STREAM_CUT,       /* It ends too soon, so no checksum vouches for what came out. */
    STREAM_CORRUPT,   /* It fails its checksum or does not decode, so some byte is wrong. */
    STRAY_UNCHECKED,  /* Other bytes follow the streams, of which one has no checksum. */
    STRAY_AFTER_PROOF /* Other bytes follow the streams, whose checksums all hold. */
} stream_damage;

typedef struct unpacker unpacker;

typedef struct {
    source from;               /* It also holds any fault in unpacking. */
    const compression *packed; /* NULL for a plain file. */
    unpacker *state;           /* From the first read of a compressed file on. */
    stream_damage damage;
    uint64_t size; /* How many bytes read_contents has given. */
    uint64_t limit;
} contents;

void start_contents(contents *c, int fd, uint64_t limit);

/* Gives up to `room` bytes, which must be from 1 to 2^31. Gives 0 at the end or after a fault, and
 * only then is a stream known to be whole or not. */
size_t read_contents(contents *c, uint8_t *into, size_t room);

/* Frees the unpacker. The size and the fault stay. */
void end_contents(contents *c);

/* Sets a fault, and returns false, if contents of this size are too large. */
bool check_limit(contents *c, uint64_t size);

#endif
