/* Takes from a procrep what a profile lacks: the lines of coverage points, and in version 8 the
 * files of call sites. Only atomic goals have a line, so a point at the start of a branch gets the
 * branch's first line, and a point after a goal gets the goal's last. */
#include "data/goal_path.h"
#include "deepdata/procedure.h"
#include "pair/pair.h"

/* The first and last goals that have a line, within a goal; DD_NO_GOAL if none has. */
typedef struct {
    uint32_t first;
    uint32_t last;
} extent;

/* By goal of the body, from 0. A goal precedes those within it, so this works backwards. */
static extent *find_extents(dd_task *task, const dd_procrep *procrep, dd_run goals)
{
    extent *extents = dd_alloc(task, goals.count, sizeof *extents);
    for (uint32_t i = 0; i < goals.count; i++) {
        const uint32_t goal = goals.first + i;
        const uint32_t own = dd_has_line(procrep, goal) ? goal : DD_NO_GOAL;
        extents[i] = (extent){own, own};
    }
    for (uint32_t i = goals.count; i-- > 1;) {
        extent *outer = &extents[procrep->goals[goals.first + i].parent - goals.first];
        if (extents[i].first != DD_NO_GOAL) {
            outer->first = extents[i].first;
            outer->last = outer->last != DD_NO_GOAL ? outer->last : extents[i].last;
        }
    }
    return extents;
}

/* A change that waits until nothing can fail. */
typedef struct {
    dd_bytes *file;
    uint64_t *line;
    size_t file_size; /* The files stand end to end, in the order of the changes. */
    uint32_t new_line;
} change;

typedef struct {
    dd_task *task;
    const dd_procrep *procrep;
    dd_matcher *matcher;
    change *changes;
    size_t change_count;
    dd_output files;
} locator;

/* Plans to give `target` the place of an atomic goal. */
static void plan_change(locator *l, const dd_body *body, uint32_t goal, change target)
{
    if (goal == DD_NO_GOAL) {
        return;
    }
    const dd_procrep *procrep = l->procrep;
    const uint32_t *tail = dd_tail_of(procrep, &procrep->goals[goal]);
    const dd_expansion file = dd_file_of_goal(procrep, body, &procrep->goals[goal]);
    target.file_size = strlen(file.text);
    target.new_line = tail[1];
    if (target.file_size > 0 && target.file_size < DD_LONGEST_EXPANSION) {
        dd_append(&l->files, dd_bytes_of(file.text));
        l->changes = dd_grow(l->task, l->changes, l->change_count + 1, sizeof *l->changes);
        l->changes[l->change_count++] = target;
    }
}

static void locate_points(locator *l, dd_procedure *p)
{
    const dd_body *body = dd_body_of(l->matcher, p->proc);
    if (body == NULL) {
        return;
    }
    const extent *extents = find_extents(l->task, l->procrep, body->goals);
    for (size_t i = 0; i < p->point_count; i++) {
        dd_located_point *at = &p->points[i];
        const uint32_t goal = dd_goal_at(l->matcher, body, at->point.goal_path);
        if (goal != DD_NO_GOAL) {
            const extent lines = extents[goal - body->goals.first];
            plan_change(l, body, at->point.type == DD_AFTER_GOAL ? lines.last : lines.first,
                        (change){.file = &at->file, .line = &at->line});
        }
    }
}

/* The check of the pair has shown that a site's path leads to a call on the site's line. */
static void locate_site(locator *l, uint32_t caller, dd_site_calls *site)
{
    const dd_body *body = dd_body_of(l->matcher, caller);
    if (body != NULL) {
        plan_change(l, body, dd_goal_at(l->matcher, body, site->goal_path),
                    (change){.file = &site->file, .line = &site->line});
    }
}

static void locate_sites(locator *l, dd_procedure *p)
{
    for (size_t i = 0; i < p->caller_count; i++) {
        locate_site(l, p->callers[i].proc, &p->callers[i]);
    }
    for (size_t i = 0; i < p->callee_count; i++) {
        locate_site(l, p->proc, &p->callees[i]);
    }
}

static void apply_changes(const locator *l, dd_procedure *p)
{
    dd_keep(l->files.data);
    p->files = l->files.data;
    const uint8_t *next = p->files;
    for (size_t i = 0; i < l->change_count; i++) {
        const change *c = &l->changes[i];
        *c->file = (dd_bytes){next, c->file_size};
        *c->line = c->new_line;
        next += c->file_size;
    }
}

static dd_status add_lines(dd_task *task, dd_bytes input, const dd_profile *profile,
                           dd_procedure *p, dd_findings *findings)
{
    if (p->proc == 0 || p->proc > dd_last(profile, DD_PS) || p->files != NULL) {
        return DD_BAD_ARGUMENT;
    }
    task->options.allowed = NULL;
    dd_finding_log log = {.task = task};
    dd_matcher *matcher = NULL;
    const dd_procrep procrep = dd_check_procrep(&log, input);
    if (dd_verdict(&log) == DD_OK) {
        matcher = dd_match_bodies(task, &procrep, profile);
        dd_check_pair(&log, matcher);
    }
    if (dd_verdict(&log) != DD_OK) {
        return dd_hand_over(&log, findings);
    }
    locator l = {.task = task, .procrep = &procrep, .matcher = matcher, .files.task = task};
    locate_points(&l, p);
    if (!dd_css_has_file(profile->header.version)) {
        locate_sites(&l, p);
    }
    const dd_status status = dd_hand_over(&log, findings);
    apply_changes(&l, p);
    return status;
}

dd_status dd_add_source_lines(dd_bytes procrep, const dd_profile *profile, dd_procedure *procedure,
                              dd_findings *findings, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, add_lines(task, procrep, profile, procedure, findings));
}
