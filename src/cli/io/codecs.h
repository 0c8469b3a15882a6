/* The compressions that the tool unpacks. Each decoder takes one stream at a time. */
#ifndef CLI_IO_CODECS_H
#define CLI_IO_CODECS_H

#include "cli.h"

typedef enum {
    STEP_MORE,        /* The stream goes on. */
    STEP_END,         /* It has ended, and has passed its checks. */
    STEP_CORRUPT,     /* It fails its checksum, or does not decode. */
    STEP_UNSUPPORTED, /* It asks for too large a window, an unknown filter or a dictionary. */
    STEP_NO_MEMORY,
} step_result;

/* A step moves both ranges past the bytes that it took and gave. */
typedef struct {
    uint8_t *in;
    size_t in_size;
    uint8_t *out;
    size_t out_size;
} transfer;

typedef union decoder decoder;

enum {
    STREAM_HEAD = 8 /* This much of a stream tells its kind, and whether it has a checksum. */
};

typedef struct {
    const char *name;
    const char *suffix; /* Only for finding a file by name: the magic decides what a file is. */
    const char *magic;
    bool (*has_checksum)(const uint8_t head[STREAM_HEAD]);
    bool (*begin)(decoder *d); /* Readies a new or used decoder for a stream, if there is memory. */
    step_result (*step)(decoder *d, transfer *t); /* It also gives the bytes before a fault. */
    void (*end)(decoder *d);
} compression;

enum {
    COMPRESSION_COUNT = 4
};

extern const compression compressions[COMPRESSION_COUNT];

/* The compression of a file that starts with these bytes, or NULL. */
const compression *compression_of(dd_bytes start);

/* The caller frees it, after the compression's `end`. */
decoder *new_decoder(void);

#endif
