/* Sums over any grouping of procedures. */
#ifndef DD_REPORT_TALLY_H
#define DD_REPORT_TALLY_H

#include "data/model.h"
#include "deepdata/report.h"

/* Adds each PS to the row that `row_of` gives it, and returns the cost of the whole program. The
 * rows must start with no figures. A total holds each cost once, even where the row's procedures
 * call each other. */
dd_cost dd_tally_rows(dd_task *task, const dd_profile *profile, const uint32_t *row_of,
                      dd_tally *rows, uint32_t row_count);

#endif
