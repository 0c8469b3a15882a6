/* The path-based search for strong components, as Gabow describes it.
 *
 * Each PD that is entered is open, and at first heads a clique of its own. A call back to an open
 * PD joins all cliques since that one. When a head is left, its clique is complete, and its PDs are
 * closed. A call to a closed PD enters a clique that has been entered once already, so the rule on
 * entries needs no pass of its own.
 *
 * For example, a calls b, b calls c, and c calls b. The heads are a, b and c, until the last call
 * leaves a and b. Leaving c then closes nothing, and leaving b closes b and c. */
#include "data/cliques.h"

/* Until the search ends, `head` holds 0 for an unseen PD, the place of an open one counting from 1,
 * and for a closed one its head with these flags. */
#define CLOSED (UINT32_C(1) << 31)
#define UNENTERED (UINT32_C(1) << 30)

DD_INLINE void leave_to(dd_clique_search *s, uint32_t depth)
{
    while (s->head_count > 0 && s->heads[s->head_count - 1].depth > depth) {
        const uint32_t place = s->heads[--s->head_count].place;
        const uint32_t head = s->open[place].pd;
        for (uint32_t i = s->open_count; s->profile != NULL && i-- > place;) {
            uint32_t *state = &s->cliques.head[s->open[i].pd];
            *state = head | CLOSED | (*state & UNENTERED);
            if (s->finished != NULL) {
                dd_push_row(s->task, s->finished, s->open[i].pd);
            }
        }
        s->open_count = place;
    }
}

DD_INLINE void enter(dd_clique_search *s, const dd_event *event)
{
    s->heads[s->head_count++] = (dd_open_head){s->open_count, event->depth + 1};
    s->open[s->open_count++] = (dd_open_pd){event->callee, event->ps};
    if (s->profile != NULL) {
        const bool is_unentered = event->csd == 0 && event->callee != dd_root(s->profile);
        s->cliques.head[event->callee] = s->open_count | (is_unentered ? UNENTERED : 0);
    }
}

/* The place of an open PD counting from 1, or else CLOSED. */
static uint32_t search_open(const dd_clique_search *s, uint32_t pd)
{
    uint32_t low = 0;
    for (uint32_t high = s->open_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        low = s->open[middle].pd < pd ? middle + 1 : low;
        high = s->open[middle].pd < pd ? high : middle;
    }
    return low < s->open_count && s->open[low].pd == pd ? low + 1 : CLOSED;
}

static void enter_closed_clique(dd_clique_search *s, uint32_t csd, uint32_t state)
{
    uint32_t *of_head = s->profile != NULL ? &s->cliques.head[state & DD_MAX_RECORDS] : &state;
    if ((*of_head & UNENTERED) == 0) {
        dd_push_row(s->task, &s->cliques.further_calls, csd);
    }
    *of_head &= ~UNENTERED;
}

/* Returns the callee's PS, or 0. */
DD_INLINE uint32_t call_again(dd_clique_search *s, const dd_event *event)
{
    const uint32_t state =
        s->profile != NULL ? s->cliques.head[event->callee] : search_open(s, event->callee);
    const uint32_t place = state & DD_MAX_RECORDS;
    if (state >= CLOSED) {
        enter_closed_clique(s, event->csd, state);
    }
    if (state >= CLOSED || place == 0) {
        return event->ps;
    }
    while (s->heads[s->head_count - 1].place >= place) {
        s->head_count--;
    }
    return s->open[place - 1].ps;
}

/* The tables may still be growing, if the events are the walker's. */
static void make_room(dd_clique_search *s, size_t more)
{
    s->open = dd_grow(s->task, s->open, s->open_count + more, sizeof *s->open);
    s->heads = dd_grow(s->task, s->heads, s->head_count + more, sizeof *s->heads);
    if (s->profile != NULL) {
        const uint32_t rows = dd_last(s->profile, DD_PD) + 1;
        uint32_t *head = s->cliques.head = dd_grow(s->task, s->cliques.head, rows, sizeof *head);
        memset(head + s->head_rows, 0, (rows - s->head_rows) * sizeof *head);
        s->head_rows = rows;
    }
}

void dd_follow_cliques(dd_clique_search *search, const dd_event *events, size_t count,
                       uint32_t *pss)
{
    make_room(search, count);
    dd_clique_search s = *search; /* A copy can stay in registers. */
    for (size_t i = 0; i < count; i++) {
        leave_to(&s, events[i].depth);
        if (events[i].enters) {
            enter(&s, &events[i]);
        }
        pss[i] = events[i].enters ? events[i].ps : call_again(&s, &events[i]);
    }
    *search = s;
}

dd_cliques dd_end_clique_search(dd_clique_search *search)
{
    dd_clique_search *s = search;
    make_room(s, 0);
    leave_to(s, 0);
    for (uint32_t pd = 1; pd < s->head_rows; pd++) {
        if ((s->cliques.head[pd] & UNENTERED) != 0) {
            dd_push_row(s->task, &s->cliques.unentered, pd);
        }
        s->cliques.head[pd] &= DD_MAX_RECORDS;
    }
    dd_free(s->open);
    dd_free(s->heads);
    return s->cliques;
}

static void hear(void *context, const dd_event *events, size_t count)
{
    uint32_t pss[DD_BATCH];
    dd_follow_cliques(context, events, count, pss);
}

dd_cliques dd_find_cliques(dd_task *task, const dd_profile *profile, dd_rows *finished)
{
    dd_clique_search search = {.task = task, .profile = profile, .finished = finished};
    dd_walk_store(task, profile, 0, (dd_listener){hear, &search});
    return dd_end_clique_search(&search);
}

void dd_cliques_free(dd_cliques *cliques)
{
    dd_free(cliques->head);
    dd_free(cliques->further_calls.items);
    dd_free(cliques->unentered.items);
    *cliques = (dd_cliques){0};
}
