/* The stretches of a damaged file that hold no true records, and reading around them. */
#ifndef DD_DATA_GAPS_H
#define DD_DATA_GAPS_H

#include "data/decoder.h"

typedef struct {
    size_t start;
    size_t end;
    dd_code cause;
    dd_place symptom; /* Where the cause shows. */
    bool has_fault;   /* The first bad record does not decode, for this reason: */
    dd_fault fault;
    dd_kind kind; /* That record, as far as it was read. */
    uint64_t id;
    bool after_whole;  /* No record is missing before it. */
    dd_kind lost_kind; /* The numbering of this kind jumps across it, */
    uint64_t lost;     /* by this many ids. */
} dd_gap;

typedef struct {
    dd_gap *items; /* In file order. */
    size_t count;
} dd_gaps;

/* Takes time in proportion to the input, whatever it holds. */
dd_gaps dd_find_gaps(dd_task *task, dd_bytes input, const dd_header *header);

/* For a file with gaps, looks for another version and coverage mode in which the whole body decodes
 * to just the records that the header counts, and corrects `header` if there is one. */
bool dd_find_layout(dd_task *task, dd_bytes input, dd_header *header, dd_gaps gaps);

typedef struct {
    dd_decoder decoder;
    dd_gaps gaps; /* Those still ahead. */
    size_t offset;
    bool failed;       /* A record did not decode, or bytes follow an end token. */
    const char *stage; /* What to call this pass, in reports of progress. */
} dd_reader;

static inline dd_reader dd_reader_for(dd_task *task, dd_bytes input, const dd_header *header,
                                      dd_gaps gaps)
{
    return (dd_reader){dd_decoder_for(task, input, header), gaps, header->size, false, "reading"};
}

/* Gives the next record outside the gaps; false at the end of the input or at a fault. */
static inline bool dd_next_record(dd_reader *reader, dd_record *record)
{
    while (reader->gaps.count > 0 && reader->offset >= reader->gaps.items->start) {
        reader->offset = reader->gaps.items->end;
        reader->gaps = (dd_gaps){reader->gaps.items + 1, reader->gaps.count - 1};
    }
    const size_t size = reader->decoder.input.size;
    if (reader->offset == size) {
        return false;
    }
    if (!dd_decode_record(&reader->decoder, reader->offset, record) ||
        (record->kind == DD_END && reader->offset + 1 < size)) {
        reader->failed = true;
        return false;
    }
    reader->offset += record->place.size;
    dd_tick(reader->decoder.task, reader->stage, reader->offset, size);
    return true;
}

#endif
