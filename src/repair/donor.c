/* Copies the statics that were lost from a donor. No count is ever copied. */
#include "data/label.h"
#include "data/writer.h"
#include "repair/matcher.h"

typedef struct {
    dd_salvage *salvage;
    const dd_profile *donor;
    dd_matches matches;
} borrower;

/* The donor's findings may have been allowed, so what is taken from it is mended like the rest. */
static void borrow_css(const borrower *b, uint32_t row, const dd_css *theirs)
{
    dd_css *css = &b->salvage->profile->css[row];
    *css = *theirs;
    css->callee = b->matches.ours[theirs->callee];
    dd_mend_static(b->salvage, DD_CSS, row);
}

static void borrow_points(const borrower *b, uint32_t row, const dd_ps_row *theirs)
{
    dd_profile *p = b->salvage->profile;
    const dd_run points = dd_take_run(b->salvage->task, &p->used.points, theirs->points.count);
    p->points = dd_grow(b->salvage->task, p->points, p->used.points, sizeof *p->points);
    for (uint32_t i = 0; i < points.count; i++) {
        p->points[points.first + i] = b->donor->points[theirs->points.first + i];
        p->points[points.first + i].count = 0;
    }
    p->ps[row].points = points;
}

/* A PS that never ran has no CSSs until it takes the donor's. */
static void make_room_for_csss(const borrower *b, uint32_t row, uint32_t count)
{
    dd_profile *p = b->salvage->profile;
    const dd_run csss = dd_take_run(b->salvage->task, &p->used.css_ids, count);
    p->css_ids = dd_grow(b->salvage->task, p->css_ids, p->used.css_ids, sizeof *p->css_ids);
    for (uint32_t i = csss.first; i < dd_run_end(csss); i++) {
        p->css_ids[i] = dd_make_css(b->salvage, (dd_css){0});
    }
    p->ps[row].csss = csss;
}

static void note_inference(const borrower *b, uint32_t row)
{
    dd_repair_report *r = &b->salvage->journal->report;
    r->inferred =
        dd_grow(b->salvage->task, r->inferred, r->inferred_count + 1, sizeof *r->inferred);
    dd_inference *inference = &r->inferred[r->inferred_count++];
    *inference = (dd_inference){.evidence = b->matches.reasons[row]};
    dd_text name = dd_text_in(inference->name, sizeof inference->name);
    dd_print(&name, "%s", dd_label_excerpt(&b->salvage->profile->ps[row].label).text);
}

static void borrow_label(const borrower *b, uint32_t row, const dd_ps_row *theirs)
{
    dd_profile *p = b->salvage->profile;
    const dd_ps_row old = p->ps[row];
    p->ps[row] = (dd_ps_row){theirs->label,        theirs->file, theirs->line,
                             theirs->in_interface, old.csss,     old.points};
    if (p->latest_shape[row] == 0) {
        make_room_for_csss(b, row, theirs->csss.count);
    } else if (dd_is_placeholder(&old.label) && !dd_is_placeholder(&theirs->label)) {
        note_inference(b, row);
    }
    if (dd_coverage_of(&b->donor->header) != DD_NO_COVERAGE &&
        dd_coverage_of(&p->header) != DD_NO_COVERAGE) {
        borrow_points(b, row, theirs);
    }
    dd_mend_static(b->salvage, DD_PS, row);
}

static void borrow_ps(const borrower *b, uint32_t row, const dd_ps_row *theirs)
{
    dd_profile *p = b->salvage->profile;
    bool borrowed = dd_is_marked(p, DD_PS, row, DD_MADE_UP);
    if (borrowed) {
        borrow_label(b, row, theirs);
    }
    for (uint32_t slot = 0; slot < p->ps[row].csss.count; slot++) {
        const uint32_t css = p->css_ids[p->ps[row].csss.first + slot];
        if (dd_is_marked(p, DD_CSS, css, DD_MADE_UP)) {
            borrow_css(b, css, dd_css_of(b->donor, theirs, slot));
            borrowed = true;
        }
    }
    if (borrowed) {
        dd_note_fix_to(b->salvage->journal, FIX_BORROWED_PS, dd_ref_to(DD_PS, row));
    }
}

/* The rest of the executable comes too, as PSs that never ran, since CSSs name them. */
dd_status dd_borrow_names(dd_salvage *s, const dd_profile *donor)
{
    borrower b = {.salvage = s, .donor = donor};
    const dd_status status = dd_match_pss(s, donor, &b.matches);
    if (status != DD_OK) {
        return status;
    }
    for (uint32_t ps = 1; ps <= dd_last(donor, DD_PS); ps++) {
        b.matches.ours[ps] =
            b.matches.ours[ps] != 0 ? b.matches.ours[ps] : dd_make_placeholder(s, "");
    }
    for (uint32_t ps = 1; ps <= dd_last(donor, DD_PS); ps++) {
        borrow_ps(&b, b.matches.ours[ps], &donor->ps[ps]);
    }
    s->callees_unsettled = true;
    return DD_OK;
}
