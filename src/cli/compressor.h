/* Telling a compressed file by its first bytes. */
#ifndef CLI_COMPRESSOR_H
#define CLI_COMPRESSOR_H

#include <string.h>

#include "cli.h"

/* The name of the program that unpacks the bytes, or NULL. */
static inline const char *compressor_of(dd_bytes start)
{
    static const char *const magics[][2] = {
        {"\x1f\x8b", "gzip"},         {"\xfd\x37zXZ", "xz"}, {"\x28\xb5\x2f\xfd", "zstd"},
        {"\x50\x2a\x4d\x18", "zstd"}, {"BZh", "bzip2"},
    };
    for (size_t i = 0; i < COUNT_OF(magics); i++) {
        const size_t size = strlen(magics[i][0]);
        if (start.size >= size && memcmp(start.data, magics[i][0], size) == 0) {
            return magics[i][1];
        }
    }
    return NULL;
}

#endif
