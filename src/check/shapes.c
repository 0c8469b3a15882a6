/* The rules that hold the PDs against the statics: each has the shape and the callees that its PS
 * gives it. One wrong static disagrees with every PD of its PS, so it is reported once. */
#include "check/checker.h"
#include "data/label.h"

static uint32_t css_row(const dd_profile *p, uint32_t ps, uint32_t slot)
{
    return p->css_ids[p->ps[ps].csss.first + slot];
}

/* Whether a finding about this static is to be shown. If not, it is counted. */
static bool is_first_about(dd_checker *c, dd_code code, dd_kind kind, uint32_t row)
{
    const bool first = c->log->kept[code] == 0 || !dd_is_marked(c->profile, kind, row, DD_REPORTED);
    c->profile->marks[kind][row] |= DD_REPORTED;
    c->log->omitted[code] += !first;
    return first;
}

static void blame_count(dd_checker *c, dd_where pd, dd_code code, uint32_t found, uint32_t expected)
{
    const bool slots = code == DD_SLOT_COUNT_MISMATCH;
    pd.field = slots ? FIELD_SLOT_COUNT : FIELD_POINT_COUNT;
    if (is_first_about(c, code, DD_PS, pd.ps)) {
        dd_finding *finding =
            dd_blame(c, code, pd, "it has %" PRIu32 " %s%s, but its procedure has %" PRIu32 " %s%s",
                     found, slots ? "slot" : "coverage count", dd_plural(found), expected,
                     slots ? "call site" : "coverage point", dd_plural(expected));
        dd_blame_also(c, finding, dd_in_row(DD_PS, pd.ps, pd.field, 0));
    }
}

static bool check_kinds(dd_checker *c, dd_where pd, const dd_shape *shape)
{
    const dd_profile *p = c->profile;
    for (uint32_t slot = 0; slot < shape->kinds.count; slot++) {
        const uint32_t css = css_row(p, shape->ps, slot);
        const uint8_t kind = p->kinds[shape->kinds.first + slot];
        if (!dd_is_defined(p, DD_CSS, css) || p->css[css].kind == kind) {
            continue;
        }
        pd.field = FIELD_CALL_KIND;
        pd.nth = slot;
        if (is_first_about(c, DD_SLOT_KIND_MISMATCH, DD_CSS, css)) {
            dd_finding *finding = dd_blame(
                c, DD_SLOT_KIND_MISMATCH, pd,
                "slot %" PRIu32 " is a %s call, but its call site %" PRIu64 " is a %s call", slot,
                dd_call_kind_name(kind), dd_id_for(c, DD_CSS, css),
                dd_call_kind_name(p->css[css].kind));
            dd_blame_also(c, finding, dd_in_row(DD_CSS, css, FIELD_CALL_KIND, 0));
        }
        return false;
    }
    return true;
}

/* Returns whether the shape is that of its PS. */
static bool check_shape(dd_checker *c, const dd_shape *shape, uint32_t first_pd)
{
    const dd_profile *p = c->profile;
    const dd_ps_row *ps = &p->ps[shape->ps];
    const dd_where pd = {.kind = DD_PD, .row = first_pd, .field = FIELD_PS, .ps = shape->ps};
    if (!dd_is_defined(p, DD_PS, shape->ps)) {
        dd_blame_dangling(c, pd, DD_PS, shape->ps);
    } else if (shape->kinds.count != ps->csss.count) {
        blame_count(c, pd, DD_SLOT_COUNT_MISMATCH, shape->kinds.count, ps->csss.count);
    } else if (shape->point_count != dd_counts_due(p, ps)) {
        blame_count(c, pd, DD_COVERAGE_COUNT_MISMATCH, shape->point_count, ps->points.count);
    } else {
        return check_kinds(c, pd, shape);
    }
    return false;
}

/* An id that is beyond its table has a finding of its own. */
static void blame_callee(dd_checker *c, const dd_event *call, uint32_t css)
{
    const dd_profile *p = c->profile;
    const uint32_t due = (uint32_t)p->css[css].callee;
    c->broken_calls++;
    if ((c->reading != NULL && (dd_id_for(c, DD_PS, due) > c->sizes[DD_PS] ||
                                dd_id_for(c, DD_PS, call->ps) > c->sizes[DD_PS])) ||
        !is_first_about(c, DD_CALLEE_MISMATCH, DD_CSS, css)) {
        return;
    }
    dd_finding *finding =
        dd_blame(c, DD_CALLEE_MISMATCH, dd_at_call(call, FIELD_CALLEE),
                 "the callee is proc dynamic %" PRIu64 ", but its call site %" PRIu64 " calls ",
                 dd_id_for(c, DD_PD, call->callee), dd_id_for(c, DD_CSS, css));
    if (dd_is_defined(p, DD_PS, due)) {
        dd_amend(finding, "%s", dd_label_excerpt(&p->ps[due].label).text);
    } else {
        dd_amend(finding, "proc static %" PRIu64, dd_id_for(c, DD_PS, due));
    }
    dd_blame_also(c, finding, dd_in_row(DD_CSS, css, FIELD_CALLEE, 0));
    if (finding != NULL) {
        dd_suspect(c, DD_PD, call->callee);
        dd_suspect(c, DD_PD, call->caller);
    }
}

void dd_check_shapes(dd_checker *checker)
{
    dd_checker *c = checker;
    const dd_profile *p = c->profile;
    const dd_evidence *e = c->evidence;
    uint32_t *css_of = dd_alloc(c->log->task, p->used.kinds, sizeof *css_of); /* By slot. */
    for (uint32_t i = 1; i < p->used.shapes; i++) {
        const dd_shape *shape = &p->shapes[i];
        const bool fits = e->first_pd[i] != 0 && !dd_has_mark(c, DD_PD, e->first_pd[i], DD_SPARE) &&
                          check_shape(c, shape, e->first_pd[i]);
        for (uint32_t slot = 0; fits && slot < shape->kinds.count; slot++) {
            css_of[shape->kinds.first + slot] = css_row(p, shape->ps, slot);
        }
    }
    for (uint32_t i = 0; i < e->examples.count; i++) {
        const dd_event *call = &e->examples.items[i];
        const uint64_t due = p->css[css_of[call->slot]].callee;
        if (due != 0 && due != call->ps && !dd_has_mark(c, DD_CSD, call->csd, DD_LISTED_TWICE)) {
            blame_callee(c, call, css_of[call->slot]);
        }
    }
    dd_free(css_of);
}
