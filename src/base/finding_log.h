/* Collecting findings, with a cap on the repeats of each code. */
#ifndef DD_BASE_FINDING_LOG_H
#define DD_BASE_FINDING_LOG_H

#include "base/cursor.h"
#include "base/task.h"
#include "base/text.h"

typedef struct {
    dd_task *task;
    dd_finding *items;
    size_t count;
    size_t kept[DD_CODE_COUNT];
    uint64_t omitted[DD_CODE_COUNT];
} dd_finding_log;

/* Whether another finding with this code would be kept, and so is worth locating. */
bool dd_has_room(const dd_finding_log *log, dd_code code);

/* Returns the new finding, which is valid until another is added. Returns NULL if the code has
 * reached its cap, so that the finding was only counted. */
DD_PRINTF(4, 5)
dd_finding *dd_add_finding(dd_finding_log *log, dd_code code, dd_place place, const char *format,
                           ...);
DD_PRINTF(4, 0)
dd_finding *dd_add_finding_list(dd_finding_log *log, dd_code code, dd_place place,
                                const char *format, va_list arguments);

/* The next four functions do nothing if `finding` is NULL. dd_amend adds to the end of the
 * message. */
DD_PRINTF(2, 3) void dd_amend(dd_finding *finding, const char *format, ...);

/* Adds to the start of a message. */
DD_PRINTF(2, 3) void dd_introduce(dd_finding *finding, const char *format, ...);

/* Sets the place that the finding disagrees with, and appends its offset to the message. */
void dd_relate(dd_finding *finding, dd_place other);

/* Sets the finding's procedure, and starts the message with that name. */
void dd_name_finding(dd_finding *finding, const char *procedure);

/* faults.c: these add a finding for a cursor's fault, and for a number that is padded. */
dd_finding *dd_add_fault(dd_finding_log *log, const dd_fault *fault);
dd_finding *dd_report_if_padded(dd_finding_log *log, dd_bytes input, const dd_span *span);

/* DD_INVALID if a finding is an error, DD_TOO_LARGE if that error is a limit, else DD_OK. */
dd_status dd_verdict(const dd_finding_log *log);

/* Drops every error but the one that would be listed first, and returns that. There must be one. */
dd_finding *dd_keep_first_error(dd_finding_log *log);

/* Sorts the findings and gives them to the library's caller, who may have passed NULL. Returns the
 * verdict. */
dd_status dd_hand_over(dd_finding_log *log, dd_findings *findings);

#endif
