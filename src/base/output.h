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

static inline uint8_t *dd_put_long_number(uint8_t *at, uint64_t value)
{
    unsigned shift = 0;
    while (value >> shift >= 0x80) {
        shift += 7;
    }
    for (; shift > 0; shift -= 7) {
        *at++ = (uint8_t)(value >> shift | 0x80);
    }
    *at = value & 0x7f;
    return at + 1;
}

/* A number of up to four bytes is written without a branch, since lengths are hard to predict. Four
 * bytes are always stored, so there must be room for them. */
static inline uint8_t *dd_put_number(uint8_t *at, uint64_t value)
{
    if (!DD_LIKELY(value >> 28 == 0)) {
        return dd_put_long_number(at, value);
    }
    const uint32_t v = (uint32_t)value;
    const uint32_t pairs = (v & 0x3fffU) | (v >> 14 << 16);
    const uint32_t groups = pairs + (pairs & 0x3f803f80U);
    const unsigned unused = (unsigned)__builtin_clz(groups | 1) & 24;
    const uint32_t word = (groups | 0x80808000U) << unused;
    at[0] = (uint8_t)(word >> 24);
    at[1] = (uint8_t)(word >> 16);
    at[2] = (uint8_t)(word >> 8);
    at[3] = (uint8_t)word;
    return at + 4 - unused / 8;
}

/* Writes a number that is usually below 128. */
static inline uint8_t *dd_put_small_number(uint8_t *at, uint64_t value)
{
    if (value < 0x80) {
        *at = (uint8_t)value;
        return at + 1;
    }
    return dd_put_number(at, value);
}

static inline uint8_t *dd_put_u64(uint8_t *at, uint64_t value)
{
    for (unsigned shift = 0; shift < 64; shift += 8) {
        *at++ = (uint8_t)(value >> shift);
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
DD_PRINTF(2, 0) dd_bytes dd_format_bytes_list(dd_task *task, const char *format, va_list arguments);

void dd_append_byte(dd_output *out, uint8_t byte);
void dd_append_number(dd_output *out, uint64_t value);
void dd_append_string(dd_output *out, dd_bytes string);

#endif
