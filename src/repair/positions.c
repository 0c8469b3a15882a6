/* In the runtime's order, a record's place in the file is a second witness to its references: a new
 * PD comes just after the CSD that calls it, and CSSs just after their PS. Where an id disagrees
 * with that, the numbering around it shows which is damaged.
 *
 * For example, in "PD 12, CSD to 13, PD 77, ..., PD 14", the PD in the middle must be number 13, so
 * the CSD is connected to it, and so is any later call to 13. */
#include "repair/salvage.h"

enum {
    LOOK_AHEAD = 256, /* In records. */
    MOVED = DD_STEP_MARK,
};

/* Settles the dispute between the record in a spare row and the first one with its id. The first is
 * replaced only if it lies at the edge of damage. Returns whether its id was false. */
static bool settle_spare(dd_salvage *s, const dd_record *record, uint32_t spare)
{
    dd_profile *p = s->profile;
    const dd_kind kind = record->kind;
    const uint32_t first = dd_find_row(&s->reading->ids[kind], record->id);
    const bool id_is_false =
        kind == DD_CSD && dd_is_marked(p, kind, first, DD_AFTER_GAP | DD_DOUBTED);
    if (first != 0 &&
        dd_repeats(s->reading->input, dd_offset_of(s->reading, kind, first), record->place)) {
        dd_note_fix_at(s->journal, FIX_REPEAT, record->place.offset);
        dd_clear_row(p, kind, spare);
        p->marks[kind][first] &= (uint16_t)~DD_DOUBTED;
        return false;
    }
    if (id_is_false || (kind != DD_PS && dd_is_marked(p, kind, first, DD_BEFORE_BREAK))) {
        dd_note_fix_at(s->journal, FIX_SECOND_CSD, record->place.offset);
        dd_move_row(p, kind, spare, first);
        p->marks[kind][first] = DD_DEFINED | (id_is_false ? MOVED : 0);
        p->marks[kind][spare] = id_is_false ? MOVED : 0;
    } else {
        dd_note_fix(s, FIX_SECOND_RECORD, kind, spare);
    }
    return id_is_false;
}

/* Puts each CSD that took over a false id at its own place in the order. */
static void reorder_moved(dd_salvage *s)
{
    dd_profile *p = s->profile;
    for (uint32_t i = 0; i < p->used.order; i++) {
        const uint32_t row = dd_ref_row(p->order[i]);
        if (dd_ref_kind(p->order[i]) != DD_CSD || !dd_is_marked(p, DD_CSD, row, MOVED)) {
            continue;
        }
        const uint32_t first = dd_first_with_id_of(s->reading, DD_CSD, row);
        p->order[i] = dd_ref_to(DD_CSD, row == first ? 0 : first);
        if (row == first && i + 1 < p->used.order) {
            p->marks[dd_ref_kind(p->order[i + 1])][dd_ref_row(p->order[i + 1])] |= DD_AFTER_BREAK;
        }
    }
}

void dd_drop_repeats(dd_salvage *s)
{
    const dd_reading *r = s->reading;
    dd_decoder decoder = dd_decoder_for(s->task, r->input, &s->profile->header);
    bool any_moved = false;
    for (size_t i = 0; i < r->spares.count; i++) {
        dd_record record;
        dd_decode_record(&decoder, r->spares.items[i].offset, &record);
        any_moved |= settle_spare(s, &record, dd_ref_row(r->spares.items[i].ref));
    }
    if (any_moved) {
        reorder_moved(s);
    }
    dd_decoder_free(&decoder);
}

typedef struct {
    dd_salvage *salvage;
    const dd_profile *profile;
    uint32_t position;  /* In the profile's `order`. */
    uint64_t last_pd;   /* The id that the last PD should have had. */
    uint64_t last_sure; /* The last that a PD and its call agreed on. A lone PD's may be false. */
    bool after_break;   /* Something is missing since the last PD. */
    uint32_t *meant;    /* By PD: the row that a call to it means, or 0. */
} placer;

/* The row of the record at a position, if it is of this kind and nothing is missing before it. */
static uint32_t adjoining(const dd_profile *p, uint32_t position, dd_kind kind)
{
    if (position >= p->used.order || dd_ref_kind(p->order[position]) != kind) {
        return 0;
    }
    const uint32_t row = dd_ref_row(p->order[position]);
    return (p->marks[kind][row] & (DD_DEFINED | DD_AFTER_BREAK)) == DD_DEFINED ? row : 0;
}

static uint64_t pd_id(const placer *l, uint32_t row)
{
    return dd_id_of(l->salvage->reading, DD_PD, row);
}

/* Whether the PD after the CSD in hand is the one that the numbering has room for. */
static bool numbering_has_room(const placer *l, uint32_t callee, uint32_t next)
{
    const dd_profile *p = l->profile;
    for (uint32_t at = l->position + 2; at < p->used.order && at < l->position + LOOK_AHEAD; at++) {
        if (dd_ref_kind(p->order[at]) == DD_PD) {
            const uint32_t later = adjoining(p, at, DD_PD);
            if (later != 0) {
                return pd_id(l, later) == l->last_pd + 2 ||
                       (l->after_break && pd_id(l, later) == pd_id(l, callee) + 1);
            }
            break;
        }
    }
    return pd_id(l, next) == l->last_pd + 1 || pd_id(l, callee) == l->last_pd + 1;
}

/* Connects the CSD in hand to the PD after it, although their ids disagree. */
static void connect_to_next(placer *l, uint32_t csd, uint32_t stated, uint32_t next)
{
    dd_salvage *s = l->salvage;
    s->profile->callee[csd] = next;
    dd_note_fix(s, FIX_BY_POSITION, DD_CSD, csd);
    if (pd_id(l, stated) == l->last_pd + 1) {
        l->meant[stated] = next;
    } else {
        dd_doubt_counters(s, csd);
    }
}

