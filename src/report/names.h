/* Names as they stand in a report: escaped, and cut where they are absurdly long, since a report
 * may repeat one many times. */
#ifndef DD_REPORT_NAMES_H
#define DD_REPORT_NAMES_H

#include "base/output.h"
#include "data/model.h"

typedef struct {
    char text[400];
} dd_name;

dd_name dd_name_of(const dd_label *label);
dd_name dd_name_from(dd_bytes string);

/* By PS, a name that no other PS has, which lasts as long as the task. Where several display alike,
 * all but the first in the order of labels end in " #2", " #3" and so on, so every run of one
 * executable gets the same names. Each is at most 12 bytes longer than a dd_name. */
const char *const *dd_frame_names(dd_task *task, const dd_profile *profile);

/* Appends a name as folded stacks spell it, where a semicolon would end the frame. */
void dd_append_folded_name(dd_output *out, const char *name);

/* Appends text, with each of the `special` characters as its entry in `replacements`. */
void dd_append_replacing(dd_output *out, const char *text, const char *special,
                         const char *const *replacements);

#endif
