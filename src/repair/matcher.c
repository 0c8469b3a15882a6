/* Supposing that one procedure is a certain one of the donor's decides all that it calls normally,
 * and so on down, or leads to a contradiction. A match is kept only when it is forced: by a label,
 * or because it holds under every supposition that survives. */
#include "repair/matcher.h"

#include "data/label.h"
#include "data/lookup.h"

/* Steps of work for each procedure and site, after which the donor counts as too large. */
enum {
    PATIENCE = 20000
};

typedef struct {
    uint32_t ours;
    uint32_t theirs;
} pairing;

typedef struct {
    dd_wreck *wreck;
    const dd_profile *donor;
    dd_matches *matches;
    const dd_outline *outlines;
    pairing *trail; /* What the supposition in hand has matched. */
    size_t trail_length;
    pairing *common; /* What all that survive have. */
    size_t common_length;
    uint64_t work_left;
} matcher;

static bool fits_outline(const matcher *m, const dd_outline *outline, const dd_proc *proc)
{
    bool fits = outline->site_count == proc->sites.count &&
                (!outline->counts_known || outline->point_count == proc->points.count);
    for (uint32_t slot = 0; fits && slot < outline->site_count; slot++) {
        fits = outline->kinds[slot] == DD_ANY_KIND ||
               outline->kinds[slot] == dd_site_of(m->donor, proc, slot)->kind;
    }
    return fits;
}

static void spend(matcher *m, uint64_t work)
{
    if (work > m->work_left) {
        dd_abandon(m->wreck->task, DD_TOO_LARGE);
    }
    m->work_left -= work;
}

static bool pair_up(matcher *m, uint32_t ours, uint32_t theirs)
{
    if (m->matches->theirs[ours] != 0 || m->matches->ours[theirs] != 0) {
        return m->matches->theirs[ours] == theirs;
    }
    m->matches->theirs[ours] = theirs;
    m->matches->ours[theirs] = ours;
    m->trail[m->trail_length++] = (pairing){ours, theirs};
    return true;
}

/* Follows what is on the trail down. Returns the procedure where that fails, or 0. */
static uint32_t follow_trail(matcher *m)
{
    for (size_t next = 0; next < m->trail_length; next++) {
        const pairing pair = m->trail[next];
        const dd_outline *outline = &m->outlines[pair.ours];
        const dd_proc *proc = &m->donor->procs[pair.theirs];
        bool fits = !outline->known || fits_outline(m, outline, proc);
        spend(m, 1 + outline->site_count);
        for (uint32_t slot = 0; fits && outline->known && slot < outline->site_count; slot++) {
            const uint32_t callee = outline->callees[slot];
            fits = callee == 0 ||
                   pair_up(m, callee, (uint32_t)dd_site_of(m->donor, proc, slot)->callee);
        }
        if (!fits) {
            return pair.ours;
        }
    }
    return 0;
}

static void undo_trail(matcher *m)
{
    while (m->trail_length > 0) {
        const pairing pair = m->trail[--m->trail_length];
        m->matches->theirs[pair.ours] = 0;
        m->matches->ours[pair.theirs] = 0;
    }
}

static void keep_trail(matcher *m, const char *evidence)
{
    while (m->trail_length > 0) {
        m->matches->evidence[m->trail[--m->trail_length].ours] = evidence;
    }
}

static dd_status object(const matcher *m, uint32_t id, const char *problem)
{
    dd_wreck *w = m->wreck;
    dd_text text = dd_text_in(w->journal->report.objection, sizeof w->journal->report.objection);
    const dd_proc *proc = &w->profile->procs[id];
    if (dd_has_label(proc)) {
        dd_print(&text, "%s, at 0x%zx, %s", dd_label_excerpt(&proc->label).text,
                 dd_origin(w, DD_PS, id), problem);
    } else {
        dd_print(&text, "the context at 0x%zx %s", dd_origin(w, DD_PD, w->first_node[id]), problem);
    }
    return DD_WRONG_DONOR;
}

/* Compares what the outline leaves out. A file name that only one version has is no evidence. */
static bool same_source(const dd_profile *p, const dd_proc *ours, const dd_profile *donor,
                        const dd_proc *theirs)
{
    bool same = dd_same_bytes(ours->file, theirs->file) && ours->line == theirs->line &&
                ours->sites.count == theirs->sites.count;
    for (uint32_t slot = 0; same && slot < ours->sites.count; slot++) {
        const dd_css *a = dd_site_of(p, ours, slot);
        const dd_css *b = dd_site_of(donor, theirs, slot);
        same = a == p->sites || (a->line == b->line && dd_same_bytes(a->goal_path, b->goal_path));
    }
    for (uint32_t i = 0; same && i < ours->points.count && i < theirs->points.count; i++) {
        const dd_point *a = &p->points[ours->points.first + i];
        const dd_point *b = &donor->points[theirs->points.first + i];
        same = a->type == b->type && dd_same_bytes(a->goal_path, b->goal_path);
    }
    return same;
}