/* A doubted CSD may have another call's counters. Those that confirm themselves are kept, with no
 * callee. A call cannot lead to a PD that is further on, unless that PD comes next. */
static void settle_lone_csd(placer *l, uint32_t csd)
{
    dd_salvage *s = l->salvage;
    dd_profile *p = s->profile;
    const bool before_break = dd_is_marked(p, DD_CSD, csd, DD_BEFORE_BREAK);
    const bool is_further_on = !l->after_break && pd_id(l, p->callee[csd]) > l->last_pd;
    if (dd_is_marked(p, DD_CSD, csd, DD_DOUBTED)) {
        dd_note_fix(s, FIX_DOUBTED_CSD, DD_CSD, csd);
        p->callee[csd] = 0;
        if (!dd_confirms_itself(dd_counters_of(p, csd))) {
            dd_clear_row(p, DD_CSD, csd);
            s->calls_lost = true;
            s->breaks += !before_break;
        }
    } else if (p->callee[csd] == 0 ||
               (is_further_on && !before_break && adjoining(p, l->position + 1, DD_CSD) != 0)) {
        dd_note_fix(s, FIX_WRONG_CALLEE, DD_CSD, csd);
        dd_doubt_counters(s, csd);
        p->callee[csd] = dd_callee_to_name_by_slot(s);
    } else if (dd_is_marked(p, DD_CSD, csd, DD_AFTER_GAP) &&
               (!dd_is_defined(p, DD_PD, p->callee[csd]) || pd_id(l, p->callee[csd]) > l->last_pd ||
                !dd_confirms_itself(dd_counters_of(p, csd)))) {
        p->callee[csd] = 0; /* Its ids may be false, so they do not prove its callee's name. */
    } else if (before_break && (is_further_on || l->after_break)) {
        p->marks[DD_PD][p->callee[csd]] |= DD_HAS_FIRST_CALL;
    }
}

static void connect_csd(placer *l, uint32_t csd)
{
    const dd_profile *p = l->profile;
    const uint32_t stated = p->callee[csd];
    const uint32_t next = adjoining(p, l->position + 1, DD_PD);
    /* A call to an earlier PD is not damaged if the next PD's own call was lost after it. */
    const bool may_be_true =
        stated != 0 && pd_id(l, stated) <= l->last_pd && !dd_has_every_csd(l->salvage->reading);
    if (next != 0 && next != stated && !may_be_true && numbering_has_room(l, stated, next)) {
        connect_to_next(l, csd, stated, next);
    } else if (next != 0 && next != stated) {
        p->marks[DD_CSD][csd] |= DD_DOUBTED;
    } else if (next == 0 && l->meant[stated] != 0) {
        p->callee[csd] = l->meant[stated];
        return;
    }
    if (next == 0 || p->callee[csd] != next) {
        settle_lone_csd(l, csd);
        return;
    }
    p->marks[DD_CSD][csd] |= DD_FIRST_CALL;
    p->marks[DD_PD][next] |= DD_HAS_FIRST_CALL;
    l->salvage->shuffled |=
        next == stated && (pd_id(l, next) <= l->last_sure || l->last_pd == UINT64_MAX);
    l->last_sure = next == stated ? pd_id(l, next) : l->last_sure;
    l->last_pd = next == stated ? pd_id(l, next) : l->last_pd + 1;
    l->after_break = false;
    l->position++;
}

static void connect_csss(const placer *l, uint32_t ps)
{
    const dd_profile *p = l->profile;
    const dd_run csss = p->ps[ps].csss;
    uint32_t count = 0;
    while (adjoining(p, l->position + 1 + count, DD_CSS) != 0) {
        count++;
    }
    for (uint32_t slot = 0; count == csss.count && slot < count; slot++) {
        const uint32_t css = adjoining(p, l->position + 1 + slot, DD_CSS);
        uint32_t *listed = &p->css_ids[csss.first + slot];
        if (*listed != css &&
            (!dd_is_defined(p, DD_CSS, *listed) || dd_is_marked(p, DD_CSS, css, DD_SPARE))) {
            *listed = css;
            dd_note_fix(l->salvage, FIX_BY_POSITION, DD_CSS, css);
        }
    }
}

void dd_connect_by_position(dd_salvage *s)
{
    const dd_profile *p = s->profile;
    placer l = {.salvage = s, .profile = p};
    l.meant = dd_alloc(s->task, (size_t)dd_last(p, DD_PD) + 1, sizeof *l.meant);
    s->shuffled = !s->reading->ordered;
    s->breaks = s->reading->records[DD_PS] == 0;
    for (; s->reading->ordered && l.position < p->used.order; l.position++) {
        const dd_kind kind = dd_ref_kind(p->order[l.position]);
        const uint32_t row = dd_ref_row(p->order[l.position]);
        const bool after_break = dd_is_marked(p, kind, row, DD_AFTER_BREAK);
        s->breaks += after_break && (kind == DD_CSD || kind == DD_PD || l.last_pd != UINT64_MAX);
        l.after_break |= after_break;
        if (!dd_is_defined(p, kind, row)) {
            continue;
        }
        if (kind == DD_CSD) {
            connect_csd(&l, row);
        } else if (kind == DD_PD) {
            s->shuffled |= pd_id(&l, row) <= l.last_pd;
            l.last_pd = pd_id(&l, row);
            l.after_break = false;
        } else {
            l.last_pd = UINT64_MAX; /* Any PD from here on is out of place. */
        }
        if (kind == DD_PS) {
            connect_csss(&l, row);
        }
    }
    dd_free(l.meant);
}
