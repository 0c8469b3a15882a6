#include "edit/canonical.h"

#include "base/sort.h"
#include "check/validate.h"
#include "data/gaps.h"
#include "data/runtime_order.h"
#include "deepdata/edit.h"
#include "edit/web.h"

static dd_call *calls_in_order(const dd_web *web)
{
    const dd_profile *p = web->profile;
    dd_call *calls = dd_grow(web->task, NULL, p->used.calls, sizeof *calls);
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        const uint32_t *arcs = web->arcs + dd_first_call(web, id);
        for (uint32_t i = 0; i < p->nodes[id].calls.count; i++) {
            calls[p->nodes[id].calls.first + i] = p->calls[arcs[i]];
        }
    }
    return calls;
}

/* As in the runtime's files, only the root's call site spells out its procedure's file. */
static dd_css *sites_respelled(dd_task *task, const dd_profile *p)
{
    dd_css *sites = dd_alloc(task, (size_t)dd_last(p, DD_CSS) + 1, sizeof *sites);
    for (uint32_t id = 1; id <= dd_last(p, DD_PS); id++) {
        const dd_proc *proc = &p->procs[id];
        for (uint32_t i = proc->sites.first; i < dd_run_end(proc->sites); i++) {
            dd_css *site = &sites[p->site_ids[i]];
            *site = p->sites[p->site_ids[i]];
            site->file = dd_file_of(proc, site);
            if (proc != dd_proc_of(p, dd_root(p)) && dd_same_bytes(site->file, proc->file)) {
                site->file.size = 0;
            }
        }
    }
    return sites;
}

typedef struct {
    const dd_web *web;
    const uint32_t *anchors; /* By procedure; NULL if there are no twins. */
} proc_ordering;

static int compare_for_writing(const void *context, uint32_t a, uint32_t b)
{
    const proc_ordering *o = context;
    const uint32_t root = o->web->profile->nodes[dd_root(o->web->profile)].proc;
    int order = dd_compare_numbers(a != root, b != root);
    order = order != 0 ? order : dd_compare_numbers(o->web->ranks.rank[a], o->web->ranks.rank[b]);
    return order != 0 ? order : dd_compare_numbers(o->anchors[a], o->anchors[b]);
}

static uint32_t *procs_in_order(dd_web *web)
{
    proc_ordering ordering = {web, NULL};
    if (web->ranks.any_twins) {
        uint32_t *anchors = dd_alloc(web->task, (size_t)web->top + 1, sizeof *anchors);
        memset(web->tie, DD_DECIDED, web->first[web->top + 1]);
        dd_anchor(web, anchors);
        ordering.anchors = anchors + dd_last(web->profile, DD_PD);
    }
    return dd_sorted_range(web->task, 1, dd_last(web->profile, DD_PS), compare_for_writing,
                           &ordering);
}

dd_ordered dd_put_in_order(dd_task *task, const dd_profile *profile)
{
    dd_web web = dd_build_web(task, profile);
    const uint32_t rigid = dd_settle_ties(&web);
    const uint32_t rigid_proc = dd_proc_at(&web, rigid);
    dd_ordered ordered = {.profile = *profile,
                          .ranks = web.ranks,
                          .procs = procs_in_order(&web),
                          .rigid = rigid_proc != 0 ? dd_ref_to(DD_PS, rigid_proc)
                                                   : dd_ref_to(DD_PD, rigid)};
    ordered.profile.calls = calls_in_order(&web);
    ordered.profile.sites = sites_respelled(task, profile);
    dd_web_free(&web);
    return ordered;
}

void dd_append_ordered(dd_output *out, const dd_ordered *ordered)
{
    dd_append_in_runtime_order(out, &ordered->profile, ordered->procs,
                               dd_last(&ordered->profile, DD_PS));
}

static void report_rigid(dd_report *report, dd_bytes input, const dd_profile *profile, dd_ref rigid)
{
    dd_reader reader = dd_reader_for(report->task, input, &profile->header, (dd_gaps){0});
    dd_record record = {0};
    while (dd_next_record(&reader, &record) &&
           dd_ref_to(record.kind, (uint32_t)record.id) != rigid) {
    }
    dd_finding *finding = dd_add_finding(
        report, DD_AMBIGUOUS_ORDER, record.place,
        "%s %" PRIu64 ": no content tells it from another, yet the two cannot be exchanged",
        dd_kind_name(record.kind), record.id);
    finding->kind = record.kind;
    finding->id = record.id;
}

typedef struct {
    dd_bytes input;
    dd_sink sink;
    dd_findings *findings;
} canonicalize_call;

static dd_status canonicalize(dd_task *task, void *arguments)
{
    const canonicalize_call *call = arguments;
    dd_report report = {.task = task};
    dd_profile *profile = NULL;
    if (dd_check_data(&report, call->input, &profile) != DD_OK) {
        return dd_hand_over(&report, call->findings);
    }
    const dd_ordered ordered = dd_put_in_order(task, profile);
    if (dd_ref_id(ordered.rigid) != 0) {
        report_rigid(&report, call->input, profile, ordered.rigid);
        dd_hand_over(&report, call->findings);
        return DD_AMBIGUOUS;
    }
    dd_hand_over(&report, call->findings);
    dd_output out = {.task = task, .sink = call->sink};
    dd_append_ordered(&out, &ordered);
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_canonicalize(dd_bytes input, dd_sink sink, dd_findings *findings,
                          const dd_options *options)
{
    return dd_task_run_reporting(options, canonicalize, &(canonicalize_call){input, sink, findings},
                                 findings);
}
