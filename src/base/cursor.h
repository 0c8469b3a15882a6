/* The only code that decodes raw input. Its first fault sticks and empties it, and a read that
 * fails gives 0, so a decoder reads like its grammar and asks once, at the end, how it went.
 *
 * Nothing takes a cursor's address out of line, so that a decoder's cursor stays in registers. */
#ifndef DD_BASE_CURSOR_H
#define DD_BASE_CURSOR_H

#include <string.h>

#include "base/field.h"
#include "base/hints.h"
#include "deepdata/findings.h"

typedef struct {
    dd_code code;
    dd_field field;
    dd_place place;
    uint64_t value; /* What was read. */
    uint64_t most;  /* The most that would have been accepted. */
} dd_fault;

typedef enum {
    DD_FIXED,
    DD_NUMBER,
    DD_STRING, /* The span's place includes the length, and its value is that length. */
} dd_encoding;

typedef struct {
    dd_field field;
    dd_encoding encoding;
    dd_place place;
    uint64_t value;
} dd_span;

/* A tracer is told of each field as the cursor reads it. */
typedef struct {
    void (*see)(void *context, const dd_span *span);
    void *context;
} dd_tracer;

typedef struct {
    const uint8_t *start; /* The start of the file, which offsets count from. */
    const uint8_t *at;
    const uint8_t *end;
    const uint8_t *last_word; /* Four bytes can be read at any address before this one. */
    dd_fault *fault;
    const dd_tracer *tracer; /* May be NULL. */
    bool failed;
    bool passes_overlong; /* A number of more than 63 bits is read as 256 plus its last byte. */
    bool padded;          /* Some number was longer than it need be. */
} dd_cursor;

/* A cursor whose `fault` is NULL is a quick one, for the reading loop. It says nothing of why it
 * failed, and it also fails at whatever is unusual: a padded number, one of more than 28 bits, one
 * in the last bytes of the file, or a counter of 0. */
DD_INLINE bool dd_is_quick(const dd_cursor *c)
{
    return c->fault == NULL;
}

DD_INLINE dd_cursor dd_cursor_at(dd_bytes input, size_t offset, dd_fault *fault,
                                 const dd_tracer *tracer)
{
    return (dd_cursor){.start = input.data,
                       .at = input.data + offset,
                       .end = input.data + input.size,
                       .last_word = input.data + (input.size > 3 ? input.size - 3 : 0),
                       .fault = fault,
                       .tracer = tracer};
}

DD_INLINE size_t dd_offset(const dd_cursor *c)
{
    return (size_t)(c->at - c->start);
}

DD_INLINE size_t dd_left(const dd_cursor *c)
{
    return (size_t)(c->end - c->at);
}

/* The bytes read since `offset`. */
DD_INLINE dd_place dd_since(const dd_cursor *c, size_t offset)
{
    return (dd_place){offset, dd_offset(c) - offset};
}

/* Records a fault in the bytes read since `offset`. Returns 0, which a failed read returns. */
DD_INLINE uint64_t dd_fail(dd_cursor *c, dd_code code, dd_field field, size_t offset,
                           uint64_t value, uint64_t most)
{
    if (!dd_is_quick(c) && !c->failed) {
        *c->fault = (dd_fault){code, field, dd_since(c, offset), value, most};
    }
    c->failed = true;
    c->at = c->end;
    return 0;
}

DD_INLINE uint64_t dd_trace(const dd_cursor *c, dd_field field, dd_encoding encoding, size_t offset,
                            uint64_t value)
{
    if (c->tracer != NULL && !c->failed) {
        c->tracer->see(c->tracer->context, &(dd_span){field, encoding, dd_since(c, offset), value});
    }
    return value;
}

/* Reads a byte. A value above `most` is a fault with this `code`. */
DD_INLINE uint8_t dd_read_byte(dd_cursor *c, dd_field field, uint8_t most, dd_code code)
{
    const size_t offset = dd_offset(c);
    if (!DD_LIKELY(c->at < c->end)) {
        return (uint8_t)dd_fail(c, DD_TRUNCATED, field, offset, 0, 0);
    }
    const uint8_t value = *c->at++;
    if (!DD_LIKELY(value <= most)) {
        return (uint8_t)dd_fail(c, code, field, offset, value, most);
    }
    return (uint8_t)dd_trace(c, field, DD_FIXED, offset, value);
}

/* Reads the byte 00 if it comes next. */
DD_INLINE bool dd_skip_zero(dd_cursor *c, dd_field field, dd_encoding encoding)
{
    if (c->at == c->end || *c->at != 0) {
        return false;
    }
    c->at++;
    dd_trace(c, field, encoding, dd_offset(c) - 1, 0);
    return true;
}

