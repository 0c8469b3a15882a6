#include "check/evidence.h"

#include <stdlib.h>

#include "base/bytes.h"

/* In place of a slot's callee, this says that two examples are kept. */
#define DISPUTED UINT32_MAX

DD_COLD static void add_call(dd_task *task, dd_calls_seen *calls, const dd_event *event,
                             uint32_t ps)
{
    calls->items = dd_grow(task, calls->items, (size_t)calls->count + 1, sizeof *calls->items);
    calls->items[calls->count] = *event;
    calls->items[calls->count++].ps = ps;
}

static uint32_t *lengthened(dd_task *task, uint32_t *array, uint32_t *length, uint32_t wanted)
{
    array = dd_grow(task, array, wanted, sizeof *array);
    memset(array + *length, 0, (wanted - *length) * sizeof *array);
    *length = wanted;
    return array;
}

static void make_room(dd_evidence *e)
{
    e->first_pd = lengthened(e->task, e->first_pd, &e->shapes, e->profile->used.shapes);
    e->callee = lengthened(e->task, e->callee, &e->slots, e->profile->used.kinds);
}

DD_INLINE void note_call(dd_evidence *e, const dd_event *event, uint32_t ps)
{
    const uint32_t slot = event->slot;
    if (slot < e->slots && !DD_LIKELY(e->callee[slot] == ps) &&
        e->profile->kinds[slot] == DD_NORMAL && ps != 0 && e->callee[slot] != DISPUTED) {
        e->callee[slot] = e->callee[slot] == 0 ? ps : DISPUTED;
        add_call(e->task, &e->examples, event, ps);
    }
    if (!DD_LIKELY(!event->is_odd)) {
        add_call(e->task, &e->odd, event, ps);
    }
}

static void hear(void *context, const dd_event *events, size_t count)
{
    dd_evidence *e = context;
    const uint32_t root = dd_root(e->profile);
    uint32_t pss[DD_BATCH];
    make_room(e);
    dd_follow_cliques(&e->search, events, count, pss);
    for (size_t i = 0; i < count; i++) {
        const dd_event *event = &events[i];
        if (event->enters && !DD_LIKELY(e->first_pd[event->shape] != 0)) {
            e->first_pd[event->shape] = event->callee;
        }
        if (!DD_LIKELY(event->callee != root) && event->csd != 0) {
            add_call(e->task, &e->to_root, event, pss[i]);
        } else if (!DD_LIKELY(event->callee != root) && event->enters) {
            e->root_shape = event->shape;
        }
        note_call(e, event, pss[i]);
    }
}

dd_listener dd_begin_evidence(dd_evidence *evidence, dd_task *task, const dd_profile *profile,
                              bool with_heads)
{
    *evidence = (dd_evidence){.task = task,
                              .profile = profile,
                              .search = {.task = task, .profile = with_heads ? profile : NULL}};
    return (dd_listener){hear, evidence};
}

static int compare_csds(const void *a, const void *b)
{
    return dd_compare_numbers(((const dd_event *)a)->csd, ((const dd_event *)b)->csd);
}

void dd_end_evidence(dd_evidence *evidence)
{
    dd_evidence *e = evidence;
    make_room(e);
    e->cliques = dd_end_clique_search(&e->search);
    e->search = (dd_clique_search){0};
    if (e->odd.count > 0) {
        qsort(e->odd.items, e->odd.count, sizeof *e->odd.items, compare_csds);
    }
}

const dd_event *dd_odd_call(const dd_evidence *evidence, uint32_t csd)
{
    const dd_calls_seen odd = evidence->odd;
    return odd.count > 0 ? bsearch(&(dd_event){.csd = csd}, odd.items, odd.count, sizeof *odd.items,
                                   compare_csds)
                         : NULL;
}

void dd_evidence_free(dd_evidence *evidence)
{
    dd_evidence *e = evidence;
    void *const arrays[] = {e->first_pd,  e->callee,      e->examples.items, e->to_root.items,
                            e->odd.items, e->search.open, e->search.heads};
    for (size_t i = 0; i < DD_COUNT_OF(arrays); i++) {
        dd_free(arrays[i]);
    }
    dd_cliques_free(&e->search.cliques);
    dd_cliques_free(&e->cliques);
    *e = (dd_evidence){0};
}
