#include "data/decoder.h"

#include "data/first_line.h"
#include "data/grammar.h"

bool dd_decode_header_fields(dd_bytes input, dd_header *header, dd_fault *fault,
                             const dd_tracer *tracer)
{
    *header = (dd_header){.version = dd_stated_version(input)};
    dd_cursor c = dd_cursor_at(input, dd_min(input.size, dd_first_line_size(input)), fault, tracer);
    header->program = dd_read_string(&c, FIELD_PROGRAM);
    header->flags_offset = dd_offset(&c);
    header->flags = dd_read_u64(&c, FIELD_FLAGS);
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

bool dd_decode_header(dd_bytes input, dd_header *header, dd_fault *fault, const dd_tracer *tracer)
{
    if (dd_stated_version(input) == 0) {
        *header = (dd_header){0};
        *fault = (dd_fault){.code = DD_NOT_A_PROFILE};
        return false;
    }
    const bool decodes = dd_decode_header_fields(input, header, fault, tracer);
    if (dd_coverage_of(header) > DD_COVERAGE_BY_PD) {
        *fault = (dd_fault){DD_BAD_FLAGS,
                            FIELD_FLAGS,
                            {header->flags_offset, sizeof header->flags},
                            header->flags,
                            0};
        return false;
    }
    return decodes;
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
    return dd_read_record_at(decoder, offset, record, NULL);
}

bool dd_trace_record(dd_decoder *decoder, size_t offset, dd_record *record, const dd_tracer *tracer)
{
    return dd_read_record_at(decoder, offset, record, tracer);
}
