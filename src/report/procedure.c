/* Gathers what deepdata/procedure.h tells of one procedure. */
#include "deepdata/procedure.h"

#include "base/sort.h"
#include "report/names.h"
#include "report/sites.h"

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    uint32_t ps;
    dd_metric metric;
    dd_site_list sites;
    dd_output names;
    size_t *name_at; /* By PS: where its name starts in `names`, plus 1, or 0 if it is absent. */
} examiner;

/* Returns whether the procedure ran. */
static bool find_tally(const examiner *e, dd_procedure *procedure)
{
    dd_tallies all;
    const dd_status status = dd_tally_up(e->profile, false, &all, &e->task->options);
    if (status != DD_OK) {
        dd_abandon(e->task, status);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].label == &e->profile->ps[e->ps].label) {
            procedure->tally = all.items[i];
        }
    }
    procedure->whole = all.whole;
    dd_tallies_free(&all);
    return procedure->tally.contexts > 0;
}

static void copy_name(examiner *e, const char *const *all, uint32_t ps)
{
    if (e->name_at[ps] == 0) {
        e->name_at[ps] = e->names.size + 1;
        dd_append(&e->names, dd_bytes_of(all[ps]));
        dd_append_byte(&e->names, 0);
    }
}

/* Each name is copied once, however many sites have it. */
static void copy_names(examiner *e)
{
    const char *const *all = dd_frame_names(e->task, e->profile);
    e->name_at = dd_alloc(e->task, (size_t)dd_last(e->profile, DD_PS) + 1, sizeof *e->name_at);
    copy_name(e, all, e->ps);
    for (uint32_t i = 0; i < e->sites.count; i++) {
        copy_name(e, all, e->sites.items[i].caller);
        copy_name(e, all, e->sites.items[i].callee);
    }
}

static const char *name_of(const examiner *e, uint32_t ps)
{
    return (const char *)e->names.data + e->name_at[ps] - 1;
}

/* Ties go to more calls, and then by name and line, so that ids do not decide. */
static int compare_sites(const void *context, uint32_t a, uint32_t b)
{
    const examiner *e = context;
    const dd_site_sums *x = &e->sites.items[a];
    const dd_site_sums *y = &e->sites.items[b];
    const dd_css *sites = e->profile->css;
    int order = dd_compare_numbers(y->cost.of[e->metric], x->cost.of[e->metric]);
    order = order != 0 ? order : dd_compare_numbers(y->calls, x->calls);
    order = order != 0 ? order : strcmp(name_of(e, x->caller), name_of(e, y->caller));
    order = order != 0 ? order : dd_compare_numbers(sites[x->css].line, sites[y->css].line);
    return order != 0 ? order : strcmp(name_of(e, x->callee), name_of(e, y->callee));
}

static dd_site_calls describe_site(const examiner *e, const dd_site_sums *sums, uint32_t other_end)
{
    const dd_css *site = &e->profile->css[sums->css];
    return (dd_site_calls){.proc = other_end,
                           .site_id = sums->css,
                           .name = name_of(e, other_end),
                           .file = dd_file_of(&e->profile->ps[sums->caller], site),
                           .line = site->line,
                           .goal_path = site->goal_path,
                           .kind = site->kind,
                           .at_least = sums->at_least,
                           .wrapped = sums->wrapped,
                           .calls = sums->calls,
                           .cost = sums->cost};
}

/* A call from the procedure to itself goes in both lists. */
static void list_sites(const examiner *e, dd_procedure *p)
{
    const uint32_t *order = dd_sorted_range(e->task, 0, e->sites.count, compare_sites, e);
    for (uint32_t i = 0; i < e->sites.count; i++) {
        const dd_site_sums *sums = &e->sites.items[order[i]];
        if (sums->callee == e->ps) {
            p->callers = dd_grow(e->task, p->callers, p->caller_count + 1, sizeof *p->callers);
            p->callers[p->caller_count++] = describe_site(e, sums, sums->caller);
        }
        if (sums->caller == e->ps) {
            p->callees = dd_grow(e->task, p->callees, p->callee_count + 1, sizeof *p->callees);
            p->callees[p->callee_count++] = describe_site(e, sums, sums->callee);
        }
    }
}

static void add_counts_of(const dd_profile *profile, uint32_t pd, dd_procedure *p)
{
    for (uint32_t i = 0; i < p->point_count; i++) {
        const uint64_t sum = p->points[i].point.count + dd_coverage_count(profile, pd, i);
        p->points[i].point.count = sum < DD_MAX_NUMBER ? sum : DD_MAX_NUMBER;
    }
}

static void list_points(const examiner *e, dd_procedure *p)
{
    const dd_profile *profile = e->profile;
    const dd_ps_row *ps = &profile->ps[e->ps];
    p->point_count = ps->points.count;
    p->points = dd_alloc(e->task, p->point_count, sizeof *p->points);
    for (uint32_t i = 0; i < p->point_count; i++) {
        p->points[i].point = profile->points[ps->points.first + i];
    }
    const bool by_context = dd_counts_due(profile, ps) > 0;
    for (uint32_t pd = 1; by_context && pd <= dd_last(profile, DD_PD); pd++) {
        if (profile->pd[pd].ps == e->ps) {
            add_counts_of(profile, pd, p);
        }
    }
}

static dd_status examine(dd_task *task, const dd_profile *profile, uint32_t ps, dd_metric metric,
                         dd_procedure *procedure)
{
    if ((unsigned)metric >= DD_METRIC_COUNT) {
        return DD_BAD_ARGUMENT;
    }
    examiner e = {.task = task, .profile = profile, .ps = ps, .metric = metric, .names.task = task};
    dd_procedure p = {.proc = ps};
    if (ps == 0 || ps > dd_last(profile, DD_PS) || !find_tally(&e, &p)) {
        return DD_NOT_FOUND;
    }
    e.sites = dd_sum_sites(task, profile, ps);
    copy_names(&e);
    list_sites(&e, &p);
    list_points(&e, &p);
    p.name = name_of(&e, ps);
    p.file = profile->ps[ps].file;
    p.line = profile->ps[ps].line;
    p.ports = e.sites.ports;
    p.names = (char *)e.names.data;
    dd_keep(p.callers);
    dd_keep(p.callees);
    dd_keep(p.points);
    dd_keep(p.names);
    *procedure = p;
    return DD_OK;
}

dd_status dd_examine_procedure(const dd_profile *profile, uint32_t proc, dd_metric metric,
                               dd_procedure *procedure, const dd_options *options)
{
    *procedure = (dd_procedure){0};
    DD_RETURN_AS_TASK(options, NULL, examine(task, profile, proc, metric, procedure));
}

void dd_procedure_free(dd_procedure *procedure)
{
    dd_free(procedure->callers);
    dd_free(procedure->callees);
    dd_free(procedure->points);
    dd_free(procedure->names);
    dd_free(procedure->files);
    *procedure = (dd_procedure){0};
}
