/* The cliques of a profile: the largest sets of PDs that all lead to each other. */
#ifndef DD_DATA_CLIQUES_H
#define DD_DATA_CLIQUES_H

#include "data/model.h"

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

/* Searches from `root` first. PDs without a PS are left out, and so are the CSDs that lead to them.
 * If `finished` is not NULL, it gets the PDs clique by clique, each clique after those it calls,
 * and each head after its other members. */
dd_cliques dd_find_cliques(dd_task *task, const dd_profile *profile, uint32_t root,
                           dd_rows *finished);

#endif
