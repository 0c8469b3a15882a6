/* Each step leaves one more group of rules holding, and breaks none that an earlier step mended. */
#include "data/runtime_order.h"
#include "repair/wreck.h"

enum {
    RAN = 1,
    REFERRED_TO = 2,
    LISTED = 4
};

static uint8_t *find_uses(const dd_wreck *w)
{
    const dd_profile *p = w->profile;
    uint8_t *uses = dd_alloc(w->task, (size_t)dd_last(p, DD_PS) + 1, 1);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        uses[p->nodes[id].proc] |= RAN;
    }
    for (uint32_t i = 0; i < p->used.site_ids; i++) {
        const dd_css *site = &p->sites[p->site_ids[i]];
        uses[site->kind == DD_NORMAL ? site->callee : 0] |= REFERRED_TO;
    }
    return uses;
}

typedef struct {
    dd_wreck *wreck;
    uint8_t *uses;
    uint32_t *procs;
    size_t count;
} proc_list;

static void list_proc(proc_list *list, uint32_t id)
{
    dd_wreck *w = list->wreck;
    const bool placeholder = dd_is_placeholder(&w->profile->procs[id].label);
    const bool made_up = placeholder && dd_origin(w, DD_PS, id) == 0;
    if ((list->uses[id] & LISTED) != 0 || (made_up && list->uses[id] == 0)) {
        return;
    }
    list->uses[id] |= LISTED;
    dd_push_id(w->task, &list->procs, &list->count, id);
    if (id > w->input_procs) {
        return;
    }
    if (made_up) {
        dd_note_fix(w->journal, FIX_LOST_PROC, dd_missed_at(w, w->first_node[id]));
    }
    w->journal->report.names_lost += w->first_node[id] != 0 && placeholder;
    w->journal->report.names_kept += w->first_node[id] != 0 && !placeholder;
}

/* The root's, then those of the input in their order, then the rest. */
static proc_list list_procs(dd_wreck *w)
{
    const dd_profile *p = w->profile;
    proc_list list = {.wreck = w, .uses = find_uses(w)};
    list_proc(&list, p->nodes[dd_root(p)].proc);
    for (uint32_t i = 0; i < p->used.order; i++) {
        if (dd_ref_kind(p->order[i]) == DD_PS) {
            list_proc(&list, dd_ref_id(p->order[i]));
        }
    }
    for (uint32_t id = 1; id <= dd_last(p, DD_PS); id++) {
        list_proc(&list, id);
    }
    w->journal->report.names_kept -= w->journal->report.inferred_count;
    return list;
}

static void write_wreck(dd_wreck *w, dd_output *out)
{
    dd_profile *p = w->profile;
    const proc_list list = list_procs(w);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        dd_free(w->origins[kind].offsets);
    }
    dd_free(w->caller);
    p->header.sizes[DD_CSD] = 0; /* The table also has the lost ones. */
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        p->header.sizes[DD_CSD] += p->nodes[id].calls.count;
    }
    dd_append_in_runtime_order(out, p, list.procs, list.count);
    dd_profile_free(p);
}

dd_status dd_mend_wreck(dd_journal *journal, const dd_remains *remains, const dd_profile *donor,
                        dd_wreck *w)
{
    *w = (dd_wreck){.task = journal->task,
                    .journal = journal,
                    .remains = remains,
                    .spare = remains->bytes.size};
    dd_gather(w);
    if (w->origins[DD_CSD].count == 0 && w->origins[DD_PS].count == 0) {
        return DD_INVALID;
    }
    w->input_procs = dd_last(w->profile, DD_PS);
    dd_mend_header(w);
    dd_assign_sites(w);
    dd_mend_statics(w);
    const dd_status status = donor != NULL ? dd_borrow_names(w, donor) : DD_OK;
    if (status != DD_OK) {
        return status;
    }
    dd_complete_statics(w);
    dd_settle_second_edges(w);
    dd_mend_contexts(w);
    dd_relink(w);
    dd_mend_totals(w);
    dd_hang_orphans(w);
    dd_settle_sites(w);
    return DD_OK;
}

dd_status dd_salvage(dd_journal *journal, const dd_remains *remains, const dd_profile *donor,
                     dd_output *out)
{
    dd_wreck w;
    const dd_status status = dd_mend_wreck(journal, remains, donor, &w);
    if (status == DD_OK) {
        journal->report.pds = w.origins[DD_PD].count;
        journal->report.csds = w.origins[DD_CSD].count;
        write_wreck(&w, out);
    }
    return status;
}
