/* Calls that were still open when a program shut Mercury down from inside one of them.
 *
 * Such a call has its call_seqs and no port count. Damage can take a port count away too, but the
 * open calls of a run are its stack: they form one chain from the root, which passes a CSD once for
 * each of its calls that is open. Say main called loop, which had called itself 50 times. Then one
 * open call enters main and one leaves it, and 51 enter loop and 50 leave it. The CSDs make a chain
 * if all can be reached from the root, and none of their contexts is left more often than entered.
 */
#ifndef DD_DATA_OPEN_CALLS_H
#define DD_DATA_OPEN_CALLS_H

#include "data/events.h"

typedef struct {
    dd_event call;
    uint64_t count; /* How many of its calls are open. */
} dd_open_csd;

typedef struct {
    dd_task *task;
    uint32_t root;
    bool is_sum; /* Each run of a sum may have left a chain. */
    dd_open_csd *csds;
    uint32_t csd_count;
    uint32_t highest_pd; /* Among their callers and callees. */
    uint64_t calls;      /* The sum of their counts. */
    bool any_misfit;     /* Some CSD's counts are right only if its calls are open, */
    bool any_excess;     /* or are wrong even then. */
    dd_event last;       /* The call that the chain ends in, once it is found. */
} dd_open_calls;

static inline dd_open_calls dd_begin_open_calls(dd_task *task, const dd_profile *profile)
{
    return (dd_open_calls){
        .task = task, .root = dd_root(profile), .is_sum = dd_is_sum(&profile->header)};
}

/* Takes note of a CSD. Those whose counts fit in the ordinary way may be left out. */
void dd_note_if_open(dd_open_calls *open, const dd_event *call, const dd_counters *counters,
                     dd_counting counting);

/* Whether some CSDs do not fit, and one chain of open calls explains them all. It frees the notes.
 */
bool dd_find_open_chain(dd_open_calls *open);

#endif
