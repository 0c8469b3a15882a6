/* Injuries that take whole records. */
#include <inttypes.h>

#include "hook_search.h"
#include "injury_case.h"

enum {
    MOST_GAP = 12 /* In records. */
};

static const char *const kind_names[] = {"", "call site static", "call site dynamic", "proc static",
                                         "proc dynamic"};

static void require_account(const injury_case *c, bool sizes_are_known)
{
    const linked_file *f = &c->truth;
    size_t calls = 0;
    size_t nameless = 0;
    bool whole = true;
    for (const record *r = f->records; r < f->end; r++) {
        calls += is_call(r) && !r->lost;
        whole &= r >= f->statics || !r->lost;
        nameless += r->ps != NULL && r->lost && has_run(f, r);
    }
    REQUIRE(whole              ? says(c, "measurements are whole")
            : !sizes_are_known ? says(c, ": %zu call%s", calls, calls == 1 ? " survives" : "s ")
            : calls == f->model.csd_count
                ? says(c, "every call survives")
                : says(c, ": %zu of %zu calls", calls, f->model.csd_count));
    REQUIRE(nameless == 0 ? !says(c, "that ran")
                          : says(c, "; %zu procedure%s that", nameless, nameless > 1 ? "s" : ""));
}

static void require_skipped(const injury_case *c, size_t start, size_t end)
{
    const dd_repair_report *report = &c->repair.report;
    REQUIRE(report->skipped_count == 1);
    REQUIRE(report->skipped->offset == start && report->skipped->size == end - start);
}

/* Cuts at the start of a record or inside it. */
static void cut_in(injury_case *c, record *first)
{
    const size_t kept = draw(c, 3) == 0 ? 0 : draw(c, first->end - first->start);
    splice(&c->injured, first->start + kept, c->injured.size, dd_bytes_of(""));
    for (record *r = first; r < c->truth.end; r++) {
        r->lost = true;
    }
}

/* A file that lacks only its last few statics can look like one with other table sizes. */
static record *draw_cut(injury_case *c, record *from)
{
    record *last = c->truth.end - 1;
    while (last > from && (last->ps == NULL || !has_run(&c->truth, last) ||
                           last + 1 == c->truth.end || last[1].css == NULL)) {
        last--;
    }
    return from + draw(c, (size_t)(last - from) + 1);
}

static void require_cut_in(const injury_case *c, const record *r)
{
    const size_t size = c->injured.size;
    require_skipped(c, r->start, size);
    REQUIRE(says(c, "ends at 0x%zx,", size));
    REQUIRE(size < skip_numbers(c->truth.bytes, r->start, AT_TARGET)
                ? says(c, "inside a record")
                : says(c, "inside %s %" PRIu64 ";", kind_names[r->tag], r->id));
}

static void cut(injury_case *c)
{
    record *first = draw_cut(c, c->truth.records + 4);
    cut_in(c, first);
    examine(c, NULL);
    const size_t offset = c->findings.items->place.offset;
    require_error(c, DD_TRUNCATED, offset);
    REQUIRE(offset >= first->start && offset <= c->injured.size);
    if (c->injured.size > first->start) {
        require_cut_in(c, first);
    } else {
        size_t kept = 0;
        for (const record *r = c->truth.statics; r < first; r++) {
            kept += r->ps != NULL;
        }
        REQUIRE(says(c, "after %zu of %zu procedures", kept, c->truth.model.ps_count));
        REQUIRE(c->repair.report.skipped_count == 0);
    }
    require_account(c, true);
    audit_calls(c);
    audit_actions(c, first->start);
}

static void kill_writer(injury_case *c)
{
    record *first = draw_cut(c, c->truth.records + 4);
    cut_in(c, first);
    memset(c->injured.data + c->truth.sizes, 0, c->truth.totals - c->truth.sizes);
    examine(c, NULL);
    require_error(c, DD_WRITER_INTERRUPTED, c->truth.sizes);
    if (c->injured.size > first->start) {
        require_cut_in(c, first);
        REQUIRE(c->findings.items->other.offset >= first->start);
    }
    REQUIRE(!says(c, "every procedure"));
    REQUIRE(action_with(c, "filled in").offset == c->truth.sizes);
    require_account(c, false);
    audit_calls(c);
    audit_actions(c, first->start);
}

static void examine_with_donor(injury_case *c, dd_bytes file)
{
    dd_profile *donor = NULL;
    REQUIRE(dd_load(file, &donor, NULL, NULL) == DD_OK);
    examine(c, donor);
    dd_profile_free(donor);
}

