/* Learns where the orphans belong: the records whose callers were lost. The walker knows which
 * calls were still to come when an orphan turns up.
 *
 * For example, main lists CSDs 5, 6 and 7. A gap begins below CSD 5, some orphans follow it, and
 * then comes CSD 7. So CSD 6 was in the gap, and the orphans were below it: depth first, all that
 * is below CSD 5 comes before CSD 6. They therefore belong below main, through the slot of CSD 6.
 */
#include "repair/order.h"

typedef struct {
    dd_salvage *salvage;
    const dd_profile *profile;
    dd_order_walker walker;    /* While a group is open, no call from before its gap is due. */
    uint32_t group;            /* The open group, or 0. */
    uint32_t newest_group;     /* The same, until the first PD after its gap comes. */
    dd_orphan_group open_call; /* The last CSD, if its callee is lost, as the place for a group. */
    uint64_t last_pd;          /* Its id. */
    uint32_t *path;  /* By depth: the PDs above the record in hand, with 0 for lost ones. */
    uint32_t depth;  /* That of the last call's caller. The root's is 1. */
    uint32_t lowest; /* The least depth of a caller since the first loss. */
} grouper;

static void go_to_depth(grouper *g, uint32_t depth)
{
    g->depth = depth;
    g->lowest = g->lowest != UINT32_MAX && depth < g->lowest ? depth : g->lowest;
}

static void go_down_to(grouper *g, uint32_t pd)
{
    g->path = dd_grow(g->salvage->task, g->path, (size_t)g->depth + 2, sizeof *g->path);
    g->path[++g->depth] = pd;
}

/* Notes that calls were lost below the last call's caller. */
static void note_loss(grouper *g)
{
    g->lowest = g->depth < g->lowest ? g->depth : g->lowest;
    while (g->lowest > 0 && g->path[g->lowest] == 0) {
        g->lowest--;
    }
    g->salvage->above_losses = g->lowest > 0 ? g->path[g->lowest] : 0;
}

/* Passes the call that is due, and returns it as the place for a group. */
static dd_orphan_group pass_due_call(grouper *g)
{
    const dd_frame frame = *dd_due_frame(&g->walker);
    const dd_slot_entry entry = *dd_due_entry(g->profile, &frame);
    dd_advance_csd(&g->walker, frame.csds.next, 0);
    go_to_depth(g, frame.depth);
    if (!dd_is_defined(g->profile, DD_CSD, entry.csd)) {
        note_loss(g);
    }
    return (dd_orphan_group){.ancestor = frame.pd, .slot = entry.slot};
}

/* Passes all that was due until just `count` frames are left, and closes the groups above them. */
static void unwind_to(grouper *g, size_t count)
{
    dd_order_walker *w = &g->walker;
    while (w->count > count || (g->group != 0 && w->floor == count)) {
        if (w->count > w->floor) {
            pass_due_call(g);
        } else {
            g->group = g->salvage->groups[g->group].outer;
            w->floor = g->salvage->groups[g->group].floor;
        }
    }
}

static bool due_call_is_lost(const grouper *g)
{
    const dd_frame *frame = dd_due_frame(&g->walker);
    return frame != NULL &&
           !dd_is_defined(g->profile, DD_CSD, dd_due_entry(g->profile, frame)->csd);
}

static uint32_t add_group(dd_salvage *s, dd_orphan_group group)
{
    s->groups = dd_grow(s->task, s->groups, (size_t)s->group_count + 1, sizeof *s->groups);
    group.ancestor = s->shuffled ? 0 : group.ancestor;
    group.call_is_known &= !s->shuffled;
    group.lost_pds = UINT64_MAX;
    s->groups[s->group_count] = group;
    return s->group_count++;
}

/* The orphans after a gap were below the last call that began in it. If the file has other gaps
 * too, the last missing call may have been in one of those, and only its caller is sure to be
 * above. */
static void open_group(grouper *g)
{
    dd_salvage *s = g->salvage;
    dd_orphan_group group = g->open_call;
    uint32_t candidates = group.ancestor != 0;
    for (; due_call_is_lost(g); candidates++) {
        group = pass_due_call(g);
    }
    const dd_frame *due = dd_due_frame(&g->walker);
    if (due == NULL && g->group != 0) { /* The gap may have held any of the open group's own PDs. */
        s->groups[g->group].lost_pds = UINT64_MAX;
        g->newest_group = 0;
        return;
    }
    if (candidates == 0) {
        group.ancestor = due != NULL ? due->pd : 0;
        go_to_depth(g, due != NULL ? due->depth : 0);
        note_loss(g);
    }
    group.call_is_known = candidates == 1 || (candidates > 1 && s->breaks == 1);
    group.outer = g->group;
    group.floor = g->walker.floor = g->walker.count;
    go_down_to(g, 0);
    group.depth = g->depth;
    g->group = g->newest_group = add_group(s, group);
}

