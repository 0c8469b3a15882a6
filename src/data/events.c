#include "data/events.h"

typedef struct {
    uint32_t pd;
    uint32_t first_slot;
    dd_run entries; /* Those that are still to come. */
} frame;

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    unsigned odd;
    bool *is_entered; /* By PD. */
    frame *path;      /* The stack is explicit, since a profile can be a million calls deep. */
    dd_events events;
} store_walk;

/* Completes an event with its callee, and enters that if it is new. Returns the depth after it. */
DD_INLINE uint32_t reach(store_walk *w, dd_event *event)
{
    const dd_pd_row *row = &w->profile->pd[event->callee];
    event->ps = row->ps;
    event->shape = row->shape;
    event->enters = row->ps != 0 && !w->is_entered[event->callee];
    if (event->enters) {
        dd_tick(w->task, "walking", event->callee, dd_last(w->profile, DD_PD));
        w->is_entered[event->callee] = true;
        w->path = dd_grow(w->task, w->path, (size_t)event->depth + 1, sizeof *w->path);
        w->path[event->depth] =
            (frame){event->callee, w->profile->shapes[row->shape].kinds.first, row->entries};
    }
    return event->depth + event->enters;
}

DD_FLATTEN static void walk_from(store_walk *w, uint32_t start)
{
    const dd_profile *p = w->profile;
    dd_event *event = dd_add_event(&w->events);
    *event = (dd_event){.slot = DD_NO_SLOT, .callee = start};
    for (uint32_t depth = reach(w, event); depth > 0;) {
        frame *top = &w->path[depth - 1];
        if (top->entries.count == 0) {
            depth--;
            continue;
        }
        const dd_slot_entry entry = p->entries[top->entries.first++];
        top->entries.count--;
        event = dd_add_event(&w->events);
        *event = (dd_event){.csd = entry.csd,
                            .caller = top->pd,
                            .slot = top->first_slot + entry.slot,
                            .depth = depth,
                            .callee = p->callee[entry.csd],
                            .is_odd = w->odd != 0 && dd_is_marked(p, DD_CSD, entry.csd, w->odd)};
        depth = reach(w, event);
    }
}

void dd_walk_store(dd_task *task, const dd_profile *profile, unsigned odd, dd_listener listener)
{
    store_walk w = {.task = task, .profile = profile, .odd = odd, .events.listener = listener};
    w.is_entered = dd_alloc(task, (size_t)dd_last(profile, DD_PD) + 1, sizeof *w.is_entered);
    walk_from(&w, dd_root(profile));
    for (uint32_t pd = 1; pd <= dd_last(profile, DD_PD); pd++) {
        if (!w.is_entered[pd] && profile->pd[pd].ps != 0) {
            walk_from(&w, pd);
        }
    }
    dd_flush_events(&w.events);
    dd_free(w.is_entered);
    dd_free(w.path);
}
