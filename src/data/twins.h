/* Finds the equal items of a list, which in a healthy file has none. */
#ifndef DD_DATA_TWINS_H
#define DD_DATA_TWINS_H

#include "base/cursor.h"
#include "base/hash.h"
#include "base/sort.h"

/* Items are numbered from 0. Those that compare equal must have one hash. */
typedef struct {
    const void *context;
    size_t count;
    uint64_t (*hash)(const void *context, uint32_t item);
    dd_comparison *compare;
} dd_items;

/* An item, and the last earlier one that equals it. */
typedef struct {
    uint32_t first;
    uint32_t second;
} dd_twins;

/* Returns NULL if all items differ. Otherwise the caller frees the list, which is in the order of
 * `compare` and ends where `second` is 0. */
dd_twins *dd_find_twins(dd_task *task, const dd_items *items);

/* A hash that takes 8 bytes at a step. */
static inline uint64_t dd_hash_words(uint64_t hash, dd_bytes bytes)
{
    if (bytes.size < sizeof hash) {
        for (size_t at = 0; at < bytes.size; at++) {
            hash = hash * 257 + bytes.data[at];
        }
        return hash;
    }
    const size_t last = bytes.size - sizeof hash;
    for (size_t at = 0; at < last; at += sizeof hash) {
        hash = dd_hash_number(hash, dd_little_endian(bytes.data + at));
    }
    return dd_hash_number(hash, dd_little_endian(bytes.data + last));
}

/* Spreads hashes evenly over the numbers below `count`. */
static inline uint32_t dd_bucket_of(uint64_t hash, uint32_t count)
{
    return (uint32_t)((dd_hash_number(0, hash) >> 32) * count >> 32);
}

#endif
