/* Names what befell the file, once, so that the rules need not report each record that it cost. */
#include "check/index.h"

#include "base/bytes.h"

static bool measurements_whole(const dd_index *x)
{
    const dd_table *csds = &x->tables[DD_CSD];
    const dd_table *pds = &x->tables[DD_PD];
    return csds->missing == 0 && pds->missing == 0 && csds->defined == csds->highest &&
           pds->defined == pds->highest;
}

static bool anything_missing(const dd_index *x)
{
    return !measurements_whole(x) || x->tables[DD_CSS].missing > 0 || x->tables[DD_PS].missing > 0;
}

/* Ends a finding with what the damage means to the user. */
static void add_account(const dd_index *x, dd_finding *finding)
{
    const uint64_t calls = x->tables[DD_CSD].defined;
    const uint64_t claimed = x->checker->header.sizes[DD_CSD];
    if (measurements_whole(x)) {
        dd_amend(finding, "; the measurements are whole");
    } else if (claimed == calls) {
        dd_amend(finding, "; measurements are missing: every call survives, but not every context");
    } else if (claimed > calls) {
        dd_amend(finding, "; measurements are missing: %" PRIu64 " of %" PRIu64 " calls survive",
                 calls, claimed);
    } else {
        dd_amend(finding, "; measurements are missing: %" PRIu64 " call%s", calls,
                 calls == 1 ? " survives" : "s survive");
    }
    if (x->nameless == 1) {
        dd_amend(finding, "; 1 procedure that ran lacks a name");
    } else if (x->nameless > 1) {
        dd_amend(finding, "; %" PRIu64 " procedures that ran lack names", x->nameless);
    }
}

static void add_record(dd_finding *finding, const dd_gap *gap)
{
    if (gap->kind == DD_END || gap->fault.field == FIELD_ID) {
        dd_amend(finding, "a record");
    } else {
        dd_amend(finding, "%s %" PRIu64, dd_kind_name(gap->kind), gap->id);
    }
}

static void add_cut(dd_finding *finding, const dd_gap *gap)
{
    dd_amend(finding, "the file ends at 0x%zx, inside ", gap->end);
    add_record(finding, gap);
}

static void add_resumption(const dd_index *x, dd_finding *finding, const dd_gap *gap)
{
    if (gap->end == x->checker->input.size) {
        dd_amend(finding, "; no record follows");
    } else {
        dd_amend(finding, "; records resume");
        dd_relate(finding, (dd_place){gap->end, 1});
    }
}

static void describe_after_end(const dd_index *x, dd_finding *finding, const dd_gap *gap)
{
    const dd_bytes input = x->checker->input;
    const size_t token = gap->symptom.offset;
    const size_t after = input.size - token - 1;
    if (dd_zeros_at(input, token, input.size) > after) {
        dd_amend(finding, "%zu zero bytes of padding follow the last record", after + 1);
    } else {
        dd_amend(finding, "an end token stands here, but the file has %zu more byte%s", after,
                 dd_plural(after));
    }
}

static void describe_gap(const dd_index *x, dd_finding *finding, const dd_gap *gap)
{
    const size_t start = gap->symptom.offset;
    switch (gap->cause) {
    case DD_TRUNCATED:
        dd_amend(finding, "cut short: ");
        add_cut(finding, gap);
        return;
    case DD_JOINED_FILES:
        dd_amend(finding,
                 "two files were joined: a second one starts here and has %zu bytes (tail -c +%zu "
                 "extracts it)",
                 gap->end - start, start + 1);
        return;
    case DD_DATA_AFTER_END:
        describe_after_end(x, finding, gap);
        return;
    case DD_MIXED_PROFILES:
        dd_amend(finding,
                 "two profiles are mixed: the %zu bytes from here are another run's records",
                 gap->symptom.size);
        break;
    case DD_ZEROED_BYTES:
        dd_amend(finding, "%zu zero bytes stand where records should", gap->symptom.size);
        break;
    case DD_MISSING_BYTES:
        dd_amend(finding,
                 "bytes are missing in mid-file, as after a failed write: the ids of %ss jump by "
                 "%" PRIu64 " across this hole",
                 dd_kind_name(gap->lost_kind), gap->lost);
        break;
    default:
        dd_amend(finding, "the %zu byte%s from here %s", gap->end - start,
                 dd_plural(gap->end - start),
                 gap->after_whole ? "follow a whole profile" : "are garbage, not records");
    }
    add_resumption(x, finding, gap);
}

