/* Visiting each calling context of a profile once, cycles or not.
 *
 * Contexts that call each other form a clique, which one call enters, at its head. The walk sees a
 * tree: a head hangs below its caller, and the other members of a clique hang below the head. So
 * every cost lies in exactly one place, whatever the order of the file.
 *
 * Totals are those of Mercury's mdprof. A context's stack is that context, then the context that
 * made the call into its clique, then the one that called into that one's clique, and so on. */
#ifndef DEEPDATA_WALK_H
#define DEEPDATA_WALK_H

#include "profile.h"

/* The costs that callers inherit. */
typedef enum {
    DD_COST_QUANTA,
    DD_COST_CALL_SEQS,
    DD_COST_ALLOCS,
    DD_COST_WORDS,
    DD_METRIC_COUNT
} dd_metric;

typedef struct {
    uint64_t of[DD_METRIC_COUNT];
} dd_cost;

/* How often calls left by each port, or came back for another solution. */
typedef struct {
    uint64_t exits;
    uint64_t fails;
    uint64_t redos;
    uint64_t excps;
} dd_ports;

/* A calling context, which the file stores as a PD. */
typedef struct {
    uint32_t id;
    uint32_t proc; /* The id of its PS. */
    const dd_label *label;
    dd_bytes file;
    uint64_t line;
    uint32_t parent; /* In the tree; 0 for the root. */
    uint32_t depth;  /* The root's is 0. */
    uint32_t size;   /* The number of contexts in its subtree, itself included. */
    uint32_t head;   /* The head of its clique. */
    uint32_t clique_size;
    const uint32_t *clique_procs; /* For a head, the PS of each member of the clique. */
    uint64_t calls;
    uint64_t calls_made;
    dd_cost own;
    /* The own cost of each context that has it on its stack: its own, and the `clique_total` of
     * each head that it calls from outside that head's clique. */
    dd_cost total;
    /* The cost of its subtree, which is the one to prune by. For a head that is all in and below
     * the clique; for another member it equals `total`. */
    dd_cost clique_total;
    dd_ports ports; /* Summed over the calls to it. */
    DD_RESERVED(8, 8);
    /* The coverage points of its procedure. With dynamic coverage each `count` is this context's;
     * with static coverage it is the whole procedure's, and the same in each context. */
    const dd_point *points;
    size_t point_count;
} dd_context;

/* A call from one context to another, which the file stores as a CSD. */
typedef struct {
    uint32_t id;
    uint32_t callee; /* The id of a PD. */
    uint32_t callee_proc;
    uint32_t site_id;
    const dd_css *site;
    bool enters;  /* It leads to another clique. */
    bool wrapped; /* Its counters show signs of a wrap. */
    uint64_t calls;
    dd_cost
        cost; /* The callee's `clique_total` if `enters`; otherwise its own cost in this call. */
    dd_ports ports;
    DD_RESERVED(12, 10);
} dd_context_call;

typedef enum {
    DD_GO_ON,
    DD_SKIP, /* Leaves out the context's calls, all below it, and its `leave`. */
    DD_STOP, /* Ends the walk with DD_STOPPED. */
} dd_next;

/* For each context the walk calls `enter`, then `call` for each of its calls, then visits the
 * contexts below it, and then calls `leave`. `call` and `leave` may be NULL. What a callback is
 * given lives until it returns. */
typedef struct {
    dd_next (*enter)(void *context, const dd_context *entered);
    void (*call)(void *context, const dd_context *caller, const dd_context_call *call);
    void (*leave)(void *context, uint32_t id);
    void *context;
} dd_walker;

DD_API dd_status dd_walk(const dd_profile *profile, const dd_walker *walker,
                         const dd_options *options);

/* "quanta", "call_seqs", "allocs" or "words". */
DD_API const char *dd_metric_name(dd_metric metric);

#endif
