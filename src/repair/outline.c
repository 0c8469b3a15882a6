#include "repair/matcher.h"

typedef struct {
    dd_outline *outlines;
    size_t *first; /* By procedure: its place in the two pools. */
    uint8_t *kinds;
    uint32_t *callees;
} outliner;

static dd_outline sizes_of(const dd_wreck *w, uint32_t id, bool donor_has_points)
{
    const dd_profile *p = w->profile;
    const dd_proc *proc = &p->procs[id];
    const dd_coverage coverage = dd_coverage_of(&p->header);
    if (dd_has_label(proc)) {
        return (dd_outline){.known = !dd_is_placeholder(&proc->label),
                            .counts_known = donor_has_points && coverage != DD_NO_COVERAGE,
                            .site_count = proc->sites.count,
                            .point_count = proc->points.count};
    }
    const dd_node *example = &p->nodes[w->first_node[id]];
    return (dd_outline){.known = w->first_node[id] != 0,
                        .counts_known = donor_has_points && coverage == DD_COVERAGE_BY_PD,
                        .site_count = example->slots.count,
                        .point_count = example->counts.count};
}

static void add_sites(const outliner *o, const dd_profile *p, uint32_t id)
{
    const dd_proc *proc = &p->procs[id];
    for (uint32_t slot = 0; slot < proc->sites.count; slot++) {
        if (p->site_ids[proc->sites.first + slot] != 0) {
            o->kinds[o->first[id] + slot] = dd_site_of(p, proc, slot)->kind;
            o->callees[o->first[id] + slot] = (uint32_t)dd_site_of(p, proc, slot)->callee;
        }
    }
}

/* Returns whether the node agrees with what is known of its procedure. */
static bool add_node(const outliner *o, const dd_profile *p, const dd_node *node)
{
    uint8_t *kinds = o->kinds + o->first[node->proc];
    uint32_t *callees = o->callees + o->first[node->proc];
    bool agrees = node->slots.count == o->outlines[node->proc].site_count;
    for (uint32_t slot = 0; agrees && slot < node->slots.count; slot++) {
        agrees = kinds[slot] == DD_ANY_KIND || kinds[slot] == p->slots[node->slots.first + slot];
        kinds[slot] = p->slots[node->slots.first + slot];
    }
    for (uint32_t i = node->calls.first; agrees && i < dd_run_end(node->calls); i++) {
        const uint32_t slot = p->calls[i].slot;
        const uint32_t callee = p->nodes[dd_edge_of(p, i)->callee].proc;
        if (kinds[slot] == DD_NORMAL && callee != 0) {
            agrees = callees[slot] == 0 || callees[slot] == callee;
            callees[slot] = callee;
        }
    }
    return agrees;
}

dd_outline *dd_outline_procs(const dd_wreck *w, const dd_profile *donor)
{
    const dd_profile *p = w->profile;
    outliner o = {.outlines = dd_alloc(w->task, (size_t)w->input_procs + 1, sizeof *o.outlines),
                  .first = dd_alloc(w->task, (size_t)w->input_procs + 1, sizeof *o.first)};
    size_t total = 0;
    for (uint32_t id = 1; id <= w->input_procs; id++) {
        o.outlines[id] = sizes_of(w, id, dd_coverage_of(&donor->header) != DD_NO_COVERAGE);
        o.first[id] = total;
        total += o.outlines[id].site_count;
    }
    o.kinds = memset(dd_alloc(w->task, total, 1), DD_ANY_KIND, total);
    o.callees = dd_alloc(w->task, total, sizeof *o.callees);
    for (uint32_t id = 1; id <= w->input_procs; id++) {
        o.outlines[id].kinds = o.kinds + o.first[id];
        o.outlines[id].callees = o.callees + o.first[id];
        add_sites(&o, p, id);
    }
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        dd_outline *outline = &o.outlines[p->nodes[id].proc];
        outline->known = outline->known && add_node(&o, p, &p->nodes[id]);
    }
    for (size_t i = 0; i < w->mended_proc_count; i++) {
        o.outlines[w->mended_procs[i]].known = false;
    }
    return o.outlines;
}
