/* Reports the faults of single records, and applies the rules on labels and on sums. */
#include "check/checker.h"
#include "data/label.h"
#include "data/locate.h"
#include "data/lookup.h"
#include "data/open_calls.h"
#include "data/record_rules.h"

typedef struct {
    dd_checker *checker;
    dd_where where; /* The record in hand. */
    const dd_record *record;
    bool repaired;
} reporter;

static void report_fault(void *context, const dd_record_fault *fault)
{
    const reporter *r = context;
    dd_checker *c = r->checker;
    dd_where where = r->where;
    if (fault->code == DD_COUNTER_WRAPPED && r->repaired &&
        dd_mask_for(r->record->csd.counters) == 0) {
        return; /* A repaired file may have links with no counts. */
    }
    if (fault->code == DD_COUNTER_WRAPPED) {
        const dd_counters counters = dd_counters_in(&c->profile->header, &r->record->csd);
        c->profile->wrapped = true;
        c->profile->wrap_remains |=
            !dd_wrap_is_proved(counters.of) || counters.of[DD_WORDS] < counters.of[DD_ALLOCS];
    }
    if (fault->code == DD_CALLS_MISMATCH) {
        const dd_counters counters = dd_counters_in(&c->profile->header, &r->record->csd);
        c->ports_surplus +=
            (uint32_t)((uint64_t)dd_port_sum(counters.of) - counters.of[DD_CALL_SEQS]);
    }
    c->sums_unknown |= fault->code == DD_COUNTER_RANGE &&
                       (where.kind == DD_CSD || fault->spot.field == FIELD_TOTAL_CALL_SEQS);
    where.field = fault->spot.field;
    where.nth = fault->spot.nth;
    dd_finding *finding = dd_blame(c, fault->code, where, "%s", fault->message);
    where.field = fault->other.field;
    where.nth = fault->other.nth;
    dd_blame_also(c, fault->has_other ? finding : NULL, where);
    if (finding != NULL && fault->code == DD_CALLS_MISMATCH &&
        r->record->csd.counters[DD_REDOS] > 0 &&
        dd_ports_fit(dd_counters_in(&c->profile->header, &r->record->csd).of,
                     DD_COUNTED_AS_CATCH)) {
        dd_suspect(c, DD_PS, where.ps);
        c->suspects.may_be_catch = true;
    }
}

static void report_if_padded(void *context, const dd_span *span)
{
    const reporter *r = context;
    dd_checker *c = r->checker;
    dd_finding *finding = dd_report_if_padded(c->log, c->reading->input, span);
    if (r->record != NULL) {
        dd_name_record(c, finding, r->record->kind, r->record->id, r->where.ps);
    }
}

/* A CSD that no slot lists has no event, and gets the benefit of the doubt. */
static dd_event call_of(const dd_checker *c, uint32_t csd)
{
    const dd_event *call = dd_odd_call(c->evidence, csd);
    return call != NULL
               ? *call
               : (dd_event){.csd = csd, .slot = DD_NO_SLOT, .ps = dd_ps_for(c, DD_CSD, csd)};
}

static dd_counting counting_of(const dd_profile *p, const dd_event *call)
{
    const uint8_t kind = call->slot < p->used.kinds ? p->kinds[call->slot] : DD_HIGHER_ORDER;
    if (!dd_is_defined(p, DD_PS, call->ps)) {
        return kind == DD_HIGHER_ORDER ? DD_COUNTED_EITHER_WAY : DD_COUNTED_AS_CATCH;
    }
    return dd_counting_of(&p->ps[call->ps].label, kind);
}

/* The rules excuse some CSDs whose port counts differ from their call_seqs. One of those is still
 * suspect if that difference is just what the header's sum lacks. */
