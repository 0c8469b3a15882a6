/* In the runtime's order, a record's place in the file is a second witness to its references: a CSD
 * comes when the walker has it due, a new PD just after the CSD that calls it, and CSSs just after
 * their PS. Where an id disagrees with that, the numbering shows which side is damaged.
 *
 * For example, in "PD 12, CSD to 13, PD 77", the last PD must be number 13, so the CSD is connected
 * to it. */
#include "repair/order.h"

enum {
    LOOK_AHEAD = 64 /* This many records are searched for a PD, which bounds the time. */
};

/* Of two records with one id, the first keeps it. */
void dd_drop_repeats(dd_salvage *s)
{
    dd_reading *r = s->reading;
    dd_decoder decoder = dd_decoder_for(s->task, r->input, &s->profile->header);
    for (size_t i = 0; i < r->spares.count; i++) {
        const dd_ref ref = r->spares.items[i].ref;
        if (!dd_is_defined(s->profile, dd_ref_kind(ref), dd_ref_row(ref))) {
            continue;
        }
        dd_record record;
        dd_decode_record(&decoder, r->spares.items[i].offset, &record);
        const dd_kind kind = record.kind;
        const uint32_t spare = dd_ref_row(ref);
        const uint32_t first = dd_find_row(&r->ids[kind], record.id);
        if (first != 0 && dd_repeats(r->input, dd_offset_of(r, kind, first), record.place)) {
            dd_note_fix_at(s->journal, FIX_REPEAT, record.place.offset);
            dd_clear_row(s->profile, kind, spare);
            s->profile->marks[kind][first] &= (uint16_t)~DD_DOUBTED;
        } else {
            dd_note_fix(s, FIX_SECOND_RECORD, kind, spare);
            s->profile->marks[kind][first] |= DD_HAS_RIVAL;
        }
    }
    dd_decoder_free(&decoder);
}

typedef struct {
    dd_salvage *salvage;
    const dd_profile *profile;
    dd_order_walker walker;
    uint32_t position; /* In the profile's `order`. */
    uint64_t last_pd;  /* The id that the last PD should have had; UINT64_MAX once statics begin. */
    uint32_t *meant;   /* By PD: the row that has proved to have its id, or 0. */
} placer;

static uint64_t id_of(const placer *l, dd_kind kind, uint32_t row)
{
    return dd_id_of(l->salvage->reading, kind, row);
}

/* Whether a CSD is the call that is due, although the list names another. Either the list is
 * damaged, and goes on after this CSD's id. Or that id is, and the listed call has no record
 * although nothing shows a loss. */
static bool is_due_by_place(const placer *l, const dd_frame *frame, uint32_t csd)
{
    const uint64_t id = id_of(l, DD_CSD, csd);
    const dd_slot_entry *due = dd_due_entry(l->profile, frame);
    if (id == frame->csds.next) {
        return id + 1 == frame->csds.end || id_of(l, DD_CSD, due[1].csd) == id + 1;
    }
    return !dd_is_defined(l->profile, DD_CSD, due->csd) &&
           (dd_has_every_csd(l->salvage->reading) ||
            dd_is_marked(l->profile, DD_CSD, csd, DD_HAS_RIVAL));
}

static void connect_to_caller(placer *l, uint32_t csd)
{
    dd_order_walker *w = &l->walker;
    const uint64_t id = id_of(l, DD_CSD, csd);
    const dd_frame *frame = dd_due_frame(w);
    dd_slot_entry *due = frame != NULL ? dd_due_entry(l->profile, frame) : NULL;
    if (due != NULL && due->csd != csd && !l->salvage->shuffled && is_due_by_place(l, frame, csd)) {
        due->csd = csd;
        dd_note_fix(l->salvage, FIX_BY_POSITION, DD_CSD, csd);
        dd_doubt_counters(l->salvage, csd);
    }
    const bool is_misplaced = due == NULL || due->csd != csd;
    const bool was_to_come = is_misplaced && dd_frame_of(w, id) != NULL;
    if (is_misplaced) {
        w->floor = w->count; /* The walker then skips to this call. */
    }
    dd_advance_csd(w, id, id_of(l, DD_PD, l->profile->callee[csd]));
    if (was_to_come) {
        w->floor = 0; /* The order is found again, so the calls from before the break are due. */
    }
}

/* The id of the PD after the one that comes next, or 0 if none is near. */
static uint64_t later_pd(const placer *l)
{
    const dd_profile *p = l->profile;
    for (uint32_t at = l->position + 2; at < p->used.order && at < l->position + LOOK_AHEAD; at++) {
        if (dd_ref_kind(p->order[at]) == DD_PD) {
            return id_of(l, DD_PD, dd_adjoining(p, at, DD_PD));
        }
    }
    return 0;
}

/* Whether the PD after a CSD is its callee although their ids disagree. One of them must be the
 * next new id. If calls are lost, a small hole may lie between the two, so the numbering must go on
 * too. */
static bool is_callee_by_place(const placer *l, uint32_t stated, uint32_t next)
{
    const uint64_t new_id = l->last_pd + 1;
    const uint64_t called = id_of(l, DD_PD, stated);
    return (called == new_id || id_of(l, DD_PD, next) == new_id) &&
           (dd_has_every_csd(l->salvage->reading) ||
            (called - 1 >= l->last_pd && later_pd(l) == new_id + 1));
}

/* A doubted CSD may have another call's counters. Those that confirm themselves are kept, with no
 * callee. A call cannot lead to a PD that is further on, unless that PD comes next. */
