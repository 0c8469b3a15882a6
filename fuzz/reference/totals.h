/* The costs that docs/reports.md defines, worked out straight from the definitions. */
#ifndef REFERENCE_TOTALS_H
#define REFERENCE_TOTALS_H

#include "reference.h"

enum {
    REFERENCE_MOST_PDS = 256 /* The work grows as a cube. */
};

typedef struct {
    uint64_t own, total, at_most;
} reference_costs;

typedef struct {
    uint64_t whole;

    /* The rest is empty if the profile has too many PDs. */
    size_t pd_count;
    reference_costs pds[REFERENCE_MOST_PDS]; /* By id, less 1. */
    size_t row_count;
    reference_costs rows[REFERENCE_MOST_PDS]; /* The PSs or modules that ran, in no order. */
} reference_totals;

/* The file must be valid. `metric` counts from 0 for quanta to 3 for words. */
reference_totals reference_total_up(const uint8_t *data, size_t size, size_t metric,
                                    bool by_module);

#endif
