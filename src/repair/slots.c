/* Fits each PD to its PS, gives each listed CSD one slot, and gives each CSD a callee. */
#include "repair/salvage.h"

static void replace_lost_callee(dd_salvage *s, uint32_t csd, uint32_t ps)
{
    dd_profile *p = s->profile;
    if (p->callee[csd] == 0) {
        p->callee[csd] = dd_add_row(s->task, p, DD_PD);
    }
    dd_fill_pd(s, p->callee[csd], ps);
    dd_note_fix(s, FIX_LOST_PD, DD_CSD, csd);
    s->calls_lost = true;
}

/* `fits` says that the PD has the shape of its PS. If not, a call may be in another call's slot.
 * If so, a normal call's CSS says which procedure its lost callee was of, unless the PD stands
 * just before a break, where its last slots may be another PD's. */
static bool fits_slot(dd_salvage *s, uint32_t pd, dd_slot_entry entry, bool fits)
{
    const dd_profile *p = s->profile;
    const uint32_t callee = p->callee[entry.csd];
    const uint32_t slots = dd_ps_of(p, pd)->csss.count;
    if (entry.slot >= slots) {
        return false;
    }
    dd_css *css = dd_css_at(p, pd, entry.slot);
    if (css->kind != DD_NORMAL) {
        return dd_shape_of(p, pd)->kinds.count == slots;
    }
    if (fits && callee != 0 && !dd_is_defined(p, DD_PD, callee) &&
        !dd_is_marked(p, DD_PD, pd, DD_BEFORE_BREAK)) {
        css->callee = css->callee != 0 ? css->callee : dd_unknown_callee(s);
        replace_lost_callee(s, entry.csd, (uint32_t)css->callee);
    }
    return dd_is_defined(p, DD_PD, callee) && p->pd[callee].ps == css->callee;
}

/* Takes out of a PD the entries that it cannot keep. Those that only do not fit their slots are
 * added to `misfits`. */
static void fit_entries(dd_salvage *s, uint32_t pd, bool fits, dd_new_entries *misfits)
{
    dd_profile *p = s->profile;
    const dd_run entries = p->pd[pd].entries;
    uint32_t kept = entries.first;
    for (uint32_t i = entries.first; i < dd_run_end(entries); i++) {
        const dd_slot_entry entry = p->entries[i];
        const unsigned state = p->marks[DD_CSD][entry.csd] & (DD_DEFINED | DD_OWNED);
        if (state != DD_DEFINED) {
            const bool is_lost = state == 0 && entry.csd != 0;
            dd_note_fix(s, is_lost ? FIX_LOST_CSD : FIX_SHARED_CSD, DD_PD, pd);
            s->calls_lost |= is_lost;
            continue;
        }
        /* If the vote on callees met no conflict, each call to a surviving PD fits. */
        const bool is_settled = !s->callees_unsettled && p->pd[p->callee[entry.csd]].shape != 0;
        const bool slot_is_full = !fits && kept > entries.first &&
                                  p->entries[kept - 1].slot == entry.slot &&
                                  dd_css_at(p, pd, entry.slot)->kind == DD_NORMAL;
        if (is_settled || (!slot_is_full && fits_slot(s, pd, entry, fits))) {
            dd_mark_owned(p, entry.csd,
                          fits ? dd_slot_kind(p, pd, entry.slot)
                               : dd_css_at(p, pd, entry.slot)->kind);
            p->entries[kept++] = entry;
        } else {
            dd_push_entry(s->task, misfits, pd, entry);
        }
    }
    p->pd[pd].entries.count = kept - entries.first;
}

static dd_new_entries fit_pds(dd_salvage *s)
{
    const dd_profile *p = s->profile;
    dd_new_entries misfits = {0};
    uint32_t *fitting_ps = dd_alloc(s->task, p->used.shapes, sizeof *fitting_ps);
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const bool fits = p->pd[pd].shape == 0 || dd_fits_its_ps(p, pd, fitting_ps);
        if (!fits) {
            dd_note_fix(s, FIX_SHAPE, DD_PD, pd);
            dd_fill_pd(s, pd, p->pd[pd].ps);
        }
        fit_entries(s, pd, fits, &misfits);
    }
    dd_free(fitting_ps);
    return misfits;
}

void dd_fit_pds(dd_salvage *s)
{
    dd_profile *p = s->profile;
    const dd_new_entries misfits = fit_pds(s);
    for (uint32_t i = 0; i < misfits.count; i++) {
        const uint32_t csd = misfits.items[i].entry.csd;
        const bool is_free = !dd_is_marked(p, DD_CSD, csd, DD_OWNED);
        dd_note_fix(s, is_free ? FIX_MISPLACED_CSD : FIX_SHARED_CSD, DD_CSD, csd);
        if (is_free) {
            dd_add_call(s, misfits.items[i].pd, csd);
        }
    }
    dd_free(misfits.items);
    for (uint32_t csd = 1; csd <= dd_last(p, DD_CSD); csd++) {
        if (dd_is_defined(p, DD_CSD, csd) && !dd_is_defined(p, DD_PD, p->callee[csd])) {
            replace_lost_callee(s, csd, dd_unknown_callee(s));
        }
    }
}