static dd_finding *report_gap(const dd_index *x, const dd_gap *gap)
{
    dd_finding_log *log = x->checker->log;
    if (dd_describe(gap->cause)->is_cause) {
        dd_finding *finding = dd_add_finding(log, gap->cause, gap->symptom, "%s", "");
        if (finding != NULL) {
            describe_gap(x, finding, gap);
        }
        return finding;
    }
    dd_finding *finding = dd_add_fault(log, &gap->fault);
    if (finding != NULL && gap->fault.field != FIELD_ID) {
        finding->kind = gap->kind;
        finding->id = gap->id;
    }
    add_resumption(x, finding, gap);
    return finding;
}

static void report_interruption(const dd_index *x, const dd_gap *cut)
{
    dd_checker *c = x->checker;
    dd_finding *finding = dd_blame(c, DD_WRITER_INTERRUPTED, (dd_spot){.field = FIELD_TABLE_SIZE},
                                   "the writer was interrupted: the table sizes are still 0");
    if (cut != NULL) {
        dd_amend(finding, ", and ");
        add_cut(finding, cut);
        finding->other = cut->symptom;
    }
    add_account(x, finding);
    if (x->gaps.count == 0 && !anything_missing(x)) {
        dd_amend(finding, ", and so is every procedure that is referred to");
    }
}

/* The runtime writes the last CSS last, or nearly so; and the statics after all else. */
static bool cut_between_records(const dd_index *x)
{
    const uint64_t *sizes = x->checker->header.sizes;
    const dd_table *csss = &x->tables[DD_CSS];
    if (csss->highest >= sizes[DD_CSS] || csss->highest != csss->defined) {
        return false;
    }
    uint64_t counts[DD_KIND_COUNT] = {0};
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        counts[kind] = x->tables[kind].defined;
    }
    return anything_missing(x) || dd_sizes_suggest_cut(&x->checker->header, counts);
}

static void report_clean_cut(const dd_index *x)
{
    const dd_checker *c = x->checker;
    dd_finding *finding = dd_add_finding(c->log, DD_TRUNCATED, (dd_place){c->input.size, 0},
                                         "the file is cut short between two records, after %" PRIu64
                                         " of %" PRIu64 " procedures",
                                         x->tables[DD_PS].defined, c->header.sizes[DD_PS]);
    add_account(x, finding);
}

/* Whether a record mentions an id above those defined that the header's size would allow. */
static bool mentions_up_to(const dd_table *table, uint64_t size)
{
    for (uint64_t id = table->highest + 1; id <= size && id < table->length; id++) {
        if (table->items[id].mentioned) {
            return true;
        }
    }
    return false;
}

/* Where the records are exactly 1 to n, it is the header that is wrong if it disagrees. */
static void settle_size(dd_index *x, dd_kind kind)
{
    dd_table *table = &x->tables[kind];
    const uint64_t claimed = x->checker->header.sizes[kind];
    table->size = claimed;
    if (x->lossy) {
        table->size = claimed >= table->defined && claimed > 0 ? claimed : DD_MAX_NUMBER;
    } else if (claimed != table->defined && table->defined == table->highest &&
               !mentions_up_to(table, claimed)) {
        table->size = table->defined;
        dd_blame(x->checker, DD_TABLE_SIZE,
                 (dd_spot){NULL, FIELD_TABLE_SIZE, dd_table_position(kind)},
                 "the header claims %" PRIu64 " %s%s, but the file has %" PRIu64, claimed,
                 dd_kind_name(kind), dd_plural(claimed), table->defined);
    }
}

static void report_gaps(dd_index *x, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        dd_finding *finding = report_gap(x, &x->gaps.items[i]);
        if (i == 0 && anything_missing(x) && !dd_sizes_unwritten(&x->checker->header)) {
            add_account(x, finding);
        }
    }
}

void dd_check_causes(dd_index *index)
{
    dd_index *x = index;
    const dd_gap *last = x->gaps.count > 0 ? &x->gaps.items[x->gaps.count - 1] : NULL;
    x->lossy = x->gaps.count > 0 && (!x->gaps.items[0].after_whole || anything_missing(x));
    if (dd_sizes_unwritten(&x->checker->header)) {
        const dd_gap *cut = last != NULL && last->cause == DD_TRUNCATED ? last : NULL;
        report_interruption(x, cut);
        report_gaps(x, x->gaps.count - (cut != NULL));
        x->lossy = true;
    } else if (x->gaps.count == 0 && cut_between_records(x)) {
        report_clean_cut(x);
        x->lossy = true;
    } else {
        report_gaps(x, x->gaps.count);
    }
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        settle_size(x, kind);
    }
    x->checker->totals.unreliable |= !measurements_whole(x);
}
