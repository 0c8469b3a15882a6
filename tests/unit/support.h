/* What the unit tests share. They run from the top of the source tree. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "deepdata.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Bytes on the heap, with no slack after them, so that a sanitizer sees any overrun. */
typedef struct {
    uint8_t *data;
    size_t size;
} buffer;

buffer read_file(const char *path);

/* A file under DEEPDATA_PROFILES. Skips the test if that is unset. */
buffer read_shared(const char *name);

/* The path of a file under DEEPDATA_REAL, until the next call. Skips the test if that is unset. */
const char *real_path(const char *name);

/* A profile of version 9 with dynamic coverage. */
buffer generated(uint64_t seed, uint32_t csds);

buffer copy_of(const uint8_t *data, size_t size);
dd_bytes bytes_of(buffer b);
dd_bytes text_bytes(const char *text);
dd_sink sink_into(buffer *b);
void assert_same_bytes(buffer a, buffer b);

/* Loads a profile that must be valid. */
dd_profile *load(buffer b);

/* Whether the bytes pass validation with no warning. */
bool passes_strictly(dd_bytes bytes);

/* One of `count`, to run a sample of a long sweep; 1 if DEEPDATA_EXHAUSTIVE is set. */
size_t stride(size_t count);

#endif
