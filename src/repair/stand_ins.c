#include "data/goal_path.h"
#include "repair/wreck.h"

uint32_t dd_new_id(dd_wreck *w, dd_kind kind)
{
    return dd_add_id(w->task, w->profile, kind);
}

uint32_t dd_new_site(dd_wreck *w, dd_css site)
{
    const uint32_t id = dd_new_id(w, DD_CSS);
    w->profile->sites[id] = site;
    return id;
}

dd_label dd_placeholder_label(dd_wreck *w, const char *format, ...)
{
    const dd_bytes module = dd_bytes_of(DD_PLACEHOLDER_MODULE);
    va_list arguments;
    va_start(arguments, format);
    const dd_bytes name = dd_format_bytes_list(w->task, format, arguments);
    va_end(arguments);
    return (dd_label){.kind = DD_PREDICATE, .module = module, .def_module = module, .name = name};
}

dd_bytes dd_path_to_nowhere(dd_wreck *w, uint64_t nth)
{
    return dd_format_bytes(w->task, DD_NOWHERE "o%" PRIu64 ";", nth + 1);
}

void dd_give_sites(dd_wreck *w, uint32_t proc, uint32_t count)
{
    dd_profile *p = w->profile;
    const dd_run run = dd_take_run(w->task, &p->used.site_ids, count);
    p->site_ids = dd_grow(w->task, p->site_ids, p->used.site_ids, sizeof *p->site_ids);
    memset(p->site_ids + run.first, 0, count * sizeof *p->site_ids);
    p->procs[proc].sites = run;
}

void dd_give_points(dd_wreck *w, uint32_t proc, uint32_t count)
{
    dd_profile *p = w->profile;
    const dd_run run = dd_take_run(w->task, &p->used.points, count);
    p->points = dd_grow(w->task, p->points, p->used.points, sizeof *p->points);
    for (uint32_t i = 0; i < count; i++) {
        p->points[run.first + i] = (dd_point){.goal_path = dd_path_to_nowhere(w, i)};
    }
    p->procs[proc].points = run;
}

static uint32_t new_proc(dd_wreck *w, dd_label label)
{
    const uint32_t id = dd_new_id(w, DD_PS);
    w->profile->procs[id] = (dd_proc){.label = label, .file = label.module};
    return id;
}

uint32_t dd_unknown_proc(dd_wreck *w)
{
    if (w->unknown_proc == 0) {
        w->unknown_proc = new_proc(w, dd_placeholder_label(w, "placeholder_for_unknown_callee"));
    }
    return w->unknown_proc;
}

uint32_t dd_new_proc_and_node(dd_wreck *w, dd_label label, bool calls_back)
{
    const uint32_t proc = new_proc(w, label);
    if (calls_back) {
        const uint32_t site = dd_new_site(
            w, (dd_css){.kind = dd_is_placeholder(&label) ? DD_HIGHER_ORDER : DD_CALLBACK});
        dd_give_sites(w, proc, 1);
        w->profile->site_ids[w->profile->procs[proc].sites.first] = site;
    }
    const uint32_t node = dd_new_id(w, DD_PD);
    w->profile->nodes[node] = (dd_node){.proc = proc, .slots.count = calls_back};
    return node;
}

static uint32_t shortfall(uint32_t have, uint32_t need)
{
    return need > have ? need - have : 0;
}

/* Without this limit, many small PDs of one huge PS could make the output quadratic. */
bool dd_can_fit(dd_wreck *w, uint32_t node, uint32_t proc)
{
    const dd_node *n = &w->profile->nodes[node];
    const dd_proc *p = &w->profile->procs[proc];
    const uint64_t cost = (uint64_t)shortfall(n->slots.count, p->sites.count) +
                          shortfall(n->counts.count, dd_counts_due(w->profile, p));
    if (cost > w->spare) {
        return false;
    }
    w->spare -= cost;
    return true;
}

void dd_fit_node(dd_wreck *w, uint32_t node, uint32_t proc)
{
    dd_profile *p = w->profile;
    const uint32_t chosen = dd_can_fit(w, node, proc) ? proc : dd_unknown_proc(w);
    const dd_run old = p->nodes[node].counts;
    const dd_run counts = dd_make_counts(w->task, p, dd_counts_due(p, &p->procs[chosen]));
    for (uint32_t i = 0; i < counts.count; i++) {
        p->counts[counts.first + i] = i < old.count ? p->counts[old.first + i] : 0;
    }
    p->nodes[node].proc = chosen;
    p->nodes[node].counts = counts;
}
