/* What makes a valid profile's figures differ from those of the run. See docs/reports.md. */
#ifndef DEEPDATA_CAVEATS_H
#define DEEPDATA_CAVEATS_H

#include "walk.h"

typedef struct {
    bool calls_lost;            /* The profile was repaired, and lacks measurements. */
    uint64_t call_seqs_missing; /* How many of those a placeholder stands in for. */
    /* By metric: the profile's whole is only what survived, and so is each percentage. */
    bool of_survivors[DD_METRIC_COUNT];
    bool wrapped;      /* There are signs that a counter wrapped at 2^32, */
    bool wrap_remains; /* and some call's true count cannot be worked out. */
    uint64_t
        ended_early; /* 1 if the run ended while calls were open, which then are not counted. */
    DD_RESERVED(7, 4);
} dd_caveats;

DD_API void dd_find_caveats(const dd_profile *profile, dd_caveats *caveats);

/* Says the caveats in plain ASCII, in lines that each end in a line feed, or nothing if there are
 * none. `metric` is the one on show, or DD_METRIC_COUNT for all. Acts as dd_escape does. */
DD_API size_t dd_caveat_text(const dd_caveats *caveats, dd_metric metric, char *buffer,
                             size_t capacity);

enum {
    DD_CAVEAT_CAPACITY = 512 /* This holds any such text. */
};

#endif
