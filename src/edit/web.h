/* A profile's nodes and procedures as one graph whose arcs are in order, but for ties: step 2 of
 * spec/canonical.md. A node's vertex is its id; the procedures' follow; the last is the top. */
#ifndef DD_EDIT_WEB_H
#define DD_EDIT_WEB_H

#include "edit/ranks.h"

/* An arc's place in a tie: a run of arcs that nothing has told apart, not all with one target. */
enum {
    DD_DECIDED,
    DD_TIE_START,
    DD_TIE_REST
};

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_ranks ranks;
    uint32_t top;
    uint32_t *first;  /* By vertex: the position of its first arc. */
    uint32_t *arcs;   /* By position. A call's arc is its index in the profile's pool. */
    uint8_t *tie;     /* By position. */
    uint32_t *target; /* By arc. */
    uint32_t *weight; /* By node, while building. It settles most ties that have much below them. */
    uint32_t *tied;   /* The vertices that have a tie. */
    size_t tied_count;
} dd_web;

dd_web dd_build_web(dd_task *task, const dd_profile *profile);
void dd_web_free(dd_web *web);

static inline uint32_t dd_target_at(const dd_web *web, uint32_t position)
{
    return web->target[web->arcs[position]];
}

/* The procedure of a vertex that is one; else 0. */
static inline uint32_t dd_proc_at(const dd_web *web, uint32_t vertex)
{
    const uint32_t nodes = dd_last(web->profile, DD_PD);
    return vertex > nodes && vertex != web->top ? vertex - nodes : 0;
}

/* The position of the first call of a node, which comes after any arc to its procedure. */
static inline uint32_t dd_first_call(const dd_web *web, uint32_t node)
{
    return web->first[node + 1] - web->profile->nodes[node].calls.count;
}

/* Sorts the arcs at the positions from `start` to `end`, and marks the ties that remain among
 * them. Returns whether there are any. */
bool dd_sort_arcs(dd_web *web, uint32_t start, uint32_t end,
                  int (*compare)(const void *, uint32_t, uint32_t), const void *context);

/* Numbers from 1 the vertices that decided arcs lead to from the top; the rest get 0. */
void dd_anchor(const dd_web *web, uint32_t *anchors);

/* ties.c: steps 3 and 4. Returns 0 once no order of the remaining ties can change the bytes, and
 * otherwise a vertex at a tie that could not be settled. */
uint32_t dd_settle_ties(dd_web *web);

/* swap.c: returns 0 if each tied arc can be exchanged with the next, else the target of one that
 * cannot. */
uint32_t dd_find_rigid_tie(const dd_web *web);

#endif
