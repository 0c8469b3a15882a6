/* Checking a Deep.data from inside another operation. */
#ifndef DD_CHECK_VALIDATE_H
#define DD_CHECK_VALIDATE_H

#include "base/finding_log.h"
#include "recover/correct.h"
#include "recover/text.h"

/* What checking a file leaves behind. */
typedef struct {
    dd_status verdict;
    dd_reading reading;            /* Its profile is NULL if the file was not read. */
    dd_conversion_kind conversion; /* A converted file is not read. */
    dd_suspects suspects;
    bool anything_missing; /* Some record that is referred to is missing. */
} dd_checked;

enum {
    DD_WITH_NUMBERS = 1, /* The counters, the coverage counts and the order are stored too. */
    DD_PATIENTLY = 4,    /* The records are wanted, and not only the findings. */
    DD_WAS_TEXT = 2,     /* The bytes come from undoing a text conversion. */
};

/* Reads a file and applies every rule, into an empty log. `how` is a set of the flags above. */
dd_checked dd_check_file(dd_finding_log *log, dd_bytes input, unsigned how);

/* The same, for a caller that needs a valid profile. Returns it, or NULL. It belongs to the task.
 */
dd_profile *dd_check_and_load(dd_finding_log *log, dd_bytes input);

/* The one small edit that makes an invalid file whole, if there is one. */
dd_correction dd_correct_file(const dd_finding_log *log, const dd_checked *checked);

/* If there is such an edit, keeps only the first error, since the others follow from it, and points
 * that at the byte. */
void dd_report_correction(dd_finding_log *log, const dd_checked *checked);

/* Whether the records of a model, which must have no marks but DD_DEFINED, would make a valid file.
 */
bool dd_model_is_valid(dd_task *task, dd_profile *profile);

#endif
