/* The rules on references: each leads to a record, and each CSD and CSS has one owner. Among PDs
 * and CSDs in the runtime's order that cannot be otherwise, so those are looked at only in a store.
 */
#include "check/checker.h"

static bool is_spare(const dd_profile *p, dd_kind kind, uint32_t row)
{
    return dd_is_marked(p, kind, row, DD_SPARE);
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
    c->profile->marks[kind][row] |= DD_LISTED_TWICE;
    if (is_spare(c->profile, where.kind, where.row)) {
        return;
    }
    if (!dd_is_defined(c->profile, kind, row)) {
        dd_blame_dangling(c, where, kind, row);
        return;
    }
    const uint32_t owner = first_owner(c, kind, row);
    dd_finding *finding = dd_blame(c, kind == DD_CSD ? DD_SHARED_CSD : DD_SHARED_CSS, where,
                                   "%s %" PRIu64 " is already listed by %s %" PRIu64,
                                   dd_kind_name(kind), dd_id_for(c, kind, row),
                                   dd_kind_name(where.kind), dd_id_for(c, where.kind, owner));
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

static void check_pds(dd_checker *c)
{
    const dd_profile p = *c->profile;
    for (uint32_t pd = 1; pd <= dd_last(&p, DD_PD); pd++) {
        const dd_pd_row row = p.pd[pd];
        if (!DD_LIKELY(row.ps != 0) &&
            (p.marks[DD_PD][pd] & (DD_DEFINED | DD_SPARE)) == DD_DEFINED) {
            dd_blame_dangling(c, dd_in_row(DD_PD, pd, FIELD_PS, 0), DD_PS, 0);
            c->broken_calls += row.entries.count;
        }
        for (uint32_t nth = 0; nth < row.entries.count; nth++) {
            const uint32_t csd = p.entries[row.entries.first + nth].csd;
            if (!DD_LIKELY(claim(&p, DD_CSD, csd))) {
                blame_listed(c, dd_in_row(DD_PD, pd, FIELD_ENTRY, nth), DD_CSD, csd);
            }
        }
    }
}

/* An owner that is itself missing has been reported, so then nothing is said of what it owned. */
DD_COLD static void blame_unowned(dd_checker *c, dd_kind kind, uint32_t row)
{
    const dd_kind owner = kind == DD_CSD ? DD_PD : DD_PS;
    c->broken_calls += kind == DD_CSD;
    if (!c->loss_explained && !is_spare(c->profile, kind, row) &&
        (c->reading == NULL || (c->reading->records[owner] >= c->sizes[owner] &&
                                dd_id_for(c, kind, row) <= c->sizes[kind]))) {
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
        }
        if (!dd_is_marked(p, kind, row, DD_LISTED)) {
            blame_unowned(c, kind, row);
        }
    }
}

void dd_check_references(dd_checker *checker)
{
    check_pss(checker);
    if (checker->is_from_store) {
        check_pds(checker);
        check_owners_and_callees(checker, DD_CSD);
    }
    dd_check_shapes(checker); /* A missing PS is best shown at a PD, which comes before any CSS. */
    check_owners_and_callees(checker, DD_CSS);
}
