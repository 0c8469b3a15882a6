/* The bytes of a file or pipe as they stand. The first fault sticks, and ends the reading. */
#ifndef CLI_IO_SOURCE_H
#define CLI_IO_SOURCE_H

#include "cli.h"

typedef enum {
    NO_FAULT,
    FAULT_DAMAGE,    /* A compressed stream is cut short or corrupt, or other bytes follow it. */
    FAULT_NO_ANSWER, /* I/O, memory or a limit, which says nothing about the file. */
} fault_kind;

typedef struct {
    int fd;
    uint8_t head[5]; /* Read ahead, since a pipe cannot go back. */
    size_t head_size;
    uint64_t taken; /* How many bytes read_source has given. */
    bool ended;
    fault_kind fault;
    char problem[160];
} source;

/* Reads the head. The caller keeps `fd` open, and closes it. */
void start_source(source *from, int fd);

/* Gives up to `room` bytes, or 0 at the end or after a fault. */
size_t read_source(source *from, uint8_t *into, size_t room);

__attribute__((format(printf, 3, 4))) void set_fault(source *from, fault_kind kind,
                                                     const char *format, ...);

#endif
