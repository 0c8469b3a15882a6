/* Bytes on their way out, and the encodings that the cursor reads. */
#ifndef DD_BASE_OUTPUT_H
#define DD_BASE_OUTPUT_H

#include "base/bytes.h"
#include "base/text.h"

enum {
    DD_LONGEST_NUMBER = 10, /* Of a uint64_t, in bytes. */
    DD_OUTPUT_CHUNK = 1 << 17,
};

/* With a sink, the bytes leave in chunks. Without one, they gather in `data`. */
typedef struct {
    dd_task *task;
    dd_sink sink;
    uint8_t *data;
    size_t size;
} dd_output;

/* Passes on what has gathered, abandoning the task if the sink refuses it. */
void dd_flush(dd_output *out);

void dd_append(dd_output *out, dd_bytes bytes);

static inline dd_bytes dd_gathered(const dd_output *out)
{
    return (dd_bytes){out->data, out->size};
}

/* Returns room for up to `most` bytes. Pass the end of what was written to dd_commit. */
static inline uint8_t *dd_reserve(dd_output *out, size_t most)
{
    if (out->size >= DD_OUTPUT_CHUNK && out->sink.write != NULL) {
        dd_flush(out);
    }
    out->data = dd_grow(out->task, out->data, out->size + most, 1);
    return out->data + out->size;
}

static inline void dd_commit(dd_output *out, const uint8_t *end)
{
    out->size = (size_t)(end - out->data);
}

/* Each of these returns the end of what it wrote. */

/* The last four bytes have a test each, because that is faster than a loop. */
static inline uint8_t *dd_put_number(uint8_t *at, uint64_t value)
{
    if (value < 0x80) {
        *at = (uint8_t)value;
        return at + 1;
    }
    for (unsigned shift = 63; !DD_LIKELY(value >> 28 == 0) && shift >= 28; shift -= 7) {
        if (value >> shift != 0) {
            *at++ = (uint8_t)(value >> shift | 0x80);
        }
    }
    if (value >> 21 != 0) {
        *at++ = (uint8_t)(value >> 21 | 0x80);
    }
    if (value >> 14 != 0) {
        *at++ = (uint8_t)(value >> 14 | 0x80);
    }
    at[0] = (uint8_t)(value >> 7 | 0x80);
    at[1] = value & 0x7f;
    return at + 2;
}

static inline uint8_t *dd_put_u64(uint8_t *at, uint64_t value)
{
#pragma GCC unroll 8
    for (unsigned shift = 0; shift < 64; shift += 8) {
        *at++ = (uint8_t)(value >> shift);
    }
    return at;
}

static inline uint8_t *dd_put_big_endian(uint8_t *at, size_t size, uint64_t value)
{
    for (size_t i = size; i-- > 0;) {
        *at++ = (uint8_t)(value >> 8 * i);
    }
    return at;
}

static inline uint8_t *dd_put_bytes(uint8_t *at, dd_bytes bytes)
{
    if (bytes.size > 0) {
        memcpy(at, bytes.data, bytes.size);
    }
    return at + bytes.size;
}

/* Appends at most a few hundred bytes of formatted text. */
DD_PRINTF(2, 3) void dd_append_text(dd_output *out, const char *format, ...);

/* A short formatted string that lasts as long as the task. */
DD_PRINTF(2, 3) dd_bytes dd_format_bytes(dd_task *task, const char *format, ...);

void dd_append_byte(dd_output *out, uint8_t byte);
void dd_append_u64(dd_output *out, uint64_t value);
void dd_append_big_endian(dd_output *out, size_t size, uint64_t value);
void dd_append_number(dd_output *out, uint64_t value);
void dd_append_string(dd_output *out, dd_bytes string);

#endif
