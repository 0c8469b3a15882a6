/* The sums by procedure that a reader prints for conformance --totals. See docs/readers.md. */
#ifndef CLI_FORMATS_TOTALS_H
#define CLI_FORMATS_TOTALS_H

#include "cli.h"

/* Says how the sums in `printed` differ from those in `expected`, which is in the same form. The
 * text is empty if they do not. */
phrase difference_in_totals(dd_bytes printed, dd_bytes expected);

#endif
