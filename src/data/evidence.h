/* What the records accepted so far say about whether another one is true. */
#ifndef DD_DATA_EVIDENCE_H
#define DD_DATA_EVIDENCE_H

#include "base/task.h"
#include "data/format.h"

/* For each id in the set, a mark of its record that is not 0. */
typedef struct {
    uint8_t *items;
    size_t length;
} dd_id_set;

typedef struct {
    dd_task *task;
    uint64_t most_id; /* No id above this is stored, so that the tables follow the file's size. */
    dd_id_set defined[DD_KIND_COUNT];
    uint64_t count[DD_KIND_COUNT];   /* Of the ids in `defined`. */
    uint64_t highest[DD_KIND_COUNT]; /* Of the ids that the header or a record speaks of. */
    uint32_t *shapes;                /* By PS; 0 while unknown. */
    size_t shape_count;
    dd_coverage coverage;
} dd_evidence;

/* How a run of records bears on whether it comes from the same profile. */
typedef struct {
    uint64_t compared;
    uint64_t conflicts;
} dd_vote;

dd_evidence dd_new_evidence(dd_task *task, const dd_header *header, size_t input_size);
void dd_evidence_free(dd_evidence *evidence);

static inline bool dd_set_has(const dd_id_set *set, uint64_t id)
{
    return id < set->length && set->items[id] != 0;
}

void dd_set_add(const dd_evidence *evidence, dd_id_set *set, const dd_record *record);

/* Takes a record as true. Returns whether its id is new. */
bool dd_witness(dd_evidence *evidence, const dd_record *record);

/* Takes back a record whose id was new. */
void dd_retract(dd_evidence *evidence, dd_kind kind, uint64_t id);

/* Whether every id that is spoken of has its record. */
bool dd_nothing_missing(const dd_evidence *evidence);

/* Whether the runtime could have written this record, judged by its own fields. */
bool dd_looks_true(const dd_evidence *evidence, const dd_record *record);

/* Whether it also has an id that no record has yet. */
bool dd_looks_new(const dd_evidence *evidence, const dd_record *record);

/* Whether another record, not a mere copy, has its id. */
bool dd_clashes(const dd_evidence *evidence, const dd_record *record);

void dd_cast_vote(const dd_evidence *evidence, const dd_record *record, dd_vote *vote);
bool dd_is_foreign(dd_vote vote);

#endif
