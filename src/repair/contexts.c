/* Fits each node to its procedure, gives each edge one caller, and stands in for lost nodes. */
#include "repair/wreck.h"

/* Whether a call's site is a normal one that names the procedure it leads to. */
static bool is_confirmed(const dd_profile *p, const dd_proc *caller, uint32_t call)
{
    const dd_css *site = dd_site_of(p, caller, p->calls[call].slot);
    return site->kind == DD_NORMAL && site->callee == p->nodes[dd_edge_of(p, call)->callee].proc;
}

/* With the wrong number of slots, a call may be in another site's. One that no longer fits is let
 * go, to be hung under lost+found. */
static void release_misfits(dd_profile *p, uint32_t id)
{
    dd_node *node = &p->nodes[id];
    const dd_proc *proc = &p->procs[node->proc];
    const dd_run calls = node->calls;
    node->calls.count = 0;
    for (uint32_t i = calls.first; i < dd_run_end(calls); i++) {
        const uint32_t slot = p->calls[i].slot;
        const uint8_t kind = p->slots[node->slots.first + slot];
        if (slot < proc->sites.count && dd_site_of(p, proc, slot)->kind == kind &&
            (kind != DD_NORMAL || dd_site_of(p, proc, slot)->callee == 0 ||
             is_confirmed(p, proc, i))) {
            p->calls[calls.first + node->calls.count++] = p->calls[i];
        }
    }
}

static void conform(dd_wreck *w, uint32_t id)
{
    dd_profile *p = w->profile;
    const dd_node node = p->nodes[id];
    const dd_proc *proc = &p->procs[node.proc];
    const bool slots_fit = node.slots.count == proc->sites.count;
    for (uint32_t slot = 0; slots_fit && slot < node.slots.count; slot++) {
        if (p->slots[node.slots.first + slot] != dd_site_of(p, proc, slot)->kind) {
            dd_note_fix(w->journal, FIX_SLOT_KIND, dd_origin(w, DD_PD, id));
        }
    }
    if (slots_fit && node.counts.count == dd_counts_due(p, proc)) {
        return;
    }
    dd_note_fix(w->journal, slots_fit ? FIX_COVERAGE_COUNTS : FIX_SLOT_COUNT,
                dd_origin(w, DD_PD, id));
    dd_fit_node(w, id, node.proc);
    if (!slots_fit || p->nodes[id].proc != node.proc) {
        release_misfits(p, id);
    }
}

/* By edge: the one call that keeps it, plus 1. Of two, a later one wins only if it is confirmed. */
static uint32_t *claim_edges(dd_wreck *w)
{
    const dd_profile *p = w->profile;
    uint32_t *claims = dd_alloc(w->task, (size_t)dd_last(p, DD_CSD) + 1, sizeof *claims);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        for (uint32_t i = p->nodes[id].calls.first; i < dd_run_end(p->nodes[id].calls); i++) {
            const uint32_t edge = p->calls[i].edge;
            if (p->edges[edge].callee == 0) {
                dd_note_fix(w->journal, FIX_LOST_EDGE, dd_origin(w, DD_PD, id));
            } else if (claims[edge] == 0) {
                claims[edge] = i + 1;
            } else {
                dd_note_fix(w->journal, FIX_SHARED_EDGE, dd_origin(w, DD_PD, id));
                claims[edge] = is_confirmed(p, dd_proc_of(p, id), i) ? i + 1 : claims[edge];
            }
        }
    }
    return claims;
}

static void keep_claimed_calls(dd_wreck *w, const uint32_t *claims)
{
    dd_profile *p = w->profile;
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        dd_run *kept = &p->nodes[id].calls;
        const dd_run calls = *kept;
        kept->count = 0;
        for (uint32_t i = calls.first; i < dd_run_end(calls); i++) {
            if (claims[p->calls[i].edge] == i + 1) {
                w->caller[p->calls[i].edge] = id;
                p->calls[calls.first + kept->count++] = p->calls[i];
            }
        }
    }
}

/* A normal call's site says which procedure its lost node was of. A site that was itself lost
 * learns that from its other calls. */
static void name_by_sites(dd_wreck *w)
{
    const dd_profile *p = w->profile;
    uint32_t *waiting = NULL; /* Calls. */
    size_t count = 0;
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        for (uint32_t i = p->nodes[id].calls.first; i < dd_run_end(p->nodes[id].calls); i++) {
            dd_css *site = dd_site_of(p, dd_proc_of(p, id), p->calls[i].slot);
            const uint32_t proc = p->nodes[dd_edge_of(p, i)->callee].proc;
            if (proc == 0) {
                dd_push_id(w->task, &waiting, &count, i);
            } else if (site->callee == 0 && site->kind == DD_NORMAL) {
                site->callee = proc;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        const dd_call call = p->calls[waiting[i]];
        const uint32_t node = p->edges[call.edge].callee;
        const dd_css *site = dd_site_of(p, dd_proc_of(p, w->caller[call.edge]), call.slot);
        if (site->kind == DD_NORMAL && site->callee != 0 && p->nodes[node].proc == 0) {
            dd_note_fix(w->journal, FIX_LOST_NODE, dd_origin(w, DD_CSD, call.edge));
            dd_fit_node(w, node, (uint32_t)site->callee);
        }
    }
    dd_free(waiting);
}

static void stand_in_for_lost_nodes(dd_wreck *w)
{
    const dd_profile *p = w->profile;
    name_by_sites(w);
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        const uint32_t callee = p->edges[id].callee;
        if (callee != 0 && p->nodes[callee].proc == 0) {
            dd_note_fix(w->journal, FIX_LOST_NODE, dd_origin(w, DD_CSD, id));
            dd_fit_node(w, callee, dd_unknown_proc(w));
        }
    }
}

void dd_mend_contexts(dd_wreck *w)
{
    const dd_profile *p = w->profile;
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        if (p->nodes[id].proc != 0) {
            conform(w, id);
        }
    }
    uint32_t *claims = claim_edges(w);
    keep_claimed_calls(w, claims);
    dd_free(claims);
    if (w->origins[DD_PD].count < dd_last(p, DD_PD)) {
        stand_in_for_lost_nodes(w);
    }
}
