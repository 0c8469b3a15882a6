/* The editable text form of a Deep.data: JSON Lines, as spec/json.md defines it. */
#ifndef CLI_FORMATS_TEXT_FORM_H
#define CLI_FORMATS_TEXT_FORM_H

#include "cli.h"

enum {
    TEXT_FORM_VERSION = 1
};

/* By dd_kind and by dd_label_kind. */
static const char *const record_names[] = {"end", "css", "csd", "ps", "pd", NULL};
static const char *const label_kind_names[] = {"predicate", "function", "compiler-made", NULL};

/* Writes a line for the header and each record, up to the first that does not decode. */
dd_status write_text_form(dd_sink sink, dd_bytes profile, const dd_options *options);

typedef struct {
    uint8_t *data; /* The caller frees it, whatever the result. */
    size_t size;
    size_t line; /* Where the text is wrong, and why. */
    char problem[400];
} assembly;

/* `read` gives up to `*size` bytes and sets their number, which is 0 at the end. It returns false
 * if it fails. */
typedef struct {
    bool (*read)(void *context, uint8_t *into, size_t *size);
    void *context;
} text_source;

/* Returns DD_INVALID for a mistake in the text, DD_STOPPED if the source cannot be read, and
 * DD_TOO_LARGE, with a complaint, for a line over the limit. */
dd_status read_text_form(text_source source, assembly *result);

#endif
