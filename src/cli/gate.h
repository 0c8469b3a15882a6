/* The verdict of `compare`. It passes only on evidence, and otherwise says why it has none. */
#ifndef CLI_GATE_H
#define CLI_GATE_H

#include "formats/changes.h"
#include "io/input.h"

typedef struct {
    input in;
    dd_profile *profile;
    dd_caveats caveats;
} side;

typedef struct {
    side sides[SIDES];
    dd_build_rows rows;
    bool is_gate;         /* A limit was given. Without one, the runs are only set side by side. */
    double most_increase; /* In percent, like the next. */
    double most_decrease;
} comparison;

typedef struct {
    exit_status status;
    char *doubt; /* Why there is no verdict, or NULL. The caller frees it. */
} gate_verdict;

double seconds_of(const comparison *c, size_t s);

/* The changes in one metric, as yet unsorted. Quanta of different lengths are given as time. */
changes changes_in(const comparison *c, dd_metric metric);

gate_verdict verdict_on(const comparison *c, dd_metric metric);

#endif
