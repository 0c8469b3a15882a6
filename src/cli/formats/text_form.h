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
dd_status write_text_form(FILE *stream, dd_bytes profile, const dd_options *options);

typedef struct {
    uint8_t *data; /* The caller frees it, whatever the result. */
    size_t size;
    size_t line; /* Where the text is wrong, and why. */
    char problem[400];
} assembly;

/* Returns DD_INVALID for a mistake in the text, DD_STOPPED if the stream cannot be read, and
 * DD_TOO_LARGE, with a complaint, for a line over the limit. */
dd_status read_text_form(FILE *stream, assembly *result);

#endif
