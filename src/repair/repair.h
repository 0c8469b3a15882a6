/* The step of repair that the reports on a damaged file need too. */
#ifndef DD_REPAIR_REPAIR_H
#define DD_REPAIR_REPAIR_H

#include "check/validate.h"
#include "repair/journal.h"

/* The reading of a file that was just checked into `log`, with any text conversions undone. */
dd_reading dd_read_unconverted(dd_journal *journal, const dd_finding_log *log, dd_bytes input,
                               dd_checked checked);

#endif
