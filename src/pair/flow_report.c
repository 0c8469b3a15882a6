/* Puts a test that a context fails into words, with the bytes of its two sides. */
#include "data/locate.h"
#include "data/record_rules.h"
#include "pair/flow.h"

/* The store does not keep the mask, which may announce a counter that is written as 0. */
static dd_where where_counter(dd_checker *c, uint32_t csd, dd_counter counter)
{
    dd_record record;
    DD_ASSERT(c->log->task,
              dd_decode_record(&c->locator, dd_offset_of(c->reading, DD_CSD, csd), &record));
    const dd_spot spot = dd_spot_of(&record.csd, counter);
    return dd_in_row(DD_CSD, csd, spot.field, spot.nth);
}

/* A sum is shown by its first counter, and a group with no CSD by the slot that would list one. */
static dd_where where_value(dd_checker *c, const dd_flow_unit *unit, uint32_t value)
{
    const dd_flow_plan *plan = unit->plan;
    while (value >= plan->first_step) {
        const dd_flow_step step = plan->steps[value - plan->first_step];
        value = step.a != 0 ? step.a : step.b;
    }
    if (value >= plan->first_point) {
        return dd_in_row(unit->kind, unit->row, FIELD_COVERAGE_COUNT, value - plan->first_point);
    }
    const uint32_t group = (value - 1) / FLOW_PORTS;
    const uint32_t port = (value - 1) % FLOW_PORTS;
    const uint32_t csd = value != 0 ? unit->groups[group].csd : 0;
    if (csd == 0) {
        return value == 0 || group == 0 ? dd_in_row(unit->kind, unit->row, FIELD_ID, 0)
               : unit->kind == DD_PD    ? dd_in_row(DD_PD, unit->row, FIELD_CALL_KIND, group - 1)
                                        : dd_in_row(DD_PS, unit->row, FIELD_SITE, group - 1);
    }
    const dd_counters stored = dd_counters_of(c->profile, csd);
    const dd_counter calls = stored.of[DD_CALL_SEQS] != 0 ? DD_CALL_SEQS
                             : stored.of[DD_EXITS] != 0   ? DD_EXITS
                                                          : DD_FAILS;
    return where_counter(c, csd,
                         port == FLOW_CALLS   ? calls
                         : port == FLOW_EXITS ? DD_EXITS
                                              : DD_REDOS);
}

static dd_place place_of(dd_checker *c, dd_where where)
{
    return dd_locate(&c->locator, dd_offset_of(c->reading, where.kind, where.row), where.field,
                     where.nth);
}

/* The profile's spelling of a path is the one that mdprof shows, so it is preferred. */
static dd_excerpt path_of(const dd_flow_reporter *r, const dd_ps_row *proc, const dd_body *body,
                          uint32_t goal)
{
    const dd_profile *p = r->checker.profile;
    for (uint32_t i = 0; i < proc->csss.count + proc->points.count; i++) {
        const dd_bytes path = i < proc->csss.count
                                  ? dd_css_of(p, proc, i)->goal_path
                                  : p->points[proc->points.first + i - proc->csss.count].goal_path;
        if (dd_goal_at(r->matcher, body, path) == goal) {
            return dd_excerpt_of(path);
        }
    }
    return dd_excerpt_of(dd_bytes_of(dd_path_to(r->procrep, goal).text));
}

/* Only atomic goals have a line. A goal without one inside it is placed after the last line before
 * it. The goals inside a goal follow it, and have no parent before it. */
static void add_line(const dd_procrep *procrep, dd_finding *finding, const dd_body *body,
                     uint32_t goal)
{
    uint32_t at = goal;
    while (!dd_has_line(procrep, at) && at + 1 < dd_run_end(body->goals) &&
           procrep->goals[at + 1].parent >= goal) {
        at++;
    }
    while (!dd_has_line(procrep, at) && at > body->goals.first) {
        at--;
    }
    if (dd_has_line(procrep, at)) {
        const uint32_t *tail = dd_tail_of(procrep, &procrep->goals[at]);
        const dd_expansion file = dd_file_of_goal(procrep, body, &procrep->goals[at]);
        dd_amend(finding, " (%s%s:%" PRIu32 ")", at < goal ? "after " : "",
                 dd_excerpt_of(dd_bytes_of(file.text)).text, tail[1]);
    }
}

