/* Names what befell the file, once, so that the rules need not report each record that it cost. */
#include "base/bytes.h"
#include "check/checker.h"
#include "data/first_line.h"
#include "data/locate.h"

/* What is known of the ids of one kind. */
typedef struct {
    uint64_t highest; /* Among those that have a record. */
    uint64_t missing; /* How many are referred to and have no record. */
    uint64_t lowest_missing;
} id_census;

typedef struct {
    dd_checker *checker;
    const dd_reading *reading;
    const uint64_t *claimed; /* The header's table sizes. */
    id_census ids[DD_KIND_COUNT];
} causes;

static void mark_mentions(const dd_checker *c)
{
    const dd_profile *p = c->profile;
    for (uint32_t shape = 1; shape < p->used.shapes; shape++) {
        p->marks[DD_PS][p->shapes[shape].ps] |=
            c->evidence->first_pd[shape] != 0 ? DD_MENTIONED | DD_RAN : 0;
    }
    for (uint32_t row = 1; row <= dd_last(p, DD_CSS); row++) {
        p->marks[DD_PS][p->css[row].callee] |= DD_MENTIONED;
    }
    for (uint32_t i = 0; i < p->used.css_ids; i++) {
        p->marks[DD_CSS][p->css_ids[i]] |= DD_MENTIONED;
    }
    if (!c->is_from_store) {
        return;
    }
    p->marks[DD_PD][dd_root(p)] |= DD_MENTIONED;
    for (uint32_t row = 1; row <= dd_last(p, DD_CSD); row++) {
        p->marks[DD_PD][p->callee[row]] |= DD_MENTIONED;
    }
    for (uint32_t i = 0; i < p->used.entries; i++) {
        p->marks[DD_CSD][p->entries[i].csd] |= DD_MENTIONED;
    }
}

/* In the runtime's order, each id up to the highest is mentioned. */
static id_census census_of_walker(const dd_reading *r, dd_kind kind)
{
    const uint64_t missing =
        r->mentioned[kind] - dd_min((size_t)r->mentioned[kind], (size_t)r->records[kind]);
    return (id_census){r->records[kind], missing, missing > 0 ? 1 : UINT64_MAX};
}

static id_census count_ids(dd_checker *c, dd_kind kind)
{
    id_census census = {.lowest_missing = UINT64_MAX};
    for (uint32_t row = 1; row <= dd_last(c->profile, kind); row++) {
        const unsigned marks = c->profile->marks[kind][row];
        const uint64_t id = dd_id_of(c->reading, kind, row);
        if ((marks & DD_DEFINED) != 0) {
            census.highest = id > census.highest ? id : census.highest;
        } else if ((marks & DD_MENTIONED) != 0) {
            census.missing++;
            census.lowest_missing = id < census.lowest_missing ? id : census.lowest_missing;
            c->nameless += (marks & DD_RAN) != 0;
        }
    }
    return census;
}

/* Whether the ids of a kind are 1 up to some number, and none is missing. */
static bool has_contiguous_ids(const causes *x, dd_kind kind)
{
    return x->ids[kind].missing == 0 && x->reading->records[kind] == x->ids[kind].highest;
}

static bool measurements_whole(const causes *x)
{
    return has_contiguous_ids(x, DD_CSD) && has_contiguous_ids(x, DD_PD) &&
           x->reading->records[DD_PD] > 0;
}

/* Whether bytes are only missing, so that there is no reason to doubt those that are left. */
static bool is_only_short(const causes *x)
{
    const dd_reading *r = x->reading;
    bool is_short = !r->start_damaged && dd_coverage_of(&r->profile->header) != DD_COVERAGE_BY_PS;
    for (size_t i = 0; i < r->gap_count; i++) {
        is_short &= r->gaps[i].cause == DD_TRUNCATED || r->gaps[i].cause == DD_MISSING_BYTES;
    }
    return is_short;
}

/* Ends a finding with what the damage means to the user. */
static void add_account(const causes *x, dd_finding *finding)
{
    const uint64_t calls = x->reading->records[DD_CSD];
    const uint64_t claimed = x->claimed[DD_CSD];
    const uint64_t nameless = x->checker->nameless;
    if (measurements_whole(x)) {
        dd_amend(finding, "%s",
                 is_only_short(x) ? "; the measurements are whole"
                                  : "; no measurement was found missing");
    } else if (claimed == calls) {
        dd_amend(finding,
                 "; measurements are missing: every call record survives, but not every context");
    } else if (claimed > calls) {
        dd_amend(finding,
                 "; measurements are missing: %" PRIu64 " of %" PRIu64 " call records survive",
                 calls, claimed);
    } else {
        dd_amend(finding, "; measurements are missing: %" PRIu64 " call record%s", calls,
                 calls == 1 ? " survives" : "s survive");
    }
    if (nameless > 0) {
        dd_amend(finding, "; %" PRIu64 " procedure%s", nameless,
                 nameless == 1 ? " that ran lacks a name" : "s that ran lack names");
    }
}

