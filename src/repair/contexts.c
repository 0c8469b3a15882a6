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

static void conform(dd_wreck *w, uint32_t id, const uint8_t *kinds)
{
    dd_profile *p = w->profile;
    const dd_node node = p->nodes[id];
    const dd_proc *proc = &p->procs[node.proc];
    const bool slots_fit = node.slots.count == proc->sites.count;
    if (slots_fit &&
        memcmp(p->slots + node.slots.first, kinds + proc->sites.first, node.slots.count) != 0) {
        dd_note_fix(w->journal, FIX_SLOT_KIND, dd_origin(w, DD_PD, id));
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

/* Of two calls with one edge, the later keeps it only if it is confirmed. Returns whether the node
 * keeps the call, for now. */
static bool claim_edge(dd_wreck *w, uint32_t node, uint32_t call, bool *contested)
{
    const dd_profile *p = w->profile;
    const uint32_t edge = p->calls[call].edge;
    if (p->edges[edge].callee == 0) {
        dd_note_fix(w->journal, FIX_LOST_EDGE, dd_origin(w, DD_PD, node));
        return false;
    }
    if (w->caller[edge] != 0) {
        dd_note_fix(w->journal, FIX_SHARED_EDGE, dd_origin(w, DD_PD, node));
        if (w->caller[edge] == node || !is_confirmed(p, dd_proc_of(p, node), call)) {
            return false;
        }
        *contested = true;
    }
    w->caller[edge] = node;
    return true;
}

/* With `contested`, the node claims its edges. Without, it keeps those that are still its own. */
DD_INLINE void sift_calls(dd_wreck *w, uint32_t node, bool *contested)
{
    dd_profile *p = w->profile;
    const dd_run calls = p->nodes[node].calls;
    uint32_t kept = 0;
    for (uint32_t i = calls.first; i < dd_run_end(calls); i++) {
        if (contested != NULL ? claim_edge(w, node, i, contested)
                              : w->caller[p->calls[i].edge] == node) {
            p->calls[calls.first + kept++] = p->calls[i];
        }
    }
    p->nodes[node].calls.count = kept;
}

/* A normal call's site says which procedure its lost node was of. A site that was itself lost
 * learns that from its other calls. */
static void name_by_sites(dd_wreck *w, const bool *bereaved)
{
    const dd_profile *p = w->profile;
    uint32_t *waiting = NULL; /* Calls. */
    size_t count = 0;
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        const dd_run calls = bereaved[p->nodes[id].proc] ? p->nodes[id].calls : (dd_run){0};
        for (uint32_t i = calls.first; i < dd_run_end(calls); i++) {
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
    bool *bereaved = dd_alloc(w->task, (size_t)dd_last(p, DD_PS) + 1, sizeof *bereaved);
    uint32_t *astray = NULL; /* The edges to lost nodes. Their callers' procedures are bereaved. */
    size_t count = 0;
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        if (p->edges[id].callee != 0 && p->nodes[p->edges[id].callee].proc == 0) {
            dd_push_id(w->task, &astray, &count, id);
            bereaved[w->caller[id] != DD_DROPPED ? p->nodes[w->caller[id]].proc : 0] = true;
        }
    }
    name_by_sites(w, bereaved);
    for (size_t i = 0; i < count; i++) {
        const uint32_t callee = p->edges[astray[i]].callee;
        if (p->nodes[callee].proc == 0) {
            dd_note_fix(w->journal, FIX_LOST_NODE, dd_origin(w, DD_CSD, astray[i]));
            dd_fit_node(w, callee, dd_unknown_proc(w));
        }
    }
}

void dd_mend_contexts(dd_wreck *w)
{
    const dd_profile *p = w->profile;
    uint8_t *kinds = dd_site_kinds(w->task, p);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        if (p->nodes[id].proc != 0) {
            conform(w, id, kinds);
        }
    }
    dd_free(kinds);
    bool contested = false;
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        sift_calls(w, id, &contested);
    }
    for (uint32_t id = 1; contested && id <= dd_last(p, DD_PD); id++) {
        sift_calls(w, id, NULL);
    }
    if (w->origins[DD_PD].count < dd_last(p, DD_PD)) {
        stand_in_for_lost_nodes(w);
    }
}
