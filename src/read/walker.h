/* The order and numbering in which Mercury's runtime writes records (spec/format.md). This is the
 * only code that knows which record may come next. Reading asks it, and so do the search for where
 * records resume, the test of an edit, and the placing of orphans.
 *
 * The runtime writes depth first, and numbers each kind of record by first mention. After "PD 4,
 * with CSDs 7 and 8", CSD 7 is due. If that leads to PD 5, which is new, PD 5 is due, and its CSDs
 * will be numbered from 9. No rule demands that order, but a file that has it needs no tables to be
 * checked, and in a damaged file it tells true records from bytes that only decode. */
#ifndef DD_READ_WALKER_H
#define DD_READ_WALKER_H

#include "base/task.h"
#include "deepdata/records.h"

typedef struct {
    uint64_t next;
    uint64_t end;
} dd_id_range;

/* A context that has calls still to come. Whoever drives the walker may use the other fields. */
typedef struct {
    dd_id_range csds;
    uint32_t pd;
    uint32_t depth;
    size_t slots_end;
} dd_frame;

typedef struct {
    dd_task *task;
    uint64_t next_new[DD_KIND_COUNT]; /* The next new id of each kind; 0 while that is unknown. */
    uint64_t
        next_ps; /* Apart from the others, since a PS is first mentioned in any of three places. */
    dd_kind previous; /* DD_END where the walker joined midway. */
    uint64_t target;  /* The previous CSD's callee, or the previous CSS's id. */
    bool unbroken;    /* The walker has followed from the start of the file. */
    dd_id_range csss; /* The CSSs that are due. */
    dd_frame *frames; /* A stack, whose ids rise from the bottom to the top. */
    size_t count;
    size_t floor; /* The frames up to here are from before a break, so no call of theirs is due. */
} dd_order_walker;

dd_order_walker dd_walker_at_start(dd_task *task);

/* Lets any record come next. The frames are kept as a hint, unless `forget` is set. */
void dd_rejoin(dd_order_walker *walker, bool forget);

/* The frame that has this CSD still to come, or NULL. */
const dd_frame *dd_frame_of(const dd_order_walker *walker, uint64_t csd);

/* The id that the next record must have if it is of this kind, or 0 if that is unknown. */
uint64_t dd_due_id(const dd_order_walker *walker, dd_kind kind);

/* Drops the calls from before a break that should have come before this one. */
void dd_skip_to_csd(dd_order_walker *walker, uint64_t csd);

bool dd_static_follows(const dd_order_walker *walker, const dd_record *record);

/* Moves past a record if it follows. If not, joins anew at it, and returns false. */
bool dd_walk_past(dd_order_walker *walker, const dd_record *record, bool forget);

/* The rest is inline for the reading loop. */

DD_INLINE bool dd_is_next_new(const dd_order_walker *w, dd_kind kind, uint64_t id)
{
    return w->next_new[kind] == 0 || id == w->next_new[kind];
}

/* An unknown next id is 0 and wraps, so every id but 0 then counts as mentioned. */
DD_INLINE bool dd_was_mentioned(const dd_order_walker *w, dd_kind kind, uint64_t id)
{
    return id - 1 < w->next_new[kind] - 1;
}

/* Whether the previous record called a new PD, which must then come next. */
DD_INLINE bool dd_is_pd_due(const dd_order_walker *w)
{
    return w->previous == DD_CSD && w->target == w->next_new[DD_PD];
}

DD_INLINE bool dd_pd_follows(const dd_order_walker *w, uint64_t id, const dd_pd *pd)
{
    bool follows = w->previous == DD_END ||
                   (w->previous == DD_CSD && id == w->target && dd_is_next_new(w, DD_PD, id));
    const uint64_t first =
        w->next_new[DD_CSD] != 0 || pd->entry_count == 0 ? w->next_new[DD_CSD] : pd->entries[0].csd;
    for (size_t i = 0; i < pd->entry_count; i++) {
        follows &= pd->entries[i].csd == first + i;
    }
    return follows;
}

DD_INLINE bool dd_csd_follows(const dd_order_walker *w, uint64_t id, const dd_csd *csd)
{
    const bool is_due = w->count > w->floor ? id == w->frames[w->count - 1].csds.next
                                            : !w->unbroken && dd_was_mentioned(w, DD_CSD, id);
    return is_due && w->previous != DD_PS && w->previous != DD_CSS &&
           (dd_was_mentioned(w, DD_PD, csd->callee) || csd->callee == w->next_new[DD_PD]);
}

/* Whether a record can come next, and the ids that it mentions continue the numbering. */
DD_INLINE bool dd_follows(const dd_order_walker *w, dd_kind kind, const dd_record *record)
{
    if (kind == DD_PD) {
        return dd_pd_follows(w, record->id, &record->pd);
    }
    return !dd_is_pd_due(w) && (kind == DD_CSD ? dd_csd_follows(w, record->id, &record->csd)
                                               : dd_static_follows(w, record));
}

/* Moves past a PD with `calls` CSDs from `first` on. Returns its frame, or NULL if it has none. */
DD_INLINE dd_frame *dd_advance_pd(dd_order_walker *w, uint64_t id, uint64_t first, size_t calls)
{
    w->previous = DD_PD;
    w->next_new[DD_PD] = id + 1;
    if (calls == 0) {
        return NULL;
    }
    w->next_new[DD_CSD] = first + calls;
    w->frames = dd_grow(w->task, w->frames, w->count + 1, sizeof *w->frames);
    w->frames[w->count].csds = (dd_id_range){first, first + calls};
    return &w->frames[w->count++];
}

DD_INLINE void dd_advance_csd(dd_order_walker *w, uint64_t id, uint64_t callee)
{
    w->previous = DD_CSD;
    w->target = callee;
    if (DD_LIKELY(w->count > w->floor)) {
        dd_id_range *top = &w->frames[w->count - 1].csds;
        w->count -= ++top->next == top->end;
    } else {
        dd_skip_to_csd(w, id);
    }
}

/* Notes the PS that a record mentions. Returns false if that skips a number, which is no misfit of
 * order. */
DD_INLINE bool dd_mention_ps(dd_order_walker *w, dd_kind kind, const dd_record *record)
{
    const uint64_t ps = kind == DD_PD    ? record->pd.ps
                        : kind == DD_PS  ? record->id
                        : kind == DD_CSS ? record->css.callee
                                         : 0;
    if (DD_LIKELY(ps < w->next_ps)) {
        return true;
    }
    const bool is_next = ps == w->next_ps;
    w->next_ps = ps + 1;
    return is_next;
}

void dd_advance_static(dd_order_walker *walker, const dd_record *record);

#endif
