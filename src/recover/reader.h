/* The state that the reading loop (reader.c) shares with its handling of damage (damage.c). */
#ifndef DD_RECOVER_READER_H
#define DD_RECOVER_READER_H

#include "recover/resume.h"

typedef struct {
    dd_reading reading;
    dd_decoder decoder;
    dd_sequence sequence;
    size_t offset; /* Of the next record. */
    size_t held;   /* The offset of the record that was taken last, which damage just after it can
                      still undo. It is 0 after a gap. */
    size_t before; /* The offset of the record before that, or 0. */
    size_t run_start; /* Where the reading last got past trouble, or 0. */
    uint64_t next_ps; /* The next new PS in the runtime's numbering. */

    dd_searcher searcher;
    bool complete; /* The body decodes straight through into the records of the header. */
    bool may_assume;
    bool assumed; /* `complete` is only assumed, since a file in another order is seldom damaged
                     too. */
    uint64_t order_known;  /* How many records the belief about the file's order rests on. */
    uint64_t order_broken; /* How many of them are out of the runtime's order. */
    bool is_joined;        /* A second file starts there, and not a stray piece of one. */
    size_t second_file;    /* Where the next first line stands; 0 until it is looked for. */
} dd_reader;

/* reader.c: takes the record at `offset`, which must decode, and gives it these marks. */
void dd_take_record(dd_reader *reader, unsigned marks);

/* reader.c: undoes the taking of the held record, or gives that record a mark. */
void dd_give_back_held(dd_reader *reader);
__attribute__((noinline)) void dd_mark_held(dd_reader *reader, unsigned mark);

/* damage.c: whether the rest decodes straight through, into just the records that the header still
 * counts. */
bool dd_is_complete(dd_reader *reader);

/* damage.c: moves on from a record that does not decode, or does not fit those before it. */
void dd_get_past_trouble(dd_reader *reader);

#endif
