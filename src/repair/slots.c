/* Fits each PD to its PS, gives each listed CSD one slot, and gives each CSD a callee. */
#include "data/label.h"
#include "repair/salvage.h"

enum {
    CONTRADICTED =
        DD_STEP_MARK /* The call site of this CSD names another PS than its callee has. */
};

typedef struct {
    dd_salvage *salvage;
    dd_new_entry *misfits; /* The entries that their slots cannot hold. */
    size_t misfit_count;
} fitter;

/* A normal call's CSS says which procedure its lost callee was of. */
static bool fits_normal_slot(dd_salvage *s, uint32_t csd, uint32_t css)
{
    dd_profile *p = s->profile;
    const uint32_t callee = p->callee[csd];
    if (callee != 0 && !dd_is_defined(p, DD_PD, callee)) {
        const uint32_t ps =
            p->css[css].callee != 0 ? (uint32_t)p->css[css].callee : dd_unknown_callee(s);
        p->css[css].callee = ps;
        dd_fill_pd(s, callee, ps);
        dd_note_fix(s, FIX_LOST_PD, DD_CSD, csd);
        s->calls_lost = true;
    }
    return callee != 0 && p->pd[callee].ps == p->css[css].callee;
}

/* `fits` says that the PD has the shape of its PS. If not, a call may be in another call's slot. */
DD_INLINE bool fits_slot(dd_salvage *s, uint32_t pd, dd_slot_entry entry, bool fits)
{
    const dd_profile *p = s->profile;
    const dd_run csss = dd_ps_of(p, pd)->csss;
    if (entry.slot >= csss.count) {
        return false;
    }
    const uint32_t css = p->css_ids[csss.first + entry.slot];
    const uint8_t kind = fits ? dd_slot_kind(p, pd, entry.slot) : p->css[css].kind;
    if (kind != DD_NORMAL) {
        return fits || dd_shape_of(p, pd)->kinds.count == csss.count;
    }
    return (fits || dd_is_defined(p, DD_PD, p->callee[entry.csd])) &&
           fits_normal_slot(s, entry.csd, css);
}

static void fit_entries(fitter *f, uint32_t pd, bool fits)
{
    dd_salvage *s = f->salvage;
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
        const bool slot_is_full = !fits && kept > entries.first &&
                                  p->entries[kept - 1].slot == entry.slot &&
                                  dd_css_of(p, dd_ps_of(p, pd), entry.slot)->kind == DD_NORMAL;
        if (!slot_is_full && fits_slot(s, pd, entry, fits)) {
            p->marks[DD_CSD][entry.csd] |= DD_OWNED;
            p->entries[kept++] = entry;
        } else {
            p->marks[DD_CSD][entry.csd] |= fits ? CONTRADICTED : 0;
            f->misfits = dd_grow(s->task, f->misfits, f->misfit_count + 1, sizeof *f->misfits);
            f->misfits[f->misfit_count++] = (dd_new_entry){pd, entry};
        }
    }
    p->pd[pd].entries.count = kept - entries.first;
}

static void fit_pds(fitter *f)
{
    dd_salvage *s = f->salvage;
    dd_profile *p = s->profile;
    uint32_t *fitting_ps = dd_alloc(s->task, p->used.shapes, sizeof *fitting_ps); /* By shape. */
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const dd_pd_row row = p->pd[pd];
        if (row.shape == 0) {
            continue;
        }
        const bool fits =
            fitting_ps[row.shape] == row.ps || dd_shape_fits(p, &p->shapes[row.shape], row.ps);
        fitting_ps[row.shape] = fits ? row.ps : 0;
        if (!fits) {
            dd_note_fix(s, FIX_SHAPE, DD_PD, pd);
            dd_fill_pd(s, pd, row.ps);
        }
        fit_entries(f, pd, fits);
    }
    dd_free(fitting_ps);
}

/* A call whose callee and call site contradict each other may be pieced together from two. So a
 * placeholder takes its cost, and the callee stays below that. */
static void put_placeholder_between(dd_salvage *s, uint32_t csd)
{
    dd_profile *p = s->profile;
    const uint32_t callee = p->callee[csd];
    if (dd_is_marked(p, DD_CSD, csd, CONTRADICTED) && dd_is_defined(p, DD_PD, callee) &&
        !dd_is_placeholder(&dd_ps_of(p, callee)->label) && !dd_has_every_csd(s->reading)) {
        const uint32_t between = dd_make_pd(s, dd_unknown_callee(s));
        dd_add_call(s, between, dd_make_link(s, callee));
        p->callee[csd] = between;
    }
}

void dd_fit_pds(dd_salvage *s)
{
    dd_profile *p = s->profile;
    fitter f = {.salvage = s};
    fit_pds(&f);
    for (size_t i = 0; i < f.misfit_count; i++) {
        const uint32_t csd = f.misfits[i].entry.csd;
        const bool is_free = !dd_is_marked(p, DD_CSD, csd, DD_OWNED);
        dd_note_fix(s, is_free ? FIX_MISPLACED_CSD : FIX_SHARED_CSD, DD_CSD, csd);
        if (is_free) {
            dd_add_call(s, f.misfits[i].pd, csd);
            put_placeholder_between(s, csd);
        }
    }
    dd_free(f.misfits);
    for (uint32_t csd = 1; csd <= dd_last(p, DD_CSD); csd++) {
        if (dd_is_defined(p, DD_CSD, csd) && !dd_is_defined(p, DD_PD, p->callee[csd])) {
            const uint32_t callee =
                p->callee[csd] != 0 ? p->callee[csd] : dd_add_row(s->task, p, DD_PD);
            p->callee[csd] = callee;
            dd_fill_pd(s, callee, dd_unknown_callee(s));
            dd_note_fix(s, FIX_LOST_PD, DD_CSD, csd);
            s->calls_lost = true;
        }
    }
}
