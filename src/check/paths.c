/* mdprof keys a procedure's call sites and coverage points by goal, and throws on a second one. */
#include "base/bytes.h"
#include "check/checker.h"
#include "data/goal_path.h"
#include "data/twins.h"

/* A call site or a coverage point. */
typedef struct {
    dd_bytes path;
    uint64_t sort; /* 0 for a call site, and otherwise one more than the point's type. */
    dd_where where;
} goal_user;

/* A procedure's call sites, and then its points. */
typedef struct {
    const dd_profile *profile;
    uint32_t ps;
} goal_users;

DD_INLINE goal_user user_at(const goal_users *users, uint32_t nth)
{
    const dd_profile *p = users->profile;
    const dd_ps_row *proc = &p->ps[users->ps];
    if (nth < proc->csss.count) {
        const uint32_t css = p->css_ids[proc->csss.first + nth];
        return (goal_user){p->css[css].goal_path, 0, dd_in_row(DD_CSS, css, FIELD_GOAL_PATH, 0)};
    }
    nth -= proc->csss.count;
    const dd_point *point = &p->points[proc->points.first + nth];
    return (goal_user){point->goal_path, point->type + 1,
                       dd_in_row(DD_PS, users->ps, FIELD_GOAL_PATH, nth)};
}

static uint64_t hash_user(const void *users, uint32_t nth)
{
    const goal_user user = user_at(users, nth);
    return dd_hash_goal(user.path) << 2 ^ user.sort;
}

static int compare_users(const void *users, uint32_t a, uint32_t b)
{
    const goal_user x = user_at(users, a);
    const goal_user y = user_at(users, b);
    const int order = dd_compare_numbers(x.sort, y.sort);
    return order != 0 ? order : dd_compare_goals(x.path, y.path);
}

/* A path that is misspelled, and a point or call site that is listed twice, are errors already. */
static void blame_second(dd_checker *c, uint32_t ps, const goal_user *first,
                         const goal_user *second)
{
    const bool is_site = second->sort == 0;
    if (!dd_is_goal_path(second->path) ||
        (is_site ? first->where.row == second->where.row || c->css_owner[first->where.row] != ps ||
                       c->css_owner[second->where.row] != ps
                 : dd_same_bytes(first->path, second->path))) {
        return;
    }
    c->profile->marks[DD_PS][ps] |= DD_HAS_GOAL_TWICE;
    dd_finding *finding =
        dd_blame(c, DD_DUPLICATE_GOAL_PATH, second->where,
                 "the path \"%s\" leads to the same goal as the path \"%s\" of another %s",
                 dd_excerpt_of(second->path).text, dd_excerpt_of(first->path).text,
                 is_site ? "call site" : "coverage point of its type");
    dd_blame_also(c, finding, first->where);
}

void dd_check_paths(dd_checker *checker)
{
    const dd_profile *p = checker->profile;
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        const goal_users users = {p, ps};
        const size_t count = (size_t)p->ps[ps].csss.count + p->ps[ps].points.count;
        dd_twins *twins =
            dd_find_twins(checker->log->task, &(dd_items){&users, count, hash_user, compare_users});
        for (const dd_twins *t = twins; t != NULL && t->second != 0; t++) {
            const goal_user first = user_at(&users, t->first);
            const goal_user second = user_at(&users, t->second);
            blame_second(checker, ps, &first, &second);
        }
        dd_free(twins);
    }
}
