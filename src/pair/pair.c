/* Holds a procrep against a profile. However much they differ, that is one finding. */
#include "pair/pair.h"

#include "check/validate.h"
#include "data/goal_path.h"
#include "data/label.h"
#include "data/lookup.h"
#include "data/placeholders.h"

typedef struct dd_matcher {
    const dd_procrep *procrep;
    const dd_profile *profile;
    uint32_t *proc_of;     /* By body: see match_labels. */
    uint32_t *body_of;     /* By procedure, from 1. */
    bool *has_more_bodies; /* By procedure. */
    uint32_t *first_child; /* By goal: its place in `children`. */
    uint32_t *children;
    uint32_t *functors; /* By goal: how many a switch lists. */
    const dd_body *body;
    bool body_differs;
    uint64_t differing;
    dd_finding example;
    dd_pairing pairing;
} matcher;

/* Counts the body as differing. Returns the example to describe, or NULL if there is one already.
 */
static dd_finding *differ(matcher *m, size_t offset)
{
    const bool is_first = m->differing == 0;
    m->differing += !m->body_differs;
    m->body_differs = true;
    if (!is_first) {
        return NULL;
    }
    m->example.place = (dd_place){offset, 1};
    dd_name_finding(&m->example, dd_label_excerpt(&m->body->label).text);
    return &m->example;
}

static void index_goals(dd_task *task, matcher *m)
{
    const dd_procrep *p = m->procrep;
    m->first_child = dd_alloc(task, p->used.goals, sizeof *m->first_child);
    m->children = dd_alloc(task, p->used.goals, sizeof *m->children);
    m->functors = dd_alloc(task, p->used.goals, sizeof *m->functors);
    uint32_t next = 0;
    for (uint32_t i = 0; i < p->used.goals; i++) {
        const dd_goal *goal = &p->goals[i];
        m->first_child[i] = next;
        next += goal->children;
        if (goal->parent != i) {
            m->children[m->first_child[goal->parent] + goal->nth] = i;
            m->functors[goal->parent] +=
                p->goals[goal->parent].tag == GOAL_SWITCH ? 1 + p->words[goal->functors + 2] : 0;
        }
    }
}

/* Which of a goal's children a step leads to, from 1; 0 if none. */
static uint64_t child_for(const matcher *m, uint32_t index, dd_step step)
{
    const dd_goal *goal = &m->procrep->goals[index];
    const dd_goal_kind *kind = &dd_goal_kinds[goal->tag];
    const char *letter = strchr(kind->steps, step.letter);
    if (letter == NULL || (goal->tag == GOAL_SWITCH && step.functors < m->functors[index]) ||
        (goal->tag == GOAL_SCOPE && step.number != m->procrep->words[goal->fields])) {
        return 0;
    }
    return kind->children == 0 ? step.number : (uint64_t)(letter - kind->steps) + 1;
}

static uint32_t resolve(matcher *m, dd_bytes path, const char *what)
{
    uint32_t index = m->body->goals.first;
    dd_step step;
    for (dd_bytes rest = path; dd_take_step(&rest, &step);) {
        const uint64_t child = child_for(m, index, step);
        if (child - 1 >= m->procrep->goals[index].children) {
            dd_amend(differ(m, m->procrep->goals[index].offset),
                     "the path \"%s\" of a %s leads to no goal", dd_excerpt_of(path).text, what);
            return DD_NO_GOAL;
        }
        index = m->children[m->first_child[index] + child - 1];
    }
    return index;
}

static dd_expansion expand(const matcher *m, uint32_t ref)
{
    return dd_expand_string_ref(m->procrep->dialect, m->procrep->modules[m->body->module].strings,
                                ref);
}

static bool expands_to(const char *expanded, dd_bytes whole)
{
    return dd_is_text(dd_slice(whole, 0, dd_min(whole.size, DD_LONGEST_EXPANSION)), expanded);
}