/* Returns NULL past the cap on repeats. */
static dd_finding *begin_finding(dd_flow_reporter *r, dd_code code, const dd_flow_unit *unit,
                                 uint32_t goal, const char *opening)
{
    dd_checker *c = &r->checker;
    dd_finding *finding = dd_add_finding(c->log, code, (dd_place){0}, "%s", opening);
    if (finding == NULL) {
        return NULL;
    }
    const dd_goal *g = &r->procrep->goals[goal];
    const uint32_t ps = dd_ps_for(c, unit->kind, unit->row);
    dd_name_record(c, finding, unit->kind, unit->row, ps);
    dd_amend(finding, " at the %s %s \"%s\"", dd_det_name(g->det), dd_goal_kinds[g->tag].name,
             path_of(r, &c->profile->ps[ps], unit->plan->body, goal).text);
    add_line(r->procrep, finding, unit->plan->body, goal);
    return finding;
}

/* Whether the bytes at this place spell the number. One that was computed is only from there. */
static bool is_stored_at(const dd_checker *c, dd_place place, uint64_t number)
{
    dd_cursor cursor = dd_cursor_at(c->reading->input, place.offset, &(dd_fault){0}, NULL);
    return dd_read_number(&cursor, FIELD_COUNTER) == number;
}

static dd_place add_side(dd_checker *c, dd_finding *finding, const dd_flow_unit *unit,
                         uint32_t value, const char *words)
{
    const dd_place place = place_of(c, where_value(c, unit, value));
    dd_amend(finding, " %" PRId64 " %s", (int64_t)unit->values[value], words);
    if (value != 0) {
        dd_amend(finding, " (%s 0x%zx)",
                 is_stored_at(c, place, unit->values[value]) ? "at" : "worked out from",
                 place.offset);
    }
    return value != 0 ? place : (dd_place){0};
}

static void add_sides(dd_checker *c, dd_finding *finding, const dd_flow_unit *unit,
                      const dd_flow_test *test, const char *relation)
{
    const dd_flow_rule *rule = test->rule;
    dd_amend(finding, ":");
    const dd_place left =
        add_side(c, finding, unit, test->left, test->swapped ? rule->right : rule->left);
    dd_amend(finding, " %s", relation);
    const dd_place right =
        add_side(c, finding, unit, test->right, test->swapped ? rule->left : rule->right);
    finding->place = test->right != 0 ? right : left;
    finding->other = test->right != 0 ? left : right;
}

static void add_culprit(dd_checker *c, dd_finding *finding, const dd_flow_unit *unit,
                        dd_flow_culprit culprit)
{
    const bool is_point = dd_is_point(unit->plan, culprit.value);
    const uint32_t csd = is_point ? 0 : unit->groups[(culprit.value - 1) / FLOW_PORTS].csd;
    const dd_place place = place_of(c, is_point ? where_value(c, unit, culprit.value)
                                                : where_counter(c, csd, culprit.counter));
    dd_amend(finding, "; one change makes them add up: ");
    if (is_point) {
        dd_amend(finding, "coverage count %" PRIu32, culprit.value - unit->plan->first_point);
    } else {
        dd_amend(finding, "%s of %s %" PRIu32, dd_counter_name(culprit.counter),
                 dd_kind_name(DD_CSD), csd);
    }
    dd_amend(finding, " (at 0x%zx) should be %" PRIu64 ", not %" PRIu64, place.offset,
             culprit.right, culprit.stored);
    if (place.offset != finding->place.offset) {
        finding->other = finding->place;
        finding->place = place;
    }
}

void dd_report_breach(dd_flow_reporter *r, const dd_flow_unit *unit, const dd_flow_test *test,
                      bool may_wrap)
{
    dd_finding *finding =
        begin_finding(r, DD_FLOW_MISMATCH, unit, test->goal, "the counts do not add up");
    if (finding == NULL) {
        return;
    }
    add_sides(&r->checker, finding, unit, test,
              test->at_most ? "should be at most" : "should equal");
    const dd_flow_culprit culprit = dd_find_culprit(r, unit);
    if (culprit.value != 0) {
        add_culprit(&r->checker, finding, unit, culprit);
        dd_amend(finding, "%s", may_wrap ? ", give or take a multiple of 2^32" : "");
    }
}

void dd_report_wrap(dd_flow_reporter *r, const dd_flow_unit *unit, const dd_flow_test *test)
{
    dd_finding *finding =
        begin_finding(r, DD_COUNTER_WRAPPED, unit, test->goal, "a count has wrapped");
    if (finding == NULL) {
        return;
    }
    add_sides(&r->checker, finding, unit, test, "equal");
    dd_amend(finding, " only modulo 2^32");
    const uint32_t count = dd_unwrapped_side(unit, test);
    if (count != 0) {
        dd_amend(finding, "; by the coverage count, the true value is %" PRIu64,
                 unit->values[count]);
    }
}

uint32_t dd_unwrapped_side(const dd_flow_unit *unit, const dd_flow_test *test)
{
    const uint32_t larger = dd_margin(test, unit->values) > 0 ? test->right : test->left;
    return dd_is_point(unit->plan, larger) && unit->values[larger] > UINT32_MAX ? larger : 0;
}
