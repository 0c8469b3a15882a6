/* Compares what validate and repair make of a damaged file with the file that it was. */
#ifndef TESTS_RATES_MEASURES_H
#define TESTS_RATES_MEASURES_H

#include "damage.h"

/* Fewer of each is better, but for the amounts from FINDING_BYTES on, which have no right value. */
#define MEASURES(X)                                                                                \
    X(PASSED, "damaged files that pass")                                                           \
    X(ERRORS, "errors reported")                                                                   \
    X(FINDING_DISTANCE, "bytes from the damage to the first finding")                              \
    X(REFUSED, "files that repair refuses")                                                        \
    X(NOT_RESTORED, "files that did not come back byte for byte")                                  \
    X(NOT_CALLED_EXACT, "files that did, but were not called exact")                               \
    X(FALSELY_EXACT, "files that did not, but were called exact")                                  \
    X(FALSELY_INTACT, "files that lost a call, but were called intact")                            \
    X(SHARE_UNKNOWN, "files whose missing share is unknown")                                       \
    X(TOTAL_ERROR, "error in the total of call_seqs")                                              \
    X(HOLE_ERROR, "error in the size of holes")                                                    \
    X(SKIPPED_BYTES, "bytes skipped")                                                              \
    X(WRONG_HEADER, "header fields that are wrong")                                                \
    X(LOST_CALLS, "calls lost")                                                                    \
    X(LOST_WHOLE_CALLS, "calls lost whose bytes were whole")                                       \
    X(LOST_NAMES, "calls that lead to a placeholder")                                              \
    X(MISPLACED_CALLS, "calls below another than their nearest kept call")                         \
    X(WRONG_SITES, "calls at another call site")                                                   \
    X(WRONG_COVERAGE, "calls whose callee has other coverage counts")                              \
    X(FALSE_CREDITS, "calls that lead to a wrong or misspelled procedure")                         \
    X(FALSE_COUNTS, "calls to a real procedure with false counts")                                 \
    X(FINDING_BYTES, "bytes that findings point to")                                               \
    X(OTHER_DISTANCE, "bytes from findings to the fields that they disagree with")                 \
    X(FINDING_TEXT, "characters in findings")                                                      \
    X(ACTIONS, "actions taken")                                                                    \
    X(ACTION_TEXT, "characters in reports")                                                        \
    X(ACTION_DISTANCE, "bytes from the damage to each action")                                     \
    X(KEPT, "records and names reported as kept")                                                  \
    X(OUTPUT_BYTES, "bytes written")

typedef enum {
#define ENUMERATOR(name, text) name,
    MEASURES(ENUMERATOR) MEASURE_COUNT
} measure;

/* Adds to `counts`, which has an item for each measure. `donor` may be NULL. */
void measure_repair(uint64_t *counts, const subject *s, dd_bytes file, const dd_profile *donor);

#endif
