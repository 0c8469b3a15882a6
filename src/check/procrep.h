/* Checking a Deep.procrep from inside another operation. */
#ifndef DD_CHECK_PROCREP_H
#define DD_CHECK_PROCREP_H

#include "base/finding_log.h"
#include "deepdata/procrep.h"
#include "procrep/model.h"

/* Applies every rule, into an empty report. The model has the bodies that decode. */
dd_procrep dd_check_procrep(dd_finding_log *log, dd_bytes input);

/* Returns the same model, and shows `observer` each field that decodes, in file order. The log gets
 * only the decoder's findings. A file that is not decoded at all has the dialect DD_5A. */
dd_procrep dd_trace_procrep(dd_finding_log *log, dd_bytes input, const dd_tracer *observer);

/* procrep_rules.c: the rules that look beyond one field. */
void dd_check_procrep_model(dd_finding_log *log, dd_bytes input, const dd_procrep *procrep);

#endif
