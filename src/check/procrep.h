/* Checking a Deep.procrep from inside another operation. */
#ifndef DD_CHECK_PROCREP_H
#define DD_CHECK_PROCREP_H

#include "base/finding_log.h"
#include "deepdata/procrep.h"
#include "procrep/model.h"

/* Applies every rule, into an empty report. The model has the bodies that decode. */
dd_procrep dd_check_procrep(dd_finding_log *log, dd_bytes input);

/* procrep_rules.c: the rules that look beyond one field. */
void dd_check_procrep_model(dd_finding_log *log, dd_bytes input, const dd_procrep *procrep);

#endif
