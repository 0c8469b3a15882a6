/* Holds the library's findings to the breaches that the reference checker notes. */
#ifndef FUZZ_ORACLES_FINDINGS_H
#define FUZZ_ORACLES_FINDINGS_H

#include "harness.h"
#include "reference/rules.h"

bool has_code(const dd_findings *findings, dd_code code);

/* Whether a finding says what befell the file. No rule confirms or refutes that. */
bool is_cause(const dd_finding *finding);

/* Whether the reference noted a breach with the finding's code and record. */
bool is_noted(const dd_finding *finding, const ref_profile *p);

/* For a valid file, requires that each warning was noted, and that each noted code is shown. */
void require_same_warnings(const dd_findings *findings, const ref_profile *p);

/* Requires that severities, order, cap and counts are as findings.h and the options say. */
void require_orderly_findings(const dd_findings *findings, const dd_options *options);

#endif
