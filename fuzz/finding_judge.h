/* Holds the library's findings to those that the reference checker expects. */
#ifndef FUZZ_FINDING_JUDGE_H
#define FUZZ_FINDING_JUDGE_H

#include "harness.h"
#include "reference/findings.h"

/* Whether the phrases of `words`, which has '|' between them, stand in `text` in that order. */
bool has_phrases(const char *text, const char *words);

bool has_code(const dd_findings *findings, dd_code code);

/* Requires the right severities, order, cap and counts by severity. `options` may be NULL. */
void require_orderly_findings(const dd_findings *findings, const dd_options *options);

/* Requires that too, and that the findings are the expected ones: none more, and none fewer. */
void require_expected_findings(const dd_findings *findings, const ref_findings *expected,
                               const dd_options *options);

/* agreement.c: the same for those of dd_validate, where it did not search for one wrong byte. */
void require_findings_of_profile(dd_bytes file, const dd_findings *findings,
                                 const dd_options *options);

#endif