static void add_cut(dd_finding *finding, const dd_gap *gap)
{
    dd_amend(finding, "the file ends at 0x%zx, inside ", gap->end);
    if (gap->kind == DD_END || gap->fault.field == FIELD_ID) {
        dd_amend(finding, "a record");
    } else {
        dd_amend(finding, "%s %" PRIu64, dd_kind_name(gap->kind), gap->id);
    }
}

static void add_resumption(dd_bytes input, dd_finding *finding, const dd_gap *gap)
{
    if (gap->end == input.size) {
        dd_amend(finding, "; no record follows");
    } else {
        dd_amend(finding, "; records resume");
        dd_relate(finding, (dd_place){gap->end, 1});
    }
}

static void describe_after_end(dd_bytes input, dd_finding *finding, size_t token)
{
    const size_t after = input.size - token - 1;
    if (dd_zeros_at(input, token, input.size) > after) {
        dd_amend(finding, "%zu zero bytes of padding follow the last record", after + 1);
    } else {
        dd_amend(finding, "an end token stands here, but the file has %zu more byte%s", after,
                 dd_plural(after));
    }
}

static void describe_gap(dd_bytes input, dd_finding *finding, const dd_gap *gap)
{
    const size_t start = gap->symptom.offset;
    if (gap->is_unsearched) {
        dd_amend(
            finding,
            "there is so much damage that the search for records gave up here, with %zu bytes left",
            input.size - start);
        return;
    }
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
        describe_after_end(input, finding, start);
        return;
    case DD_MIXED_PROFILES:
        dd_amend(
            finding,
            gap->after_whole
                ? "a whole profile ends here, and the %zu bytes after it are another run's tail"
                : "two profiles are mixed, or blocks have moved: the %zu bytes from here seem to "
                  "be another run's records",
            gap->symptom.size);
        if (gap->after_whole) {
            return;
        }
        break;
    case DD_ZEROED_BYTES:
        dd_amend(finding, "%zu zero bytes stand where records should", gap->symptom.size);
        break;
    case DD_MISSING_BYTES:
        if (gap->missing_bytes > 0) {
            dd_amend(finding, "about %" PRIu64 " ", gap->missing_bytes);
        }
        dd_amend(finding,
                 "bytes are missing in mid-file, as after a failed write: %" PRIu64
                 " %ss have no room in this hole",
                 gap->lost, dd_kind_name(gap->lost_kind));
        break;
    default:
        if (gap->end - start == 1) {
            dd_amend(finding, "this byte %s",
                     gap->after_whole ? "follows a whole profile" : "is garbage, not a record");
        } else {
            dd_amend(finding, "the %zu bytes from here %s", gap->end - start,
                     gap->after_whole ? "follow a whole profile" : "are garbage, not records");
        }
    }
    add_resumption(input, finding, gap);
}

static dd_finding *report_gap(const causes *x, const dd_gap *gap)
{
    dd_checker *c = x->checker;
    if (dd_describe(gap->cause)->is_cause) {
        dd_finding *finding = dd_add_finding(c->log, gap->cause, gap->symptom, "%s", "");
        describe_gap(x->reading->input, finding, gap);
        return finding;
    }
    dd_finding *finding = dd_add_fault(c->log, &gap->fault);
    if (gap->fault.field != FIELD_ID && gap->kind != DD_END) {
        dd_name_record(c, finding, gap->kind, gap->id, 0);
    }
    add_resumption(x->reading->input, finding, gap);
    return finding;
}

static void report_interruption(const causes *x, const dd_gap *cut)
{
    dd_finding *finding =
        dd_blame(x->checker, DD_WRITER_INTERRUPTED, dd_in_header(FIELD_TABLE_SIZE, 0),
                 "the writer was interrupted: the table sizes are still 0");
    if (cut != NULL) {
        dd_amend(finding, ", and ");
        add_cut(finding, cut);
        finding->other = cut->symptom;
    }
    if (x->reading->gap_count == 0 && !measurements_whole(x) && x->reading->records[DD_PS] == 0) {
        dd_amend(finding, ", and the file ends between two records, as when the runtime fails its "
                          "own assertion, which no rerun avoids, or is killed just there");
    }
    add_account(x, finding);
    if (x->reading->gap_count == 0 && !x->checker->anything_missing) {
        dd_amend(finding, ", and so is every procedure that is referred to");
    }
}

static void report_damaged_start(const causes *x)
{
    const dd_reading *r = x->reading;
    const size_t first = r->gap_count > 0 && r->gaps->start == 0 ? r->gaps->end : r->stated.size;
    dd_finding *finding =
        dd_add_finding(x->checker->log, DD_DAMAGED_START, (dd_place){0, first},
                       "this is a profile with a damaged start; its records begin");
    dd_relate(finding, (dd_place){first, first < r->input.size});
    add_account(x, finding);
    dd_suspect(x->checker, DD_END, 0);
}

/* The runtime writes the statics after all else, and the last CSS last or nearly so. One wrong
 * table size leaves the other tables as they should be. */
