/* The rules on references. Each leads to a record, each CSD and CSS has one owner, and each PD has
 * the shape and the callees that its PS gives it.
 *
 * One wrong static disagrees with every PD of its PS, so after the first they are only counted. */
#include "check/checker.h"
#include "data/label.h"

static bool is_spare(const dd_profile *p, dd_kind kind, uint32_t row)
{
    return dd_is_marked(p, kind, row, DD_SPARE);
}

static uint64_t id_of(const dd_checker *c, dd_kind kind, uint32_t row)
{
    return c->reading != NULL ? dd_id_of(c->reading, kind, row) : row;
}

/* The rows that a PD or PS lists, by position. */
static uint32_t listed_row(const dd_profile *p, dd_kind kind, uint32_t owner, uint32_t nth)
{
    return kind == DD_CSD ? p->entries[p->pd[owner].entries.first + nth].csd
                          : p->css_ids[p->ps[owner].csss.first + nth];
}

static uint32_t first_owner(dd_checker *c, dd_kind kind, uint32_t row)
{
    const dd_profile *p = c->profile;
    if (kind == DD_CSD && c->csd_owner == NULL) {
        c->csd_owner = dd_alloc(c->log->task, (size_t)dd_last(p, DD_CSD) + 1, sizeof *c->csd_owner);
        for (uint32_t pd = dd_last(p, DD_PD); pd > 0; pd--) {
            for (uint32_t nth = 0; nth < p->pd[pd].entries.count; nth++) {
                c->csd_owner[listed_row(p, DD_CSD, pd, nth)] = pd;
            }
        }
    }
    return (kind == DD_CSD ? c->csd_owner : c->css_owner)[row];
}

/* Reports an item of a list that has no record, or that an earlier list has. */
DD_COLD static void blame_listed(dd_checker *c, dd_where where, dd_kind kind, uint32_t row)
{
    c->broken_calls += kind == DD_CSD;
    if (is_spare(c->profile, where.kind, where.row)) {
        return;
    }
    if (!dd_is_defined(c->profile, kind, row)) {
        dd_blame_dangling(c, where, kind, row);
        return;
    }
    const uint32_t owner = first_owner(c, kind, row);
    dd_finding *finding =
        dd_blame(c, kind == DD_CSD ? DD_SHARED_CSD : DD_SHARED_CSS, where,
                 "%s %" PRIu64 " is already listed by %s %" PRIu64, dd_kind_name(kind),
                 id_of(c, kind, row), dd_kind_name(where.kind), id_of(c, where.kind, owner));
    uint32_t nth = 0;
    while (finding != NULL && listed_row(c->profile, kind, owner, nth) != row) {
        nth++;
    }
    dd_blame_also(c, finding, dd_in_row(where.kind, owner, where.field, nth));
}

/* Marks a CSD or CSS as listed. Returns whether it has a record and was not listed before. */
DD_INLINE bool claim(const dd_profile *p, dd_kind kind, uint32_t row)
{
    const bool is_free = (p->marks[kind][row] & (DD_DEFINED | DD_LISTED)) == DD_DEFINED;
    p->marks[kind][row] |= DD_LISTED;
    return is_free;
}

static void check_pss(dd_checker *c)
{
    const dd_profile *p = c->profile;
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        for (uint32_t nth = 0; nth < p->ps[ps].csss.count; nth++) {
            const uint32_t css = listed_row(p, DD_CSS, ps, nth);
            if (claim(p, DD_CSS, css)) {
                c->css_owner[css] = ps;
            } else {
                blame_listed(c, dd_in_row(DD_PS, ps, FIELD_SITE, nth), DD_CSS, css);
            }
        }
    }
}

/* Whether a finding about this static is to be shown. If not, it is counted. */
static bool is_first_about(dd_checker *c, dd_code code, dd_kind kind, uint32_t row)
{
    const bool first = c->log->kept[code] == 0 || !dd_is_marked(c->profile, kind, row, DD_REPORTED);
    c->profile->marks[kind][row] |= DD_REPORTED;
    c->log->omitted[code] += !first;
    return first;
}

static void blame_count(dd_checker *c, uint32_t pd, dd_code code, uint32_t found, uint32_t expected)
{
    const bool slots = code == DD_SLOT_COUNT_MISMATCH;
    const dd_field field = slots ? FIELD_SLOT_COUNT : FIELD_POINT_COUNT;
    const uint32_t ps = c->profile->pd[pd].ps;
    if (is_first_about(c, code, DD_PS, ps)) {
        dd_finding *finding =
            dd_blame(c, code, dd_in_row(DD_PD, pd, field, 0),
                     "it has %" PRIu32 " %s%s, but its procedure has %" PRIu32 " %s%s", found,
                     slots ? "slot" : "coverage count", dd_plural(found), expected,
                     slots ? "call site" : "coverage point", dd_plural(expected));
        dd_blame_also(c, finding, dd_in_row(DD_PS, ps, field, 0));
    }
}

