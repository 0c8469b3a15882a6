/* The sum of the runs so far: its procedures, and its graph. */
#ifndef DD_CANONICAL_MERGE_H
#define DD_CANONICAL_MERGE_H

#include "base/output.h"
#include "data/store.h"
#include "deepdata/merge.h"

/* A context of the sum. Index 0 is none, here and for calls. */
typedef struct {
    uint32_t ps;
    uint32_t joined_to; /* The context that has taken its place, or 0. */
    uint32_t first_call;
    uint32_t call_count;
    uint32_t first_count; /* In `counts`. */
} dd_summed_context;

typedef struct {
    uint32_t caller;
    uint32_t slot;
    uint32_t target; /* What tells it from the other calls in its slot. */
    uint32_t callee;
    uint32_t next;       /* Of the same caller. */
    uint64_t link_exits; /* These are kept apart, since repair may have made them up. */
    dd_counters counters;
} dd_summed_call;

enum {
    DD_SUMMED_ROOT = 1
};

typedef struct {
    dd_task *task;
    dd_merge_report *report;
    dd_profile *profile; /* It gets its PDs and CSDs only at the end. */
    uint64_t widest;     /* Each bit that is set in a number of which one run has only 32. */

    uint32_t *sorted_pss;
    uint32_t real_pss; /* How many every run must have. */
    uint8_t *text;     /* Room for more strings, of `text_left` bytes. */
    size_t text_left;

    dd_summed_context *contexts;
    dd_summed_call *calls;
    uint64_t *counts;
    uint32_t *table; /* The calls, hashed by caller, slot and target. It is at most half full. */
    size_t table_size;
    uint32_t last_call; /* The one that was last added to. */
    uint32_t *to_join;  /* Pairs of contexts. */
    struct {
        uint32_t contexts, calls, counts, to_join;
    } used;
} dd_sum;

/* merge.c: ends the merge with DD_UNMERGEABLE. */
DD_PRINTF(3, 4)
_Noreturn void dd_object(const dd_sum *sum, bool blames_run, const char *format, ...);

/* These two object if the result is more than the format holds. */
void dd_add_number(dd_sum *sum, uint64_t *total, uint64_t part, uint64_t most);
void dd_add_coverage(dd_sum *sum, uint64_t *total, uint64_t part);

/* merge_statics.c: returns, by the run's PS, that of the sum. The caller frees it. */
uint32_t *dd_add_statics(dd_sum *sum, const dd_profile *run);
dd_bytes dd_keep_text(dd_sum *sum, dd_bytes text);

/* merge_graph.c */
void dd_add_graph(dd_sum *sum, const dd_profile *run, const uint32_t *pss);
void dd_store_graph(dd_sum *sum);

#endif
