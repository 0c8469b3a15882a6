/* The order and numbering in which Mercury's runtime writes records (spec/format.md). No rule
 * demands them, but in a damaged file they tell true records from bytes that only decode. */
#ifndef DD_DATA_SEQUENCE_H
#define DD_DATA_SEQUENCE_H

#include "base/task.h"
#include "deepdata/records.h"

typedef struct {
    uint64_t next;
    uint64_t end;
} dd_id_range;

typedef struct {
    dd_task *task;
    uint64_t unmentioned[DD_KIND_COUNT]; /* The next new id of each kind; 0 while unknown. */
    dd_kind previous;                    /* DD_END where the sequence was joined midway. */
    uint64_t previous_link;              /* A CSD's callee, or a CSS's id. */
    bool whole;                          /* Followed from the start of the file. */
    dd_id_range sites;                   /* The CSSs that are due. */
    dd_id_range *pending;                /* A stack of CSDs that are due. */
    size_t depth;
} dd_sequence;

dd_sequence dd_sequence_from_start(dd_task *task);

/* Forgets what came before, so that any record may come next. */
void dd_rejoin(dd_sequence *sequence);

/* Whether a record of this kind and id could come next. */
bool dd_expects(const dd_sequence *sequence, dd_kind kind, uint64_t id);

/* Whether it could, and the ids that it mentions continue the numbering. */
bool dd_follows(const dd_sequence *sequence, const dd_record *record);

/* Moves past a record, rejoining at it if it does not follow. */
void dd_advance(dd_sequence *sequence, const dd_record *record);

/* The last two in one step, for a record that follows. */
bool dd_advance_if_follows(dd_sequence *sequence, const dd_record *record);

#endif
