/* The reports that also work on a damaged file. They are handed whatever could be made of it. */
#ifndef DD_REPORT_ANY_FILE_H
#define DD_REPORT_ANY_FILE_H

#include "base/finding_log.h"
#include "deepdata/report.h"
#include "read/reading.h"

typedef struct {
    dd_reading reading; /* Its profile is NULL if the file has no header and no records. */
    dd_header header;   /* As it was read, before any mending. */
    bool has_graph;     /* The profile is sound, though its tables may have blank rows. */
    bool *at_fault;     /* By PD. NULL for a valid file. */
} dd_any_file;

/* These act as dd_take_census and dd_draw_graph do. `log` has the file's findings. */
dd_status dd_count_file(dd_finding_log *log, const dd_any_file *file, dd_census *result,
                        dd_findings *findings);
dd_status dd_draw_file(dd_finding_log *log, const dd_any_file *file, const dd_graph_query *query,
                       dd_sink sink, dd_findings *findings);

#endif
