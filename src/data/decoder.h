/* The one decoder of Deep.data. It applies the grammar and no rule. */
#ifndef DD_DATA_DECODER_H
#define DD_DATA_DECODER_H

#include "base/cursor.h"
#include "base/task.h"
#include "data/format.h"

/* A decoded record's lists live in the decoder until its next record. They are all that it
 * allocates, and only after a count was tested against the bytes left. */
typedef struct {
    dd_task *task;
    dd_bytes input;
    uint32_t version;
    dd_coverage coverage;
    bool may_skip_counts; /* A quick cursor may leave a PD's `counts` NULL. */
    dd_fault fault;       /* Why the last call returned false. */
    uint8_t *slots;
    dd_entry *entries;
    uint64_t *numbers;
    dd_point *points;
} dd_decoder;

/* Decodes a whole header, first line included. `tracer` may be NULL. */
bool dd_decode_header(dd_bytes input, dd_header *header, dd_fault *fault, const dd_tracer *tracer);

/* Decodes all that follows the first line, whatever that line and the flags hold. */
bool dd_decode_header_fields(dd_bytes input, dd_header *header, dd_fault *fault,
                             const dd_tracer *tracer);

static inline dd_decoder dd_decoder_for(dd_task *task, dd_bytes input, const dd_header *header)
{
    return (dd_decoder){.task = task,
                        .input = input,
                        .version = header->version,
                        .coverage = dd_coverage_of(header)};
}

/* Frees the lists before the task ends. */
void dd_decoder_free(dd_decoder *decoder);

/* Decodes the record at `offset`. On failure its kind and id are set as far as they were read. */
bool dd_decode_record(dd_decoder *decoder, size_t offset, dd_record *record);

/* The same, telling `tracer` of each field. */
bool dd_trace_record(dd_decoder *decoder, size_t offset, dd_record *record,
                     const dd_tracer *tracer);

#endif
