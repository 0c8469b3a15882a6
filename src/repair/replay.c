/* Goes through the surviving CSDs and PDs as the runtime wrote them, depth first, to learn where
 * the orphans belong: the records whose callers were lost.
 *
 * A stack holds the PDs above the record in hand, each with the calls that it still has to come.
 * For example, main lists CSDs 5, 6 and 7. A gap begins below CSD 5, some orphans follow it, and
 * then comes CSD 7. So CSD 6 was in the gap, and the orphans were below it: depth first, all that
 * is below CSD 5 comes before CSD 6. They therefore belong below main, through the slot of CSD 6.
 */
#include "repair/salvage.h"

enum {
    LISTED = DD_STEP_MARK,
    LISTED_TWICE = DD_STEP_MARK << 1,
    PENDING = DD_STEP_MARK << 2, /* The PD that lists this CSD is on the stack. */
    PASSED = DD_STEP_MARK << 3,
    HAS_RIVAL = DD_STEP_MARK << 4, /* A later record has this CSD's id. */
};

typedef struct {
    uint32_t pd; /* 0 if the frame stands for the lost PDs of a group. */
    uint32_t group;
    dd_run entries; /* Those that are still to come. */
} frame;

typedef struct {
    dd_salvage *salvage;
    const dd_profile *profile;
    frame *stack;
    uint32_t depth;
    dd_orphan_group open_call; /* The last CSD, if its callee is lost, as the place for a group. */
    uint64_t last_pd;          /* Its id. */
    uint32_t newest_group;     /* Counting from 1, until the first PD after its gap comes. */
    bool any_loss;
    uint32_t lowest; /* The least depth since the first loss. */
} replay;

static frame *top(const replay *r)
{
    return &r->stack[r->depth - 1];
}

static void push(replay *r, frame f)
{
    r->stack = dd_grow(r->salvage->task, r->stack, (size_t)r->depth + 1, sizeof *r->stack);
    r->stack[r->depth++] = f;
}

static void pop(replay *r)
{
    r->depth--;
    r->lowest = r->depth < r->lowest ? r->depth : r->lowest;
}

/* Notes that calls were lost below the top of the stack. */
static void note_loss(replay *r)
{
    r->lowest = r->any_loss && r->lowest < r->depth ? r->lowest : r->depth;
    r->any_loss = true;
    while (r->lowest > 0 && r->stack[r->lowest - 1].pd == 0) {
        r->lowest--;
    }
    r->salvage->above_losses = r->lowest > 0 ? r->stack[r->lowest - 1].pd : 0;
}

/* The next call of the innermost PD that has one, or NULL if a group's frame is in the way. */
static dd_slot_entry *due_entry(replay *r)
{
    for (; r->depth > 0 && top(r)->pd != 0; pop(r)) {
        if (top(r)->entries.count > 0) {
            return &r->profile->entries[top(r)->entries.first];
        }
    }
    return NULL;
}

/* Whether the CSD that an entry names cannot be the one that came there. */
static bool is_lost(const dd_profile *p, const dd_slot_entry *due)
{
    return (p->marks[DD_CSD][due->csd] & (DD_DEFINED | PASSED | LISTED_TWICE)) != DD_DEFINED;
}

static void pass_entry(replay *r)
{
    dd_run *entries = &top(r)->entries;
    const uint32_t csd = r->profile->entries[entries->first++].csd;
    entries->count--;
    r->profile->marks[DD_CSD][csd] &= (uint16_t)~PENDING;
    if (!dd_is_defined(r->profile, DD_CSD, csd)) {
        note_loss(r);
    }
}

/* A CSD that two PDs list is taken from the one in which it does not come when it is due. */
static void skip_entry(replay *r, dd_slot_entry *due)
{
    pass_entry(r);
    if (!r->salvage->shuffled && dd_is_marked(r->profile, DD_CSD, due->csd, LISTED_TWICE)) {
        r->profile->marks[DD_CSD][due->csd] &= (uint16_t)~LISTED_TWICE;
        due->csd = 0;
    }
}

/* Passes all that was due up to a CSD, or all that is left if `csd` is 0. */
static void unwind_to(replay *r, uint32_t csd)
{
    while (r->depth > 0) {
        dd_slot_entry *due = due_entry(r);
        if (due != NULL && csd != 0 && due->csd == csd) {
            pass_entry(r);
            return;
        }
        if (due != NULL) {
            skip_entry(r, due);
        } else if (r->depth > 0) {
            pop(r);
        }
    }
}

static uint32_t add_group(replay *r, dd_orphan_group group)
{
    dd_salvage *s = r->salvage;
    s->groups = dd_grow(s->task, s->groups, (size_t)s->group_count + 1, sizeof *s->groups);
    s->groups[s->group_count] = s->shuffled ? (dd_orphan_group){0} : group;
    s->groups[s->group_count].lost_pds = UINT64_MAX;
    return s->group_count++;
}

