/* tests/judge.py allows a share of failures on realistic profiles. These are only the properties
 * that must hold of every profile, however small or odd.
 *
 * A record is untouched if its bytes still stand together somewhere in the injured file. The format
 * has no checksum, so a touched CSD may hold other counters without breaking any rule. Repair
 * renumbers records, so CSDs are compared as multisets of their counters. */
#include "repair_judge.h"

enum {
    /* Bytes on both sides of a gap can join into false records, which displace this many. */
    GAP_MARGIN = 4,
    /* Repair cannot tell a shorter run of records after a gap from noise. */
    FEWEST_AFTER_GAP = 16
};

typedef struct {
    const original_profile *truth;
    const injured_file *file;
    const repair_result *result;
    ref_profile repaired; /* It has no records if repair saved nothing. */
    bool *untouched;      /* By a record's place in the original. */
    size_t record_count;
} comparison;

/* The report's sums are those of the output, which its header repeats. */
static void require_true_sums(const dd_repair_report *report, const reference_verdict *output)
{
    REQUIRE(report->call_seqs_total == output->counter_sums[CALL_SEQS]);
    REQUIRE(
        report->call_seqs_kept == report->call_seqs_total ||
        (report->call_seqs_kept < report->call_seqs_total && report->outcome >= DD_SHARE_MISSING));
    REQUIRE(report->pds <= output->records[TAG_PD] && report->csds <= output->records[TAG_CSD]);
    REQUIRE(report->names_kept + report->names_lost <= report->pds);
    REQUIRE((report->outcome == DD_WAS_VALID) == (report->action_count == 0));
    REQUIRE(report->lossy == (report->outcome > DD_RESTORED));
    for (size_t i = 0; i < report->action_count; i++) {
        REQUIRE(report->actions[i].count > 0 && (report->lossy || !report->actions[i].lossy));
    }
}

repair_outcome repaired(dd_bytes input, const dd_profile *donor, size_t donor_size)
{
    meter m;
    start_meter(&m, 4 * input.size + donor_size);
    repair_outcome o = {0};
    dd_findings findings;
    o.status = dd_repair(input, donor, sink_into(&o.out), &o.report, &findings, &m.options);
    const reference_verdict after = reference_check(o.out.data, o.out.size);
    REQUIRE(after.valid == (o.status == DD_OK) && (after.valid || o.out.size == 0));
    REQUIRE(o.status != DD_OK ||
            (o.report.action_count == 0) == dd_same_bytes(bytes_of(o.out), input));
    for (size_t i = 0; i < o.report.action_count; i++) {
        REQUIRE(o.report.actions[i].offset <= input.size && o.report.actions[i].text != NULL);
    }
    if (after.valid) {
        require_true_sums(&o.report, &after);
    }
    require_sound_findings(&findings, o.status == DD_WRONG_DONOR ? DD_OK : o.status, input.size);
    const dd_repair_report summary = {.lossy = o.report.lossy, .csds = o.report.csds};
    dd_repair_report_free(&o.report);
    o.report = summary;
    stop_meter(&m);
    return o;
}

void free_repair_outcome(repair_outcome *outcome)
{
    free(outcome->out.data);
    dd_repair_report_free(&outcome->report);
}

original_profile decode_original(dd_bytes bytes)
{
    original_profile truth = {.bytes = bytes};
    REQUIRE(reference_decode(&truth.profile, bytes.data, bytes.size));
    return truth;
}

/* By offset in the original: the most bytes from there on that still stand together. */
static const size_t *surviving_lengths(comparison *c)
{
    const uint32_t *origins = c->file->origins;
    size_t *lengths = reference_allocate(&c->repaired, c->truth->bytes.size, sizeof *lengths);
    size_t length = 0;
    for (size_t i = c->file->bytes.size; i-- > 0;) {
        if (origins[i] == NO_ORIGIN) {
            length = 0;
            continue;
        }
        length = length > 0 && origins[i + 1] == origins[i] + 1 ? length + 1 : 1;
        lengths[origins[i]] = length > lengths[origins[i]] ? length : lengths[origins[i]];
    }
    return lengths;
}

static void find_untouched_records(comparison *c)
{
    const uint64_t *starts = c->truth->profile.starts.items;
    const size_t *lengths = surviving_lengths(c);
    c->record_count = c->truth->profile.starts.count - 1;
    c->untouched = reference_allocate(&c->repaired, c->record_count, sizeof *c->untouched);
    for (size_t i = 0; i < c->record_count; i++) {
        c->untouched[i] = lengths[starts[i]] >= starts[i + 1] - starts[i];
    }
}

/* The first record is included, since only it shows where the header ends. */
static bool header_is_untouched(const comparison *c)
{
    const size_t size = (size_t)c->truth->profile.starts.items[1];
    return c->file->bytes.size >= size &&
           memcmp(c->file->bytes.data, c->truth->bytes.data, size) == 0;
}

static uint64_t call_seqs_of(const ref_profile *p)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < p->csd_count; i++) {
        sum += p->csds[i].counters[CALL_SEQS];
    }
    return sum;
}

static int compare_counters(const void *a, const void *b)
{
    const ref_csd *x = a;
    const ref_csd *y = b;
    return memcmp(x->counters, y->counters, sizeof x->counters);
}

