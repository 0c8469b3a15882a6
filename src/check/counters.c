/* The rules on a CSD's counters, and on their sums. */
#include "check/rules.h"

static dd_spot spot_of(const dd_record *record, dd_counter counter)
{
    if ((record->csd.mask & dd_counter_bits[counter]) == 0) {
        return (dd_spot){record, FIELD_MASK, 0};
    }
    return (dd_spot){record, FIELD_COUNTER, dd_counter_position(record->csd.mask, counter)};
}

/* The first port count that is written. */
static dd_spot spot_of_ports(const dd_record *record)
{
    const bool any = dd_counter_position(record->csd.mask, DD_QUANTA) > 0;
    return (dd_spot){record, any ? FIELD_COUNTER : FIELD_MASK, 0};
}

static void check_spelling(dd_checker *c, const dd_record *record)
{
    const dd_csd *csd = &record->csd;
    if ((csd->mask & ~(uint64_t)DD_KNOWN_MASK) != 0) {
        dd_blame(c, DD_BAD_MASK, (dd_spot){record, FIELD_MASK, 0},
                 "the counter mask is 0x%" PRIx64 "; expected only bits within 0x%x", csd->mask,
                 DD_KNOWN_MASK);
    }
    for (dd_counter i = 0; i < DD_COUNTER_COUNT; i++) {
        if ((csd->mask & dd_counter_bits[i]) != 0 && csd->counters[i] == 0) {
            dd_blame(c, DD_ZERO_COUNTER, spot_of(record, i),
                     "%s is written as 0; the runtime leaves such a counter out",
                     dd_counter_name(i));
        } else if (csd->counters[i] > UINT32_MAX) {
            dd_blame(c, DD_COUNTER_RANGE, spot_of(record, i),
                     "%s is %" PRIu64 "; expected less than 2^32", dd_counter_name(i),
                     csd->counters[i]);
        }
    }
}

static void check_calls(dd_checker *c, const dd_record *record)
{
    const uint64_t *counters = record->csd.counters;
    uint32_t narrow[DD_COUNTER_COUNT];
    dd_narrow_counters(&record->csd, narrow);
    const bool ordinary = dd_ports_fit(narrow, DD_COUNTED_ORDINARILY);
    c->needs_index |= !ordinary && c->index == NULL;
    const dd_counting counting =
        ordinary || c->index == NULL ? DD_COUNTED_ORDINARILY : c->counting_of(c->index, record->id);
    const int64_t calls = dd_calls(narrow, counting);
    if (!dd_ports_fit(narrow, counting)) {
        const dd_spot ports = spot_of_ports(record);
        c->totals.correction += (uint32_t)calls - (uint32_t)counters[DD_CALL_SEQS];
        dd_finding *finding =
            dd_blame(c, DD_CALLS_MISMATCH, spot_of(record, DD_CALL_SEQS),
                     "call_seqs is %" PRIu64 ", but the port counts make %" PRId64 " calls",
                     counters[DD_CALL_SEQS], calls);
        dd_blame_also(c, finding, record->place.offset, ports.field, ports.nth);
    } else if (calls < 1 && dd_mask_for(counters) == 0) {
        c->totals.first_blank =
            c->totals.first_blank != 0 ? c->totals.first_blank : record->place.offset;
    } else if (calls == 0 &&
               (counters[DD_QUANTA] | counters[DD_ALLOCS] | counters[DD_WORDS]) != 0) {
        dd_blame(c, DD_ZERO_CALLS, spot_of_ports(record),
                 "it has a cost, but its port counts make 0 calls");
    } else if (calls < 1) {
        dd_blame(c, DD_COUNTER_WRAPPED, spot_of_ports(record),
                 "the port counts make %" PRId64 " calls, so one of them may have wrapped at 2^32",
                 calls);
    }
}

static void check_memory(dd_checker *c, const dd_record *record)
{
    const uint64_t allocs = record->csd.counters[DD_ALLOCS];
    const uint64_t words = record->csd.counters[DD_WORDS];
    if (words < allocs) {
        dd_blame(c, DD_COUNTER_WRAPPED, spot_of(record, DD_WORDS),
                 "words is %" PRIu64 " and allocs is %" PRIu64
                 ", so words may have wrapped at 2^32",
                 words, allocs);
    } else if (allocs == 0 && words > 0) {
        dd_blame(c, DD_WORDS_WITHOUT_ALLOCS, spot_of(record, DD_WORDS),
                 "words is %" PRIu64 ", but allocs is 0; expected both or neither", words);
    }
}

void dd_check_counters(dd_checker *checker, const dd_record *record)
{
    const dd_csd *csd = &record->csd;
    const bool in_range = dd_counters_in_range(csd->counters);
    if (!in_range || csd->mask != dd_mask_for(csd->counters)) {
        check_spelling(checker, record);
    }
    if (!in_range) {
        checker->totals.unreliable = true;
        return;
    }
    check_calls(checker, record);
    check_memory(checker, record);
    checker->totals.call_seqs += csd->counters[DD_CALL_SEQS];
    checker->totals.quanta += csd->counters[DD_QUANTA];
}

/* The header's sum shows which side of each calls-mismatch is the damaged one. */
static void settle_mismatches(dd_checker *c, bool ports_are_wrong)
{
    const dd_finding_log *log = c->log;
    for (size_t i = 0; i < log->count; i++) {
        dd_finding *finding = &log->items[i];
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

static void check_call_seqs(dd_checker *c)
{
    const dd_totals *totals = &c->totals;
    const uint64_t claimed = c->header.call_seqs;
    const dd_spot spot = {.field = FIELD_TOTAL_CALL_SEQS};
    const bool agrees = (uint32_t)totals->call_seqs == claimed;
    if (!agrees && (uint32_t)(totals->call_seqs + totals->correction) != claimed) {
        dd_blame(c, DD_CALL_SEQS_SUM, spot,
                 "the header has %" PRIu64 " call_seqs, but the calls add up to %" PRIu64, claimed,
                 totals->call_seqs);
        return;
    }
    if (totals->correction != 0) {
        settle_mismatches(c, agrees);
    }
    if (agrees && totals->call_seqs > UINT32_MAX) {
        dd_blame(c, DD_COUNTER_WRAPPED, spot,
                 "the calls add up to %" PRIu64 " call_seqs, so the header's %" PRIu64
                 " has wrapped at 2^32, and so may other counters",
                 totals->call_seqs, claimed);
    }
}

void dd_check_totals(dd_checker *checker)
{
    if (checker->totals.unreliable) {
        return;
    }
    check_call_seqs(checker);
    if (checker->totals.quanta > checker->header.user_quanta) {
        dd_blame(checker, DD_QUANTA_SUM, (dd_spot){.field = FIELD_USER_QUANTA},
                 "the header has %" PRIu64 " user quanta, but the calls add up to %" PRIu64,
                 checker->header.user_quanta, checker->totals.quanta);
    }
}