/* The orphans after a gap were below the last call that began in it. If the file has other gaps
 * too, the last missing call may have been in one of those, and only its caller is sure to be
 * above. */
static uint32_t open_group(replay *r)
{
    dd_orphan_group group = r->open_call;
    uint32_t candidates = group.ancestor != 0;
    bool slot_is_taken = false; /* The CSD of that slot stands elsewhere in the file. */
    dd_slot_entry *due = NULL;
    while ((due = due_entry(r)) != NULL && is_lost(r->profile, due)) {
        group = (dd_orphan_group){.ancestor = top(r)->pd, .slot = due->slot};
        candidates++;
        note_loss(r);
        skip_entry(r, due);
        slot_is_taken = dd_is_defined(r->profile, DD_CSD, due->csd);
    }
    if (due == NULL && r->depth > 0) {
        r->salvage->groups[top(r)->group].lost_pds = UINT64_MAX;
        r->newest_group = 0;
        note_loss(r);
        return top(r)->group;
    }
    group.ancestor = candidates == 0 && due != NULL ? top(r)->pd : group.ancestor;
    group.call_is_known =
        !slot_is_taken && (candidates == 1 || (candidates > 1 && r->salvage->breaks == 1));
    push(r, (frame){.group = add_group(r, group)});
    r->newest_group = r->salvage->group_count;
    if (candidates == 0 && r->depth == 1) {
        note_loss(r);
    }
    return top(r)->group;
}

/* A PD that is pieced together lacks calls of both pieces. They come when its group seems to be
 * over. */
static uint32_t group_of_torn_pd(const replay *r)
{
    const dd_salvage *s = r->salvage;
    const uint32_t group = s->breaks == 1 ? s->group_count - 1 : 0;
    s->groups[group].lost_pds = UINT64_MAX;
    s->groups[group].call_is_known = false;
    return group;
}

static void add_orphan(replay *r, dd_kind kind, uint32_t row)
{
    dd_salvage *s = r->salvage;
    const bool after_loss =
        dd_is_marked(r->profile, kind, row, DD_AFTER_BREAK) || r->open_call.ancestor != 0;
    const dd_slot_entry *due = due_entry(r);
    const bool in_group = due == NULL && r->depth > 0;
    const bool due_is_lost = due != NULL && is_lost(r->profile, due);
    const uint32_t group = after_loss || due_is_lost ? open_group(r)
                           : in_group                ? top(r)->group
                                                     : group_of_torn_pd(r);
    dd_push_row(s->task, &s->groups[group].members, dd_ref_to(kind, row));
}

/* The calls of a lost PD have consecutive ids that nothing lists, which a damaged id seldom has. */
static bool has_unlisted_neighbour(const replay *r, uint32_t csd)
{
    const dd_ids *ids = &r->salvage->reading->ids[DD_CSD];
    const uint16_t *marks = r->profile->marks[DD_CSD];
    const uint64_t id = dd_id_in_row(ids, csd);
    return (marks[dd_find_row(ids, id - 1)] & (DD_DEFINED | LISTED)) == DD_DEFINED ||
           (marks[dd_find_row(ids, id + 1)] & (DD_DEFINED | LISTED)) == DD_DEFINED;
}

/* A CSD that stands just where another is due is that call, if the other cannot be. */
static bool takes_place_of(const replay *r, uint32_t csd, uint32_t due)
{
    const dd_profile *p = r->profile;
    const dd_reading *reading = r->salvage->reading;
    const bool may_follow_loss =
        dd_is_marked(p, DD_CSD, csd, DD_AFTER_BREAK) || r->open_call.ancestor != 0;
    if (r->salvage->shuffled || (may_follow_loss && !dd_is_marked(p, DD_CSD, csd, HAS_RIVAL))) {
        return false;
    }
    if (dd_id_of(reading, DD_CSD, due) == dd_id_of(reading, DD_CSD, csd)) {
        return true;
    }
    if (dd_is_defined(p, DD_CSD, due)) {
        return dd_is_marked(p, DD_CSD, due, PASSED | LISTED_TWICE) &&
               !dd_is_marked(p, DD_CSD, csd, LISTED);
    }
    return dd_is_marked(p, DD_CSD, csd, HAS_RIVAL) ||
           (!dd_is_marked(p, DD_CSD, csd, PENDING) &&
            (dd_has_every_csd(reading) || !has_unlisted_neighbour(r, csd)));
}

