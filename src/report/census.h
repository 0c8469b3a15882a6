#ifndef DD_REPORT_CENSUS_H
#define DD_REPORT_CENSUS_H

#include "deepdata/report.h"
#include "recover/reading.h"

/* sizes.c: fills in all that the records tell, without their graph. */
void dd_measure_records(dd_task *task, const dd_reading *reading, dd_census *census);

#endif
