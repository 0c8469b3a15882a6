/* mdprof keys a procedure's call sites and coverage points by goal, and throws on a second one. */
#include "check/flow.h"

typedef struct {
    uint32_t slot;      /* Like the points, from 1. */
    uint32_t points[2]; /* By type. */
} first_users;

static bool check_site(dd_checker *c, const dd_ps_row *proc, uint32_t slot, uint32_t *first)
{
    const uint32_t *ids = c->profile->css_ids + proc->csss.first;
    if (*first == 0) {
        *first = slot + 1;
        return true;
    }
    dd_finding *finding =
        dd_blame(c, DD_DUPLICATE_GOAL_PATH, dd_in_row(DD_CSS, ids[slot], FIELD_GOAL_PATH, 0),
                 "its path \"%s\" leads to the same goal as that of another call site",
                 dd_excerpt_of(c->profile->css[ids[slot]].goal_path).text);
    dd_blame_also(c, finding, dd_in_row(DD_CSS, ids[*first - 1], FIELD_GOAL_PATH, 0));
    return false;
}

static bool check_point(dd_checker *c, uint32_t ps, uint32_t nth, uint32_t *first)
{
    const dd_point *points = c->profile->points + c->profile->ps[ps].points.first;
    if (*first == 0) {
        *first = nth + 1;
        return true;
    }
    dd_finding *finding =
        dd_blame(c, DD_DUPLICATE_GOAL_PATH, dd_in_row(DD_PS, ps, FIELD_GOAL_PATH, nth),
                 "coverage point %" PRIu32 " at \"%s\" has the goal and the type of point %" PRIu32
                 " at \"%s\"",
                 nth, dd_excerpt_of(points[nth].goal_path).text, *first - 1,
                 dd_excerpt_of(points[*first - 1].goal_path).text);
    dd_blame_also(c, finding, dd_in_row(DD_PS, ps, FIELD_GOAL_PATH, *first - 1));
    return false;
}

bool dd_check_paths(dd_checker *checker, dd_matcher *matcher, uint32_t ps)
{
    const dd_profile *p = checker->profile;
    const dd_ps_row *proc = &p->ps[ps];
    const dd_body *body = dd_body_of(matcher, ps);
    first_users *users = dd_alloc(checker->log->task, body->goals.count, sizeof *users);
    bool differ = true;
    for (uint32_t slot = 0; slot < proc->csss.count; slot++) {
        const uint32_t goal = dd_goal_at(matcher, body, dd_css_of(p, proc, slot)->goal_path);
        checker->css_owner[p->css_ids[proc->csss.first + slot]] = ps;
        differ &= goal == DD_NO_GOAL ||
                  check_site(checker, proc, slot, &users[goal - body->goals.first].slot);
    }
    for (uint32_t i = 0; i < proc->points.count; i++) {
        const dd_point *point = &p->points[proc->points.first + i];
        const uint32_t goal = dd_goal_at(matcher, body, point->goal_path);
        differ &= goal == DD_NO_GOAL || point->type > DD_BEFORE_GOAL ||
                  check_point(checker, ps, i, &users[goal - body->goals.first].points[point->type]);
    }
    dd_free(users);
    return differ;
}
