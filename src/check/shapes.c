/* The rules that hold a PD against its PS. One wrong static disagrees with every context of its
 * procedure, so a disagreement that was just reported is only counted. */
#include "check/index.h"

#include "data/label.h"

static bool check_count(dd_index *x, const dd_record *record, dd_item *ps, dd_code code,
                        size_t found, size_t expected)
{
    const bool slots = code == DD_SLOT_COUNT_MISMATCH;
    const dd_field field = slots ? FIELD_SLOT_COUNT : FIELD_POINT_COUNT;
    const uint32_t wrong = (uint32_t)(found * 2 + slots + 1);
    if (found == expected) {
        return true;
    }
    if (ps->blamed == wrong) {
        dd_count_repeat(x->checker, code);
        return false;
    }
    ps->blamed = wrong;
    dd_finding *finding = dd_blame(x->checker, code, (dd_spot){record, field, 0},
                                   "it has %zu %s%s, but its procedure has %zu %s%s", found,
                                   slots ? "slot" : "coverage count", dd_plural(found), expected,
                                   slots ? "call site" : "coverage point", dd_plural(expected));
    dd_blame_also(x->checker, finding, ps->offset, field, 0);
    return false;
}

static bool check_kind(dd_index *x, const dd_record *record, size_t slot, uint32_t site_id)
{
    dd_item *site = dd_defined(x, DD_CSS, site_id);
    const uint8_t kind = record->pd.slots[slot];
    const uint32_t wrong = UINT32_MAX - kind;
    if (site == NULL || site->call_kind == kind) {
        return true;
    }
    if (site->blamed == wrong) {
        dd_count_repeat(x->checker, DD_SLOT_KIND_MISMATCH);
        return false;
    }
    site->blamed = wrong;
    dd_finding *finding =
        dd_blame(x->checker, DD_SLOT_KIND_MISMATCH, (dd_spot){record, FIELD_CALL_KIND, slot},
                 "slot %zu is a %s call, but its call site %" PRIu32 " is a %s call", slot,
                 dd_call_kind_name(kind), site_id, dd_call_kind_name(site->call_kind));
    dd_blame_also(x->checker, finding, site->offset, FIELD_CALL_KIND, 0);
    return false;
}

static void report_callee(dd_index *x, uint64_t csd, uint32_t site_id)
{
    dd_checker *c = x->checker;
    const dd_record record = dd_stub_of(x, DD_CSD, csd);
    const dd_item *site = &x->tables[DD_CSS].items[site_id];
    dd_finding *finding = dd_blame(
        c, DD_CALLEE_MISMATCH, (dd_spot){&record, FIELD_CALLEE, 0},
        "the callee is proc dynamic %" PRIu32 ", but its call site %" PRIu32 " calls %s",
        x->tables[DD_CSD].items[csd].link, site_id, dd_procedure_name(x, DD_PS, site->link).text);
    dd_blame_also(c, finding, site->offset, FIELD_CALLEE, 0);
}

/* `show` is false after the PD's first wrong callee: if its PS is wrong, they all are. */
static bool check_callee(dd_index *x, uint64_t csd, uint32_t site_id, bool show)
{
    dd_item *site = dd_defined(x, DD_CSS, site_id);
    dd_item *edge = dd_defined(x, DD_CSD, csd);
    const dd_item *callee = edge != NULL ? dd_defined(x, DD_PD, edge->link) : NULL;
    if (site == NULL || callee == NULL || site->call_kind != DD_NORMAL ||
        site->link == callee->link || site->link == 0 || callee->link == 0) {
        return true;
    }
    edge->broken = true;
    if (show && site->blamed != callee->link && dd_has_room(x->checker->log, DD_CALLEE_MISMATCH)) {
        site->blamed = callee->link;
        report_callee(x, csd, site_id);
    } else {
        dd_count_repeat(x->checker, DD_CALLEE_MISMATCH);
    }
    return false;
}

static void check_root(dd_index *x, const dd_record *record, const dd_item *ps)
{
    dd_checker *c = x->checker;
    dd_record proc;
    if (ps != NULL && dd_decode_record(&c->locator, ps->offset, &proc) &&
        !dd_is_root_label(&proc.ps.label)) {
        dd_finding *finding = dd_blame(c, DD_BAD_ROOT, (dd_spot){record, FIELD_PS, 0},
                                       "it is the root, but its label is not \"" DD_ROOT_NAME
                                       "\" with arity and mode 0");
        dd_blame_also(c, finding, ps->offset, FIELD_LABEL_KIND, 0);
    } else if (record->pd.slot_count != 1) {
        dd_blame(c, DD_BAD_ROOT, (dd_spot){record, FIELD_SLOT_COUNT, 0},
                 "the root has %zu slots; expected 1", record->pd.slot_count);
    } else if (record->pd.slots[0] != DD_CALLBACK) {
        dd_blame(c, DD_BAD_ROOT, (dd_spot){record, FIELD_CALL_KIND, 0},
                 "the root's slot is a %s call; expected a callback",
                 dd_call_kind_name(record->pd.slots[0]));
    }
}

static void check_slots(dd_index *x, const dd_record *record, const uint32_t *sites)
{
    const dd_pd *pd = &record->pd;
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        if (!check_kind(x, record, slot, sites[slot])) {
            return;
        }
    }
    bool show = true;
    for (size_t i = 0; i < pd->entry_count; i++) {
        show &= check_callee(x, pd->entries[i].csd, sites[pd->entries[i].slot], show);
    }
}

void dd_check_shape(dd_index *index, const dd_record *record)
{
    dd_index *x = index;
    const dd_pd *pd = &record->pd;
    dd_item *ps = dd_defined(x, DD_PS, pd->ps);
    if (record->id == x->checker->header.root) {
        check_root(x, record, ps);
    }
    if (ps == NULL) {
        return;
    }
    const dd_shape *shape = &x->shapes[ps->link];
    if (!check_count(x, record, ps, DD_SLOT_COUNT_MISMATCH, pd->slot_count, shape->site_count)) {
        return;
    }
    if (dd_coverage_of(&x->checker->header) == DD_COVERAGE_BY_PD) {
        check_count(x, record, ps, DD_COVERAGE_COUNT_MISMATCH, pd->point_count, shape->point_count);
    }
    check_slots(x, record, x->site_ids + shape->first_site);
}
