/* Gives every procedure a label and call sites, and in the end makes those agree with its calls. */
#include "repair/wreck.h"

#define DISAGREEING UINT32_MAX

void dd_assign_sites(dd_wreck *w)
{
    dd_profile *p = w->profile;
    const uint32_t site_count = dd_last(p, DD_CSS);
    bool *owned = dd_alloc(w->task, (size_t)site_count + 1, sizeof *owned);
    for (uint32_t id = 1; id <= dd_last(p, DD_PS); id++) {
        for (uint32_t i = p->procs[id].sites.first; i < dd_run_end(p->procs[id].sites); i++) {
            const uint32_t site = p->site_ids[i];
            if (owned[site]) {
                dd_note_fix(w->journal, FIX_SHARED_SITE, dd_origin(w, DD_PS, id));
            }
            p->site_ids[i] = owned[site] || dd_origin(w, DD_CSS, site) == 0 ? 0 : site;
            owned[site] = true;
        }
    }
    for (uint32_t site = 1; site <= site_count; site++) {
        if (!owned[site]) {
            dd_note_fix(w->journal, FIX_UNOWNED_SITE, dd_origin(w, DD_CSS, site));
        }
    }
    w->first_node = dd_alloc(w->task, (size_t)dd_last(p, DD_PS) + 1, sizeof *w->first_node);
    for (uint32_t id = dd_last(p, DD_PD); id > 0; id--) {
        w->first_node[p->nodes[id].proc] = p->nodes[id].proc != 0 ? id : 0;
    }
}

static void make_placeholder(dd_wreck *w, uint32_t id, const dd_node *example)
{
    const dd_label label = dd_placeholder_label(w, "placeholder_%" PRIu32, id);
    w->profile->procs[id] = (dd_proc){.label = label, .file = label.module};
    dd_give_sites(w, id, example->slots.count);
    dd_give_points(w, id, example->counts.count);
}

/* A made-up site has the kind of its slot. Its callee is learnt from its calls. */
static void complete_sites(dd_wreck *w, uint32_t id, const dd_node *example)
{
    dd_profile *p = w->profile;
    const dd_run sites = p->procs[id].sites;
    for (uint32_t slot = 0; slot < sites.count; slot++) {
        if (p->site_ids[sites.first + slot] != 0) {
            continue;
        }
        const uint8_t kind =
            slot < example->slots.count ? p->slots[example->slots.first + slot] : DD_NORMAL;
        const dd_css site = {.kind = kind, .goal_path = dd_path_to_nowhere(w, slot)};
        p->site_ids[sites.first + slot] = dd_new_site(w, site);
        if (dd_origin(w, DD_PS, id) != 0) {
            dd_note_fix(w->journal, FIX_LOST_SITE, dd_origin(w, DD_PS, id));
        }
    }
}

void dd_complete_statics(dd_wreck *w)
{
    dd_profile *p = w->profile;
    for (uint32_t id = 1; id <= w->input_procs; id++) {
        const dd_node *example = &p->nodes[w->first_node[id]];
        if (!dd_has_label(&p->procs[id])) {
            make_placeholder(w, id, example);
        }
        complete_sites(w, id, example);
    }
}

/* By site: the procedure that its calls lead to, DISAGREEING, or 0 if it has none. */
static uint32_t *observe_callees(const dd_wreck *w)
{
    const dd_profile *p = w->profile;
    uint32_t *observed = dd_alloc(w->task, (size_t)dd_last(p, DD_CSS) + 1, sizeof *observed);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        const dd_run calls = p->nodes[id].calls;
        const uint32_t *sites = p->site_ids + dd_proc_of(p, id)->sites.first;
        for (uint32_t i = calls.first; i < dd_run_end(calls); i++) {
            uint32_t *seen = &observed[sites[p->calls[i].slot]];
            const uint32_t callee = p->nodes[dd_edge_of(p, i)->callee].proc;
            const bool crowded = i > calls.first && p->calls[i - 1].slot == p->calls[i].slot;
            *seen = crowded || (*seen != 0 && *seen != callee) ? DISAGREEING : callee;
        }
    }
    return observed;
}

static void settle_site(dd_wreck *w, uint32_t id, uint32_t observed)
{
    dd_css *site = &w->profile->sites[id];
    const size_t offset = dd_origin(w, DD_CSS, id);
    if (observed == DISAGREEING) {
        dd_note_fix(w->journal, FIX_SITE_KIND, offset);
        site->kind = DD_HIGHER_ORDER;
    } else if (observed != 0 && observed != site->callee) {
        if (offset != 0) {
            dd_note_fix(w->journal, FIX_SITE_CALLEE, offset);
        }
        site->callee = observed;
    } else if (site->callee == 0) {
        site->callee = dd_unknown_proc(w);
    }
}

uint8_t *dd_site_kinds(dd_task *task, const dd_profile *profile)
{
    uint8_t *kinds = dd_alloc(task, profile->used.site_ids, 1);
    for (uint32_t i = 0; i < profile->used.site_ids; i++) {
        kinds[i] = profile->sites[profile->site_ids[i]].kind;
    }
    return kinds;
}

/* All nodes of a procedure share one run of slot kinds. */
static void copy_kinds_to_slots(dd_wreck *w)
{
    dd_profile *p = w->profile;
    dd_free(p->slots);
    p->slots = dd_site_kinds(w->task, p);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        p->nodes[id].slots = dd_proc_of(p, id)->sites;
    }
}

/* The calls hold the measurements, so where they and a site disagree it is the site that gives. */
void dd_settle_sites(dd_wreck *w)
{
    const dd_profile *p = w->profile;
    uint32_t *observed = observe_callees(w);
    for (uint32_t i = 0; i < p->used.site_ids; i++) {
        const uint32_t id = p->site_ids[i];
        if (p->sites[id].kind == DD_NORMAL) {
            settle_site(w, id, observed[id]);
        }
    }
    dd_free(observed);
    copy_kinds_to_slots(w);
}
