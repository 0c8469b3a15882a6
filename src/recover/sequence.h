/* The order and numbering in which Mercury's runtime writes records (spec/format.md). No rule
 * demands them, but in a damaged file they tell true records from bytes that only decode.
 *
 * A sequence knows which record is due. After "PD 4, with CSDs 7 and 8", CSD 7 is due. If that
 * leads to PD 5, which is new, PD 5 is due, and its CSDs will be numbered from 9. */
#ifndef DD_RECOVER_SEQUENCE_H
#define DD_RECOVER_SEQUENCE_H

#include "base/task.h"
#include "deepdata/records.h"

typedef struct {
    uint64_t next;
    uint64_t end;
} dd_id_range;

typedef struct {
    dd_task *task;
    uint64_t next_new[DD_KIND_COUNT]; /* The next new id of each kind; 0 while that is unknown. */
    dd_kind previous;                 /* DD_END where the sequence was joined midway. */
    uint64_t target;                  /* The previous CSD's callee, or the previous CSS's id. */
    bool unbroken;                    /* The sequence was followed from the start of the file. */
    dd_id_range csss;                 /* The CSSs that are due. */
    dd_id_range *pending;             /* A stack of the CSDs that are listed and still to come. */
    size_t depth;
    size_t floor; /* The stack up to here is from before a break, so some of it may be lost. */
} dd_sequence;

dd_sequence dd_sequence_from_start(dd_task *task);

/* Lets any record come next. The pending CSDs are kept as a hint, unless `forget` is set. */
void dd_rejoin(dd_sequence *sequence, bool forget);

bool dd_is_pending(const dd_sequence *sequence, uint64_t csd);

/* The id that the next record must have if it is of this kind, or 0 if that is unknown. */
uint64_t dd_due_id(const dd_sequence *sequence, dd_kind kind);

/* Drops the pending CSDs from before a break that should have come before this one. */
void dd_skip_to_csd(dd_sequence *sequence, uint64_t csd);

/* The rest is inline for the reading loop. */

DD_INLINE bool dd_is_next_new(const dd_sequence *s, dd_kind kind, uint64_t id)
{
    return s->next_new[kind] == 0 || id == s->next_new[kind];
}

/* An unknown next id is 0 and wraps, so every id but 0 then counts as mentioned. */
DD_INLINE bool dd_was_mentioned(const dd_sequence *s, dd_kind kind, uint64_t id)
{
    return id - 1 < s->next_new[kind] - 1;
}

DD_INLINE bool dd_pd_follows(const dd_sequence *s, uint64_t id, const dd_pd *pd)
{
    bool follows = s->previous == DD_END ||
                   (s->previous == DD_CSD && id == s->target && dd_is_next_new(s, DD_PD, id));
    const uint64_t first =
        s->next_new[DD_CSD] != 0 || pd->entry_count == 0 ? s->next_new[DD_CSD] : pd->entries[0].csd;
    for (size_t i = 0; i < pd->entry_count; i++) {
        follows &= pd->entries[i].csd == first + i;
    }
    return follows;
}

DD_INLINE bool dd_csd_follows(const dd_sequence *s, uint64_t id, const dd_csd *csd)
{
    const bool is_due = s->depth > s->floor ? id == s->pending[s->depth - 1].next
                                            : !s->unbroken && dd_was_mentioned(s, DD_CSD, id);
    return is_due && s->previous != DD_PS && s->previous != DD_CSS &&
           (dd_was_mentioned(s, DD_PD, csd->callee) || csd->callee == s->next_new[DD_PD]);
}

bool dd_static_follows(const dd_sequence *sequence, const dd_record *record);

/* Whether a record can come next, and the ids that it mentions continue the numbering. */
DD_INLINE bool dd_follows(const dd_sequence *s, dd_kind kind, const dd_record *record)
{
    if (kind == DD_PD) {
        return dd_pd_follows(s, record->id, &record->pd);
    }
    if (s->previous == DD_CSD && s->target == s->next_new[DD_PD]) {
        return false;
    }
    return kind == DD_CSD ? dd_csd_follows(s, record->id, &record->csd)
                          : dd_static_follows(s, record);
}

/* Moves past a record that follows, or that comes just after dd_rejoin. */
DD_INLINE void dd_advance(dd_sequence *s, dd_kind kind, const dd_record *record)
{
    s->previous = kind;
    s->target = kind == DD_CSD ? record->csd.callee : record->id;
    if (kind == DD_CSD && s->depth > s->floor) {
        dd_id_range *top = &s->pending[s->depth - 1];
        s->depth -= ++top->next == top->end;
    } else if (kind == DD_CSD) {
        dd_skip_to_csd(s, record->id);
    } else if (kind == DD_PD) {
        s->next_new[DD_PD] = record->id + 1;
        if (record->pd.entry_count > 0) {
            const uint64_t first = record->pd.entries[0].csd;
            s->next_new[DD_CSD] = first + record->pd.entry_count;
            s->pending = dd_grow(s->task, s->pending, s->depth + 1, sizeof *s->pending);
            s->pending[s->depth++] = (dd_id_range){first, s->next_new[DD_CSD]};
        }
    } else if (kind == DD_CSS) {
        s->csss.next += s->csss.next < s->csss.end;
    } else if (record->ps.site_count > 0) {
        s->next_new[DD_CSS] = record->ps.sites[0] + record->ps.site_count;
        s->csss = (dd_id_range){record->ps.sites[0], s->next_new[DD_CSS]};
    }
}

#endif
