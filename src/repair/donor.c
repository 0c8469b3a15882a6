/* Copies the statics that were lost from a donor. No count is ever copied. The donor's findings may
 * have been allowed, so what is taken from it is mended like the rest. */
#include "data/label.h"
#include "repair/salvage.h"

static void note_inference(dd_salvage *s, const dd_label *label, const char *evidence)
{
    dd_repair_report *r = &s->journal->report;
    r->inferred = dd_grow(s->task, r->inferred, r->inferred_count + 1, sizeof *r->inferred);
    dd_inference *inference = &r->inferred[r->inferred_count++];
    *inference = (dd_inference){.evidence = evidence};
    dd_text name = dd_text_in(inference->name, sizeof inference->name);
    dd_print(&name, "%s", dd_label_excerpt(label).text);
}

/* A PS that never ran has no CSSs until it takes the donor's. */
static void borrow_ps(dd_salvage *s, const dd_profile *donor, const dd_matches *matches,
                      uint32_t their_ps)
{
    dd_profile *p = s->profile;
    const uint32_t ps = matches->ours[their_ps];
    const dd_ps_row *theirs = &donor->ps[their_ps];
    const dd_ps_row old = p->ps[ps];
    p->ps[ps] = *theirs;
    p->ps[ps].csss = old.csss;
    p->ps[ps].points = old.points;
    if (p->latest_shape[ps] == 0) {
        dd_add_csss(s, ps, theirs->csss.count, (dd_run){0});
    } else if (dd_is_placeholder(&old.label) && !dd_is_placeholder(&theirs->label)) {
        note_inference(s, &theirs->label, matches->reasons[ps]);
    }
    if (dd_coverage_of(&donor->header) != DD_NO_COVERAGE &&
        dd_coverage_of(&p->header) != DD_NO_COVERAGE) {
        dd_point *points = dd_make_points(s, ps, theirs->points.count);
        for (uint32_t i = 0; i < theirs->points.count; i++) {
            points[i] = donor->points[theirs->points.first + i];
            points[i].count = 0;
        }
    }
    dd_mend_static(s, DD_PS, ps);
}

static void borrow_what_is_lost(dd_salvage *s, const dd_profile *donor, const dd_matches *matches,
                                uint32_t theirs)
{
    dd_profile *p = s->profile;
    const uint32_t ps = matches->ours[theirs];
    bool borrowed = dd_is_marked(p, DD_PS, ps, DD_MADE_UP);
    if (borrowed) {
        borrow_ps(s, donor, matches, theirs);
    }
    for (uint32_t slot = 0; slot < p->ps[ps].csss.count; slot++) {
        const uint32_t css = p->css_ids[p->ps[ps].csss.first + slot];
        if (dd_is_marked(p, DD_CSS, css, DD_MADE_UP)) {
            p->css[css] = *dd_css_of(donor, &donor->ps[theirs], slot);
            p->css[css].callee = matches->ours[p->css[css].callee];
            dd_mend_static(s, DD_CSS, css);
            borrowed = true;
        }
    }
    if (borrowed) {
        dd_note_fix_to(s->journal, FIX_BORROWED_PS, dd_ref_to(DD_PS, ps));
    }
}

/* The rest of the executable comes too, as PSs that never ran, since CSSs name them. */
bool dd_borrow_names(dd_salvage *s, const dd_profile *donor)
{
    dd_matches matches;
    if (!dd_match_pss(s, donor, &matches)) {
        return false;
    }
    for (uint32_t ps = 1; ps <= dd_last(donor, DD_PS); ps++) {
        matches.ours[ps] = matches.ours[ps] != 0 ? matches.ours[ps] : dd_make_placeholder(s, "");
    }
    for (uint32_t ps = 1; ps <= dd_last(donor, DD_PS); ps++) {
        borrow_what_is_lost(s, donor, &matches, ps);
    }
    s->callees_unsettled = true;
    return true;
}