static void cut_with_donor(injury_case *c)
{
    dd_recipe recipe = c->recipe;
    recipe.run_seed++;
    recipe.csds = 10;
    buffer donor = {0};
    REQUIRE(dd_generate(&recipe, sink_into(&donor), NULL) == DD_OK);
    cut_in(c, draw(c, 2) == 0 ? c->truth.statics : draw_cut(c, c->truth.statics));
    examine_with_donor(c, bytes_of(donor));
    audit_borrowed_names(c);
    REQUIRE(action_with(c, "from the donor").count > 0);
    free(donor.data);
}

static bool is_kept_procedure(const record *r)
{
    return r->ps != NULL && !r->lost && r->id > 1;
}

/* Damage explains one procedure that the donor lacks or has at another line, but not two. */
static void cut_with_wrong_donor(injury_case *c)
{
    cut_in(c, draw_cut(c, c->truth.statics));
    const record *pss[] = {draw_record(c, is_kept_procedure), draw_record(c, is_kept_procedure)};
    if (pss[0] == NULL || pss[1] == NULL) {
        return;
    }
    const bool renamed = draw(c, 2) == 0;
    for (size_t i = 0; i < 2; i++) {
        const ref_string name = pss[i]->ps->label.name;
        size_t at = (size_t)(pss[i]->ps->label.def_module.bytes - c->truth.bytes.data);
        if (!renamed) {
            at = skip_numbers(c->truth.bytes,
                              (size_t)(name.bytes - c->truth.bytes.data) + name.size, 3);
        }
        c->due.data[at] = '#'; /* This starts the defining module, or the file's name. */
    }
    examine_with_donor(c, bytes_of(c->due));
    const bool refused = pss[0] != pss[1];
    REQUIRE(c->repair.status == (refused ? DD_WRONG_DONOR : DD_OK));
    REQUIRE((c->repair.out.size == 0) == refused);
    REQUIRE(!refused || strstr(c->repair.report.objection, renamed ? "is not in" : "differs"));
}

/* Whether the records from here on agree with each other too well to be noise. */
static bool can_resume_at(const record *r)
{
    return r->ps != NULL || (is_confirmed_call(r) && r[1].pd != NULL) ||
           (r->pd != NULL && r[1].parent == r && is_confirmed_call(r + 1));
}

/* Whether the end of the record before this one shows that a gap did not begin inside it. */
static bool can_break_at(const record *r)
{
    if (r->pd != NULL) { /* In the call before it, a low id can pass for a tag. */
        return r->id > TAG_PD && is_confirmed_call(r - 1);
    }
    return is_call(r) && r->parent->id > 1 && (r->parent == r - 1 || is_confirmed_call(r - 1));
}

/* Marks a few calls and contexts as lost, and returns the record after them, or NULL. */
static record *draw_gap(injury_case *c, record **first)
{
    *first = draw_record(c, can_break_at);
    if (*first == NULL || (is_call(*first - 1) && c->truth.bytes.data[(*first)->start - 1] == 0)) {
        return NULL; /* Zeros might have begun in that call. */
    }
    record *end = *first + 1 + draw(c, 1 + draw(c, MOST_GAP));
    end = end < c->truth.statics ? end : c->truth.statics;
    while (!can_resume_at(end)) {
        end++;
    }
    for (record *r = *first; r < end; r++) {
        r->lost = true;
    }
    return end;
}

static bool is_later_procedure(const record *r)
{
    return r->ps != NULL && r->id > 1;
}

/* The same as draw_gap, for a few procedures. */
static record *draw_gap_in_statics(injury_case *c, record **first)
{
    *first = draw_record(c, is_later_procedure);
    record *end = *first + 1 + draw(c, MOST_GAP);
    while (end < c->truth.end && end->ps == NULL) {
        end++;
    }
    if (end >= c->truth.end || c->truth.bytes.data[(*first)->start - 1] == 0 ||
        !has_run(&c->truth, *first)) {
        return NULL;
    }
    for (record *r = *first; r < end; r++) {
        r->lost = true;
    }
    return end;
}

static void require_gap(const injury_case *c, const record *first, size_t size)
{
    require_skipped(c, first->start, first->start + size);
    REQUIRE(c->findings.items->other.offset == first->start + size);
    REQUIRE(c->findings.items->other.size == 1);
    require_account(c, true);
    audit_calls(c);
    if (c->injured.size == c->truth.bytes.size) {
        audit_actions(c, first->start);
    }
}

