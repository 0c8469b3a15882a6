/* Searching damaged bytes for the place where true records resume. */
#ifndef DD_RECOVER_RESUME_H
#define DD_RECOVER_RESUME_H

#include "read/reading.h"
#include "read/walker.h"

typedef struct {
    const dd_reading *reading;     /* The records so far. */
    const dd_order_walker *before; /* Where their order had got to. */
    dd_decoder decoder;
    size_t limit; /* Where the bytes to search end. */
    dd_order_walker trial;
    /* A searcher leaves half of the task's budget to later ones. From half way to that, it goes on
     * in haste, so that long false records are not decoded again and again. */
    uint64_t haste_at;
    uint64_t stop_at;
    dd_place stray;   /* The start of another file, among this one's records. */
    dd_place foreign; /* Bytes that are known to be another run's. */
    bool mixed;       /* Another run's records were seen, so a run must show that it belongs. */
} dd_searcher;

typedef struct {
    size_t offset;                 /* Where records resume; the limit if nowhere. */
    uint64_t first[DD_KIND_COUNT]; /* The first id of each kind from there on, or 0. */
    dd_place foreign;              /* The records of another run that were passed over. */
} dd_resumption;

dd_searcher dd_searcher_for(const dd_reading *reading, const dd_order_walker *before);
void dd_searcher_free(dd_searcher *searcher);

static inline uint64_t dd_spare_budget(const dd_searcher *searcher)
{
    const uint64_t budget = searcher->reading->task->budget;
    return budget > searcher->haste_at ? budget - searcher->haste_at : 0;
}

static inline bool dd_has_given_up(const dd_searcher *searcher)
{
    return searcher->reading->task->budget <= searcher->stop_at;
}

/* Decodes a record that may be noise. The end token does not count as one. */
bool dd_peek(dd_searcher *searcher, size_t offset, dd_record *record);

/* Whether the runtime could have written this record, going by its own fields. */
bool dd_looks_true(const dd_reading *reading, const dd_record *record);

/* Whether no record so far has this one's id. */
bool dd_is_new(const dd_reading *reading, const dd_record *record);

/* Whether another record has this one's id, rather than none or a copy of this one. */
bool dd_clashes(const dd_reading *r, const dd_record *record);

/* Searches from `start`. The places before `trusted_end` seem to lie inside a true record, so they
 * need more to be believed. With its budget spent, records resume nowhere. */
dd_resumption dd_find_resumption(dd_searcher *searcher, size_t start, size_t trusted_end);

/* Passes the CSDs and PDs from `offset` on that hold a byte which a text conversion lost. Such a
 * byte was above 0x7f, so it did not end its number, and the record still shows where it ends. A
 * mask with such a byte is taken to have the bit for quanta, which is 256. A PD with
 * such a byte in a count is not passed. */
size_t dd_pass_lost_bytes(dd_searcher *searcher, size_t offset);

/* How many bytes of a window lie in runs of true records, if the file has the layout of `header`.
 */
size_t dd_bytes_in_runs(dd_task *task, dd_bytes window, const dd_header *header);

#endif