static bool check_kinds(dd_checker *c, uint32_t pd)
{
    const dd_profile *p = c->profile;
    for (uint32_t slot = 0; slot < dd_ps_of(p, pd)->csss.count; slot++) {
        const uint32_t css = listed_row(p, DD_CSS, p->pd[pd].ps, slot);
        const uint8_t kind = dd_slot_kind(p, pd, slot);
        if (!dd_is_defined(p, DD_CSS, css) || p->css[css].kind == kind) {
            continue;
        }
        if (is_first_about(c, DD_SLOT_KIND_MISMATCH, DD_CSS, css)) {
            dd_finding *finding = dd_blame(
                c, DD_SLOT_KIND_MISMATCH, dd_in_row(DD_PD, pd, FIELD_CALL_KIND, slot),
                "slot %" PRIu32 " is a %s call, but its call site %" PRIu64 " is a %s call", slot,
                dd_call_kind_name(kind), id_of(c, DD_CSS, css),
                dd_call_kind_name(p->css[css].kind));
            dd_blame_also(c, finding, dd_in_row(DD_CSS, css, FIELD_CALL_KIND, 0));
        }
        return false;
    }
    return true;
}

/* Holds a PD's shape against its PS, and returns whether that needs no second look. If so, sets for
 * each slot of the shape the PS that its call must lead to, where one is named. */
DD_COLD static bool check_shape(dd_checker *c, uint32_t pd, uint32_t *due_callees)
{
    const dd_profile *p = c->profile;
    const dd_ps_row *ps = dd_ps_of(p, pd);
    const dd_shape *shape = dd_shape_of(p, pd);
    if (!dd_is_defined(p, DD_PS, p->pd[pd].ps)) {
        dd_blame_dangling(c, dd_in_row(DD_PD, pd, FIELD_PS, 0), DD_PS, p->pd[pd].ps);
        c->broken_calls += p->pd[pd].ps == 0 ? p->pd[pd].entries.count : 0;
        return p->pd[pd].ps != 0;
    }
    if (shape->kinds.count != ps->csss.count) {
        blame_count(c, pd, DD_SLOT_COUNT_MISMATCH, shape->kinds.count, ps->csss.count);
        return false;
    }
    if (shape->point_count != dd_counts_due(p, ps)) {
        blame_count(c, pd, DD_COVERAGE_COUNT_MISMATCH, shape->point_count, ps->points.count);
        return false;
    }
    if (!check_kinds(c, pd)) {
        return false;
    }
    for (uint32_t slot = 0; slot < ps->csss.count; slot++) {
        const dd_css *css = dd_css_of(p, ps, slot);
        due_callees[shape->kinds.first + slot] = css->kind == DD_NORMAL ? (uint32_t)css->callee : 0;
    }
    return true;
}

/* An id that is beyond its table has a finding of its own. */
DD_COLD static void blame_callee(dd_checker *c, uint32_t pd, dd_slot_entry entry)
{
    const dd_profile *p = c->profile;
    const uint32_t css = listed_row(p, DD_CSS, p->pd[pd].ps, entry.slot);
    const uint32_t callee = p->callee[entry.csd];
    const uint32_t due = (uint32_t)p->css[css].callee;
    c->broken_calls++;
    if ((c->reading != NULL && (id_of(c, DD_PS, due) > c->sizes[DD_PS] ||
                                id_of(c, DD_PS, p->pd[callee].ps) > c->sizes[DD_PS])) ||
        !is_first_about(c, DD_CALLEE_MISMATCH, DD_CSS, css)) {
        return;
    }
    dd_finding *finding =
        dd_blame(c, DD_CALLEE_MISMATCH, dd_in_row(DD_CSD, entry.csd, FIELD_CALLEE, 0),
                 "the callee is proc dynamic %" PRIu64 ", but its call site %" PRIu64 " calls ",
                 id_of(c, DD_PD, callee), id_of(c, DD_CSS, css));
    if (dd_is_defined(p, DD_PS, due)) {
        dd_amend(finding, "%s", dd_label_excerpt(&p->ps[due].label).text);
    } else {
        dd_amend(finding, "proc static %" PRIu64, id_of(c, DD_PS, due));
    }
    dd_blame_also(c, finding, dd_in_row(DD_CSS, css, FIELD_CALLEE, 0));
    if (finding != NULL) {
        dd_suspect(c, DD_PD, callee);
        dd_suspect(c, DD_PD, pd);
    }
}

