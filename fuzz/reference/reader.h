/* The primitives of spec/format.md and spec/procrep.md. Each read adds its field to the profile. */
#ifndef REFERENCE_READER_H
#define REFERENCE_READER_H

#include "model.h"

/* The first fault sticks, and every read after it gives 0, so a production need not test each. */
typedef struct {
    ref_profile *profile;
    const uint8_t *data;
    size_t at, end;
    ref_fault fault;
} ref_reader;

static inline bool ref_failed(const ref_reader *in)
{
    return in->fault.code != NULL;
}

/* Blames the bytes from `start` to where the reader stands. Returns 0. */
uint64_t ref_fail(ref_reader *in, const char *code, size_t start);

uint8_t ref_read_u8(ref_reader *in, const char *field, uint8_t most, const char *code_if_more);
uint64_t ref_read_u64(ref_reader *in, const char *field);
uint64_t ref_read_big_endian(ref_reader *in, const char *field, size_t size);
uint64_t ref_read_num(ref_reader *in, const char *field);

/* A count that was read at `start`, unless the bytes left cannot hold so many items. */
size_t ref_backed(ref_reader *in, size_t start, uint64_t count, size_t least_size);
size_t ref_read_count(ref_reader *in, const char *field, size_t least_size);
ref_string ref_read_str(ref_reader *in, const char *field);
ref_label ref_read_label(ref_reader *in);

#endif
