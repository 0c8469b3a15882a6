/* The rules on the strings, labels and coverage points of PSs and CSSs. */
#include "check/rules.h"

#include "base/sort.h"
#include "data/goal_path.h"
#include "data/label.h"

void dd_check_string(dd_checker *checker, dd_spot spot, dd_bytes string)
{
    if (dd_holds_nul(string)) {
        dd_blame(checker, DD_NUL_IN_STRING, spot, "the %s \"%s\" holds a NUL byte",
                 dd_field_name(spot.field), dd_excerpt_of(string).text);
    } else if (spot.field != FIELD_PROGRAM && !dd_is_utf8(string)) {
        dd_blame(checker, DD_NOT_UTF8, spot, "the %s \"%s\" is not UTF-8",
                 dd_field_name(spot.field), dd_excerpt_of(string).text);
    }
}

void dd_check_coverage_count(dd_checker *checker, dd_spot spot, uint64_t count)
{
    if (count > dd_most_coverage(&checker->header)) {
        dd_blame(checker, DD_COUNTER_RANGE, spot,
                 "coverage count %zu is %" PRIu64 "; expected less than 2^32 with 4-byte words",
                 spot.nth, count);
    }
}

static void check_goal_path(dd_checker *c, dd_spot spot, dd_bytes path)
{
    if (!dd_is_goal_path(path)) {
        dd_blame(c, DD_BAD_GOAL_PATH, spot,
                 "the goal path is \"%s\"; expected steps such as \"c2;s1-3;t;\"",
                 dd_excerpt_of(path).text);
    }
}

void dd_check_css(dd_checker *checker, const dd_record *record)
{
    dd_check_string(checker, (dd_spot){record, FIELD_TYPE_SUBST, 0}, record->css.type_subst);
    dd_check_string(checker, (dd_spot){record, FIELD_FILE, 0}, record->css.file);
    check_goal_path(checker, (dd_spot){record, FIELD_GOAL_PATH, 0}, record->css.goal_path);
}

static void check_label(dd_checker *c, const dd_record *record)
{
    const dd_label *label = &record->ps.label;
    const dd_spot name = {record, FIELD_NAME, 0};
    const bool compiler_made = label->kind == DD_COMPILER_MADE;
    dd_check_string(c, (dd_spot){record, FIELD_TYPE_NAME, 0}, label->type_name);
    dd_check_string(c, (dd_spot){record, FIELD_MODULE, 0}, label->module);
    dd_check_string(c, (dd_spot){record, FIELD_DEF_MODULE, 0}, label->def_module);
    dd_check_string(c, name, label->name);
    if (!dd_has_sound_name(label)) {
        dd_blame(c, DD_BAD_NAME, name, "the name is \"%s\"; expected %s",
                 dd_excerpt_of(label->name).text,
                 compiler_made
                     ? "__Unify__, __Compare__, __CompareRep__, __Index__ or __Initialise__"
                     : "pred__ or func__ after its prefix");
    } else if (compiler_made && dd_is_text(label->name, "__Initialise__")) {
        dd_blame(c, DD_INITIALISE_LABEL, name,
                 "the name __Initialise__ is healthy, but mdprof does not know it");
    }
}

static void check_points_differ(dd_checker *c, const dd_record *record)
{
    const dd_ps *ps = &record->ps;
    uint32_t *order = dd_sorted_range(c->task, 0, ps->point_count, dd_compare_points, ps->points);
    for (size_t i = 1; i < ps->point_count; i++) {
        if (dd_compare_points(ps->points, order[i - 1], order[i]) == 0) {
            dd_finding *finding = dd_blame(
                c, DD_DUPLICATE_COVERAGE_POINT, (dd_spot){record, FIELD_GOAL_PATH, order[i]},
                "coverage point %" PRIu32 " has the path \"%s\" and the type of point %" PRIu32,
                order[i], dd_excerpt_of(ps->points[order[i]].goal_path).text, order[i - 1]);
            dd_blame_also(c, finding, record->place.offset, FIELD_GOAL_PATH, order[i - 1]);
        }
    }
    dd_free(order);
}

