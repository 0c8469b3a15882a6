/* A hash for telling values apart. It is no defence against values that were chosen to collide. */
#ifndef DD_BASE_HASH_H
#define DD_BASE_HASH_H

#include "deepdata/base.h"

static inline uint64_t dd_hash_number(uint64_t hash, uint64_t number)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    hash = ((hash + 1) * odd ^ number) * odd;
    return hash ^ hash >> 32;
}

static inline uint64_t dd_hash_bytes(uint64_t hash, dd_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        hash = dd_hash_number(hash, bytes.data[i]);
    }
    return dd_hash_number(hash, bytes.size);
}

#endif
