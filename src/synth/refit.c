/* Moves a profile's call sites and coverage points along with the goals of their bodies. */
#include "data/goal_path.h"
#include "data/writer.h"
#include "synth/mutate.h"
#include "synth/program.h"
#include "synth/revision.h"

enum {
    SITE = DD_BEFORE_GOAL + 1, /* What a goal can have, after the two types of coverage point. */
    ROLES
};

/* For each new slot and point of a PS: the old one whose counts it takes, from 1; or 0. */
typedef struct {
    uint32_t *slots; /* NULL if the PS has not changed. */
    uint32_t *points;
} heritage;

/* By old goal and role: the slot or point, from 1. */
static uint32_t *locate(dd_task *task, const dd_pair *pair, const dd_body *body, const dd_ps *ps)
{
    uint32_t *at = dd_alloc(task, body->goals.count, ROLES * sizeof *at);
    for (uint32_t i = 0; i < ps->site_count + ps->point_count; i++) {
        const bool is_site = i < ps->site_count;
        const uint32_t nth = is_site ? i : i - (uint32_t)ps->site_count;
        const dd_bytes path =
            is_site ? pair->profile->css[ps->sites[nth]].goal_path : ps->points[nth].goal_path;
        const uint32_t goal = dd_goal_at(pair->matcher, body, path);
        if (goal != DD_NO_GOAL) {
            at[(size_t)(goal - body->goals.first) * ROLES +
               (is_site ? SITE : (size_t)ps->points[nth].type)] = nth + 1;
        }
    }
    return at;
}

static dd_bytes path_to(dd_task *task, const dd_procrep *revised, uint32_t goal)
{
    dd_output path = {.task = task};
    dd_append(&path, dd_bytes_of(dd_path_to(revised, goal).text));
    return dd_gathered(&path);
}

static heritage refit_ps(dd_fetcher *f, const dd_pair *pair, uint32_t id, dd_revision *r)
{
    dd_task *task = f->task;
    dd_record record;
    dd_fetch(f, dd_ref_to(DD_PS, id), &record);
    const dd_procrep revised = dd_revised_goals(r);
    const uint32_t *at = locate(task, pair, r->body, &record.ps);
    bool *is_copy = dd_alloc(task, r->body->goals.count, sizeof *is_copy);
    uint64_t *sites = dd_alloc(task, r->count, sizeof *sites);
    dd_point *points = dd_alloc(task, r->count, SITE * sizeof *points);
    const heritage h = {dd_alloc(task, r->count, sizeof *h.slots),
                        dd_alloc(task, r->count, SITE * sizeof *h.points)};
    dd_ps ps = record.ps;
    ps.site_count = ps.point_count = 0;
    for (uint32_t goal = 0; goal < r->count; goal++) {
        if (r->origins[goal] == DD_NO_GOAL) {
            continue;
        }
        const size_t old = r->origins[goal] - r->body->goals.first;
        const uint32_t *has = at + old * ROLES;
        if (has[SITE] != 0 && dd_is_atomic(&r->goals[goal])) {
            dd_css css = pair->profile->css[ps.sites[has[SITE] - 1]];
            css.goal_path = path_to(task, &revised, goal);
            h.slots[ps.site_count] = is_copy[old] ? 0 : has[SITE];
            sites[ps.site_count++] = dd_add_site(task, pair->profile, &css);
        }
        for (unsigned type = 0; type < SITE; type++) {
            if (has[type] != 0) {
                h.points[ps.point_count] = is_copy[old] ? 0 : has[type];
                points[ps.point_count++] =
                    (dd_point){.goal_path = path_to(task, &revised, goal),
                               .type = type,
                               .count = is_copy[old] ? 0 : ps.points[has[type] - 1].count};
            }
        }
        is_copy[old] = true;
    }
    ps.sites = sites;
    ps.points = points;
    dd_store_ps(task, pair->profile, id, &ps);
    return h;
}

static void refit_pd(dd_fetcher *f, dd_profile *p, uint32_t id, heritage h)
{
    dd_record record;
    dd_fetch(f, dd_ref_to(DD_PD, id), &record);
    const dd_pd *old = &record.pd;
    const dd_ps_row *ps = dd_ps_of(p, id);
    uint8_t *kinds = dd_alloc(f->task, ps->csss.count, 1);
    dd_entry *entries = dd_alloc(f->task, old->entry_count, sizeof *entries);
    uint64_t *counts = dd_alloc(f->task, ps->points.count, sizeof *counts);
    dd_pd pd = {.ps = old->ps,
                .slots = kinds,
                .slot_count = ps->csss.count,
                .entries = entries,
                .counts = counts,
                .point_count = dd_counts_due(p, ps)};
    for (uint32_t slot = 0; slot < pd.slot_count; slot++) {
        kinds[slot] = dd_css_of(p, ps, slot)->kind;
        for (size_t i = 0; i < old->entry_count; i++) {
            if (old->entries[i].slot + 1 == h.slots[slot]) {
                entries[pd.entry_count++] = (dd_entry){old->entries[i].csd, slot};
            }
        }
    }
    for (size_t i = 0; i < pd.point_count; i++) {
        counts[i] = h.points[i] != 0 ? old->counts[h.points[i] - 1] : 0;
    }
    dd_store_pd(f->task, p, id, &pd);
    dd_free(kinds);
    dd_free(entries);
    dd_free(counts);
}

void dd_append_refitted(dd_output *out, const dd_pair *pair, dd_revision *revisions)
{
    dd_profile *p = pair->profile;
    dd_fetcher fetcher = {.task = out->task, .profile = p};
    heritage *by_ps = dd_alloc(out->task, (size_t)dd_last(p, DD_PS) + 1, sizeof *by_ps);
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        const dd_body *body = dd_body_of(pair->matcher, ps);
        if (body != NULL && revisions[body - pair->procrep.bodies].body != NULL) {
            by_ps[ps] = refit_ps(&fetcher, pair, ps, &revisions[body - pair->procrep.bodies]);
        }
    }
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        if (by_ps[p->pd[pd].ps].slots != NULL) {
            refit_pd(&fetcher, p, pd, by_ps[p->pd[pd].ps]);
        }
    }
    dd_append_spelled(out, p, (dd_spelling){.mend_sums = true}, &(dd_random){0});
}