static void zero_records(injury_case *c)
{
    record *first = NULL;
    const record *end = draw(c, 3) == 0 ? draw_gap_in_statics(c, &first) : draw_gap(c, &first);
    if (end == NULL || end->start - first->start < ZERO_BLOCK) {
        return;
    }
    memset(c->injured.data + first->start, 0, end->start - first->start);
    examine(c, NULL);
    require_error(c, DD_ZEROED_BYTES, first->start);
    REQUIRE(c->findings.items->place.size == end->start - first->start);
    REQUIRE(says(c, "%zu zero bytes", end->start - first->start));
    REQUIRE(c->repair.report.missing_bytes == 0);
    require_gap(c, first, end->start - first->start);
}

/* How far the ids of contexts, or among the statics those of call sites, are seen to jump. */
static size_t count_lost_ids(const linked_file *f, const record *first, const record *end)
{
    return first < f->statics                        ? count_records(first, end, TAG_PD)
           : count_records(end, f->end, TAG_CSS) > 0 ? count_records(first, end, TAG_CSS)
                                                     : 0;
}

/* The report's estimate of a hole, where `size` bytes stand for these records, or 0 if they are too
 * many for one. It goes by the size of the contexts or call sites so far, or else by usual sizes.
 */
static size_t estimate_hole(const linked_file *f, const record *first, const record *end,
                            size_t size)
{
    const uint8_t tag = first <= f->statics ? TAG_PD : TAG_CSS;
    const record *from = first <= f->statics ? f->records : f->statics;
    const size_t before = count_records(from, first, tag);
    const size_t lost = count_lost_ids(f, first, end);
    const size_t by_ids = lost * (before > 8 ? (first->start - from->start) / before : 30);
    if (lost > 1 && size < by_ids / 2 && size < 16 * (lost - 1)) {
        return by_ids;
    }
    size_t least = 0;
    bool several = false;
    for (unsigned kind = TAG_CSS; kind <= TAG_PD; kind++) {
        least += count_records(first, end, kind) * (size_t[]){0, 8, 6, 32, 5}[kind];
        several |= count_records(first, end, kind) > 1;
    }
    return several && size < least ? 2 * least : 0;
}

/* The first tag may stay, or its id too, to vouch for the record before them. The garbage is often
 * just as long as a hole can be, or one byte longer. */
static void garble_records(injury_case *c)
{
    record *first = NULL;
    const record *end = draw(c, 3) == 0 ? draw_gap_in_statics(c, &first) : draw_gap(c, &first);
    if (end == NULL) {
        return;
    }
    const size_t kept = first[-1].pd != NULL || first[-1].css != NULL ? draw(c, 3) : 1 + draw(c, 2);
    const size_t from = skip_numbers(c->truth.bytes, first->start, kept);
    size_t size = draw(c, 2) == 0 ? dd_max(ZERO_BLOCK, end->start - first->start) : ZERO_BLOCK;
    const size_t shortest = estimate_hole(&c->truth, first, end, size);
    if (shortest != 0 && draw(c, 4) != 0) {
        while (estimate_hole(&c->truth, first, end, size + 1) == shortest) {
            size++;
        }
        size += draw(c, 2);
    }
    put_garbage(&c->injured, from, end->start, first->start + size - from);
    examine(c, NULL);
    const size_t estimate = estimate_hole(&c->truth, first, end, size);
    REQUIRE(c->repair.report.missing_bytes == estimate);
    if (estimate != 0) {
        REQUIRE(c->findings.items->code == DD_MISSING_BYTES &&
                says(c, "about %zu bytes", estimate));
    } else if (kept == 0 || count_lost_ids(&c->truth, first, end) > 1) {
        require_error(c, DD_GARBLED_BYTES, first->start);
        REQUIRE(says(c, "the %zu bytes from here are", size));
    } else {
        require_error(c, first->ps != NULL && kept == 2 ? DD_BAD_KIND : DD_NUMBER_TOO_LARGE, from);
        REQUIRE(c->findings.items->id == (kept == 2 ? first->id : 0));
    }
    require_gap(c, first, size);
}

static void remove_records(injury_case *c)
{
    record *first = NULL;
    const record *end = draw_gap(c, &first);
    if (end == NULL || may_hold_record(c, first - 1)) {
        return;
    }
    const size_t contexts = count_records(first, end, TAG_PD);
    first[-1].at_edge = true;
    splice(&c->injured, first->start, end->start, dd_bytes_of(""));
    examine(c, NULL);
    audit_calls(c);
    if (contexts < 2) {
        return; /* One id that is left out may be a wrong id, and so is not called a hole. */
    }
    require_error(c, DD_MISSING_BYTES, first->start);
    require_skipped(c, first->start, first->start);
    REQUIRE(says(c, "proc dynamics jump by %zu ", contexts));
    const uint64_t estimate = c->repair.report.missing_bytes;
    REQUIRE(says(c, "about %" PRIu64 " bytes", estimate));
    REQUIRE(estimate == estimate_hole(&c->truth, first, end, 0));
    require_account(c, true);
}

