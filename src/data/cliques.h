/* The cliques of a profile: the largest sets of PDs that all lead to each other. */
#ifndef DD_DATA_CLIQUES_H
#define DD_DATA_CLIQUES_H

#include "data/events.h"

/* A growing list of rows. */
typedef struct {
    uint32_t *items;
    uint32_t count;
} dd_rows;

static inline void dd_push_row(dd_task *task, dd_rows *rows, uint32_t row)
{
    rows->items = dd_grow(task, rows->items, (size_t)rows->count + 1, sizeof *rows->items);
    rows->items[rows->count++] = row;
}

/* In a valid profile both lists are empty, and a clique's head is the PD that its one call enters.
 */
typedef struct {
    uint32_t *head;        /* By PD: the member of its clique that the search came to first. */
    dd_rows further_calls; /* The CSDs that enter a clique which another CSD has entered. */
    dd_rows unentered;     /* The heads of the cliques that no CSD enters, the root's aside. */
} dd_cliques;

/* A PD is open from when it is entered until its clique is complete. */
typedef struct {
    uint32_t pd;
    uint32_t ps;
} dd_open_pd;

/* The first of some open PDs that all lead to each other. */
typedef struct {
    uint32_t place; /* Among the open PDs. */
    uint32_t depth;
} dd_open_head;

/* Finds the cliques from events. It starts as zeros, apart from the first three fields. */
typedef struct {
    dd_task *task;
    const dd_profile *profile; /* NULL if `head` is not wanted. The PDs' rows must then rise. */
    dd_rows *finished;         /* May be NULL. */
    dd_cliques cliques;
    uint32_t head_rows;
    dd_open_pd *open;
    dd_open_head *heads;
    uint32_t open_count;
    uint32_t head_count;
} dd_clique_search;

/* Gives each event of a batch its callee's PS, as far as that is known, in `pss`. */
void dd_follow_cliques(dd_clique_search *search, const dd_event *events, size_t count,
                       uint32_t *pss);
dd_cliques dd_end_clique_search(dd_clique_search *search);

/* Searches a stored profile from its root first. PDs without a PS are left out, and so are the CSDs
 * that lead to them. If `finished` is not NULL, it gets the PDs clique by clique, each clique after
 * those it calls, and each head after its other members. */
dd_cliques dd_find_cliques(dd_task *task, const dd_profile *profile, dd_rows *finished);

void dd_cliques_free(dd_cliques *cliques);

#endif
