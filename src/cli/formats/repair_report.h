/* What `repair` says of its work, as text or as JSON. */
#ifndef CLI_FORMATS_REPAIR_REPORT_H
#define CLI_FORMATS_REPAIR_REPORT_H

#include "io/input.h"

void print_repair_report(channel *stream, const arguments *args, const input *in,
                         const dd_repair_report *report);

#endif