static bool is_cut_between_records(const causes *x)
{
    const uint64_t *records = x->reading->records;
    const bool lacks_only_statics = records[DD_PS] < x->claimed[DD_PS] &&
                                    records[DD_CSD] == x->claimed[DD_CSD] &&
                                    records[DD_PD] == x->claimed[DD_PD];
    return x->reading->gap_count == 0 && records[DD_CSS] < x->claimed[DD_CSS] &&
           x->ids[DD_CSS].highest == records[DD_CSS] &&
           (x->checker->anything_missing || lacks_only_statics);
}

static void report_layout(dd_checker *c)
{
    const dd_header *stated = &c->reading->stated;
    const dd_header *found = &c->profile->header;
    if (stated->version != found->version) {
        dd_add_finding(c->log, DD_WRONG_LAYOUT,
                       (dd_place){DD_VERSION_OFFSET, dd_line_ending_for(stated->version).size - 1},
                       "the header gives version %" PRIu32
                       ", but the records are in version %" PRIu32,
                       stated->version, found->version);
    }
    if (dd_coverage_of(stated) != dd_coverage_of(found)) {
        dd_blame(c, dd_coverage_of(stated) > DD_COVERAGE_BY_PD ? DD_BAD_FLAGS : DD_WRONG_LAYOUT,
                 dd_in_header(FIELD_FLAGS, 0),
                 "the header gives coverage mode %d, but the records are in mode %d",
                 dd_coverage_of(stated), dd_coverage_of(found));
    }
}

/* The blocks of the two runs meet in several places, and each looks like other damage. */
static void report_mixing(const causes *x)
{
    const dd_gap *gap = x->reading->gaps;
    while (gap->cause != DD_MIXED_PROFILES) {
        gap++;
    }
    dd_finding *finding = report_gap(x, gap);
    if (x->reading->gap_count > 1) {
        dd_amend(finding, ", and break off in %zu other place%s", x->reading->gap_count - 1,
                 dd_plural(x->reading->gap_count - 1));
    }
    dd_amend(finding, "; any of them may be of either run");
}

/* Returns whether a finding explains why records are missing. */
static bool report_causes(const causes *x)
{
    const dd_reading *r = x->reading;
    const bool interrupted = !r->start_damaged && dd_sizes_unwritten(&r->stated);
    const bool cut =
        interrupted && r->gap_count > 0 && r->gaps[r->gap_count - 1].cause == DD_TRUNCATED;
    if (r->start_damaged) {
        report_damaged_start(x);
    } else {
        report_layout(x->checker);
    }
    if (dd_is_mixed(r)) {
        report_mixing(x);
        return true;
    }
    if (interrupted) {
        report_interruption(x, cut ? &r->gaps[r->gap_count - 1] : NULL);
    } else if (!r->start_damaged && is_cut_between_records(x)) {
        add_account(x, dd_add_finding(x->checker->log, DD_TRUNCATED, (dd_place){r->input.size, 0},
                                      "the file is cut short between two records, after %" PRIu64
                                      " of %" PRIu64 " procedures",
                                      r->records[DD_PS], x->claimed[DD_PS]));
        return true;
    }
    for (size_t i = 0; i < r->gap_count - cut; i++) {
        dd_finding *finding =
            r->gaps[i].cause != DD_DAMAGED_START ? report_gap(x, &r->gaps[i]) : NULL;
        if (i == 0 && x->checker->anything_missing && !interrupted && !r->start_damaged) {
            add_account(x, finding);
        }
    }
    return interrupted || r->start_damaged ||
           (r->gap_count > 0 && (!r->gaps->after_whole || x->checker->anything_missing));
}

/* Where the records are exactly 1 to n, it is the header that is wrong if it disagrees. */
static void settle_size(const causes *x, dd_kind kind)
{
    dd_checker *c = x->checker;
    const uint64_t claimed = x->claimed[kind];
    const uint64_t records = x->reading->records[kind];
    c->sizes[kind] = claimed;
    if (c->loss_explained) {
        c->sizes[kind] = claimed >= records && claimed > 0 && !x->reading->start_damaged
                             ? claimed
                             : DD_MAX_NUMBER;
    } else if (claimed != records && records == x->ids[kind].highest &&
               x->ids[kind].lowest_missing > claimed) {
        c->sizes[kind] = records;
        dd_blame(c, DD_TABLE_SIZE, dd_in_header(FIELD_TABLE_SIZE, dd_table_position(kind)),
                 "the header claims %" PRIu64 " %s%s, but the file has %" PRIu64, claimed,
                 dd_kind_name(kind), dd_plural(claimed), records);
    }
}

void dd_check_causes(dd_checker *checker)
{
    dd_checker *c = checker;
    causes x = {.checker = c, .reading = c->reading, .claimed = c->profile->header.sizes};
    mark_mentions(c);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        x.ids[kind] = c->is_from_store || kind == DD_PS || kind == DD_CSS
                          ? count_ids(c, kind)
                          : census_of_walker(c->reading, kind);
    }
    c->missing_pss = x.ids[DD_PS].missing;
    c->anything_missing =
        !measurements_whole(&x) || x.ids[DD_CSS].missing > 0 || c->missing_pss > 0;
    c->sums_unknown = !measurements_whole(&x) || c->reading->totals_lost;
    c->loss_explained = report_causes(&x);
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        settle_size(&x, kind);
    }
}