/* Copies the CSDs that are `wanted`, by place, or all if that is NULL. Returns how many. */
static size_t select_csds(const ref_profile *p, const bool *wanted, ref_csd *sorted)
{
    size_t count = 0;
    for (size_t i = 0; i < p->csd_count; i++) {
        if (wanted == NULL || wanted[p->csds[i].place]) {
            sorted[count++] = p->csds[i];
        }
    }
    qsort(sorted, count, sizeof *sorted, compare_counters);
    return count;
}

/* Whether the repair has the counters of each CSD of the original that is `wanted`. */
static bool keeps_csds(comparison *c, const bool *wanted)
{
    ref_csd *due = reference_allocate(&c->repaired, c->truth->profile.csd_count, sizeof *due);
    ref_csd *kept = reference_allocate(&c->repaired, c->repaired.csd_count, sizeof *kept);
    const size_t due_count = select_csds(&c->truth->profile, wanted, due);
    const size_t kept_count = select_csds(&c->repaired, NULL, kept);
    size_t found = 0;
    for (size_t i = 0; i < kept_count && found < due_count; i++) {
        found += compare_counters(&kept[i], &due[found]) == 0;
    }
    return found == due_count;
}

/* The header's total vouches for the call_seqs of touched CSDs, and nothing does for the rest. */
static void judge_lossless(comparison *c)
{
    const bool lossless_keeps_untouched_csds = keeps_csds(c, c->untouched);
    REQUIRE(lossless_keeps_untouched_csds);
    REQUIRE(c->repaired.csd_count == c->truth->profile.csd_count);
    REQUIRE(call_seqs_of(&c->repaired) == call_seqs_of(&c->truth->profile));
    /* Flipping the bit back is an edit that fits, so no other can be the only one that does. */
    REQUIRE(c->file->kind != INJURY_FLIP || dd_same_bytes(c->result->bytes, c->truth->bytes));
}

bool confirms_itself(const ref_csd *csd)
{
    const uint64_t *n = csd->counters;
    return n[CALL_SEQS] != 0 &&
           n[CALL_SEQS] == (uint32_t)(n[EXITS] + n[FAILS] + n[EXCPS] - n[REDOS]);
}

/* Only its callee's name excuses a call whose ports differ from its call_seqs. Damage can take that
 * name, and then the call looks damaged too. */
static void exempt_irregular_csds(const comparison *c, bool *wanted)
{
    for (size_t i = 0; i < c->truth->profile.csd_count; i++) {
        const ref_csd *csd = &c->truth->profile.csds[i];
        wanted[csd->place] &= csd->counters[CALL_SEQS] == 0 || confirms_itself(csd);
    }
}

static void judge_cut(comparison *c)
{
    bool *whole = reference_allocate(&c->repaired, c->record_count, sizeof *whole);
    memcpy(whole, c->untouched, c->record_count * sizeof *whole);
    exempt_irregular_csds(c, whole);
    const bool cut_keeps_whole_csds = keeps_csds(c, whole);
    REQUIRE(cut_keeps_whole_csds);
    uint64_t whole_csds = 0;
    for (size_t i = 0; i < c->truth->profile.csd_count; i++) {
        whole_csds += c->untouched[c->truth->profile.csds[i].place];
    }
    REQUIRE(c->result->csds_kept == whole_csds);
}

/* A gap is one hole or one zeroed stretch. The header must be untouched. */
static void judge_gap(comparison *c)
{
    size_t first = 0;
    size_t end = c->record_count;
    while (first < end && c->untouched[first]) {
        first++;
    }
    while (end > first && c->untouched[end - 1]) {
        end--;
    }
    const bool can_resume = c->record_count - end >= FEWEST_AFTER_GAP;
    bool *distant = reference_allocate(&c->repaired, c->record_count, sizeof *distant);
    for (size_t i = 0; i < c->record_count; i++) {
        distant[i] = i + GAP_MARGIN < first || (can_resume && i >= end + GAP_MARGIN);
    }
    for (size_t i = 0; i < c->truth->profile.csd_count; i++) {
        /* After a gap, bytes that merely decode as a CSD are not told from noise. */
        const ref_csd *csd = &c->truth->profile.csds[i];
        distant[csd->place] &= csd->place < first || confirms_itself(csd);
    }
    exempt_irregular_csds(c, distant);
    const bool gap_keeps_distant_csds = keeps_csds(c, distant);
    REQUIRE(gap_keeps_distant_csds);
}

static void judge_with_header(comparison *c)
{
    /* A total that has wrapped sets no bound. */
    const uint64_t total = call_seqs_of(&c->truth->profile);
    REQUIRE(total > UINT32_MAX || call_seqs_of(&c->repaired) <= total);
    if (c->file->kind == INJURY_HOLE || c->file->kind == INJURY_ZEROS) {
        judge_gap(c);
    }
}

void judge_repair(const original_profile *truth, const injured_file *file,
                  const repair_result *result)
{
    /* Damage that breaks no rule cannot be seen. */
    if (reference_check(file->bytes.data, file->bytes.size).valid) {
        return;
    }
    comparison c = {.truth = truth, .file = file, .result = result};
    const bool saved = reference_decode(&c.repaired, result->bytes.data, result->bytes.size);
    find_untouched_records(&c);
    if (saved && !result->lossy) {
        judge_lossless(&c);
    }
    if (file->kind == INJURY_CUT) {
        judge_cut(&c);
    }
    if (header_is_untouched(&c)) {
        judge_with_header(&c);
    }
    reference_release(&c.repaired);
}
