#include "measures.h"

enum {
    GREATEST_ERROR = 100000 /* A garbled number would otherwise drown all others. */
};

static uint64_t distance(uint64_t a, uint64_t b)
{
    const uint64_t gap = a > b ? a - b : b - a;
    return gap < GREATEST_ERROR ? gap : GREATEST_ERROR;
}

static bool same_site(const linked_file *f, const record *a, const linked_file *g, const record *b)
{
    const record *x = f->by_id[TAG_CSS][a->parent->target->ps->csss.items[a->slot]];
    const record *y = g->by_id[TAG_CSS][b->parent->target->ps->csss.items[b->slot]];
    return a->slot == b->slot && x->css->kind == y->css->kind &&
           same_text(x->css->goal_path, y->css->goal_path);
}

static bool same_counts(ref_numbers a, ref_numbers b)
{
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

static void count_kept_call(uint64_t *counts, const linked_file *truth, const record *r,
                            const linked_file *out, const record *kept)
{
    const record *name = kept->target->target;
    counts[LOST_NAMES] += is_placeholder(name);
    counts[FALSE_CREDITS] += !is_placeholder(name) && !same_procedure(name, r->target->target);
    counts[MISPLACED_CALLS] += !same_call(call_above(r), call_above(kept));
    counts[WRONG_SITES] += !same_site(truth, r, out, kept);
    counts[WRONG_COVERAGE] +=
        !same_counts(r->target->pd->coverage_counts, kept->target->pd->coverage_counts);
}

/* Returns whether a call was lost. */
static bool count_calls(uint64_t *counts, const linked_file *truth, dd_bytes file,
                        const linked_file *out)
{
    const uint64_t lost_before = counts[LOST_CALLS];
    for (record *r = truth->records; r < truth->statics; r++) {
        const record *kept = r->csd != NULL ? call_like(out, r) : NULL;
        r->lost = r->csd != NULL && kept == NULL;
        counts[LOST_CALLS] += r->lost;
        counts[LOST_WHOLE_CALLS] +=
            r->lost &&
            memmem(file.data, file.size, truth->bytes.data + r->start, r->end - r->start);
        if (kept != NULL) {
            count_kept_call(counts, truth, r, out, kept);
        }
    }
    for (const record *r = out->records; r < out->statics; r++) {
        counts[FALSE_COUNTS] += r->csd != NULL && !is_link(r) && call_like(truth, r) == NULL &&
                                !is_placeholder(r->target->target);
    }
    return counts[LOST_CALLS] > lost_before;
}

static void count_header(uint64_t *counts, const ref_profile *a, const ref_profile *b)
{
    counts[WRONG_HEADER] += a->version != b->version;
    counts[WRONG_HEADER] += a->flags != b->flags;
    counts[WRONG_HEADER] += !same_text(a->program, b->program);
    counts[WRONG_HEADER] += a->ticks_per_second != b->ticks_per_second;
    counts[WRONG_HEADER] += a->instrument_quanta != b->instrument_quanta;
    counts[WRONG_HEADER] += a->user_quanta != b->user_quanta;
    counts[WRONG_HEADER] += a->call_seqs != b->call_seqs;
}

static void count_output(uint64_t *counts, const subject *s, dd_bytes file, dd_bytes output,
                         const dd_repair_report *report)
{
    const bool restored = dd_same_bytes(output, s->truth.bytes);
    counts[NOT_RESTORED] += !restored;
    counts[NOT_CALLED_EXACT] += restored && report->lossy;
    counts[FALSELY_EXACT] += !restored && report->outcome == DD_RESTORED;
    counts[OUTPUT_BYTES] += output.size;
    buffer ordered = {0}; /* A file that one edit mends keeps its own order and ids. */
    if (!restored && s->has_distinct_calls &&
        dd_canonicalize(output, sink_into(&ordered), NULL, NULL) == DD_OK) {
        linked_file out = link_file(bytes_of(ordered));
        count_header(counts, &s->truth.model, &out.model);
        const bool lost = count_calls(counts, &s->truth, file, &out);
        counts[FALSELY_INTACT] += lost && report->outcome == DD_MEASUREMENTS_INTACT;
        reference_release(&out.model);
    }
    free(ordered.data);
}

static void count_report(uint64_t *counts, const linked_file *truth, dd_bytes file,
                         const dd_repair_report *r)
{
    const size_t damage = common_start(truth->bytes, file);
    const size_t missing = truth->bytes.size - dd_min(truth->bytes.size, file.size);
    counts[SHARE_UNKNOWN] += r->outcome == DD_SHARE_UNKNOWN;
    counts[TOTAL_ERROR] += distance(r->call_seqs_total, truth->model.call_seqs);
    counts[HOLE_ERROR] += r->missing_bytes > 0 ? distance(r->missing_bytes, missing) : 0;
    counts[KEPT] += r->pds + r->csds + r->names_kept + r->inferred_count;
    counts[ACTION_TEXT] += strlen(r->objection);
    for (size_t i = 0; i < r->action_count; i++) {
        counts[ACTIONS] += r->actions[i].count;
        counts[ACTION_TEXT] += strlen(r->actions[i].text);
        counts[ACTION_DISTANCE] += distance(r->actions[i].offset, damage);
    }
    for (size_t i = 0; i < r->inferred_count; i++) {
        counts[ACTION_TEXT] += strlen(r->inferred[i].name) + strlen(r->inferred[i].evidence);
    }
    for (size_t i = 0; i < r->skipped_count; i++) {
        counts[SKIPPED_BYTES] += r->skipped[i].size;
    }
}

/* Returns whether the file is invalid. */
static bool count_findings(uint64_t *counts, dd_bytes truth, dd_bytes file)
{
    dd_findings findings;
    const bool invalid = dd_validate(file, &findings, NULL) != DD_OK;
    counts[PASSED] += !invalid && !dd_same_bytes(truth, file);
    counts[ERRORS] += dd_count_findings(&findings, DD_ERROR);
    counts[FINDING_DISTANCE] +=
        invalid ? distance(findings.items->place.offset, common_start(truth, file)) : 0;
    for (size_t i = 0; i < findings.count; i++) {
        const dd_finding *f = &findings.items[i];
        counts[FINDING_BYTES] += f->place.size + f->other.size;
        counts[OTHER_DISTANCE] +=
            f->other.offset != 0 ? distance(f->place.offset, f->other.offset) : 0;
        counts[FINDING_TEXT] += strlen(f->message) + strlen(f->procedure);
    }
    dd_findings_free(&findings);
    return invalid;
}

void measure_repair(uint64_t *counts, const subject *s, dd_bytes file, const dd_profile *donor)
{
    if (!count_findings(counts, s->truth.bytes, file)) {
        return;
    }
    buffer out = {0};
    dd_repair_report report;
    const dd_status status = dd_repair(file, donor, sink_into(&out), &report, NULL, NULL);
    REQUIRE(status == DD_OK || status == DD_INVALID || status == DD_WRONG_DONOR);
    counts[REFUSED] += status != DD_OK;
    count_report(counts, &s->truth, file, &report);
    if (status == DD_OK) {
        count_output(counts, s, file, bytes_of(out), &report);
    }
    dd_repair_report_free(&report);
    free(out.data);
}
