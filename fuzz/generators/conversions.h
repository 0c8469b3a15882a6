/* What programs for text do to a binary file. */
#ifndef FUZZ_GENERATORS_CONVERSIONS_H
#define FUZZ_GENERATORS_CONVERSIONS_H

#include "harness.h"

typedef enum {
    CRLF,
    UTF8,
    UTF16_LITTLE,
    UTF16_BIG,
    CONVERSION_COUNT
} conversion;

/* How the bytes from 0x80 up are read. The last two lose them. */
typedef enum {
    LATIN_1,
    WINDOWS_1252,
    BOX_DRAWING,
    REPLACED,
    CODE_PAGE_COUNT
} code_page;

/* Converts `file` in place. If `marked`, it then starts with a byte order mark. CRLF takes neither
 * a mark nor a code page. */
void convert_file(buffer *file, conversion kind, code_page page, bool marked);

#endif
