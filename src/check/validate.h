/* Checking a Deep.data from inside another operation. */
#ifndef DD_CHECK_VALIDATE_H
#define DD_CHECK_VALIDATE_H

#include "base/finding_log.h"
#include "data/gaps.h"
#include "data/model.h"

/* Applies every rule, into an empty report, and returns the verdict. If that is DD_OK and `profile`
 * is not NULL, also builds the model, which belongs to the task. */
dd_status dd_check_data(dd_finding_log *log, dd_bytes input, dd_profile **profile);

/* Its two halves. The short way leaves the report alone and returns false if it cannot tell. */
bool dd_check_the_short_way(dd_finding_log *log, dd_bytes input, dd_profile **profile);
dd_status dd_check_the_long_way(dd_finding_log *log, dd_bytes input, dd_profile **profile);

/* The gaps of a file, unless it lacks nothing: then it is merely in an odd order, or wrong. */
dd_gaps dd_find_damage(dd_task *task, dd_bytes input, const dd_header *header);

/* The verdict alone. */
bool dd_is_valid(dd_task *task, dd_bytes input);

#endif
