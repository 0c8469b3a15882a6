/* Leads the walker through the stored records of a damaged file once more. */
#ifndef DD_REPAIR_ORDER_H
#define DD_REPAIR_ORDER_H

#include "read/walker.h"
#include "repair/salvage.h"

/* The row of the record at a position, if it is of this kind and nothing is missing before it. */
static inline uint32_t dd_adjoining(const dd_profile *p, uint32_t position, dd_kind kind)
{
    if (position >= p->used.order || dd_ref_kind(p->order[position]) != kind) {
        return 0;
    }
    const uint32_t row = dd_ref_row(p->order[position]);
    return (p->marks[kind][row] & (DD_DEFINED | DD_AFTER_BREAK)) == DD_DEFINED ? row : 0;
}

/* Moves past the PD at a position as if it had this id. Its list may be damaged, so the record
 * after it has the say if that continues the numbering. */
static inline dd_frame *dd_walk_into(const dd_salvage *s, dd_order_walker *w, uint32_t position,
                                     uint64_t id)
{
    const dd_profile *p = s->profile;
    const uint32_t pd = dd_ref_row(p->order[position]);
    const dd_run entries = p->pd[pd].entries;
    const uint64_t next = dd_id_of(s->reading, DD_CSD, dd_adjoining(p, position + 1, DD_CSD));
    const uint64_t first = entries.count == 0 || (next != 0 && next == w->next_new[DD_CSD])
                               ? next
                               : dd_id_of(s->reading, DD_CSD, p->entries[entries.first].csd);
    dd_frame *frame = dd_advance_pd(w, id, first, entries.count);
    if (frame != NULL) {
        *frame = (dd_frame){frame->csds, pd, 0, dd_run_end(entries)};
    }
    return frame;
}

/* The frame whose call is due, or NULL if that is unknown. */
static inline const dd_frame *dd_due_frame(const dd_order_walker *w)
{
    return w->count > w->floor ? &w->frames[w->count - 1] : NULL;
}

static inline dd_slot_entry *dd_due_entry(const dd_profile *p, const dd_frame *frame)
{
    return &p->entries[frame->slots_end - (size_t)(frame->csds.end - frame->csds.next)];
}

#endif
