/* Hangs each group of orphans (see groups.c) as close to where it was as the records prove, so that
 * the contexts above it keep their totals. */
#include "repair/salvage.h"

/* Gives each CSD in turn the first slot that can hold it, from the front or from the back. Returns
 * whether all got one. */
static bool fill_slots(const dd_profile *p, uint32_t pd, dd_rows csds, bool from_back,
                       uint32_t *slots)
{
    const uint32_t count = dd_ps_of(p, pd)->csss.count;
    uint32_t placed = 0;
    for (uint32_t passed = 0; placed < csds.count && passed < count;) {
        const uint32_t nth = from_back ? csds.count - 1 - placed : placed;
        slots[nth] = from_back ? count - 1 - passed : passed;
        const bool holds = dd_can_hold(p, pd, slots[nth], csds.items[nth]);
        placed += holds;
        passed += dd_css_at(p, pd, slots[nth])->kind == DD_NORMAL;
    }
    return placed == csds.count;
}

/* The CSDs are all the calls of one lost PD, in slot order. One whose slot is the same whether they
 * are packed to the front or to the back can have had no other. */
static void rebuild_pd(dd_salvage *s, uint32_t pd, dd_rows csds)
{
    const dd_profile *p = s->profile;
    uint32_t *front = dd_alloc(s->task, 2 * (size_t)csds.count, sizeof *front);
    uint32_t *back = front + csds.count;
    const bool is_empty = p->pd[pd].entries.count == 0 && !dd_is_marked(p, DD_PD, pd, DD_MENDED);
    const bool fits =
        is_empty && fill_slots(p, pd, csds, false, front) && fill_slots(p, pd, csds, true, back);
    p->marks[DD_PD][pd] |= DD_MENDED;
    for (uint32_t i = 0; i < csds.count; i++) {
        if (fits && front[i] == back[i]) {
            dd_add_entry(s, pd, front[i], csds.items[i]);
        } else {
            dd_add_call(s, pd, csds.items[i]);
        }
    }
    dd_free(front);
}

/* The CSS of the lost call that a group was below, or NULL if that slot cannot take a call. */
static const dd_css *lost_call_site(const dd_profile *p, const dd_orphan_group *group)
{
    const dd_ps_row *ps = dd_ps_of(p, group->ancestor);
    if (!group->call_is_known || group->csd != 0 || group->slot >= ps->csss.count) {
        return NULL;
    }
    const dd_css *css = dd_css_of(p, ps, group->slot);
    return css->kind == dd_slot_kind(p, group->ancestor, group->slot) ? css : NULL;
}

/* The PD that stands for the callee of the call that a group was below, or 0. */
static uint32_t lost_callee(dd_salvage *s, const dd_orphan_group *group)
{
    const dd_profile *p = s->profile;
    const dd_css *css = lost_call_site(p, group);
    if (css == NULL || css->kind != DD_NORMAL || css->callee == 0 ||
        p->ps[css->callee].csss.count + dd_counts_due(p, &p->ps[css->callee]) > s->allowance) {
        return group->call_is_known && dd_is_marked(p, DD_PD, p->callee[group->csd], DD_MADE_UP)
                   ? p->callee[group->csd]
                   : 0;
    }
    const uint32_t pd = dd_make_pd(s, (uint32_t)css->callee);
    dd_add_entry(s, group->ancestor, group->slot, dd_make_link(s, pd));
    return pd;
}

/* A second CSD with one id, for which the order had no place, is a damaged copy. Where the first is
 * in doubt, or the file has no order, it is taken for a true call if the header's sum has room. */
static bool is_surplus(const dd_salvage *s, uint32_t csd)
{
    const dd_profile *p = s->profile;
    if ((p->marks[DD_CSD][csd] & (DD_SPARE | DD_OWNED)) != DD_SPARE) {
        return false;
    }
    const uint32_t first = dd_first_with_id_of(s->reading, DD_CSD, csd);
    return (s->reading->ordered &&
            !dd_is_marked(p, DD_CSD, first, DD_DOUBTED | DD_AFTER_BREAK | DD_BEFORE_BREAK)) ||
           s->reading->call_seqs + dd_counters_of(p, csd).of[DD_CALL_SEQS] > p->header.call_seqs;
}

/* The CSDs to hang up for a group: its own, and a link for each PD that lost its call. */
static dd_rows calls_of(dd_salvage *s, const dd_orphan_group *group)
{
    dd_profile *p = s->profile;
    dd_rows csds = {0};
    for (uint32_t i = 0; i < group->members.count; i++) {
        const dd_kind kind = dd_ref_kind(group->members.items[i]);
        const uint32_t row = dd_ref_row(group->members.items[i]);
        if (kind == DD_CSD && is_surplus(s, row)) {
            dd_note_fix(s, FIX_SECOND_CSD, DD_CSD, row);
            dd_clear_row(p, DD_CSD, row);
        } else if (kind == DD_CSD ? !dd_is_marked(p, DD_CSD, row, DD_OWNED) : row != dd_root(p)) {
            dd_note_fix(s, FIX_ORPHAN, kind, row);
            dd_push_row(s->task, &csds, kind == DD_CSD ? row : dd_make_link(s, row));
            s->calls_lost |= group != s->groups;
        }
    }
    return csds;
}

static void adopt(dd_salvage *s, const dd_orphan_group *group)
{
    const dd_profile *p = s->profile;
    const dd_rows csds = calls_of(s, group);
    const dd_css *css = lost_call_site(p, group);
    if (csds.count == 1 && group->lost_pds == 0 && css != NULL &&
        dd_can_hold(p, group->ancestor, group->slot, csds.items[0])) {
        dd_add_entry(s, group->ancestor, group->slot, csds.items[0]);
    } else if (csds.count > 0) {
        const uint32_t callee = group->lost_pds > 0 ? lost_callee(s, group) : 0;
        const uint32_t above = callee != 0            ? callee
                               : group->ancestor != 0 ? group->ancestor
                                                      : dd_root(p);
        rebuild_pd(s, callee != 0 && group->lost_pds == 1 ? callee : dd_make_lost_caller(s, above),
                   csds);
    }
    dd_free(csds.items);
}

void dd_adopt_orphans(dd_salvage *s)
{
    const dd_profile *p = s->profile;
    for (uint32_t i = 1; i < s->group_count; i++) {
        adopt(s, &s->groups[i]);
    }
    s->groups[0].members.count = 0;
    for (uint32_t csd = 1; csd <= dd_last(p, DD_CSD); csd++) {
        if ((p->marks[DD_CSD][csd] & (DD_DEFINED | DD_OWNED)) == DD_DEFINED) {
            dd_push_row(s->task, &s->groups[0].members, dd_ref_to(DD_CSD, csd));
        }
    }
    adopt(s, &s->groups[0]);
    dd_commit_entries(s);
}
