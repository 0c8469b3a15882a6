/* Reading a file for the rules, and applying them in order. */
#ifndef DD_CHECK_RULES_H
#define DD_CHECK_RULES_H

#include "check/evidence.h"
#include "check/validate.h"

/* Stores at least `detail`, and more if the walker's events do not tell all that the rules need. */
dd_reading dd_read_for_rules(dd_task *task, dd_bytes input, dd_detail detail,
                             dd_evidence *evidence);

/* Frees the evidence. */
void dd_apply_rules(dd_finding_log *log, dd_checked *checked, dd_evidence *evidence);

/* This is a dd_whole_test. It gives up at the first record that is out of order. */
bool dd_is_whole(dd_task *task, dd_bytes input);

#endif