/* A direct call to a lambda has its name from before the compiler renamed it for the label. */
static bool is_callee(const matcher *m, const dd_css *site, const uint32_t *fields)
{
    const dd_expansion module = expand(m, fields[0]);
    const dd_expansion name = expand(m, fields[1]);
    const dd_bytes text = dd_bytes_of(name.text);
    if (site->kind == DD_SPECIAL) {
        return strcmp(module.text, "builtin") == 0 &&
               (dd_is_text(text, "unify") || dd_is_text(text, "compare") ||
                dd_is_text(text, "compare_representation"));
    }
    const dd_label *label = &m->profile->ps[site->callee].label;
    const uint32_t body = m->body_of[site->callee];
    return dd_is_placeholder(label) ||
           ((expands_to(name.text, label->name) || dd_has_prefix(text, "IntroducedFrom")) &&
            (label->kind == DD_COMPILER_MADE || expands_to(module.text, label->module)) &&
            (body == 0 || m->procrep->words[m->procrep->bodies[body - 1].head] == fields[2]));
}

static bool check_site(matcher *m, const dd_css *site, const dd_goal *goal)
{
    static const uint8_t tags[] = {GOAL_CALL, GOAL_CALL, GOAL_HIGHER_ORDER, GOAL_METHOD,
                                   GOAL_FOREIGN};
    const uint32_t line = dd_is_atomic(goal) ? dd_tail_of(m->procrep, goal)[1] : 0;
    if (goal->tag != tags[site->kind]) {
        dd_amend(differ(m, goal->offset),
                 "the profile has a %s call where the body has the goal \"%s\"",
                 dd_call_kind_name(site->kind), dd_goal_kinds[goal->tag].name);
    } else if (line != site->line) {
        dd_amend(differ(m, goal->offset),
                 "a call is on line %" PRIu32 " here, and on line %" PRIu64 " in the profile", line,
                 site->line);
    } else if (goal->tag == GOAL_CALL && !is_callee(m, site, m->procrep->words + goal->fields)) {
        dd_amend(differ(m, goal->offset),
                 "the call on line %" PRIu32 " has another callee in the profile", line);
    } else {
        return true;
    }
    return false;
}

static uint32_t count_calls(const matcher *m)
{
    uint32_t count = 0;
    for (uint32_t i = m->body->goals.first; i < dd_run_end(m->body->goals); i++) {
        count += dd_is_call(&m->procrep->goals[i]);
    }
    return count;
}

/* What repair made up leads nowhere, and may stand for any goal. */
static void check_sites(matcher *m, const dd_ps_row *proc)
{
    uint32_t calls = 0;
    uint32_t unknown = 0;
    uint32_t earliest = 0;
    for (uint32_t slot = 0; slot < proc->csss.count; slot++) {
        const dd_css *site = dd_css_of(m->profile, proc, slot);
        if (dd_leads_nowhere(site->goal_path)) {
            unknown++;
            continue;
        }
        const uint32_t goal = resolve(m, site->goal_path, "call site");
        if (goal == DD_NO_GOAL || !check_site(m, site, &m->procrep->goals[goal])) {
            return;
        }
        if (goal + 1 < earliest) {
            dd_amend(differ(m, m->procrep->goals[goal].offset),
                     "its calls are in another order in the profile");
        }
        calls += site->kind != DD_CALLBACK && goal >= earliest;
        earliest = goal + 1;
        m->pairing.sites++;
    }
    const uint32_t expected = count_calls(m);
    if (expected > calls + unknown) {
        dd_amend(differ(m, m->body->offset),
                 "it has %" PRIu32 " calls here, and %" PRIu32 " in the profile", expected,
                 calls + unknown);
    }
}

static void check_points(matcher *m, const dd_ps_row *proc)
{
    for (uint32_t i = proc->points.first; i < dd_run_end(proc->points); i++) {
        const dd_bytes path = m->profile->points[i].goal_path;
        m->pairing.points +=
            !dd_leads_nowhere(path) && resolve(m, path, "coverage point") != DD_NO_GOAL;
    }
}

/* By body: its procedure, or 0. Of several with one label, any may be the body's: UINT32_MAX. */
static uint32_t *match_labels(dd_task *task, matcher *m)
{
    const uint32_t *by_label = dd_sort_by_label(task, m->profile);
    uint32_t *proc_of = dd_alloc(task, m->procrep->used.bodies, sizeof *proc_of);
    m->body_of = dd_alloc(task, (size_t)dd_last(m->profile, DD_PS) + 1, sizeof *m->body_of);
    m->has_more_bodies = dd_alloc(task, (size_t)dd_last(m->profile, DD_PS) + 1, sizeof(bool));
    for (uint32_t i = 0; i < m->procrep->used.bodies; i++) {
        const size_t namesakes =
            dd_look_up_label(m->profile, by_label, &m->procrep->bodies[i].label, &proc_of[i]);
        if (namesakes > 1 || m->body_of[proc_of[i]] != 0) {
            m->has_more_bodies[proc_of[i]] = true;
            proc_of[i] = UINT32_MAX;
        } else if (namesakes == 1) {
            m->body_of[proc_of[i]] = i + 1;
        }
    }
    return proc_of;
}

