/* The rules on ids: each is defined once, each reference has its record, and each CSD and CSS has
 * one owner. */
#include "check/index.h"

#include "base/bytes.h"

static bool check_range(dd_index *x, dd_spot spot, dd_kind kind, uint64_t id)
{
    const uint64_t size = x->tables[kind].size;
    if (id != 0 && id <= size) {
        return true;
    }
    dd_finding *finding = dd_blame(x->checker, DD_BAD_ID, spot, "the %s is %s %" PRIu64,
                                   dd_field_name(spot.field), dd_kind_name(kind), id);
    if (id == 0) {
        dd_amend(finding, ", but ids count from 1");
    } else {
        dd_amend(finding, ", but that table's size is %" PRIu64, size);
        dd_blame_also(x->checker, finding, 0, FIELD_TABLE_SIZE, dd_table_position(kind));
    }
    return false;
}

static void report_unwritten(dd_index *x, dd_spot spot, uint64_t id)
{
    const uint64_t missing = x->tables[DD_PS].missing;
    if (x->checker->log->kept[DD_UNWRITTEN_PROCS] == 0) {
        dd_blame(x->checker, DD_UNWRITTEN_PROCS, spot,
                 "proc static %" PRIu64 " is named here but never written; %" PRIu64
                 " procedure%s missing in all, of which %" PRIu64 " ran",
                 id, missing, missing == 1 ? " is" : "s are", x->nameless);
    }
}

/* Returns the item that a reference leads to, or NULL if it dangles. */
static dd_item *check_reference(dd_index *x, dd_spot spot, dd_kind kind, uint64_t id)
{
    if (!check_range(x, spot, kind, id)) {
        return NULL;
    }
    dd_item *item = dd_item_of(x, kind, id);
    if (item != NULL && item->offset != 0) {
        return item;
    }
    if (x->lossy || (item != NULL && item->reported)) {
        return NULL;
    }
    if (item != NULL) {
        item->reported = true;
    }
    if (kind == DD_PS) {
        report_unwritten(x, spot, id);
    } else {
        dd_blame(x->checker, DD_UNDEFINED_ID, spot,
                 "%s %" PRIu64 " is named here but has no record", dd_kind_name(kind), id);
    }
    return NULL;
}

static bool check_definition(dd_index *x, const dd_record *record)
{
    const dd_spot spot = {record, FIELD_ID, 0};
    const dd_item *item = dd_defined(x, record->kind, record->id);
    const bool in_range = check_range(x, spot, record->kind, record->id);
    if (in_range && item != NULL && item->offset == record->place.offset) {
        return true;
    }
    if (in_range && item != NULL) {
        const bool repeat = dd_repeats(x->checker->input, item->offset, record->place);
        dd_finding *finding =
            dd_blame(x->checker, DD_DUPLICATE_ID, spot, "%s",
                     repeat ? "the record repeats an earlier one" : "another record has this id");
        dd_blame_also(x->checker, finding, item->offset, FIELD_ID, 0);
    } else if (in_range && !x->lossy) {
        dd_blame(x->checker, DD_BAD_ID, spot, "the id is more than a file of %zu bytes can reach",
                 x->checker->input.size);
    }
    x->tables[record->kind].faulty = true;
    x->checker->totals.unreliable |= record->kind == DD_CSD;
    return false;
}

static uint64_t listed_id(const dd_record *record, size_t nth)
{
    return record->kind == DD_PD ? record->pd.entries[nth].csd : record->ps.sites[nth];
}

static void report_shared(dd_index *x, dd_spot spot, dd_kind kind, uint32_t first_owner)
{
    dd_checker *c = x->checker;
    const dd_kind owner_kind = spot.record->kind;
    const uint64_t id = listed_id(spot.record, spot.nth);
    dd_finding *finding = dd_blame(c, kind == DD_CSD ? DD_SHARED_CSD : DD_SHARED_CSS, spot,
                                   "%s %" PRIu64 " is already listed by %s %" PRIu32,
                                   dd_kind_name(kind), id, dd_kind_name(owner_kind), first_owner);
    if (finding == NULL) {
        return;
    }
    dd_record owner;
    dd_decode_record(&c->locator, x->tables[owner_kind].items[first_owner].offset, &owner);
    size_t nth = 0;
    while (listed_id(&owner, nth) != id) {
        nth++;
    }
    dd_blame_also(c, finding, owner.place.offset, spot.field, nth);
}

