/* The procedures of two builds in one list, each with the traits that outlast an unrelated edit. */
#ifndef DD_REPORT_KIN_H
#define DD_REPORT_KIN_H

#include "data/model.h"
#include "data/origin.h"

enum {
    DD_BEFORE,
    DD_AFTER,
    DD_BUILDS
};

typedef struct {
    const dd_ps_row *ps;
    dd_origin origin;
    /* Those that were made up from one source procedure share a family, and so do the lambdas of
     * one file. Any other family is the procedures with one label. */
    uint32_t family;
    uint64_t body; /* A hash of its arity and of the families that it calls, in order. */
    uint32_t pair; /* A number that only its partner in the other build shares, or 0. */
} dd_relative;

/* A call site that names a made-up procedure other than its own. */
typedef struct {
    uint32_t caller;
    uint32_t callee;
    uint32_t slot;
    uint32_t nth; /* It is the nth of the caller's `alike` sites that call this family. */
    uint32_t alike;
    uint64_t line;
} dd_kin_call;

typedef struct {
    const dd_profile *profiles[DD_BUILDS];
    dd_relative *all; /* In the order of builds, and then of PS ids. */
    uint32_t count;
    uint32_t first_after;
    dd_kin_call *calls; /* In the order of callers, and then of slots. */
    uint32_t call_count;
    bool same_build;
} dd_kin;

/* Leaves all of them unpaired. */
dd_kin dd_gather_kin(dd_task *task, const dd_profile *before, const dd_profile *after);

/* Sets `pair` in those that can be paired with confidence. */
void dd_pair_kin(dd_task *task, dd_kin *kin);

static inline size_t dd_build_of(const dd_kin *kin, uint32_t index)
{
    return index < kin->first_after ? DD_BEFORE : DD_AFTER;
}

static inline uint32_t dd_kin_index(const dd_kin *kin, size_t build, uint64_t ps)
{
    return (build == DD_AFTER ? kin->first_after : 0) + (uint32_t)ps - 1;
}

#endif
