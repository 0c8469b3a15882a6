/* Replaces a file's statics by a donor's. No count is ever copied. The donor's findings may have
 * been allowed, so what is taken from it is mended like the rest. */
#include "data/label.h"
#include "data/record_rules.h"
#include "repair/salvage.h"

void dd_forget_statics(dd_salvage *s)
{
    dd_profile *p = s->profile;
    for (dd_kind kind = DD_CSS; kind <= DD_PS; kind += DD_PS - DD_CSS) {
        for (uint32_t row = 1; row <= dd_last(p, kind); row++) {
            const uint16_t marks = p->marks[kind][row] & DD_AFTER_BREAK;
            dd_clear_row(p, kind, row);
            p->marks[kind][row] = marks;
        }
    }
}

static void note_inference(dd_salvage *s, const dd_label *label, const char *evidence)
{
    dd_repair_report *r = &s->journal->report;
    r->inferred = dd_grow(s->task, r->inferred, r->inferred_count + 1, sizeof *r->inferred);
    dd_inference *inference = &r->inferred[r->inferred_count++];
    *inference = (dd_inference){.evidence = evidence};
    dd_text name = dd_text_in(inference->name, sizeof inference->name);
    dd_print(&name, "%s", dd_label_excerpt(label).text);
}

/* A PS that ran has a CSS for each slot already, and one that did not has none. */
static void take_ps(dd_salvage *s, const dd_testimony *t, const dd_matches *matches,
                    uint32_t theirs)
{
    dd_profile *p = s->profile;
    const uint32_t ps = matches->ours[theirs];
    const dd_ps_row *row = &t->donor->ps[theirs];
    const dd_run csss = p->ps[ps].csss;
    const bool has_run = p->latest_shape[ps] != 0;
    p->ps[ps] = *row;
    p->ps[ps].csss = csss;
    if (!has_run) {
        dd_add_csss(s, ps, row->csss.count, (dd_run){0});
    } else if (!t->survives[theirs] && !dd_is_placeholder(&row->label) &&
               ps != p->pd[dd_root(p)].ps) {
        note_inference(s, &row->label, matches->reasons[ps]);
    }
    dd_point *points = dd_make_points(s, ps, row->points.count);
    for (uint32_t i = 0; i < row->points.count; i++) {
        points[i] = t->points[row->points.first + i];
    }
    dd_mend_static(s, DD_PS, ps);
    for (uint32_t slot = 0; slot < row->csss.count; slot++) {
        const uint32_t css = p->css_ids[p->ps[ps].csss.first + slot];
        p->css[css] = *dd_css_of(t->donor, row, slot);
        p->css[css].callee = matches->ours[p->css[css].callee];
        p->marks[DD_CSS][css] = DD_DEFINED | DD_OWNED;
        dd_mend_static(s, DD_CSS, css);
    }
    p->marks[DD_PS][ps] = DD_DEFINED | (has_run && !t->survives[theirs] ? DD_MADE_UP : 0);
    dd_store_order(s->task, p, dd_ref_to(DD_PS, ps));
}

/* The PSs that never ran come too, and all of them in the donor's order. */
bool dd_take_statics(dd_salvage *s, dd_testimony *testimony)
{
    dd_profile *p = s->profile;
    const dd_profile *donor = testimony->donor;
    dd_matches matches;
    if (!dd_match_pss(s, testimony, &matches)) {
        return false;
    }
    for (uint32_t i = 0; i < p->used.order; i++) {
        p->order[i] = dd_ref_kind(p->order[i]) == DD_PS ? dd_ref_to(DD_PS, 0) : p->order[i];
    }
    for (uint32_t ps = 1; ps <= dd_last(donor, DD_PS); ps++) {
        const bool has_run = matches.ours[ps] != 0 && matches.ours[ps] != DD_DID_NOT_RUN;
        matches.ours[ps] = has_run ? matches.ours[ps] : dd_make_placeholder(s, "");
    }
    for (uint32_t i = 0; i < donor->used.order; i++) {
        if (dd_ref_kind(donor->order[i]) == DD_PS) {
            take_ps(s, testimony, &matches, dd_ref_row(donor->order[i]));
        }
    }
    return true;
}