/* Checks the CSDs of a PD or the CSSs of a PS. Returns how many of them are not its own. */
static uint64_t check_listed(dd_index *x, const dd_record *record, bool defining)
{
    const bool is_pd = record->kind == DD_PD;
    const dd_kind kind = is_pd ? DD_CSD : DD_CSS;
    const size_t count = is_pd ? record->pd.entry_count : record->ps.site_count;
    uint64_t lost = 0;
    for (size_t i = 0; i < count; i++) {
        const dd_spot spot = {record, is_pd ? FIELD_ENTRY : FIELD_SITE, i};
        dd_item *item = defining ? check_reference(x, spot, kind, listed_id(record, i))
                                 : dd_defined(x, kind, listed_id(record, i));
        if (item == NULL) {
            lost++;
        } else if (item->owner == 0 || item->owner == DD_SOME_OWNER) {
            item->owner = defining ? (uint32_t)record->id : DD_SOME_OWNER;
        } else if (defining) {
            report_shared(x, spot, kind, item->owner);
            lost++;
        }
    }
    return lost;
}

static void check_references(dd_index *x, const dd_record *record)
{
    dd_item *item = &x->tables[record->kind].items[record->id];
    const dd_spot callee = {record, FIELD_CALLEE, 0};
    if (record->kind == DD_PD) {
        check_reference(x, (dd_spot){record, FIELD_PS, 0}, DD_PS, record->pd.ps);
        const uint64_t lost = check_listed(x, record, true);
        item->broken |= lost > 0;
        x->breaks += lost;
    } else if (record->kind == DD_PS) {
        check_listed(x, record, true);
    } else if (record->kind == DD_CSD) {
        item->broken |= check_reference(x, callee, DD_PD, record->csd.callee) == NULL;
    } else if (record->css.kind == DD_NORMAL) {
        check_reference(x, callee, DD_PS, record->css.callee);
    }
}

bool dd_check_ids(dd_index *index, const dd_record *record)
{
    const bool defining = check_definition(index, record);
    if (defining) {
        check_references(index, record);
    } else if (record->kind == DD_PD || record->kind == DD_PS) {
        check_listed(index, record, false);
    }
    return defining;
}

static void check_owned(dd_index *x, dd_kind kind, dd_kind owner_kind, dd_code code)
{
    const dd_table *table = &x->tables[kind];
    if (x->tables[owner_kind].defined < x->tables[owner_kind].size) {
        return; /* The owner may be among the missing, which are reported. */
    }
    for (size_t id = 1; id < table->length && id <= table->size; id++) {
        if (table->items[id].offset != 0 && table->items[id].owner == 0) {
            const dd_record record = dd_stub_of(x, kind, id);
            dd_blame(x->checker, code, (dd_spot){&record, FIELD_ID, 0}, "no %s lists it",
                     dd_kind_name(owner_kind));
        }
    }
}

/* Ids that nothing mentions can be missing too. */
static void check_complete(dd_index *x, dd_kind kind)
{
    const dd_table *table = &x->tables[kind];
    const dd_finding_log *log = x->checker->log;
    if (table->defined >= table->size || table->faulty || log->kept[DD_UNDEFINED_ID] > 0 ||
        log->kept[DD_UNWRITTEN_PROCS] > 0) {
        return;
    }
    uint64_t first = 1;
    while (dd_defined(x, kind, first) != NULL) {
        first++;
    }
    dd_blame(x->checker, DD_UNDEFINED_ID,
             (dd_spot){NULL, FIELD_TABLE_SIZE, dd_table_position(kind)},
             "the header claims %" PRIu64 " %ss, but only %" PRIu64
             " have records; the first without one is %" PRIu64,
             table->size, dd_kind_name(kind), table->defined, first);
}

void dd_check_tables(dd_index *index)
{
    check_reference(index, (dd_spot){.field = FIELD_ROOT}, DD_PD, index->checker->header.root);
    if (index->lossy) {
        return;
    }
    check_owned(index, DD_CSD, DD_PD, DD_UNOWNED_CSD);
    check_owned(index, DD_CSS, DD_PS, DD_UNOWNED_CSS);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        check_complete(index, kind);
    }
}
