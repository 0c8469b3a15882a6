/* A profile in flat arrays. Each table is indexed by id, so its item 0 is unused. */
#ifndef DD_DATA_MODEL_H
#define DD_DATA_MODEL_H

#include "base/task.h"
#include "data/digraph.h"
#include "data/format.h"
#include "data/ports.h"
#include "deepdata/profile.h"

/* A run of items in one of the profile's pools. */
typedef struct {
    uint32_t first;
    uint32_t count;
} dd_run;

/* A PS. */
typedef struct {
    dd_label label;
    dd_bytes file;
    uint64_t line;
    uint8_t in_interface;
    dd_run sites;
    dd_run points;
} dd_proc;

/* A PD. */
typedef struct {
    uint32_t proc;
    dd_run slots;
    dd_run calls;
    dd_run counts;
} dd_node;

/* A CSD. */
typedef struct {
    uint32_t callee;
    uint32_t counters[DD_COUNTER_COUNT];
} dd_edge;

/* An edge in a slot. A node's calls are in slot order. */
typedef struct {
    uint32_t edge;
    uint32_t slot;
} dd_call;

/* A record's kind and id in one word. */
typedef uint32_t dd_ref;

struct dd_profile {
    dd_header header; /* Its sizes are those of the tables. */
    dd_proc *procs;
    dd_css *sites;
    dd_node *nodes;
    dd_edge *edges;

    /* The pools. */
    uint32_t *site_ids;
    dd_point *points;
    uint8_t *slots;
    dd_call *calls;
    uint32_t *counts; /* Coverage counts; read them with dd_count_at. */
    uint64_t *wide_counts;
    dd_ref *order; /* The records, in file order. */
    struct {
        uint32_t site_ids, points, slots, calls, counts, wide_counts, order;
    } used;
};

/* Marks a coverage count that is an index into `wide_counts`, so that the rest can be narrow. */
#define DD_WIDE_COUNT (UINT32_C(1) << 31)

static inline uint64_t dd_count_at(const dd_profile *profile, uint32_t index)
{
    const uint32_t count = profile->counts[index];
    return count < DD_WIDE_COUNT ? count : profile->wide_counts[count - DD_WIDE_COUNT];
}

static inline dd_ref dd_ref_to(dd_kind kind, uint32_t id)
{
    return id << 2 | (kind - 1U);
}

static inline dd_kind dd_ref_kind(dd_ref ref)
{
    return (dd_kind)((ref & 3) + 1);
}

static inline uint32_t dd_ref_id(dd_ref ref)
{
    return ref >> 2;
}

static inline uint32_t dd_run_end(dd_run run)
{
    return run.first + run.count;
}

/* The highest id of a kind. */
static inline uint32_t dd_last(const dd_profile *profile, dd_kind kind)
{
    return (uint32_t)profile->header.sizes[kind];
}

static inline dd_css *dd_site_of(const dd_profile *profile, const dd_proc *proc, uint32_t slot)
{
    return &profile->sites[profile->site_ids[proc->sites.first + slot]];
}

static inline dd_proc *dd_proc_of(const dd_profile *profile, uint32_t node)
{
    return &profile->procs[profile->nodes[node].proc];
}

/* The edge of one of the pool's calls. */
static inline dd_edge *dd_edge_of(const dd_profile *profile, uint32_t call)
{
    return &profile->edges[profile->calls[call].edge];
}

/* How the runtime counted one of the pool's calls, which `caller` makes. */
static inline dd_counting dd_counting_at(const dd_profile *profile, uint32_t caller, uint32_t call)
{
    const dd_edge *edge = dd_edge_of(profile, call);
    if (DD_LIKELY(dd_ports_fit(edge->counters, DD_COUNTED_ORDINARILY))) {
        return DD_COUNTED_ORDINARILY;
    }
    const uint32_t slot = profile->nodes[caller].slots.first + profile->calls[call].slot;
    return dd_counting_of(&dd_proc_of(profile, edge->callee)->label, profile->slots[slot]);
}

static inline uint32_t dd_root(const dd_profile *profile)
{
    return (uint32_t)profile->header.root;
}

/* A call site's file, whether or not it is spelled out. */
static inline dd_bytes dd_file_of(const dd_proc *proc, const dd_css *site)
{
    return site->file.size > 0 ? site->file : proc->file;
}

/* How many coverage counts each node of a procedure has. */
static inline uint32_t dd_counts_due(const dd_profile *profile, const dd_proc *proc)
{
    return dd_coverage_of(&profile->header) == DD_COVERAGE_BY_PD ? proc->points.count : 0;
}

/* Takes `count` more items of a pool, which the caller then grows to `*used`. */
static inline dd_run dd_take_run(dd_task *task, uint32_t *used, size_t count)
{
    const uint32_t first = *used;
    *used = dd_index32(task, (uint64_t)first + count);
    return (dd_run){first, (uint32_t)count};
}

/* The graph whose vertices are the node ids, 0 included, and whose arcs are the calls. */
dd_digraph dd_digraph_of(dd_task *task, const dd_profile *profile);

/* Lets a profile outlive its task. */
void dd_keep_profile(dd_profile *profile);

#endif