/* Many PDs share a shape, so each shape that fits is looked at only once. The profile is copied so
 * that the compiler need not load its columns again after each call. */
static void check_pds(dd_checker *c)
{
    const dd_profile p = *c->profile;
    bool *shape_fits = dd_alloc(c->log->task, p.used.shapes, sizeof *shape_fits);
    uint32_t *due_callees = dd_alloc(c->log->task, p.used.kinds, sizeof *due_callees);
    shape_fits[0] = true;
    for (uint32_t pd = 1; pd <= dd_last(&p, DD_PD); pd++) {
        const dd_pd_row row = p.pd[pd];
        const uint32_t first_slot = p.shapes[row.shape].kinds.first;
        if (!DD_LIKELY(shape_fits[row.shape])) {
            shape_fits[row.shape] = is_spare(&p, DD_PD, pd) || check_shape(c, pd, due_callees);
        }
        for (uint32_t nth = 0; nth < row.entries.count; nth++) {
            const dd_slot_entry entry = p.entries[row.entries.first + nth];
            const uint32_t due = due_callees[first_slot + entry.slot];
            const bool higher_order = p.kinds[first_slot + entry.slot] == DD_HIGHER_ORDER;
            const uint32_t found = p.pd[p.callee[entry.csd]].ps;
            if (!DD_LIKELY(claim(&p, DD_CSD, entry.csd))) {
                blame_listed(c, dd_in_row(DD_PD, pd, FIELD_ENTRY, nth), DD_CSD, entry.csd);
            } else if (!DD_LIKELY((due == found) | (due == 0) | (found == 0))) {
                blame_callee(c, pd, entry);
            }
            p.marks[DD_CSD][entry.csd] |= (uint16_t)(higher_order * DD_IN_HIGHER_ORDER);
        }
    }
    dd_free(shape_fits);
    dd_free(due_callees);
}

/* An owner that is itself missing has been reported, so then nothing is said of what it owned. */
DD_COLD static void blame_unowned(dd_checker *c, dd_kind kind, uint32_t row)
{
    const dd_kind owner = kind == DD_CSD ? DD_PD : DD_PS;
    c->broken_calls += kind == DD_CSD;
    if (!c->loss_explained && !is_spare(c->profile, kind, row) &&
        (c->reading == NULL || (c->reading->records[owner] >= c->sizes[owner] &&
                                id_of(c, kind, row) <= c->sizes[kind]))) {
        dd_blame(c, kind == DD_CSD ? DD_UNOWNED_CSD : DD_UNOWNED_CSS,
                 dd_in_row(kind, row, FIELD_ID, 0), "no %s lists it", dd_kind_name(owner));
    }
}

/* Checks that each CSD or CSS has an owner, and that its callee has a record. */
DD_INLINE void check_owners_and_callees(dd_checker *c, dd_kind kind)
{
    const dd_profile copy = *c->profile;
    const dd_profile *p = &copy;
    const dd_kind callee_kind = kind == DD_CSD ? DD_PD : DD_PS;
    for (uint32_t row = 1; row <= dd_last(p, kind); row++) {
        if (!dd_is_defined(p, kind, row)) {
            continue;
        }
        const uint32_t callee = kind == DD_CSD ? p->callee[row] : (uint32_t)p->css[row].callee;
        if (!dd_is_defined(p, callee_kind, callee) &&
            (kind == DD_CSD || p->css[row].kind == DD_NORMAL)) {
            c->broken_calls += kind == DD_CSD;
            dd_blame_dangling(c, dd_in_row(kind, row, FIELD_CALLEE, 0), callee_kind, callee);
        } else if (kind == DD_CSD && callee == dd_root(p)) {
            c->broken_calls++;
            dd_blame_also(c,
                          dd_blame(c, DD_ROOT_CALLED, dd_in_row(kind, row, FIELD_CALLEE, 0),
                                   "nothing may call its callee, which is the root"),
                          dd_in_header(FIELD_ROOT, 0));
        }
        if (!dd_is_marked(p, kind, row, DD_LISTED)) {
            blame_unowned(c, kind, row);
        }
    }
}

void dd_check_references(dd_checker *checker)
{
    check_pss(checker);
    check_pds(checker);
    check_owners_and_callees(checker, DD_CSD);
    check_owners_and_callees(checker, DD_CSS);
}
