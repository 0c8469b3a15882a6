/* The rules that need no table of ids: those on single records, and on totals. */
#ifndef DD_CHECK_RULES_H
#define DD_CHECK_RULES_H

#include "check/checker.h"

/* fields.c */
void dd_check_header(dd_checker *checker);
void dd_check_fields(dd_checker *checker, const dd_record *record);

/* counters.c. The first adds to the checker's totals, which the second checks. */
void dd_check_counters(dd_checker *checker, const dd_record *record);
void dd_check_totals(dd_checker *checker);

/* statics.c. The last checks the labels that the first collects. */
void dd_check_ps(dd_checker *checker, const dd_record *record);
void dd_check_css(dd_checker *checker, const dd_record *record);
void dd_check_string(dd_checker *checker, dd_spot spot, dd_bytes string);
void dd_check_coverage_count(dd_checker *checker, dd_spot spot, uint64_t count);
void dd_check_labels(dd_checker *checker);

#endif