static void settle_lone_csd(placer *l, uint32_t csd)
{
    dd_salvage *s = l->salvage;
    dd_profile *p = s->profile;
    const bool before_break = dd_is_marked(p, DD_CSD, csd, DD_BEFORE_BREAK);
    const bool is_further_on =
        !dd_was_mentioned(&l->walker, DD_PD, id_of(l, DD_PD, p->callee[csd]));
    if (dd_is_marked(p, DD_CSD, csd, DD_DOUBTED)) {
        dd_note_fix(s, FIX_DOUBTED_CSD, DD_CSD, csd);
        p->callee[csd] = 0;
        if (!dd_confirms_itself(dd_counters_of(p, csd))) {
            dd_clear_row(p, DD_CSD, csd);
            s->calls_lost = true;
            s->breaks += !before_break;
        }
    } else if (p->callee[csd] == 0 ||
               (is_further_on && !before_break && dd_adjoining(p, l->position + 1, DD_CSD) != 0)) {
        dd_note_fix(s, FIX_WRONG_CALLEE, DD_CSD, csd);
        dd_doubt_counters(s, csd);
        p->callee[csd] = dd_callee_to_name_by_slot(s);
    } else if (dd_is_marked(p, DD_CSD, csd, DD_AFTER_BREAK) &&
               !dd_confirms_itself(dd_counters_of(p, csd))) {
        p->callee[csd] = 0; /* Its first bytes may be false, so they do not prove its callee. */
    } else if (before_break && id_of(l, DD_PD, p->callee[csd]) > l->last_pd) {
        p->marks[DD_PD][p->callee[csd]] |= DD_HAS_FIRST_CALL;
    }
}

/* Moves on to the next record, if that is the CSD's callee. */
static void connect_to_callee(placer *l, uint32_t csd)
{
    dd_salvage *s = l->salvage;
    const dd_profile *p = l->profile;
    const uint32_t stated = p->callee[csd];
    const uint32_t next = dd_adjoining(p, l->position + 1, DD_PD);
    if (next == 0 && l->meant[stated] != 0) {
        p->callee[csd] = l->meant[stated];
        return;
    }
    if (next == 0 || (next != stated && !is_callee_by_place(l, stated, next))) {
        p->marks[DD_CSD][csd] |= next != 0 ? DD_DOUBTED : 0;
        settle_lone_csd(l, csd);
        return;
    }
    if (next != stated) {
        p->callee[csd] = next;
        dd_note_fix(s, FIX_BY_POSITION, DD_CSD, csd);
    }
    if (id_of(l, DD_PD, stated) == l->last_pd + 1) {
        l->meant[stated] = next != stated ? next : 0;
    } else if (next != stated) {
        dd_doubt_counters(s, csd);
    }
    p->marks[DD_CSD][csd] |= DD_FIRST_CALL;
    p->marks[DD_PD][next] |= DD_HAS_FIRST_CALL;
    s->shuffled |= next == stated && id_of(l, DD_PD, next) <= l->last_pd;
    l->last_pd = next == stated ? id_of(l, DD_PD, next) : l->last_pd + 1;
    dd_walk_into(s, &l->walker, ++l->position, l->last_pd);
}

/* A PD that does not follow its call may have a false id, so later ones are not held against it. */
static void pass_lone_pd(placer *l, uint32_t pd)
{
    const uint64_t id = id_of(l, DD_PD, pd);
    l->salvage->shuffled |= id <= l->last_pd;
    l->last_pd += id == l->last_pd + 1;
    dd_walk_into(l->salvage, &l->walker, l->position, id);
}

static void connect_csss(const placer *l, uint32_t ps)
{
    const dd_profile *p = l->profile;
    const dd_run csss = p->ps[ps].csss;
    uint32_t count = 0;
    while (dd_adjoining(p, l->position + 1 + count, DD_CSS) != 0) {
        count++;
    }
    for (uint32_t slot = 0; count == csss.count && slot < count; slot++) {
        const uint32_t css = dd_adjoining(p, l->position + 1 + slot, DD_CSS);
        uint32_t *listed = &p->css_ids[csss.first + slot];
        if (*listed != css &&
            (!dd_is_defined(p, DD_CSS, *listed) || dd_is_marked(p, DD_CSS, css, DD_SPARE))) {
            *listed = css;
            dd_note_fix(l->salvage, FIX_BY_POSITION, DD_CSS, css);
        }
    }
}

DD_FLATTEN void dd_connect_by_position(dd_salvage *s)
{
    const dd_profile *p = s->profile;
    placer l = {.salvage = s, .profile = p, .walker = dd_walker_at_start(s->task)};
    l.meant = dd_alloc(s->task, (size_t)dd_last(p, DD_PD) + 1, sizeof *l.meant);
    s->shuffled = !s->reading->ordered;
    s->breaks = s->reading->records[DD_PS] == 0;
    for (; s->reading->ordered && l.position < p->used.order; l.position++) {
        const dd_kind kind = dd_ref_kind(p->order[l.position]);
        const uint32_t row = dd_ref_row(p->order[l.position]);
        if (dd_is_marked(p, kind, row, DD_AFTER_BREAK)) {
            s->breaks += kind == DD_CSD || kind == DD_PD || l.last_pd != UINT64_MAX;
            dd_rejoin(&l.walker, false);
        }
        l.last_pd = kind == DD_PS || kind == DD_CSS ? UINT64_MAX : l.last_pd;
        if (!dd_is_defined(p, kind, row)) {
            continue;
        }
        if (kind == DD_CSD) {
            connect_to_caller(&l, row);
            connect_to_callee(&l, row);
        } else if (kind == DD_PD) {
            pass_lone_pd(&l, row);
        } else if (kind == DD_PS) {
            connect_csss(&l, row);
        }
    }
    dd_free(l.meant);
    dd_free(l.walker.frames);
}
