/* Makes the cliques a tree under a proper root. No CSD is dropped or copied: one that may not keep
 * its callee gets an empty PD, of the same PS if that is known to be right. */
#include "data/label.h"
#include "repair/salvage.h"

static bool is_root_ps(const dd_profile *p, uint32_t ps)
{
    const dd_ps_row *row = &p->ps[ps];
    return row->csss.count == 1 && dd_css_of(p, row, 0)->kind == DD_CALLBACK &&
           dd_is_root_label(&row->label);
}

static uint32_t find_or_make_root(dd_salvage *s)
{
    dd_profile *p = s->profile;
    uint32_t ps = dd_last(p, DD_PS);
    while (ps > 0 && !is_root_ps(p, ps)) {
        ps--;
    }
    for (uint32_t pd = 1; ps != 0 && pd <= dd_last(p, DD_PD); pd++) {
        if (p->pd[pd].ps == ps) {
            return pd;
        }
    }
    if (ps == 0) {
        ps = dd_make_placeholder(s, "");
        dd_add_csss(s, ps, 1, (dd_run){0});
        dd_css_of(p, &p->ps[ps], 0)->kind = DD_CALLBACK;
        p->ps[ps].label = dd_root_label();
        p->ps[ps].file = p->ps[ps].label.module;
    }
    s->allowance += (uint64_t)1 + dd_counts_due(p, &p->ps[ps]);
    return dd_make_pd(s, ps);
}

void dd_settle_root(dd_salvage *s)
{
    dd_profile *p = s->profile;
    if (!is_root_ps(p, p->pd[dd_root(p)].ps)) {
        s->calls_lost |= !dd_is_defined(p, DD_PD, dd_root(p)) &&
                         (s->reading->gap_count > 0 || s->reading->records[DD_PD] == 0);
        p->header.root = find_or_make_root(s);
        dd_note_fix(s, FIX_ROOT, DD_PD, dd_root(p));
    }
}

/* A lost call can split a clique, and a second call into it then still names the right PS.
 * Elsewhere the id is damaged, and only a normal CSS or the call's place vouches for the name. */
static bool names_its_callee(const dd_salvage *s, uint32_t csd)
{
    const unsigned marks = s->profile->marks[DD_CSD][csd];
    return s->shuffled || (marks & (DD_IN_NORMAL_SLOT | DD_FIRST_CALL)) != 0 ||
           (s->calls_lost && (marks & (DD_BEFORE_BREAK | DD_AFTER_BREAK)) == 0);
}

/* With an unknown callee, the CSD no longer fits a normal slot. */
static void redirect(dd_salvage *s, uint32_t csd, dd_fix fix)
{
    dd_profile *p = s->profile;
    const uint32_t ps = p->pd[p->callee[csd]].ps;
    const bool is_named = fix == FIX_SECOND_ENTRY && names_its_callee(s, csd);
    const uint32_t pd = dd_make_pd(s, is_named ? ps : dd_unknown_callee(s));
    p->callee[csd] = pd;
    s->any_unnamed |= p->pd[pd].ps != ps;
    dd_note_fix(s, fix, DD_CSD, csd);
}

static void move_misfits(dd_salvage *s)
{
    dd_profile *p = s->profile;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const dd_run entries = p->pd[pd].entries;
        p->pd[pd].entries.count = 0;
        for (uint32_t i = entries.first; i < dd_run_end(entries); i++) {
            if (!dd_can_hold(p, pd, p->entries[i].slot, p->entries[i].csd)) {
                dd_add_call(s, pd, p->entries[i].csd);
            } else {
                p->entries[entries.first + p->pd[pd].entries.count++] = p->entries[i];
            }
        }
    }
}

void dd_mend_cliques(dd_salvage *s)
{
    dd_profile *p = s->profile;
    for (uint32_t csd = 1; csd <= dd_last(p, DD_CSD); csd++) {
        if (p->callee[csd] == dd_root(p)) {
            redirect(s, csd, FIX_ROOT_CALLED);
        }
    }
    const dd_cliques cliques = dd_find_cliques(s->task, p, NULL);
    dd_free(cliques.head);
    for (uint32_t i = 0; i < cliques.further_calls.count; i++) {
        redirect(s, cliques.further_calls.items[i], FIX_SECOND_ENTRY);
    }
    const uint32_t caller = cliques.unentered.count > 0 ? dd_make_lost_caller(s, dd_root(p)) : 0;
    for (uint32_t i = 0; i < cliques.unentered.count; i++) {
        dd_note_fix(s, FIX_ORPHAN, DD_PD, cliques.unentered.items[i]);
        dd_add_call(s, caller, dd_make_link(s, cliques.unentered.items[i]));
    }
    if (s->any_unnamed) {
        move_misfits(s);
    }
    dd_commit_entries(s);
}
