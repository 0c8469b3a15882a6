/* mdprof's coverage pages go through a body once, from left to right, and work out how often each
 * goal started and succeeded. They throw where a figure is unknown, or two ways to it disagree.
 * This follows the same rule, for each procedure and for each context. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "data/goal_path.h"
#include "pair/pair.h"
#include "support.h"

#define UNKNOWN INT64_MIN

typedef struct {
    int64_t points[2]; /* By type. */
    int64_t calls;
    int64_t exits;
} measured;

typedef struct {
    uint64_t bodies;
    uint64_t unknown;
    uint64_t disagreements;
} verdict;

typedef struct {
    const dd_procrep *procrep;
    measured *by_goal;
    uint32_t next; /* The goal to go through. */
    verdict found;
} page;

static int64_t known(page *p, int64_t count)
{
    p->found.unknown += count == UNKNOWN;
    return count == UNKNOWN ? 0 : count;
}

static int64_t after_atomic(page *p, uint32_t goal, int64_t before)
{
    const dd_goal *g = &p->procrep->goals[goal];
    const uint8_t det = g->det & (uint8_t)~DD_COMMITS;
    if (g->tag == GOAL_CALL || g->tag == GOAL_METHOD || g->tag == GOAL_HIGHER_ORDER) {
        p->found.disagreements += p->by_goal[goal].calls != before;
        return p->by_goal[goal].exits;
    }
    return (det & DD_CAN_SUCCEED) == 0                ? 0
           : det == (DD_CAN_SUCCEED | DD_CANNOT_FAIL) ? before
                                                      : UNKNOWN;
}

/* NOLINTBEGIN(misc-no-recursion): real bodies nest a few dozen levels. */
static int64_t go_through(page *p, int64_t before);

static int64_t go_through_branch(page *p)
{
    return go_through(p, known(p, p->by_goal[p->next].points[DD_BEFORE_GOAL]));
}

static int64_t after_switch(page *p, const dd_goal *g, int64_t before)
{
    const bool is_complete = p->procrep->words[g->fields] != 0;
    int64_t after = 0;
    for (uint32_t i = 1; i <= g->children; i++) {
        const int64_t starts = is_complete && i == g->children
                                   ? before
                                   : known(p, p->by_goal[p->next].points[DD_BEFORE_GOAL]);
        before -= starts;
        after += go_through(p, starts);
    }
    return after;
}

static int64_t after_compound(page *p, const dd_goal *g, int64_t before)
{
    if (g->tag == GOAL_IF_THEN_ELSE) {
        const int64_t passed = go_through(p, before);
        const int64_t then = go_through(p, passed);
        return then +
               (dd_succeeds_often(g + 1) ? go_through_branch(p) : go_through(p, before - passed));
    }
    int64_t after = g->tag == GOAL_DISJUNCTION ? 0 : before;
    for (uint32_t i = 0; i < g->children; i++) {
        after = g->tag != GOAL_DISJUNCTION ? go_through(p, after)
                : i == 0                   ? go_through(p, before)
                                           : after + go_through_branch(p);
    }
    const bool cuts = g->tag == GOAL_SCOPE && p->procrep->words[g->fields] != 0;
    return g->tag == GOAL_NEGATION || cuts ? UNKNOWN : after;
}

static int64_t go_through(page *p, int64_t before)
{
    const uint32_t goal = p->next++;
    const dd_goal *g = &p->procrep->goals[goal];
    const int64_t after = dd_is_atomic(g)         ? after_atomic(p, goal, before)
                          : g->tag == GOAL_SWITCH ? after_switch(p, g, before)
                                                  : after_compound(p, g, before);
    const int64_t counted = p->by_goal[goal].points[DD_AFTER_GOAL];
    p->found.disagreements += after != UNKNOWN && counted != UNKNOWN && after != counted;
    return known(p, after != UNKNOWN ? after : counted);
}
/* NOLINTEND(misc-no-recursion) */

static void add_ports(measured *sum, dd_counters c)
{
    sum->calls += (int64_t)(c.of[DD_EXITS] + c.of[DD_FAILS] + c.of[DD_EXCPS] - c.of[DD_REDOS]);
    sum->exits += (int64_t)c.of[DD_EXITS];
}