static void zero_records_and_cut(injury_case *c)
{
    record *first = NULL;
    const record *end = draw_gap(c, &first);
    if (end == NULL || end->start - first->start < ZERO_BLOCK) {
        return;
    }
    memset(c->injured.data + first->start, 0, end->start - first->start);
    cut_in(c, draw_cut(c, c->truth.statics + 2));
    examine(c, NULL);
    REQUIRE(c->findings.items->code == DD_ZEROED_BYTES);
    require_account(c, true);
    audit_calls(c);
}

static void zero_tail(injury_case *c)
{
    record *first = draw_cut(c, c->truth.records + 4);
    if (c->injured.data[first->start - 1] == 0) {
        return; /* The zeros might have begun in the record before. */
    }
    memset(c->injured.data + first->start, 0, c->injured.size - first->start);
    for (record *r = first; r < c->truth.end; r++) {
        r->lost = true;
    }
    examine(c, NULL);
    require_error(c, DD_ZEROED_BYTES, first->start);
    REQUIRE(says(c, "no record follows"));
    require_skipped(c, first->start, c->injured.size);
    require_account(c, true);
    audit_calls(c);
    audit_actions(c, first->start);
}

/* The records show the layout even where many are lost. */
static void cut_with_wrong_mode(injury_case *c)
{
    const size_t mode = (c->truth.model.coverage + 1 + draw(c, 2)) % 3;
    record *first = draw_cut(c, c->truth.statics);
    if (first < c->truth.statics + 30) {
        return;
    }
    cut_in(c, first);
    c->injured.data[c->truth.flags + 1] = (uint8_t)(mode << 4 | 1);
    allow_layout_search(true);
    examine(c, NULL);
    REQUIRE(action_with(c, "coverage mode of the records").offset == c->truth.flags);
    audit_calls(c);
}

static void cut_and_join(injury_case *c)
{
    record *first = draw_cut(c, c->truth.statics + 2);
    cut_in(c, first);
    const size_t size = first->start;
    splice(&c->injured, size, c->injured.size, dd_bytes_of(""));
    dd_recipe recipe = c->recipe;
    recipe.run_seed++;
    recipe.procs++;
    recipe.csds = 10;
    REQUIRE(dd_generate(&recipe, sink_into(&c->injured), NULL) == DD_OK);
    if (first[-1].css != NULL) {
        examine(c, NULL);
        require_error(c, DD_JOINED_FILES, size);
        require_skipped(c, size, c->injured.size);
        require_account(c, true);
        audit_calls(c);
    }
}

static bool has_large_number(const injury_case *c, const record *r)
{
    uint8_t bits = 0;
    for (size_t at = r->start; at < r->end; at++) {
        bits |= c->truth.bytes.data[at];
    }
    return bits >= 0x80;
}

/* Each byte from 0x80 up becomes U+FFFD, and each record that held one is lost. */
static void replace_high_bytes(injury_case *c)
{
    const linked_file *f = &c->truth;
    size_t first = 0;
    for (size_t at = f->bytes.size; at-- > 0;) {
        if (f->bytes.data[at] >= 0x80) {
            splice(&c->injured, at, at + 1, dd_bytes_of("\xef\xbf\xbd"));
            first = at;
        }
    }
    uint64_t call_seqs = 0;
    for (const record *r = f->records; r < f->statics; r++) {
        call_seqs += is_call(r) && !has_large_number(c, r) ? r->csd->counters[CALL_SEQS] : 0;
    }
    if (f->model.csd_count >= 0x80) {
        return; /* Then nearly every record is lost. */
    }
    allow_layout_search(true);
    examine(c, NULL);
    require_error(c, DD_TEXT_CONVERSION, first);
    REQUIRE(c->repair.status == DD_OK && c->repair.report.missing_bytes == 0);
    REQUIRE(c->repair.report.actions->lossy && c->repair.report.actions->offset == first);
    REQUIRE(c->repair.report.call_seqs_kept == call_seqs);
}

injury *const loss_injuries[] = {
    garble_records,       keep_fragment, mix_in_other_run,     zero_records,   garble_records,
    keep_fragment,        zero_records,  zero_records_and_cut, zero_tail,      cut_with_wrong_mode,
    cut_and_join,         cut,           kill_writer,          cut_with_donor, cut_with_donor,
    cut_with_wrong_donor, zero_records,  remove_records,       remove_records, keep_only_statics,
    replace_high_bytes,   NULL};