/* A repeated block holds the due CSD twice, and damage can give one copy another id. */
static bool is_misnumbered_copy(const dd_profile *p, uint32_t csd, uint32_t due)
{
    if ((p->marks[DD_CSD][csd] & (LISTED | DD_SPARE | DD_AFTER_BREAK)) != 0 ||
        (p->marks[DD_CSD][due] & (DD_DEFINED | PASSED | LISTED_TWICE)) != DD_DEFINED) {
        return false;
    }
    const dd_counters a = dd_counters_of(p, csd);
    const dd_counters b = dd_counters_of(p, due);
    return p->callee[csd] == p->callee[due] && memcmp(&a, &b, sizeof a) == 0;
}

static void pass_csd(replay *r, uint32_t csd)
{
    const dd_profile *p = r->profile;
    dd_slot_entry *due = due_entry(r);
    if (due != NULL && is_misnumbered_copy(p, csd, due->csd)) {
        dd_note_fix(r->salvage, FIX_SECOND_CSD, DD_CSD, csd);
        dd_clear_row(r->salvage->profile, DD_CSD, csd);
        unwind_to(r, due->csd);
        return;
    }
    if (due != NULL && due->csd != csd && takes_place_of(r, csd, due->csd)) {
        p->marks[DD_CSD][due->csd] &= (uint16_t)~PENDING;
        p->marks[DD_CSD][due->csd] |= dd_is_marked(p, DD_CSD, due->csd, HAS_RIVAL) ? DD_SPARE : 0;
        due->csd = csd;
        dd_note_fix(r->salvage, FIX_BY_POSITION, DD_CSD, csd);
        dd_doubt_counters(r->salvage, csd);
    }
    const bool is_on_stack =
        (due != NULL && due->csd == csd) || dd_is_marked(p, DD_CSD, csd, PENDING);
    if (is_on_stack) {
        unwind_to(r, csd);
    } else if (!dd_is_marked(p, DD_CSD, csd, LISTED)) {
        add_orphan(r, DD_CSD, csd);
    }
    p->marks[DD_CSD][csd] |= PASSED;
    r->open_call = (dd_orphan_group){0};
    const uint32_t callee = p->callee[csd];
    if (is_on_stack && r->depth > 0 && !dd_is_defined(p, DD_PD, callee) &&
        (callee == 0 || dd_id_of(r->salvage->reading, DD_PD, callee) > r->last_pd)) {
        r->open_call = (dd_orphan_group){.ancestor = top(r)->pd, .csd = csd};
        note_loss(r);
    }
}

static void pass_pd(replay *r, uint32_t pd)
{
    const dd_profile *p = r->profile;
    const uint64_t id = dd_id_of(r->salvage->reading, DD_PD, pd);
    if (!dd_is_marked(p, DD_PD, pd, DD_HAS_FIRST_CALL) && pd != dd_root(p)) {
        add_orphan(r, DD_PD, pd);
    }
    if (r->newest_group != 0) {
        r->salvage->groups[r->newest_group - 1].lost_pds = id - r->last_pd - 1;
    }
    r->newest_group = 0;
    r->last_pd = id;
    r->open_call = (dd_orphan_group){0};
    for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
        p->marks[DD_CSD][p->entries[i].csd] |= PENDING;
    }
    push(r, (frame){pd, 0, p->pd[pd].entries});
}

DD_FLATTEN void dd_find_orphans(dd_salvage *s)
{
    const dd_profile *p = s->profile;
    replay r = {.salvage = s, .profile = p};
    add_group(&r, (dd_orphan_group){0}); /* Group 0 is for orphans of which nothing is known. */
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            uint16_t *marks = &p->marks[DD_CSD][p->entries[i].csd];
            *marks |= (*marks & LISTED) != 0 ? LISTED_TWICE : LISTED;
        }
    }
    for (size_t i = 0; i < s->reading->spares.count; i++) {
        const dd_ref ref = s->reading->spares.items[i].ref;
        if (dd_ref_kind(ref) == DD_CSD && dd_is_defined(p, DD_CSD, dd_ref_row(ref))) {
            p->marks[DD_CSD][dd_first_with_id_of(s->reading, DD_CSD, dd_ref_row(ref))] |= HAS_RIVAL;
        }
    }
    for (uint32_t i = 0; s->reading->ordered && i < p->used.order; i++) {
        const dd_kind kind = dd_ref_kind(p->order[i]);
        const uint32_t row = dd_ref_row(p->order[i]);
        if (kind == DD_CSD && dd_is_defined(p, DD_CSD, row)) {
            pass_csd(&r, row);
        } else if (kind == DD_PD && dd_is_defined(p, DD_PD, row)) {
            pass_pd(&r, row);
        }
        dd_tick(s->task, "repairing", i, p->used.order);
    }
    unwind_to(&r, 0);
    s->above_losses = s->shuffled ? 0 : s->above_losses;
    dd_free(r.stack);
}