DD_INLINE uint64_t dd_little_endian(const uint8_t *b)
{
    return b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
           (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 |
           (uint64_t)b[7] << 56;
}

DD_INLINE uint64_t dd_read_u64(dd_cursor *c, dd_field field)
{
    const size_t offset = dd_offset(c);
    if (dd_left(c) < 8) {
        return dd_fail(c, DD_TRUNCATED, field, offset, 0, 0);
    }
    c->at += 8;
    return dd_trace(c, field, DD_FIXED, offset, dd_little_endian(c->at - 8));
}

/* A number has at most 63 bits, so these larger values can signal faults. */
#define DD_UNFINISHED UINT64_MAX
#define DD_OVERLONG (UINT64_MAX - 1)

typedef struct {
    uint64_t value;
    const uint8_t *end;
} dd_scanned;

__attribute__((pure, cold)) dd_scanned dd_scan_number(const uint8_t *at, const uint8_t *end,
                                                      bool passes_overlong);

DD_INLINE uint64_t dd_take_any_number(dd_cursor *c, dd_field field)
{
    const size_t offset = dd_offset(c);
    const dd_scanned number = dd_is_quick(c) ? (dd_scanned){DD_UNFINISHED, c->end}
                                             : dd_scan_number(c->at, c->end, c->passes_overlong);
    c->at = number.end;
    if (number.value >= DD_OVERLONG) {
        const dd_code code = number.value == DD_OVERLONG ? DD_NUMBER_TOO_LARGE : DD_TRUNCATED;
        return dd_fail(c, code, field, offset, 0, 0);
    }
    c->padded |= c->start[offset] == 0x80;
    return number.value;
}

/* Reads a number without telling the tracer. The continuation bits of its leading bytes are added
 * in with the rest, and then subtracted in one step. */
DD_INLINE uint64_t dd_take_number(dd_cursor *c, dd_field field)
{
    const uint8_t *at = c->at;
    if (!DD_LIKELY(at < c->last_word)) {
        return dd_take_any_number(c, field);
    }
    uint32_t sum = at[0];
    if (sum < 0x80) {
        c->at += 1;
        return sum;
    }
    if (!DD_LIKELY(sum != 0x80)) {
        return dd_take_any_number(c, field);
    }
    sum = (sum << 7) + at[1];
    if (at[1] < 0x80) {
        c->at += 2;
        return sum - 0x4000;
    }
    sum = (sum << 7) + at[2];
    if (at[2] < 0x80) {
        c->at += 3;
        return sum - 0x204000;
    }
    if (!DD_LIKELY(at[3] < 0x80)) {
        return dd_take_any_number(c, field);
    }
    c->at += 4;
    return (sum << 7) + at[3] - 0x10204000;
}

DD_INLINE uint64_t dd_read_number(dd_cursor *c, dd_field field)
{
    const size_t offset = dd_offset(c);
    return dd_trace(c, field, DD_NUMBER, offset, dd_take_number(c, field));
}

/* Passes over `count` numbers in one step if they lie in the next 8 bytes and are not unusual. A
 * loop would be mispredicted at its end. The multiplication leaves in each byte of `ended` how many
 * numbers have ended by that byte. */
DD_INLINE bool dd_skip_numbers(dd_cursor *c, size_t count)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    const uint64_t tops = ones << 7;
    if (count > 8 || dd_left(c) < 8) {
        return false;
    }
    const uint64_t bytes = dd_little_endian(c->at);
    const uint64_t ended = ((~bytes & tops) >> 7) * ones;
    const uint64_t beyond = ((ended << 8) + (0x80 - count) * ones) & tops;
    const unsigned size = 8 - (unsigned)((beyond >> 7) * ones >> 56);
    const uint64_t may_be_padding = bytes & ~((bytes & ~tops) + ~tops) & tops;
    if (ended >> 56 < count || size > count + 3 || (may_be_padding & ~beyond) != 0) {
        return false;
    }
    c->at += size;
    return true;
}

DD_INLINE uint64_t dd_read_counter(dd_cursor *c)
{
    const uint64_t value = dd_read_number(c, FIELD_COUNTER);
    return DD_LIKELY(value != 0) || !dd_is_quick(c) ? value : dd_take_any_number(c, FIELD_COUNTER);
}

/* Accepts a count only if the bytes left could hold that many items of `least_size`. */
DD_INLINE size_t dd_backed_count(dd_cursor *c, dd_field field, size_t offset, uint64_t count,
                                 size_t least_size)
{
    const size_t most = dd_left(c) / least_size;
    return (size_t)(DD_LIKELY(count <= most)
                        ? count
                        : dd_fail(c, DD_COUNT_TOO_LARGE, field, offset, count, most));
}

DD_INLINE size_t dd_read_count(dd_cursor *c, dd_field field, size_t least_size)
{
    const size_t offset = dd_offset(c);
    return dd_backed_count(c, field, offset, dd_read_number(c, field), least_size);
}

/* Reads the bytes of a string or block whose length was read at `offset`. */
DD_INLINE dd_bytes dd_read_bytes(dd_cursor *c, dd_field field, size_t offset, uint64_t length)
{
    const size_t size = dd_backed_count(c, field, offset, length, 1);
    const dd_bytes bytes = {c->at, size};
    c->at += size;
    return bytes;
}

DD_INLINE dd_bytes dd_read_string(dd_cursor *c, dd_field field)
{
    const size_t offset = dd_offset(c);
    const dd_bytes string = dd_read_bytes(c, field, offset, dd_take_number(c, field));
    dd_trace(c, field, DD_STRING, offset, string.size);
    return string;
}

/* Reads a big-endian number of 1 to 4 bytes, whose top bit must be clear. */
DD_INLINE uint32_t dd_read_big_endian(dd_cursor *c, dd_field field, size_t size)
{
    const size_t offset = dd_offset(c);
    if (dd_left(c) < size) {
        return (uint32_t)dd_fail(c, DD_TRUNCATED, field, offset, 0, 0);
    }
    const uint32_t most = UINT32_MAX >> (33 - 8 * size);
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | *c->at++;
    }
    return value <= most ? value
                         : (uint32_t)dd_fail(c, DD_NUMBER_TOO_LARGE, field, offset, value, most);
}

#endif
