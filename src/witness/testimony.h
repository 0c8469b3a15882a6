/* Every run of one executable writes the same statics in the same order, but for the ids of the
 * PSs. So with a donor a file's own statics are needed only as testimony: to which of the donor's
 * PSs each id stands for. They are then forgotten, and written again from the donor. */
#ifndef DD_WITNESS_TESTIMONY_H
#define DD_WITNESS_TESTIMONY_H

#include "deepdata/repair.h"
#include "read/reading.h"

typedef struct {
    const dd_witnesses *witnesses;
    const dd_profile *donor; /* The first of them, which gives the statics. */
    uint32_t **pairs;        /* By donor and its PS: the first donor's. */
    uint32_t *named;         /* By id: the donor's PS that the surviving statics say it is, or 0. */
    dd_point *points;        /* The donor's, with the file's own static coverage counts. */
    bool *survives;       /* By the donor's PS: the file has a record of it, with those counts. */
    uint64_t differences; /* How many surviving statics are not as the donor has them. */
    bool is_complete;     /* Every PS of the donor survives. */
    bool shows_no_change; /* The measurements are whole, and no byte is seen to have changed. */
    bool is_guessed;      /* Some match rests on what a donor's own run called. */
} dd_testimony;

/* Returns false, with the report's objection set, if a donor is of another executable. */
bool dd_hear_statics(const dd_reading *reading, const dd_witnesses *witnesses,
                     dd_testimony *testimony, dd_repair_report *report);

/* Where a file's measurements end, if they are whole and in the runtime's order; otherwise 0. */
size_t dd_end_of_measurements(const dd_reading *reading);

/* Whether a file is `whole` but for cuts and holes that begin after the measurements. */
bool dd_lacks_only_statics(const dd_reading *reading, size_t end_of_measurements, dd_bytes whole);

#endif