/* A PD that is pieced together lacks calls of both pieces. They come when no call is missing, so
 * they join the group of the file's one gap, or else that of which nothing is known. */
static uint32_t group_of_torn_pd(const dd_salvage *s)
{
    const uint32_t group = s->breaks == 1 ? s->group_count - 1 : 0;
    s->groups[group].lost_pds = UINT64_MAX;
    s->groups[group].call_is_known = false;
    return group;
}

static void add_orphan(grouper *g, dd_kind kind, uint32_t row)
{
    dd_salvage *s = g->salvage;
    if (g->open_call.ancestor != 0 || due_call_is_lost(g) ||
        dd_is_marked(g->profile, kind, row, DD_AFTER_BREAK)) {
        open_group(g);
    }
    const bool is_in_group = g->group != 0 && dd_due_frame(&g->walker) == NULL;
    go_to_depth(g, is_in_group ? s->groups[g->group].depth : g->depth);
    dd_push_row(s->task, &s->groups[is_in_group ? g->group : group_of_torn_pd(s)].members,
                dd_ref_to(kind, row));
}

static bool is_due(const grouper *g, uint32_t csd)
{
    const dd_frame *frame = dd_due_frame(&g->walker);
    return frame != NULL && dd_due_entry(g->profile, frame)->csd == csd;
}

static void pass_csd(grouper *g, uint32_t csd)
{
    const dd_reading *reading = g->salvage->reading;
    const dd_profile *p = g->profile;
    const uint64_t id = dd_id_of(reading, DD_CSD, csd);
    const dd_frame *frame = is_due(g, csd) ? NULL : dd_frame_of(&g->walker, id);
    if (frame != NULL) {
        unwind_to(g, (size_t)(frame - g->walker.frames) + 1);
        while (frame->csds.next < id) {
            pass_due_call(g);
        }
    }
    uint32_t caller = 0;
    if (frame != NULL || is_due(g, csd)) {
        caller = pass_due_call(g).ancestor;
    } else {
        add_orphan(g, DD_CSD, csd);
    }
    const uint32_t callee = p->callee[csd];
    g->open_call = (dd_orphan_group){0};
    if (caller != 0 && !dd_is_defined(p, DD_PD, callee) &&
        (callee == 0 || dd_id_of(reading, DD_PD, callee) > g->last_pd)) {
        g->open_call = (dd_orphan_group){.ancestor = caller, .csd = csd};
        note_loss(g);
    }
}

static void pass_pd(grouper *g, uint32_t pd, uint32_t position)
{
    const uint64_t id = dd_id_of(g->salvage->reading, DD_PD, pd);
    if (!dd_is_marked(g->profile, DD_PD, pd, DD_HAS_FIRST_CALL) && pd != dd_root(g->profile)) {
        add_orphan(g, DD_PD, pd);
    }
    if (g->newest_group != 0) {
        g->salvage->groups[g->newest_group].lost_pds = id - g->last_pd - 1;
    }
    g->newest_group = 0;
    g->last_pd = id;
    g->open_call = (dd_orphan_group){0};
    go_down_to(g, pd);
    dd_frame *frame = dd_walk_into(g->salvage, &g->walker, position, id);
    if (frame != NULL) {
        frame->depth = g->depth;
    }
}

DD_FLATTEN void dd_find_orphans(dd_salvage *s)
{
    const dd_profile *p = s->profile;
    grouper g = {
        .salvage = s, .profile = p, .walker = dd_walker_at_start(s->task), .lowest = UINT32_MAX};
    g.path = dd_alloc(s->task, 1, sizeof *g.path);
    add_group(s, (dd_orphan_group){0}); /* Group 0 is for orphans of which nothing is known. */
    for (uint32_t i = 0; s->reading->ordered && i < p->used.order; i++) {
        const dd_kind kind = dd_ref_kind(p->order[i]);
        const uint32_t row = dd_ref_row(p->order[i]);
        if (kind == DD_CSD && dd_is_defined(p, DD_CSD, row)) {
            pass_csd(&g, row);
        } else if (kind == DD_PD && dd_is_defined(p, DD_PD, row)) {
            pass_pd(&g, row, i);
        }
        dd_tick(s->task, "repairing", i, p->used.order);
    }
    unwind_to(&g, 0);
    s->above_losses = s->shuffled ? 0 : s->above_losses;
    dd_free(g.walker.frames);
    dd_free(g.path);
}
