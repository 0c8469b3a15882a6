/* Building text that is safe to show, in a buffer of fixed size. */
#ifndef DD_BASE_TEXT_H
#define DD_BASE_TEXT_H

#include <inttypes.h>
#include <stdarg.h>

#include "deepdata/base.h"

#define DD_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

/* Text that does not fit is dropped, but counted in the length. The buffer always holds whole
 * characters. */
typedef struct {
    char *buffer;
    size_t capacity;
    size_t length;
} dd_text;

/* A short escaped copy of a string, for a message. */
typedef struct {
    char text[120];
} dd_excerpt;

dd_text dd_text_in(char *buffer, size_t capacity);

/* Continues the text that the buffer holds. */
dd_text dd_text_after(char *buffer, size_t capacity);

DD_PRINTF(2, 3) void dd_print(dd_text *text, const char *format, ...);
DD_PRINTF(2, 0) void dd_print_list(dd_text *text, const char *format, va_list arguments);
void dd_print_escaped(dd_text *text, dd_bytes bytes);

dd_excerpt dd_excerpt_of(dd_bytes bytes);

/* The length of the well-formed UTF-8 sequence that starts `bytes`, or 0. `bytes` is not empty. */
size_t dd_decode_utf8(dd_bytes bytes, uint32_t *character);

bool dd_is_utf8(dd_bytes bytes);

/* The ending of an English plural. */
static inline const char *dd_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
