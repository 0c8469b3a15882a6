#include "data/locate.h"

typedef struct {
    dd_field field;
    size_t wanted;
    size_t seen;
    dd_place place;
} search;

static void note_if_wanted(void *context, const dd_span *span)
{
    search *s = context;
    if (span->field == s->field && s->seen++ == s->wanted) {
        s->place = span->place;
    }
}

void dd_trace_at(dd_decoder *decoder, size_t offset, const dd_tracer *tracer)
{
    if (offset == 0) {
        dd_header header;
        dd_decode_header_fields(decoder->input, &header, &decoder->fault, tracer);
    } else {
        dd_record record;
        dd_trace_record(decoder, offset, &record, tracer);
    }
}

dd_place dd_locate(dd_decoder *decoder, size_t offset, dd_field field, size_t nth)
{
    search s = {.field = field, .wanted = nth, .place = {offset, 1}};
    dd_trace_at(decoder, offset, &(dd_tracer){note_if_wanted, &s});
    return s.place;
}

size_t dd_counter_position(uint64_t mask, dd_counter counter)
{
    size_t position = 0;
    for (dd_counter earlier = 0; earlier < counter; earlier++) {
        position += (mask & dd_counter_bits[earlier]) != 0;
    }
    return position;
}

size_t dd_table_position(dd_kind kind)
{
    size_t position = 0;
    while (dd_table_order[position] != kind) {
        position++;
    }
    return position;
}