static void note_if_loose(dd_checker *c, uint32_t csd, dd_counters counters)
{
    if (dd_ports_fit(counters.of, DD_COUNTED_ORDINARILY)) {
        return;
    }
    const uint64_t others = c->reading->call_seqs - counters.of[DD_CALL_SEQS];
    c->suspects.sum_is_loose = true;
    if ((uint32_t)(others + (uint64_t)dd_port_sum(counters.of) - c->profile->header.call_seqs) ==
            0 &&
        c->suspects.count == 0) {
        dd_suspect(c, DD_CSD, csd);
    }
}

/* The runtime leaves out the port count of a call that never returned, so one that is written as 0
 * is damage. */
static void check_open_calls(dd_checker *c)
{
    const dd_reading *reading = c->reading;
    dd_open_calls open = dd_begin_open_calls(reading->task, c->profile);
    if (c->sums_unknown || !dd_total_fits(&c->profile->header, reading->call_seqs)) {
        return;
    }
    for (size_t i = 0; i < reading->faulty.count && !open.any_excess; i++) {
        const dd_located at = reading->faulty.items[i];
        dd_record record;
        if (dd_ref_kind(at.ref) == DD_CSD && dd_decode_record(&c->locator, at.offset, &record)) {
            const dd_counters counters = dd_counters_in(&c->profile->header, &record.csd);
            const dd_event call = call_of(c, dd_ref_row(at.ref));
            const dd_counting counting = counting_of(c->profile, &call);
            dd_note_if_open(&open, &call, &counters, counting);
            open.any_excess |= !dd_ports_fit(counters.of, counting) &&
                               record.csd.mask != dd_mask_for(record.csd.counters);
        }
    }
    c->profile->has_open_calls = dd_find_open_chain(&open);
    if (c->profile->has_open_calls) {
        dd_blame(c, DD_OPEN_CALLS,
                 (dd_where){
                     .kind = DD_PD, .row = open.last.callee, .field = FIELD_ID, .ps = open.last.ps},
                 "the run ended here, with %" PRIu64 " call%s still open on the way from the root",
                 open.calls, dd_plural(open.calls));
    }
}

static void report_faults(dd_checker *c, bool repaired)
{
    const dd_reading *reading = c->reading;
    dd_decoder decoder = dd_decoder_for(reading->task, reading->input, &c->profile->header);
    reporter r = {.checker = c, .repaired = repaired};
    dd_inspector inspector = {reading->task, &c->profile->header, report_fault, &r, false, false};
    const dd_tracer padding = {report_if_padded, &r};
    if (!reading->start_damaged) {
        dd_inspect_header(&inspector);
        dd_trace_at(&decoder, 0, &padding);
    }
    for (size_t i = 0; i < reading->faulty.count; i++) {
        const dd_located at = reading->faulty.items[i];
        dd_record record;
        r.where =
            (dd_where){.kind = dd_ref_kind(at.ref), .row = dd_ref_row(at.ref), .offset = at.offset};
        r.record = &record;
        dd_decode_record(&decoder, at.offset, &record);
        dd_counting counting = DD_COUNTED_ORDINARILY;
        r.where.ps = record.kind == DD_PD ? dd_find_row(&reading->ids[DD_PS], record.pd.ps)
                                          : dd_ps_for(c, record.kind, r.where.row);
        if (record.kind == DD_CSD) {
            const dd_counters counters = dd_counters_in(&c->profile->header, &record.csd);
            const dd_event call = call_of(c, r.where.row);
            r.where.ps = call.ps;
            note_if_loose(c, r.where.row, counters);
            counting = dd_counting_if_open(c->profile, &counters, counting_of(c->profile, &call));
        }
        dd_inspect_record(&inspector, &record, counting);
        if (record.padded) {
            dd_trace_at(&decoder, at.offset, &padding);
        }
    }
    dd_decoder_free(&decoder);
}

