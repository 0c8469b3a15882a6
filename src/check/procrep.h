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

/* pair.c */
dd_pairing dd_check_pair(dd_finding_log *log, const dd_procrep *procrep, const dd_profile *profile);

#define DD_NO_GOAL UINT32_MAX

/* Follows the goal paths of a profile in a procrep that has passed that check. */
typedef struct dd_matcher dd_matcher;
dd_matcher *dd_match_bodies(dd_task *task, const dd_procrep *procrep, const dd_profile *profile);

/* Returns NULL unless just one body and one PS have the label of `ps`. */
const dd_body *dd_body_of(const dd_matcher *m, uint32_t ps);

/* Returns DD_NO_GOAL for a path that repair made up. */
uint32_t dd_goal_at(dd_matcher *m, const dd_body *body, dd_bytes path);

#endif
