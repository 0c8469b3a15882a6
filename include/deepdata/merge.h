/* Adding up runs of one executable. See spec/merge.md. */
#ifndef DEEPDATA_MERGE_H
#define DEEPDATA_MERGE_H

#include "profile.h"

/* Gives the runs one by one. `next` sets `*run`, to NULL after the last, and returns false to end
 * the merge with DD_STOPPED. A run and its bytes must live only until the next call. */
typedef struct {
    bool (*next)(void *context, const dd_profile **run);
    void *context;
} dd_runs;

typedef struct {
    char objection[400]; /* With DD_UNMERGEABLE: why, in text that is safe to show. */
    bool blames_run;     /* The objection is to the last run that was given, and not to the sum. */
    uint64_t runs;
    uint64_t contexts; /* Of the result, like the next two. */
    uint64_t calls;
    uint64_t call_seqs;
    DD_RESERVED(8, 4);
} dd_merge_report;

/* Writes one valid profile with the sums of all the runs, in memory that does not grow with their
 * number. It writes nothing, and returns DD_UNMERGEABLE, if a run is unlike the first or the format
 * cannot hold the sum. With no run at all it returns DD_BAD_ARGUMENT. */
DD_API dd_status dd_merge(dd_runs runs, dd_sink sink, dd_merge_report *report,
                          const dd_options *options);

#endif
