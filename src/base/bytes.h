/* Comparing and slicing byte strings. */
#ifndef DD_BASE_BYTES_H
#define DD_BASE_BYTES_H

#include <string.h>

#include "base/task.h"
#include "deepdata/findings.h"

static inline dd_bytes dd_bytes_of(const char *text)
{
    return (dd_bytes){(const uint8_t *)text, strlen(text)};
}

/* The bytes from `start` up to `end`. */
static inline dd_bytes dd_slice(dd_bytes bytes, size_t start, size_t end)
{
    return start == end ? dd_bytes_of("") : (dd_bytes){bytes.data + start, end - start};
}

static inline size_t dd_place_end(dd_place place)
{
    return place.offset + place.size;
}

static inline dd_bytes dd_after(dd_bytes bytes, size_t start)
{
    return dd_slice(bytes, start, bytes.size);
}

static inline int dd_compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Dictionary order on unsigned bytes. */
static inline int dd_compare_bytes(dd_bytes a, dd_bytes b)
{
    const size_t common = dd_min(a.size, b.size);
    const int order = common > 0 ? memcmp(a.data, b.data, common) : 0;
    return order != 0 ? order : dd_compare_numbers(a.size, b.size);
}

static inline bool dd_same_bytes(dd_bytes a, dd_bytes b)
{
    return a.size == b.size && dd_compare_bytes(a, b) == 0;
}

static inline bool dd_is_text(dd_bytes bytes, const char *text)
{
    return dd_same_bytes(bytes, dd_bytes_of(text));
}

/* Removes `prefix` from the front of `bytes` if it stands there. */
static inline bool dd_strip_prefix(dd_bytes *bytes, const char *prefix)
{
    const size_t size = strlen(prefix);
    if (bytes->size < size || !dd_is_text(dd_slice(*bytes, 0, size), prefix)) {
        return false;
    }
    *bytes = dd_after(*bytes, size);
    return true;
}

static inline bool dd_has_prefix(dd_bytes bytes, const char *prefix)
{
    return dd_strip_prefix(&bytes, prefix);
}

/* Where the non-empty `text` first stands at or after `start`; the size of `bytes` if nowhere. */
static inline size_t dd_find(dd_bytes bytes, size_t start, const char *text)
{
    for (size_t at = start; at < bytes.size; at++) {
        if (bytes.data[at] == (uint8_t)text[0] && dd_has_prefix(dd_after(bytes, at), text)) {
            return at;
        }
    }
    return bytes.size;
}

/* How many zeros stand in a row from `start`, looking no further than `end`. */
static inline size_t dd_zeros_at(dd_bytes bytes, size_t start, size_t end)
{
    size_t at = start;
    while (at < end && bytes.data[at] == 0) {
        at++;
    }
    return at - start;
}

/* Whether the bytes at `again` also stand at the earlier offset `first`. */
static inline bool dd_repeats(dd_bytes bytes, size_t first, dd_place again)
{
    return memcmp(bytes.data + first, bytes.data + again.offset, again.size) == 0;
}

static inline bool dd_holds_nul(dd_bytes bytes)
{
    return bytes.size > 0 && memchr(bytes.data, 0, bytes.size) != NULL;
}

/* How many bytes at the start of two stretches are the same. */
static inline size_t dd_common_start(dd_bytes a, dd_bytes b)
{
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size]) {
        size++;
    }
    return size;
}

/* How many bytes at the start are those of `text`. */
static inline size_t dd_common_prefix(dd_bytes input, const char *text)
{
    return dd_common_start(input, (dd_bytes){(const uint8_t *)text, strlen(text)});
}

#endif