static dd_status match_labels(matcher *m)
{
    const dd_profile *p = m->wreck->profile;
    const uint32_t *by_label = dd_sort_by_label(m->wreck->task, m->donor);
    for (uint32_t id = 1; id <= m->wreck->input_procs; id++) {
        const dd_proc *proc = &p->procs[id];
        uint32_t theirs = 0;
        const size_t namesakes =
            dd_has_label(proc) ? dd_look_up_label(m->donor, by_label, &proc->label, &theirs) : 2;
        const bool paired = namesakes == 1 && pair_up(m, id, theirs);
        if (!m->outlines[id].known || namesakes > 1) {
            continue;
        }
        if (!paired || !same_source(p, proc, m->donor, &m->donor->procs[theirs])) {
            return object(m, id,
                          namesakes == 0 ? "is not in the donor" : "differs from the donor's");
        }
    }
    const uint32_t misfit = follow_trail(m);
    keep_trail(m, "called by a known procedure");
    return misfit == 0 ? DD_OK
                       : object(m, misfit, "does not fit the procedure that the donor has there");
}

/* Narrows `common` to what the supposition in hand agrees with. */
static void intersect(matcher *m, bool first)
{
    if (first) {
        memcpy(m->common, m->trail, m->trail_length * sizeof *m->trail);
        m->common_length = m->trail_length;
    }
    size_t kept = 0;
    for (size_t i = 0; i < m->common_length; i++) {
        m->common[kept] = m->common[i];
        kept += m->matches->theirs[m->common[i].ours] == m->common[i].theirs;
    }
    m->common_length = kept;
}

static bool could_be(const matcher *m, uint32_t ours, uint32_t theirs)
{
    const dd_proc *proc = &m->donor->procs[theirs];
    const dd_proc *own = &m->wreck->profile->procs[ours];
    return m->outlines[ours].site_count == proc->sites.count && m->matches->ours[theirs] == 0 &&
           (!dd_has_label(own) || dd_compare_labels(&own->label, &proc->label) == 0);
}

/* Tries each of the donor's procedures for `id`. Returns whether any fits. */
static bool match_shape(matcher *m, uint32_t id)
{
    bool any = false;
    m->common_length = 0;
    for (uint32_t theirs = 1; theirs <= dd_last(m->donor, DD_PS) && (!any || m->common_length > 0);
         theirs++) {
        spend(m, 1);
        if (could_be(m, id, theirs) && pair_up(m, id, theirs) && follow_trail(m) == 0) {
            intersect(m, !any);
            any = true;
        }
        undo_trail(m);
    }
    for (size_t i = 0; i < m->common_length; i++) {
        pair_up(m, m->common[i].ours, m->common[i].theirs);
    }
    keep_trail(m, "the only fit for the shape of its calls");
    return any;
}

static dd_status match_shapes(matcher *m)
{
    for (bool progress = true; progress;) {
        progress = false;
        for (uint32_t id = 1; id <= m->wreck->input_procs; id++) {
            if (m->matches->theirs[id] != 0 || !m->outlines[id].known) {
                continue;
            }
            if (!match_shape(m, id)) {
                return object(m, id,
                              "fits no procedure of the donor, given the normal calls below it");
            }
            progress |= m->common_length > 0;
        }
    }
    return DD_OK;
}

dd_status dd_match_procs(dd_wreck *w, const dd_profile *donor, dd_matches *matches)
{
    const size_t ours = (size_t)w->input_procs + 1;
    const size_t theirs = (size_t)dd_last(donor, DD_PS) + 1;
    *matches = (dd_matches){dd_alloc(w->task, theirs, sizeof(uint32_t)),
                            dd_alloc(w->task, ours, sizeof(uint32_t)),
                            dd_alloc(w->task, ours, sizeof(char *))};
    matcher m = {.wreck = w,
                 .donor = donor,
                 .matches = matches,
                 .outlines = dd_outline_procs(w, donor),
                 .trail = dd_alloc(w->task, ours, sizeof(pairing)),
                 .common = dd_alloc(w->task, ours, sizeof(pairing)),
                 .work_left = PATIENCE * ((uint64_t)ours + theirs + dd_last(donor, DD_CSS))};
    const uint32_t root = w->profile->nodes[dd_root(w->profile)].proc;
    const uint32_t donor_root = donor->nodes[dd_root(donor)].proc;
    if (m.outlines[root].known && !dd_has_label(&w->profile->procs[root]) &&
        fits_outline(&m, &m.outlines[root], &donor->procs[donor_root])) {
        pair_up(&m, root, donor_root);
        keep_trail(&m, "the root");
    }
    const dd_status status = match_labels(&m);
    return status == DD_OK ? match_shapes(&m) : status;
}
