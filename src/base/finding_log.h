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

/* Returns the new finding, which lives until the next; or NULL if it was only counted. */
DD_PRINTF(4, 5)
dd_finding *dd_add_finding(dd_finding_log *log, dd_code code, dd_place place, const char *format,
                           ...);
DD_PRINTF(4, 0)
dd_finding *dd_add_finding_list(dd_finding_log *log, dd_code code, dd_place place,
                                const char *format, va_list arguments);

/* The next three accept NULL. This one adds to the end of a message. */
DD_PRINTF(2, 3) void dd_amend(dd_finding *finding, const char *format, ...);

/* Adds to the start of a message. */
DD_PRINTF(2, 3) void dd_introduce(dd_finding *finding, const char *format, ...);

/* Gives the second place, which the message so far must end by naming. */
void dd_relate(dd_finding *finding, dd_place other);

/* Gives a finding its procedure, and starts the message with that. Accepts NULL. */
void dd_name_finding(dd_finding *finding, const char *procedure);

/* faults.c: these report what stopped a cursor, and a number that it found padded. */
dd_finding *dd_add_fault(dd_finding_log *log, const dd_fault *fault);
dd_finding *dd_report_if_padded(dd_finding_log *log, dd_bytes input, const dd_span *span);

/* DD_INVALID if a finding is an error, DD_TOO_LARGE if that error is a limit, else DD_OK. */
dd_status dd_verdict(const dd_finding_log *log);

/* Sorts the findings and gives them to the library's caller, who may have passed NULL. Returns the
 * verdict. */
dd_status dd_hand_over(dd_finding_log *log, dd_findings *findings);

#endif
