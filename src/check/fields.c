/* The rules on the header and on spelling. */
#include "check/rules.h"

typedef struct {
    dd_checker *checker;
    const dd_record *record;
} padding_search;

static void report_if_padded(void *context, const dd_span *span)
{
    const padding_search *search = context;
    dd_finding *finding = dd_report_if_padded(search->checker->log, search->checker->input, span);
    if (finding != NULL && search->record != NULL) {
        finding->kind = search->record->kind;
        finding->id = search->record->id;
    }
}

static void report_padding(dd_checker *c, const dd_record *record)
{
    padding_search search = {c, record};
    dd_trace_at(&c->locator, record != NULL ? record->place.offset : 0,
                &(dd_tracer){report_if_padded, &search});
}

static void check_flags(dd_checker *c)
{
    const uint64_t flags = c->header.flags;
    const uint64_t word_size = dd_word_size(&c->header);
    const dd_spot spot = {.field = FIELD_FLAGS};
    if (word_size != 4 && word_size != 8) {
        dd_blame(c, DD_BAD_FLAGS, spot,
                 "the flags 0x%" PRIx64 " give %" PRIu64 " bytes a word; expected 4 or 8", flags,
                 word_size);
    } else if ((flags & ~(uint64_t)DD_KNOWN_FLAGS) != 0) {
        dd_blame(c, DD_BAD_FLAGS, spot,
                 "the flags 0x%" PRIx64 " have the unknown bits 0x%" PRIx64 "; expected none",
                 flags, flags & ~(uint64_t)DD_KNOWN_FLAGS);
    }
    if (dd_coverage_of(&c->header) == DD_COVERAGE_BY_PS) {
        dd_blame(c, DD_STATIC_COVERAGE, spot,
                 "the profile has static coverage, which is healthy but which mdprof cannot load");
    }
}

static void check_total(dd_checker *c, dd_field field, uint64_t total)
{
    if (total > UINT32_MAX) {
        dd_blame(c, DD_COUNTER_RANGE, (dd_spot){.field = field},
                 "the header's %s is %" PRIu64 "; expected less than 2^32", dd_field_name(field),
                 total);
        c->totals.unreliable |= field == FIELD_TOTAL_CALL_SEQS;
    }
}

void dd_check_header(dd_checker *checker)
{
    const dd_header *header = &checker->header;
    dd_check_string(checker, (dd_spot){.field = FIELD_PROGRAM}, header->program);
    check_flags(checker);
    if (header->ticks_per_second == 0) {
        dd_blame(checker, DD_ZERO_TICKS, (dd_spot){.field = FIELD_TICKS},
                 "the header gives 0 ticks per second, so quanta cannot be turned into time");
    }
    check_total(checker, FIELD_TICKS, header->ticks_per_second);
    check_total(checker, FIELD_INSTRUMENT_QUANTA, header->instrument_quanta);
    check_total(checker, FIELD_USER_QUANTA, header->user_quanta);
    check_total(checker, FIELD_TOTAL_CALL_SEQS, header->call_seqs);
    if (header->padded) {
        report_padding(checker, NULL);
    }
}

static void check_pd(dd_checker *c, const dd_record *record)
{
    if (dd_word_size(&c->header) != 4) {
        return; /* Any number fits a longer word. */
    }
    for (size_t i = 0; i < record->pd.point_count; i++) {
        dd_check_coverage_count(c, (dd_spot){record, FIELD_COVERAGE_COUNT, i},
                                record->pd.counts[i]);
    }
}

void dd_check_fields(dd_checker *checker, const dd_record *record)
{
    if (record->kind == DD_CSD) {
        dd_check_counters(checker, record);
    } else if (record->kind == DD_PD) {
        check_pd(checker, record);
    } else if (record->kind == DD_CSS) {
        dd_check_css(checker, record);
    } else if (record->kind == DD_PS) {
        dd_check_ps(checker, record);
    } else {
        dd_add_finding(checker->log, DD_END_TOKEN, record->place,
                       "the file closes with an end token, which the runtime never writes");
    }
    if (record->padded) {
        report_padding(checker, record);
    }
}
