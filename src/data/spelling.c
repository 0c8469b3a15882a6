/* The public decoder and encoder, which keep the spelling of every number. */
#include "data/decoder.h"
#include "data/encoder.h"

typedef struct {
    dd_task *task;
    dd_bytes input;
    uint64_t next_number;
    uint64_t *numbers;
    size_t count;
} padding_finder;

static void find_padding(void *context, const dd_span *span)
{
    padding_finder *finder = context;
    if (span->encoding == DD_FIXED) {
        return;
    }
    for (size_t at = span->place.offset; finder->input.data[at] == 0x80; at++) {
        finder->numbers =
            dd_grow(finder->task, finder->numbers, finder->count + 1, sizeof *finder->numbers);
        finder->numbers[finder->count++] = finder->next_number;
    }
    finder->next_number++;
}

static dd_status decode(dd_task *task, dd_bytes input, const dd_visitor *visitor)
{
    padding_finder finder = {.task = task, .input = input};
    const dd_tracer tracer = {find_padding, &finder};
    dd_header header;
    dd_fault fault;
    if (!dd_decode_header(input, &header, &fault, &tracer)) {
        return DD_INVALID;
    }
    bool go_on =
        visitor->header(visitor->context, &header, (dd_padding){finder.numbers, finder.count});
    dd_decoder decoder = dd_decoder_for(task, input, &header);
    dd_record record = {.kind = DD_PD};
    for (size_t at = header.size; go_on && at < input.size; at += record.place.size) {
        finder.next_number = 0;
        finder.count = 0;
        if (record.kind == DD_END || !dd_trace_record(&decoder, at, &record, &tracer)) {
            return DD_INVALID;
        }
        go_on =
            visitor->record(visitor->context, &record, (dd_padding){finder.numbers, finder.count});
    }
    return go_on ? DD_OK : DD_STOPPED;
}

dd_status dd_decode(dd_bytes input, const dd_visitor *visitor, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, decode(task, input, visitor));
}

/* Copies a header or record while it is decoded, putting the padding in. */
typedef struct {
    dd_output out;
    dd_bytes plain;
    size_t copied;
    dd_padding wanted;
    size_t used;
    uint64_t next_number;
} padder;

static void insert_padding(void *context, const dd_span *span)
{
    padder *p = context;
    if (span->encoding == DD_FIXED) {
        return;
    }
    for (; p->used < p->wanted.count && p->wanted.numbers[p->used] == p->next_number; p->used++) {
        dd_append(&p->out, dd_slice(p->plain, p->copied, span->place.offset));
        dd_append_byte(&p->out, 0x80);
        p->copied = span->place.offset;
    }
    p->next_number++;
}

/* Decoding the bytes again proves that the format can hold the values. */
static bool decodes_again(dd_task *task, const dd_header *header, const dd_record *record,
                          padder *p)
{
    const dd_tracer tracer = {insert_padding, p};
    if (record == NULL) {
        dd_header again;
        dd_fault fault;
        return dd_decode_header(p->plain, &again, &fault, &tracer) &&
               again.version == header->version;
    }
    dd_decoder decoder = dd_decoder_for(task, p->plain, header);
    dd_record again;
    return dd_trace_record(&decoder, 0, &again, &tracer) && again.place.size == p->plain.size &&
           again.kind == record->kind &&
           (again.kind != DD_PD || again.pd.entry_count == record->pd.entry_count);
}

/* Encodes `record`, or the header if `record` is NULL. */
static dd_status encode(dd_task *task, const dd_header *header, const dd_record *record,
                        dd_padding padding, const dd_sink *sink)
{
    dd_output plain = {.task = task};
    if (record == NULL) {
        dd_append_header(&plain, header);
    } else {
        dd_append_record(&plain, header, record);
    }
    padder p = {.out = {.task = task}, .plain = dd_gathered(&plain), .wanted = padding};
    if (!decodes_again(task, header, record, &p) || p.used != p.wanted.count) {
        return DD_BAD_ARGUMENT;
    }
    dd_append(&p.out, dd_after(p.plain, p.copied));
    return sink->write(sink->context, dd_gathered(&p.out)) ? DD_OK : DD_STOPPED;
}

dd_status dd_encode_header(const dd_header *header, dd_padding padding, dd_sink sink,
                           const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, encode(task, header, NULL, padding, &sink));
}

dd_status dd_encode_record(const dd_header *header, const dd_record *record, dd_padding padding,
                           dd_sink sink, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, encode(task, header, record, padding, &sink));
}
