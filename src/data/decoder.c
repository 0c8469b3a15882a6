#include "data/decoder.h"

#include "data/grammar.h"

static uint32_t version_of(dd_bytes input)
{
    if (dd_has_prefix(input, DD_DATA_MAGIC "8\n")) {
        return 8;
    }
    return dd_has_prefix(input, DD_DATA_MAGIC "9\n") ? 9 : 0;
}

bool dd_decode_header(dd_bytes input, dd_header *header, dd_fault *fault, const dd_tracer *tracer)
{
    *header = (dd_header){.version = version_of(input)};
    if (header->version == 0) {
        *fault = (dd_fault){.code = DD_NOT_A_PROFILE};
        return false;
    }
    dd_cursor c = dd_cursor_at(input, DD_FIRST_LINE_SIZE, fault, tracer);
    header->program = dd_read_string(&c, FIELD_PROGRAM);
    header->flags_offset = dd_offset(&c);
    header->flags = dd_read_u64(&c, FIELD_FLAGS);
    if (dd_coverage_of(header) > DD_COVERAGE_BY_PD) {
        dd_fail(&c, DD_BAD_FLAGS, FIELD_FLAGS, header->flags_offset, header->flags, 0);
    }
    for (size_t i = 0; i < DD_COUNT_OF(dd_table_order); i++) {
        header->sizes[dd_table_order[i]] = dd_read_u64(&c, FIELD_TABLE_SIZE);
    }
    header->ticks_per_second = dd_read_number(&c, FIELD_TICKS);
    header->instrument_quanta = dd_read_number(&c, FIELD_INSTRUMENT_QUANTA);
    header->user_quanta = dd_read_number(&c, FIELD_USER_QUANTA);
    header->call_seqs = dd_read_number(&c, FIELD_TOTAL_CALL_SEQS);
    header->root = dd_read_number(&c, FIELD_ROOT);
    header->size = dd_offset(&c);
    header->padded = c.padded;
    return !c.failed;
}

void dd_decoder_free(dd_decoder *decoder)
{
    dd_free(decoder->slots);
    dd_free(decoder->entries);
    dd_free(decoder->numbers);
    dd_free(decoder->points);
}

bool dd_decode_record(dd_decoder *decoder, size_t offset, dd_record *record)
{
    return dd_read_record(decoder, offset, record, NULL);
}

bool dd_trace_record(dd_decoder *decoder, size_t offset, dd_record *record, const dd_tracer *tracer)
{
    return dd_read_record(decoder, offset, record, tracer);
}