static void check_points(dd_checker *c, const dd_record *record)
{
    for (size_t i = 0; i < record->ps.point_count; i++) {
        const dd_point *point = &record->ps.points[i];
        check_goal_path(c, (dd_spot){record, FIELD_GOAL_PATH, i}, point->goal_path);
        if (point->type > 1) {
            dd_blame(c, DD_BAD_COVERAGE_TYPE, (dd_spot){record, FIELD_POINT_TYPE, i},
                     "coverage point %zu has type %" PRIu64 "; expected 0 or 1", i, point->type);
        }
        dd_check_coverage_count(c, (dd_spot){record, FIELD_COVERAGE_COUNT, i}, point->count);
    }
    if (record->ps.point_count > 1) {
        check_points_differ(c, record);
    }
}

void dd_check_ps(dd_checker *checker, const dd_record *record)
{
    dd_checker *c = checker;
    const dd_ps *ps = &record->ps;
    check_label(c, record);
    dd_check_string(c, (dd_spot){record, FIELD_FILE, 0}, ps->file);
    if (ps->in_interface > 1) {
        dd_blame(c, DD_BAD_INTERFACE_FLAG, (dd_spot){record, FIELD_IN_INTERFACE, 0},
                 "the interface flag is %d; expected 0 or 1", ps->in_interface);
    }
    check_points(c, record);
    c->labels = dd_grow(c->task, c->labels, c->label_count + 1, sizeof *c->labels);
    c->labels[c->label_count++] = (dd_labelled){ps->label, record->id, record->place.offset};
}

static int compare_labelled(const void *context, uint32_t a, uint32_t b)
{
    const dd_labelled *labels = context;
    return dd_compare_labels(&labels[a].label, &labels[b].label);
}

static dd_record stub_of(const dd_labelled *ps)
{
    return (dd_record){.kind = DD_PS, .id = ps->id, .place = {ps->offset, 0}};
}

/* A call with no counts is how repair hangs up what lost its caller. Elsewhere it is odd. */
static void check_placeholders(dd_checker *c)
{
    size_t count = 0;
    dd_record record = {0};
    for (size_t i = c->label_count; i-- > 0;) {
        if (dd_is_placeholder(&c->labels[i].label)) {
            record = stub_of(&c->labels[i]);
            count++;
        }
    }
    if (count > 0) {
        dd_blame(c, DD_PLACEHOLDERS, (dd_spot){&record, FIELD_MODULE, 0},
                 "the profile was repaired, and has %zu placeholder%s for what was lost", count,
                 dd_plural(count));
    } else if (c->totals.first_blank != 0) {
        dd_decode_record(&c->locator, c->totals.first_blank, &record);
        dd_blame(c, DD_COUNTER_WRAPPED, (dd_spot){&record, FIELD_MASK, 0},
                 "it has no calls and no other count, so they may have wrapped at 2^32");
    }
}

void dd_check_labels(dd_checker *checker)
{
    dd_checker *c = checker;
    check_placeholders(c);
    const uint32_t *order =
        dd_sorted_range(c->task, 0, c->label_count, compare_labelled, c->labels);
    for (size_t i = 1; i < c->label_count; i++) {
        const dd_labelled *first = &c->labels[order[i - 1]];
        const dd_labelled *second = &c->labels[order[i]];
        if (first->id != second->id && dd_compare_labels(&first->label, &second->label) == 0) {
            const dd_record record = stub_of(second);
            dd_finding *finding =
                dd_blame(c, DD_DUPLICATE_LABEL, (dd_spot){&record, FIELD_LABEL_KIND, 0},
                         "its label is also that of proc static %" PRIu64, first->id);
            dd_blame_also(c, finding, first->offset, FIELD_LABEL_KIND, 0);
        }
    }
}
