/* The rules on ids: each is within its table, and has exactly one record. */
#include "base/bytes.h"
#include "check/checker.h"
#include "data/locate.h"

static dd_where size_field(dd_kind kind)
{
    return dd_in_header(FIELD_TABLE_SIZE, dd_table_position(kind));
}

static bool check_range(dd_checker *c, dd_where where, dd_kind kind, uint64_t id)
{
    if (id != 0 && id <= c->sizes[kind]) {
        return true;
    }
    dd_finding *finding = dd_blame(c, DD_BAD_ID, where, "the %s is %s %" PRIu64,
                                   dd_field_name(where.field), dd_kind_name(kind), id);
    if (id == 0) {
        dd_amend(finding, ", but ids count from 1");
    } else {
        dd_amend(finding, ", but that table's size is %" PRIu64, c->sizes[kind]);
        dd_blame_also(c, finding, size_field(kind));
    }
    return false;
}

void dd_blame_dangling(dd_checker *checker, dd_where where, dd_kind kind, uint32_t row)
{
    dd_checker *c = checker;
    const uint64_t id = c->reading != NULL ? dd_id_of(c->reading, kind, row) : 0;
    if (!check_range(c, where, kind, id) || c->loss_explained ||
        dd_is_marked(c->profile, kind, row, DD_REPORTED)) {
        return;
    }
    c->profile->marks[kind][row] |= DD_REPORTED;
    if (kind != DD_PS) {
        dd_blame(c, DD_UNDEFINED_ID, where, "%s %" PRIu64 " is named here but has no record",
                 dd_kind_name(kind), id);
    } else if (c->log->kept[DD_UNWRITTEN_PROCS] == 0) {
        dd_blame(c, DD_UNWRITTEN_PROCS, where,
                 "proc static %" PRIu64 " is named here but never written; %" PRIu64
                 " procedure%s missing in all, of which %" PRIu64
                 " ran; the file is damaged, or the runtime left out a memoed "
                 "nondet procedure or a module that the program's init list lacks",
                 id, c->missing_pss, c->missing_pss == 1 ? " is" : "s are", c->nameless);
    }
}

static void check_spare(dd_checker *c, dd_located spare)
{
    const dd_kind kind = dd_ref_kind(spare.ref);
    const dd_where where = {kind, dd_ref_row(spare.ref), FIELD_ID, 0, spare.offset, 0};
    const uint64_t id = dd_id_of(c->reading, kind, where.row);
    c->sums_unknown |= kind == DD_CSD;
    if (!check_range(c, where, kind, id)) {
        return;
    }
    dd_finding *finding = dd_blame(c, DD_DUPLICATE_ID, where, "%s", "");
    if (finding != NULL) {
        const uint32_t first = dd_find_row(&c->reading->ids[kind], id);
        dd_record record;
        dd_decode_record(&c->locator, spare.offset, &record);
        const bool repeat =
            dd_repeats(c->reading->input, dd_offset_of(c->reading, kind, first), record.place);
        dd_amend(finding,
                 repeat ? "the record repeats an earlier one" : "another record has this id");
        dd_blame_also(c, finding, dd_in_row(kind, first, FIELD_ID, 0));
    }
}

/* Ids that nothing mentions can be missing too. */
static void check_complete(dd_checker *c, dd_kind kind)
{
    const uint64_t records = c->reading->records[kind];
    if (records >= c->sizes[kind] || c->loss_explained || dd_verdict(c->log) != DD_OK) {
        return;
    }
    uint64_t first = 1;
    while (dd_is_defined(c->profile, kind, dd_find_row(&c->reading->ids[kind], first))) {
        first++;
    }
    dd_blame(c, DD_UNDEFINED_ID, size_field(kind),
             "the header claims %" PRIu64 " %ss, but only %" PRIu64
             " have records; the first without one is %" PRIu64,
             c->sizes[kind], dd_kind_name(kind), records, first);
}

void dd_check_ids(dd_checker *checker)
{
    dd_checker *c = checker;
    for (size_t i = 0; i < c->reading->spares.count; i++) {
        check_spare(c, c->reading->spares.items[i]);
    }
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        const uint32_t dense = c->reading->ids[kind].dense;
        for (uint32_t row = (c->sizes[kind] < dense ? (uint32_t)c->sizes[kind] : dense) + 1;
             row <= dd_last(c->profile, kind); row++) {
            if ((c->profile->marks[kind][row] & (DD_DEFINED | DD_SPARE)) == DD_DEFINED) {
                check_range(c, dd_in_row(kind, row, FIELD_ID, 0), kind,
                            dd_id_of(c->reading, kind, row));
            }
        }
    }
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        check_complete(c, kind);
    }
}