dd_pairing dd_check_pair(dd_finding_log *log, const dd_matcher *fresh)
{
    matcher m = *fresh;
    const dd_procrep *procrep = m.procrep;
    const dd_profile *profile = m.profile;
    const bool repaired = dd_has_placeholders(profile);
    const uint32_t *proc_of = m.proc_of;
    for (uint32_t i = 0; i < procrep->used.bodies; i++) {
        m.body = &procrep->bodies[i];
        m.body_differs = false;
        if (proc_of[i] == 0 && !repaired) {
            dd_amend(differ(&m, m.body->offset), "the profile has no such procedure");
        } else if (proc_of[i] != 0 && proc_of[i] != UINT32_MAX) {
            check_sites(&m, &profile->ps[proc_of[i]]);
            check_points(&m, &profile->ps[proc_of[i]]);
            m.pairing.bodies += !m.body_differs;
        }
    }
    if (procrep->used.bodies == 0 && dd_last(profile, DD_CSS) > 1) {
        dd_add_finding(
            log, DD_ANOTHER_BUILD, (dd_place){0, 1},
            "this procrep is from another build than the profile: it has no procedure at all");
    } else if (m.differing > 0) {
        dd_finding *finding = dd_add_finding(
            log, DD_ANOTHER_BUILD, m.example.place,
            "this procrep is from another build than the profile, or one of the two is damaged: "
            "%" PRIu64 " of its %" PRIu32 " procedures differ%s; for example %s",
            m.differing, procrep->used.bodies, m.differing == 1 ? "s" : "", m.example.message);
        memcpy(finding->procedure, m.example.procedure, sizeof finding->procedure);
    }
    return m.pairing;
}

dd_matcher *dd_match_bodies(dd_task *task, const dd_procrep *procrep, const dd_profile *profile)
{
    matcher *m = dd_alloc(task, 1, sizeof *m);
    m->procrep = procrep;
    m->profile = profile;
    m->proc_of = match_labels(task, m);
    index_goals(task, m);
    return m;
}

dd_pair_verdict dd_open_pair(dd_task *task, dd_bytes profile, dd_bytes procrep, dd_pair *pair)
{
    dd_finding_log log = {.task = task};
    pair->profile = dd_check_and_load(&(dd_finding_log){.task = task}, profile);
    pair->procrep = dd_check_procrep(&log, procrep);
    if (pair->profile == NULL || dd_verdict(&log) != DD_OK) {
        return DD_PAIR_INVALID;
    }
    pair->matcher = dd_match_bodies(task, &pair->procrep, pair->profile);
    dd_check_pair(&log, pair->matcher);
    return dd_verdict(&log) == DD_OK ? DD_PAIR_MATCHES : DD_PAIR_DIFFERS;
}

const dd_body *dd_body_of(const dd_matcher *m, uint32_t ps)
{
    const bool is_sure = m->body_of[ps] != 0 && !m->has_more_bodies[ps];
    return is_sure ? &m->procrep->bodies[m->body_of[ps] - 1] : NULL;
}

uint32_t dd_goal_at(dd_matcher *m, const dd_body *body, dd_bytes path)
{
    m->body = body;
    return dd_leads_nowhere(path) ? DD_NO_GOAL : resolve(m, path, "goal");
}

static dd_status validate_pair(dd_task *task, dd_bytes input, const dd_profile *profile,
                               dd_pairing *pairing, dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    const dd_procrep procrep = dd_check_procrep(&log, input);
    if (profile != NULL && dd_verdict(&log) == DD_OK) {
        *pairing = dd_check_pair(&log, dd_match_bodies(task, &procrep, profile));
    }
    return dd_hand_over(&log, findings);
}

dd_status dd_validate_pair(dd_bytes procrep, const dd_profile *profile, dd_pairing *pairing,
                           dd_findings *findings, const dd_options *options)
{
    *pairing = (dd_pairing){0};
    DD_RETURN_AS_TASK(options, findings, validate_pair(task, procrep, profile, pairing, findings));
}
