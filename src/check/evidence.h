/* What the rules across records need to know of the PDs and CSDs, gathered from events.
 *
 * Most of those rules hold a PD against its PS, which the runtime writes much later. But the PDs of
 * one PS all have one shape, and all calls through one normal slot have one callee. So one example
 * of each is kept, and a second only where it differs. */
#ifndef DD_CHECK_EVIDENCE_H
#define DD_CHECK_EVIDENCE_H

#include "data/cliques.h"

typedef struct {
    dd_event *items; /* Each has its callee's PS, if that is known. */
    uint32_t count;
} dd_calls_seen;

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_clique_search search;
    dd_cliques cliques; /* Set once the events have ended. */

    uint32_t root_shape; /* 0 if the root was not entered. */
    uint32_t *first_pd;  /* By shape: the first PD that has it, or 0. */
    uint32_t *callee;    /* By slot: the PS that its first call leads to, or 0. */
    uint32_t shapes;     /* The lengths of those two. */
    uint32_t slots;
    dd_calls_seen examples; /* For each normal slot, its first call and the first that differs. */
    dd_calls_seen to_root;
    dd_calls_seen odd; /* Sorted by CSD, once the events have ended. */
} dd_evidence;

/* The listener is good for as long as `evidence` stays where it is. */
dd_listener dd_begin_evidence(dd_evidence *evidence, dd_task *task, const dd_profile *profile,
                              bool with_heads);
void dd_end_evidence(dd_evidence *evidence);
void dd_evidence_free(dd_evidence *evidence);

/* The call of an odd CSD, or NULL if no event had it. */
const dd_event *dd_odd_call(const dd_evidence *evidence, uint32_t csd);

#endif
