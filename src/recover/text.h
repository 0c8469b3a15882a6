/* Recognising and undoing the conversions that a file suffers when it is handled as text. */
#ifndef DD_RECOVER_TEXT_H
#define DD_RECOVER_TEXT_H

#include "base/task.h"
#include "deepdata/findings.h"

typedef enum {
    DD_NOT_CONVERTED,
    DD_TO_CRLF,
    DD_TO_UTF8,     /* Each byte was taken for a character of Latin-1 or Windows-1252. */
    DD_TO_REPLACED, /* Each byte that was not UTF-8 became U+FFFD. */
    DD_TO_UTF16,
} dd_conversion_kind;

typedef struct {
    dd_conversion_kind kind;
    dd_place symptom;
} dd_conversion;

/* The last conversion that a file went through. It is asked only of a file that is not valid.
 */
dd_conversion dd_find_conversion(dd_task *task, dd_bytes input, bool has_records);

/* The bytes from before a conversion. Where one is not known, `*lossy` is set, and bytes stand
 * there that no record can hold. */
dd_bytes dd_undo_conversion(dd_task *task, dd_bytes input, dd_conversion_kind kind, bool *lossy);

/* Whether those bytes stand at this offset, perhaps after the start of a number. */
bool dd_is_stop(dd_bytes input, size_t offset);

#endif
