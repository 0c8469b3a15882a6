/* Gives every PS that is referred to a record, and every slot of it a CSS of its own. */
#include "data/goal_path.h"
#include "data/label.h"
#include "data/placeholders.h"
#include "repair/salvage.h"

bool dd_shape_fits(const dd_profile *p, const dd_shape *shape, uint32_t ps)
{
    bool fits = shape->kinds.count == p->ps[ps].csss.count &&
                shape->point_count == dd_counts_due(p, &p->ps[ps]);
    for (uint32_t slot = 0; fits && slot < shape->kinds.count; slot++) {
        fits = p->kinds[shape->kinds.first + slot] == dd_css_of(p, &p->ps[ps], slot)->kind;
    }
    return fits;
}

static bool same_shape(const dd_profile *p, const dd_shape *a, const dd_shape *b)
{
    return a == b || (a->point_count == b->point_count &&
                      dd_same_bytes((dd_bytes){p->kinds + a->kinds.first, a->kinds.count},
                                    (dd_bytes){p->kinds + b->kinds.first, b->kinds.count}));
}

/* Sets each PS's `latest_shape` to the one that most of its PDs have, by Boyer and Moore's vote. A
 * PD whose PS is 0 gets a PS of its own. */
static void find_usual_shapes(dd_salvage *s)
{
    dd_profile *p = s->profile;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        if (p->pd[pd].ps == 0 && dd_is_defined(p, DD_PD, pd)) {
            p->pd[pd].ps = dd_add_row(s->task, p, DD_PS);
            dd_note_fix(s, FIX_UNNAMED_PD, DD_PD, pd);
        }
    }
    uint32_t *lead = dd_alloc(s->task, (size_t)dd_last(p, DD_PS) + 1, sizeof *lead);
    memset(p->latest_shape, 0, ((size_t)dd_last(p, DD_PS) + 1) * sizeof *p->latest_shape);
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const dd_pd_row row = p->pd[pd];
        p->latest_shape[row.ps] = lead[row.ps] == 0 ? row.shape : p->latest_shape[row.ps];
        lead[row.ps] += same_shape(p, &p->shapes[row.shape], &p->shapes[p->latest_shape[row.ps]])
                            ? 1
                            : UINT32_MAX;
    }
    dd_free(lead);
}

/* The callee of a made-up CSS is learnt later, from its calls. */
static void complete_csss(dd_salvage *s, uint32_t ps)
{
    dd_profile *p = s->profile;
    const dd_run kinds = p->shapes[p->latest_shape[ps]].kinds;
    for (uint32_t slot = 0; slot < p->ps[ps].csss.count; slot++) {
        const uint32_t at = p->ps[ps].csss.first + slot;
        if ((p->marks[DD_CSS][p->css_ids[at]] & (DD_DEFINED | DD_OWNED)) != DD_DEFINED) {
            p->css_ids[at] = dd_make_css(s, kinds, slot);
        }
        p->marks[DD_CSS][p->css_ids[at]] |= DD_OWNED;
    }
}

static void make_if_lost(dd_salvage *s, uint32_t ps)
{
    const dd_profile *p = s->profile;
    if (ps != 0 && !dd_is_defined(p, DD_PS, ps)) {
        dd_fill_ps(s, ps, p->shapes[p->latest_shape[ps]]);
    }
}

/* A root has only one possible label, so a lost one need not be a placeholder. */
void dd_restore_root_label(dd_salvage *s)
{
    dd_profile *p = s->profile;
    const uint32_t ps = p->pd[dd_root(p)].ps;
    if (dd_is_marked(p, DD_PS, ps, DD_MADE_UP) && dd_is_placeholder(&p->ps[ps].label) &&
        p->ps[ps].csss.count == 1 && dd_css_of(p, &p->ps[ps], 0)->kind == DD_CALLBACK) {
        p->ps[ps].label = dd_root_label();
        p->ps[ps].file = p->ps[ps].label.module;
        dd_css_of(p, &p->ps[ps], 0)->goal_path.size = 0;
        dd_note_fix_to(s->journal, FIX_ROOT_LABEL, dd_ref_to(DD_PD, dd_root(p)));
    }
}

void dd_complete_statics(dd_salvage *s)
{
    dd_profile *p = s->profile;
    find_usual_shapes(s);
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        complete_csss(s, ps);
        make_if_lost(s, p->latest_shape[ps] != 0 ? ps : 0);
    }
    for (uint32_t css = 1; css <= dd_last(p, DD_CSS); css++) {
        if ((p->marks[DD_CSS][css] & (DD_DEFINED | DD_OWNED)) == DD_DEFINED) {
            dd_note_fix(s, FIX_UNOWNED_CSS, DD_CSS, css);
            dd_clear_row(p, DD_CSS, css);
        }
        make_if_lost(s, (uint32_t)p->css[css].callee);
    }
}

static void note_made_up(dd_salvage *s, uint32_t ps)
{
    const dd_profile *p = s->profile;
    const bool made_up = dd_is_marked(p, DD_PS, ps, DD_MADE_UP);
    s->journal->lost_static_counts |=
        made_up && dd_coverage_of(&p->header) == DD_COVERAGE_BY_PS && ps != p->pd[dd_root(p)].ps;
    if (made_up && ps <= s->reading->ids[DD_PS].rows && dd_is_placeholder(&p->ps[ps].label)) {
        dd_note_fix_to(s->journal, FIX_LOST_PS, dd_ref_to(DD_PS, ps));
    }
    for (uint32_t i = p->ps[ps].csss.first; !made_up && i < dd_run_end(p->ps[ps].csss); i++) {
        if (dd_is_marked(p, DD_CSS, p->css_ids[i], DD_MADE_UP) &&
            dd_leads_nowhere(p->css[p->css_ids[i]].goal_path) &&
            !dd_same_bytes(p->css[p->css_ids[i]].goal_path, dd_added_site().goal_path)) {
            dd_note_fix_to(s->journal, FIX_LOST_CSS, dd_ref_to(DD_PS, ps));
        }
    }
}

/* Gives each normal CSS a callee, and all PDs of a PS the one shape that the PS now has. */
void dd_finish_statics(dd_salvage *s)
{
    dd_profile *p = s->profile;
    for (uint32_t css = 1; css <= dd_last(p, DD_CSS); css++) {
        if (dd_is_defined(p, DD_CSS, css) && p->css[css].kind == DD_NORMAL &&
            p->css[css].callee == 0) {
            const uint32_t callee = dd_unknown_callee(s);
            p->css[css].callee = callee;
            dd_note_fix(s, FIX_LOST_CSS, DD_CSS, css);
        }
    }
    uint8_t *kinds = NULL;
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        const dd_ps_row *row = &p->ps[ps];
        kinds = dd_grow(s->task, kinds, row->csss.count, 1);
        for (uint32_t slot = 0; slot < row->csss.count; slot++) {
            kinds[slot] = dd_css_of(p, row, slot)->kind;
        }
        dd_add_shape(s->task, p,
                     &(dd_pd){.ps = ps,
                              .slots = kinds,
                              .slot_count = row->csss.count,
                              .point_count = dd_counts_due(p, row)});
        note_made_up(s, ps);
    }
    p->latest_shape[0] = 0;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        p->pd[pd].shape = p->latest_shape[p->pd[pd].ps];
    }
}
