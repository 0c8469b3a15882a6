/* A profile's graph as a series of calls, in depth-first order. There are two sources: the walker
 * (read/walker.h) gives the calls of a file as it is read, and dd_walk_store gives those of any
 * stored profile. Whatever consumes them is the same for both.
 *
 * For example, main calls f, which calls itself, and then main calls g. The events are: enter main
 * from depth 0; call and enter f from depth 1; call f from depth 2; call and enter g from depth 1.
 * That last depth says that f has been left. */
#ifndef DD_DATA_EVENTS_H
#define DD_DATA_EVENTS_H

#include "data/model.h"

#define DD_NO_SLOT UINT32_MAX

/* The records are given by their rows. */
typedef struct {
    uint32_t csd;    /* 0 where a context is entered by no call, as the root is. */
    uint32_t caller; /* 0 if it is not known. */
    uint32_t slot;   /* Its place in the profile's `kinds`, or DD_NO_SLOT. */
    uint32_t depth;  /* The caller's. Every deeper context has been left. */
    uint32_t callee;
    uint32_t ps;    /* The callee's. The walker knows it only when it enters that. */
    uint32_t shape; /* Likewise. */
    bool enters;    /* The callee is new, and its calls come next. */
    bool is_odd;    /* The counters may break a rule, or need the callee's name to excuse them. */
} dd_event;

typedef struct {
    void (*hear)(void *context, const dd_event *events, size_t count);
    void *context;
} dd_listener;

/* Events are passed on in batches, so that the source and the listener each have a tight loop. */
enum {
    DD_BATCH = 256
};

typedef struct {
    dd_listener listener; /* Its `hear` is NULL if nobody listens. */
    size_t count;
    dd_event items[DD_BATCH];
} dd_events;

static inline void dd_flush_events(dd_events *events)
{
    if (events->listener.hear != NULL) {
        events->listener.hear(events->listener.context, events->items, events->count);
    }
    events->count = 0;
}

/* The event can be filled in until the next one is added. */
DD_INLINE dd_event *dd_add_event(dd_events *events)
{
    if (!DD_LIKELY(events->count < DD_BATCH)) {
        dd_flush_events(events);
    }
    return &events->items[events->count++];
}

/* Starts at the root, and then at each PD that it has not reached. A PD without a PS is not
 * entered. A call is odd if its CSD has any of the marks `odd`. */
void dd_walk_store(dd_task *task, const dd_profile *profile, unsigned odd, dd_listener listener);

#endif
