/* mdprof keys a procedure's call sites and coverage points by goal, and throws on a second one. */
#include "base/bytes.h"
#include "base/sort.h"
#include "check/checker.h"
#include "data/goal_path.h"

/* A call site or a coverage point. */
typedef struct {
    uint64_t hash; /* Nearly all comparisons end with this. */
    dd_bytes path;
    uint64_t sort; /* 0 for a call site, and otherwise one more than the point's type. */
    dd_where where;
} goal_user;

static int compare_users(const void *context, uint32_t a, uint32_t b)
{
    const goal_user *x = (const goal_user *)context + a;
    const goal_user *y = (const goal_user *)context + b;
    int order = dd_compare_numbers(x->hash, y->hash);
    order = order != 0 ? order : dd_compare_numbers(x->sort, y->sort);
    return order != 0 ? order : dd_compare_goals(x->path, y->path);
}

static size_t list_users(const dd_profile *p, uint32_t ps, goal_user *users)
{
    const dd_ps_row *proc = &p->ps[ps];
    size_t count = 0;
    for (uint32_t i = proc->csss.first; i < dd_run_end(proc->csss); i++) {
        const dd_bytes path = p->css[p->css_ids[i]].goal_path;
        users[count++] = (goal_user){dd_hash_goal(path), path, 0,
                                     dd_in_row(DD_CSS, p->css_ids[i], FIELD_GOAL_PATH, 0)};
    }
    for (uint32_t nth = 0; nth < proc->points.count; nth++) {
        const dd_point *point = &p->points[proc->points.first + nth];
        users[count++] = (goal_user){dd_hash_goal(point->goal_path), point->goal_path,
                                     point->type + 1, dd_in_row(DD_PS, ps, FIELD_GOAL_PATH, nth)};
    }
    return count;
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
    dd_task *task = checker->log->task;
    const dd_profile *p = checker->profile;
    goal_user *users = NULL;
    uint32_t *order = NULL;
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        const size_t most = (size_t)p->ps[ps].csss.count + p->ps[ps].points.count;
        users = dd_grow(task, users, most, sizeof *users);
        order = dd_grow(task, order, most, sizeof *order);
        const size_t count = list_users(p, ps, users);
        for (uint32_t i = 0; i < count; i++) {
            order[i] = i;
        }
        dd_sort(task, order, count, compare_users, users);
        for (size_t i = 1; i < count; i++) {
            if (compare_users(users, order[i - 1], order[i]) == 0) {
                blame_second(checker, ps, &users[order[i - 1]], &users[order[i]]);
            }
        }
    }
    dd_free(users);
    dd_free(order);
}
