/* Tarjan's algorithm, with an explicit stack since a profile can be a million calls deep.
 *
 * A PD is open from when the search comes to it until its clique is complete. A call to an open PD
 * stays within a clique. A call to a closed PD enters a clique that is complete, which the search
 * has already entered once, so the rule on entries needs no pass of its own. */
#include "data/cliques.h"

/* Until the search ends, `head` holds 0 for an unseen PD, the place in `open` of an open one,
 * counting from 1, and for a closed one its head with these flags. */
#define CLOSED (UINT32_C(1) << 31)
#define UNENTERED (UINT32_C(1) << 30)

typedef struct {
    uint32_t place; /* In `open`. */
    uint32_t low;   /* The lowest place of an open PD that it is known to lead to. */
    uint32_t next_entry;
    uint32_t end;
} frame;

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_cliques cliques;
    dd_rows open;
    dd_rows *finished;
    frame *path;
    size_t depth;
} search;

DD_INLINE frame open_pd(search *s, uint32_t pd)
{
    const dd_run entries = s->profile->pd[pd].entries;
    dd_tick(s->task, "finding cliques", pd, dd_last(s->profile, DD_PD));
    dd_push_row(s->task, &s->open, pd);
    s->cliques.head[pd] = s->open.count;
    return (frame){s->open.count, s->open.count, entries.first, dd_run_end(entries)};
}

DD_INLINE void close_clique(search *s, uint32_t place)
{
    const uint32_t head = s->open.items[place - 1];
    while (s->open.count >= place) {
        const uint32_t member = s->open.items[--s->open.count];
        s->cliques.head[member] = head | CLOSED;
        if (s->finished != NULL) {
            dd_push_row(s->task, s->finished, member);
        }
    }
}

static void enter_closed_clique(search *s, uint32_t csd, uint32_t closed)
{
    uint32_t *of_head = &s->cliques.head[closed & DD_MAX_RECORDS];
    if ((*of_head & UNENTERED) == 0) {
        dd_push_row(s->task, &s->cliques.further_calls, csd);
    }
    *of_head &= ~UNENTERED;
}

DD_FLATTEN static void search_from(search *s, uint32_t start)
{
    const dd_profile *p = s->profile;
    for (frame top = open_pd(s, start);;) {
        if (top.next_entry < top.end) {
            const uint32_t csd = p->entries[top.next_entry++].csd;
            const uint32_t state = s->cliques.head[p->callee[csd]];
            if (state == 0 && p->pd[p->callee[csd]].ps != 0) {
                s->path = dd_grow(s->task, s->path, s->depth + 1, sizeof *s->path);
                s->path[s->depth++] = top;
                top = open_pd(s, p->callee[csd]);
            } else if (state >= CLOSED) {
                enter_closed_clique(s, csd, state);
            } else if (state != 0) {
                top.low = state < top.low ? state : top.low;
            }
            continue;
        }
        if (top.low == top.place) {
            close_clique(s, top.place);
        }
        if (s->depth == 0) {
            return;
        }
        const uint32_t low = top.low;
        top = s->path[--s->depth];
        top.low = low < top.low ? low : top.low;
    }
}

dd_cliques dd_find_cliques(dd_task *task, const dd_profile *profile, uint32_t root,
                           dd_rows *finished)
{
    search s = {.task = task, .profile = profile, .finished = finished};
    uint32_t *head = dd_alloc(task, (size_t)dd_last(profile, DD_PD) + 1, sizeof *head);
    s.cliques.head = head;
    search_from(&s, root);
    for (uint32_t pd = 1; pd <= dd_last(profile, DD_PD); pd++) {
        if (head[pd] == 0 && profile->pd[pd].ps != 0) {
            search_from(&s, pd);
            head[pd] |= UNENTERED;
        }
    }
    for (uint32_t pd = 1; pd <= dd_last(profile, DD_PD); pd++) {
        if ((head[pd] & UNENTERED) != 0) {
            dd_push_row(task, &s.cliques.unentered, pd);
        }
        head[pd] &= DD_MAX_RECORDS;
    }
    dd_free(s.open.items);
    dd_free(s.path);
    return s.cliques;
}
