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

/* What dd_check_fields comes to for nearly every CSD in which the cursor saw nothing unusual.
 * Returns false, having done nothing, if there may be something to say about this one. */
static inline bool dd_pass_usual_csd(dd_checker *checker, const dd_csd *csd)
{
    const uint64_t *counters = csd->counters;
    uint32_t narrow[DD_COUNTER_COUNT];
    dd_narrow_counters(csd, narrow);
    const int64_t calls = dd_port_sum(narrow);
    const uint64_t call_seqs = counters[DD_CALL_SEQS];
    const bool plain = (csd->mask & ~(uint64_t)DD_KNOWN_MASK) == 0 && calls >= 1 &&
                       call_seqs * (call_seqs ^ (uint64_t)calls) == 0 &&
                       counters[DD_WORDS] >= counters[DD_ALLOCS] &&
                       (counters[DD_ALLOCS] == 0) == (counters[DD_WORDS] == 0);
    if (plain) {
        checker->totals.call_seqs += call_seqs;
        checker->totals.quanta += counters[DD_QUANTA];
    }
    return plain;
}

/* statics.c. The last checks the labels that the first collects. */
void dd_check_ps(dd_checker *checker, const dd_record *record);
void dd_check_css(dd_checker *checker, const dd_record *record);
void dd_check_string(dd_checker *checker, dd_spot spot, dd_bytes string);
void dd_check_coverage_count(dd_checker *checker, dd_spot spot, uint64_t count);
void dd_check_labels(dd_checker *checker);

#endif