/* Returns whether there are any. */
static bool check_placeholders(dd_checker *c)
{
    uint32_t count = 0;
    uint32_t first = 0;
    for (uint32_t ps = dd_last(c->profile, DD_PS); ps > 0; ps--) {
        if (dd_is_placeholder(&c->profile->ps[ps].label)) {
            first = ps;
            count++;
        }
    }
    if (count > 0) {
        dd_blame(c, DD_PLACEHOLDERS, dd_in_row(DD_PS, first, FIELD_MODULE, 0),
                 "the profile was repaired, and has %" PRIu32 " placeholder%s for what was lost",
                 count, dd_plural(count));
    }
    return count > 0;
}

static void check_labels_differ(dd_checker *c)
{
    const dd_profile *p = c->profile;
    dd_twins *twins = dd_find_namesakes(c->log->task, p);
    for (const dd_twins *t = twins; t != NULL && t->second != 0; t++) {
        const uint32_t first = t->first + 1;
        const uint32_t second = t->second + 1;
        if (dd_is_defined(p, DD_PS, first) &&
            (p->marks[DD_PS][second] & (DD_DEFINED | DD_SPARE)) == DD_DEFINED) {
            dd_finding *finding =
                dd_blame(c, DD_DUPLICATE_LABEL, dd_in_row(DD_PS, second, FIELD_LABEL_KIND, 0),
                         "its label is also that of proc static %" PRIu64,
                         dd_id_of(c->reading, DD_PS, first));
            dd_blame_also(c, finding, dd_in_row(DD_PS, first, FIELD_LABEL_KIND, 0));
        }
    }
    dd_free(twins);
}

void dd_check_records(dd_checker *checker)
{
    check_open_calls(checker);
    report_faults(checker, check_placeholders(checker));
    check_labels_differ(checker);
    if (checker->reading->end_token != 0) {
        dd_add_finding(checker->log, DD_END_TOKEN, (dd_place){checker->reading->end_token, 1},
                       "the file closes with an end token, which the runtime never writes");
    }
}

/* The header's sum shows which side of each calls-mismatch is the damaged one. */
static void settle_mismatches(const dd_finding_log *log, bool ports_are_wrong)
{
    for (dd_finding *finding = log->items; finding < log->items + log->count; finding++) {
        if (finding->code != DD_CALLS_MISMATCH) {
            continue;
        }
        dd_amend(finding, "; by the header's sum, %s",
                 ports_are_wrong ? "a port count is wrong" : "call_seqs is wrong");
        if (ports_are_wrong) {
            const dd_place call_seqs = finding->place;
            finding->place = finding->other;
            finding->other = call_seqs;
        }
    }
}

void dd_check_sums(dd_checker *checker, uint64_t call_seqs, uint64_t quanta)
{
    dd_checker *c = checker;
    const dd_header *header = &c->profile->header;
    const dd_where total = dd_in_header(FIELD_TOTAL_CALL_SEQS, 0);
    const bool agrees = dd_total_fits(header, call_seqs);
    if (c->sums_unknown) {
        return;
    }
    if (!agrees && (c->ports_surplus == 0 ||
                    (uint32_t)(call_seqs + c->ports_surplus - header->call_seqs) != 0)) {
        dd_blame(c, DD_CALL_SEQS_SUM, total,
                 "the header has %" PRIu64 " call_seqs, but the calls add up to %" PRIu64,
                 header->call_seqs, call_seqs);
    } else if (c->ports_surplus != 0) {
        settle_mismatches(c->log, agrees);
    }
    if (agrees && call_seqs != header->call_seqs) {
        c->profile->wrapped = true;
        dd_blame(c, DD_COUNTER_WRAPPED, total,
                 "the calls add up to %" PRIu64 " call_seqs, so the header's %" PRIu64
                 " has wrapped at 2^32, and so may other counters",
                 call_seqs, header->call_seqs);
    }
    if (quanta > header->user_quanta) {
        dd_blame(c, DD_QUANTA_SUM, dd_in_header(FIELD_USER_QUANTA, 0),
                 "the header has %" PRIu64 " user quanta, but the calls add up to %" PRIu64,
                 header->user_quanta, quanta);
    }
}