/* With a `pd` of 0, every count is 0. */
static void show_page(page *p, dd_matcher *m, const dd_profile *profile, uint32_t ps, uint32_t pd,
                      measured entered)
{
    const dd_body *body = dd_body_of(m, ps);
    const dd_ps_row *row = &profile->ps[ps];
    if (body == NULL) {
        return;
    }
    for (uint32_t i = body->goals.first; i < dd_run_end(body->goals); i++) {
        p->by_goal[i] = (measured){.points = {UNKNOWN, UNKNOWN}};
    }
    for (uint32_t i = 0; i < row->points.count; i++) {
        const dd_point *point = &profile->points[row->points.first + i];
        p->by_goal[dd_goal_at(m, body, point->goal_path)].points[point->type] =
            pd != 0 ? (int64_t)dd_coverage_count(profile, pd, i) : 0;
    }
    for (uint32_t i = profile->pd[pd].entries.first; i < dd_run_end(profile->pd[pd].entries); i++) {
        const dd_bytes path = dd_css_of(profile, row, profile->entries[i].slot)->goal_path;
        add_ports(&p->by_goal[dd_goal_at(m, body, path)], dd_counters_at(profile, i));
    }
    p->next = body->goals.first;
    const int64_t exits = go_through(p, entered.calls);
    p->found.disagreements += exits != entered.exits;
    p->found.bodies++;
}

static dd_status show_pages(dd_task *task, const dd_profile *profile, dd_bytes bytes,
                            verdict *found)
{
    const dd_procrep procrep = dd_check_procrep(&(dd_finding_log){.task = task}, bytes);
    dd_matcher *m = dd_match_bodies(task, &procrep, profile);
    page p = {&procrep, .by_goal = dd_alloc(task, procrep.used.goals, sizeof(measured))};
    measured *entered = dd_alloc(task, (size_t)dd_last(profile, DD_PD) + 1, sizeof *entered);
    for (uint32_t csd = 1; csd <= dd_last(profile, DD_CSD); csd++) {
        add_ports(&entered[profile->callee[csd]], dd_counters_of(profile, csd));
    }
    for (uint32_t ps = 1; ps <= dd_last(profile, DD_PS); ps++) {
        show_page(&p, m, profile, ps, 0, entered[0]);
    }
    for (uint32_t pd = 1; pd <= dd_last(profile, DD_PD); pd++) {
        show_page(&p, m, profile, profile->pd[pd].ps, pd, entered[pd]);
    }
    *found = p.found;
    return DD_OK;
}

static dd_status show_pages_as_task(const dd_profile *profile, dd_bytes procrep, verdict *found)
{
    DD_RETURN_AS_TASK(NULL, NULL, show_pages(task, profile, procrep, found));
}

/* Frees both files. */
static verdict verdict_on(buffer data, buffer procrep)
{
    dd_profile *profile = load(data);
    verdict found = {0};
    assert_int_equal(show_pages_as_task(profile, bytes_of(procrep), &found), DD_OK);
    assert_true(found.bodies > 0);
    dd_profile_free(profile);
    free(data.data);
    free(procrep.data);
    return found;
}

static verdict verdict_on_files(const char *data)
{
    char procrep[4096];
    snprintf(procrep, sizeof procrep, "%.*sprocrep", (int)(strlen(data) - strlen("data")), data);
    return verdict_on(read_file(data), read_file(procrep));
}

TEST(real_pairs_have_enough_points_unless_built_with_no_coverage_profiling)
{
    glob_t files;
    assert_int_equal(glob(real_path("healthy/*.data"), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const verdict found = verdict_on_files(files.gl_pathv[i]);
        const bool was_built_without = strstr(files.gl_pathv[i], "/mutual-tailrec.") != NULL;
        assert_int_equal(found.unknown > 0, was_built_without);
        assert_true(found.disagreements == 0 || was_built_without);
    }
    globfree(&files);
}

TEST(generated_pairs_have_enough_points_and_counts_that_agree)
{
    for (uint32_t seed = 0; seed < 1000; seed++) {
        const dd_recipe recipe = {seed,
                                  seed,
                                  .procs = DD_FEWEST_PROCS + seed % 150,
                                  .csds = seed % 7 * 40,
                                  .version = 9,
                                  .coverage = DD_COVERAGE_BY_PD,
                                  .procrep = DD_PROCREP_6};
        buffer data = {0};
        buffer procrep = {0};
        assert_int_equal(dd_generate(&recipe, sink_into(&data), NULL), DD_OK);
        assert_int_equal(dd_generate_procrep(&recipe, sink_into(&procrep), NULL), DD_OK);
        const verdict found = verdict_on(data, procrep);
        assert_int_equal(found.unknown + found.disagreements, 0);
    }
}

TEST(the_rule_tells_the_samples_apart)
{
    const verdict healthy = verdict_on_files("corpus/pairs/healthy.data");
    const verdict mismatch = verdict_on_files("corpus/pairs/flow-mismatch.data");
    assert_int_equal(healthy.unknown + healthy.disagreements + mismatch.unknown, 0);
    assert_true(mismatch.disagreements > 0);
    assert_true(verdict_on_files("corpus/releases/0.2.0/pair.data").unknown > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_pairs_have_enough_points_unless_built_with_no_coverage_profiling),
        cmocka_unit_test(generated_pairs_have_enough_points_and_counts_that_agree),
        cmocka_unit_test(the_rule_tells_the_samples_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
