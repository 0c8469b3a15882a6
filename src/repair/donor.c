/* Copies the statics that were lost from a donor. No count is ever copied. */
#include "data/label.h"
#include "repair/matcher.h"

typedef struct {
    dd_wreck *wreck;
    const dd_profile *donor;
    dd_matches matches;
} borrower;

/* The donor's findings may have been allowed, so its fields are mended like any others, later. */
static void borrow_sites(const borrower *b, uint32_t id, const dd_proc *theirs)
{
    dd_profile *p = b->wreck->profile;
    const dd_run sites = p->procs[id].sites;
    for (uint32_t slot = 0; slot < sites.count && sites.count == theirs->sites.count; slot++) {
        if (p->site_ids[sites.first + slot] != 0) {
            continue;
        }
        dd_css site = *dd_site_of(b->donor, theirs, slot);
        site.callee = b->matches.ours[site.callee];
        p->site_ids[sites.first + slot] = dd_new_site(b->wreck, site);
        if (dd_origin(b->wreck, DD_PS, id) != 0) {
            dd_note_fix(b->wreck->journal, FIX_BORROWED_PROC, dd_origin(b->wreck, DD_PS, id));
        }
    }
}

static void borrow_points(const borrower *b, uint32_t id, const dd_proc *theirs, uint32_t example)
{
    dd_profile *p = b->wreck->profile;
    if (dd_coverage_of(&b->donor->header) == DD_NO_COVERAGE ||
        dd_coverage_of(&p->header) == DD_NO_COVERAGE) {
        dd_give_points(b->wreck, id, p->nodes[example].counts.count);
        return;
    }
    const dd_run points = dd_take_run(b->wreck->task, &p->used.points, theirs->points.count);
    p->points = dd_grow(b->wreck->task, p->points, p->used.points, sizeof *p->points);
    for (uint32_t i = 0; i < points.count; i++) {
        p->points[points.first + i] = b->donor->points[theirs->points.first + i];
        p->points[points.first + i].count = 0;
    }
    p->procs[id].points = points;
}

static void note_inference(const borrower *b, uint32_t id)
{
    dd_repair_report *r = &b->wreck->journal->report;
    r->inferred = dd_grow(b->wreck->task, r->inferred, r->inferred_count + 1, sizeof *r->inferred);
    dd_inference *inference = &r->inferred[r->inferred_count++];
    dd_text name = dd_text_in(inference->name, sizeof inference->name);
    dd_print(&name, "%s", dd_label_excerpt(&b->wreck->profile->procs[id].label).text);
    inference->evidence = b->matches.evidence[id];
}

static void borrow_proc(const borrower *b, uint32_t id, const dd_proc *theirs)
{
    dd_wreck *w = b->wreck;
    const uint32_t example = id <= w->input_procs ? w->first_node[id] : 0;
    if (!dd_has_label(&w->profile->procs[id])) {
        w->profile->procs[id] = *theirs;
        dd_give_sites(w, id, theirs->sites.count);
        borrow_points(b, id, theirs, example);
        dd_note_fix(w->journal, FIX_BORROWED_PROC, dd_missed_at(w, example));
        if (example != 0 && !dd_is_placeholder(&theirs->label)) {
            note_inference(b, id);
        }
    }
    borrow_sites(b, id, theirs);
}

dd_status dd_borrow_names(dd_wreck *w, const dd_profile *donor)
{
    borrower b = {.wreck = w, .donor = donor};
    const dd_status status = dd_match_procs(w, donor, &b.matches);
    if (status != DD_OK) {
        return status;
    }
    /* The rest of the executable comes too, since call sites name it, as procedures that never ran.
     */
    for (uint32_t id = 1; id <= dd_last(donor, DD_PS); id++) {
        b.matches.ours[id] = b.matches.ours[id] != 0 ? b.matches.ours[id] : dd_new_id(w, DD_PS);
    }
    for (uint32_t id = 1; id <= dd_last(donor, DD_PS); id++) {
        borrow_proc(&b, b.matches.ours[id], &donor->procs[id]);
    }
    dd_mend_statics(w);
    return DD_OK;
}
