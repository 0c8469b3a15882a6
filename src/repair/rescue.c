#include "repair/rescue.h"

#include "check/validate.h"
#include "repair/wreck.h"

/* Also true of what was made up, whose origin is 0. */
static bool was_mended(const dd_wreck *w, dd_kind kind, uint32_t id)
{
    const size_t offset = dd_origin(w, kind, id);
    return (w->journal->mended[offset / 8] >> offset % 8 & 1) != 0 || offset == 0;
}

/* A node is at fault if it was mended, or a call to it or the site of that, or its procedure. */
static bool *find_faults(const dd_wreck *w)
{
    const dd_profile *p = w->profile;
    bool *at_fault = dd_alloc(w->task, (size_t)dd_last(p, DD_PD) + 1, sizeof *at_fault);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        const dd_node *node = &p->nodes[id];
        const uint32_t *sites = p->site_ids + p->procs[node->proc].sites.first;
        const bool named = dd_origin(w, DD_PS, node->proc) != 0;
        at_fault[id] |= was_mended(w, DD_PD, id) || (named && was_mended(w, DD_PS, node->proc));
        for (uint32_t i = node->calls.first; i < dd_run_end(node->calls); i++) {
            at_fault[dd_edge_of(p, i)->callee] |=
                was_mended(w, DD_CSD, p->calls[i].edge) ||
                (named && was_mended(w, DD_CSS, sites[p->calls[i].slot]));
        }
    }
    return at_fault;
}

dd_rescued dd_rescue(dd_finding_log *log, dd_bytes input)
{
    dd_rescued rescued = {0};
    const dd_status verdict = dd_check_data(log, input, &rescued.profile);
    if (verdict == DD_OK) {
        rescued.remains = (dd_remains){.bytes = input, .header = rescued.profile->header};
        return rescued;
    }
    dd_journal journal = {.task = log->task};
    if (verdict != DD_INVALID || !dd_find_remains(&journal, input, &rescued.remains)) {
        return (dd_rescued){0};
    }
    journal.mended = dd_alloc(journal.task, input.size / 8 + 1, 1);
    dd_wreck wreck;
    if (dd_mend_wreck(&journal, &rescued.remains, NULL, &wreck) == DD_OK) {
        rescued.profile = wreck.profile;
        rescued.at_fault = find_faults(&wreck);
    }
    return rescued;
}
