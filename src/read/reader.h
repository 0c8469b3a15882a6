/* The one loop that reads Deep.data. It takes records for as long as the walker says that they
 * follow, gives a listener their events, and stores as much of them as was asked for. It stops at
 * damage, which is for recover/ to get past. */
#ifndef DD_READ_READER_H
#define DD_READ_READER_H

#include "data/events.h"
#include "read/reading.h"
#include "read/walker.h"

typedef struct {
    dd_reading reading;
    dd_decoder decoder;
    dd_order_walker walker;
    uint32_t *slots; /* For the calls in the walker's frames, each one's place in the `kinds`. */
    size_t offset;   /* Of the next record. */
    size_t held;     /* The offset of the record that was taken last, which damage just after it can
                        still undo. It is 0 after a gap. */
    size_t before;   /* The offset of the record before that, or 0. */
    bool is_complete; /* The file is known to be whole, so records are taken in any order. */
    dd_events events;
} dd_reader;

/* Prepares to read from `header->size` on, in the layout of `header`. */
void dd_begin_reading(dd_reader *reader, dd_task *task, dd_bytes input, const dd_header *header,
                      dd_detail detail);

/* Takes records until one does not fit. Returns whether it came to the end of the file. */
bool dd_read_on(dd_reader *reader);

/* Takes the rest of the file in any order, if that decodes into just the records that the header
 * still counts. This covers every valid file. Returns false, with nothing taken, if it does not.
 * Without a store for PDs and CSDs, they are not taken either, and the reading is of no use. */
bool dd_read_if_complete(dd_reader *reader);

dd_reading dd_end_reading(dd_reader *reader);

/* The rest is for recover/. */

/* Whether the file ends here. Moves past an end token if it has one. */
bool dd_is_at_end(dd_reader *reader);

/* Whether a record is the one that is due, and is no static that may have swallowed others. */
bool dd_fits(dd_reader *reader, const dd_record *record);

/* Takes the record at `offset`, which must decode, and gives it these marks. */
void dd_take_record(dd_reader *reader, unsigned marks);

/* Takes the held record out of the store, or gives it a mark. The walker stays past it, so a gap
 * must follow. */
void dd_give_back_held(dd_reader *reader);
__attribute__((noinline)) void dd_mark_held(dd_reader *reader, unsigned mark);

/* Goes on after a gap, where any record may come. */
void dd_pass_gap(dd_reader *reader, const dd_gap *gap);

/* Notes the place of the first record that does not fit. It ends at `end`, or fails there. */
void dd_note_break(dd_reader *reader, size_t end);

/* Whether the records so far and `more` are as many as `sizes` says. */
bool dd_has_all_records(const dd_reading *reading, const uint64_t *more, const uint64_t *sizes);

static inline bool dd_is_end_token(dd_bytes input, size_t offset)
{
    return offset + 1 == input.size && input.data[offset] == DD_END;
}

/* Whether a file with this many records out of order is in the runtime's order, damage aside.
 * Damage causes a few, and a shuffled file has one at nearly every record. */
static inline bool dd_counts_as_ordered(uint64_t misfits, uint64_t records)
{
    return misfits < 4 || misfits * 6 < records;
}

#endif
