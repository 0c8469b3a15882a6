#include "read/walker.h"

dd_order_walker dd_walker_at_start(dd_task *task)
{
    /* The header mentions the root as a CSD would. */
    return (dd_order_walker){.task = task,
                             .next_new = {[DD_CSS] = 1, [DD_CSD] = 1, [DD_PD] = 1},
                             .next_ps = 1,
                             .previous = DD_CSD,
                             .target = 1,
                             .unbroken = true};
}

void dd_rejoin(dd_order_walker *walker, bool forget)
{
    const size_t count = forget ? 0 : walker->count;
    *walker = (dd_order_walker){.task = walker->task,
                                .next_ps = walker->next_ps,
                                .frames = walker->frames,
                                .count = count,
                                .floor = count};
}

const dd_frame *dd_frame_of(const dd_order_walker *walker, uint64_t csd)
{
    size_t low = 0;
    for (size_t high = walker->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const bool below = walker->frames[middle].csds.end <= csd;
        low = below ? middle + 1 : low;
        high = below ? high : middle;
    }
    const dd_frame *frame = low < walker->count ? &walker->frames[low] : NULL;
    return frame != NULL && frame->csds.next <= csd && csd < frame->csds.end ? frame : NULL;
}

void dd_skip_to_csd(dd_order_walker *walker, uint64_t csd)
{
    dd_order_walker *w = walker;
    while (w->count > 0 && w->frames[w->count - 1].csds.next > csd) {
        w->count--;
    }
    if (w->count > 0 && csd < w->frames[w->count - 1].csds.end) {
        dd_id_range *top = &w->frames[w->count - 1].csds;
        top->next = csd + 1;
        w->count -= top->next == top->end;
    }
    w->floor = w->count;
}

uint64_t dd_due_id(const dd_order_walker *walker, dd_kind kind)
{
    const dd_order_walker *w = walker;
    if (kind == DD_PD) {
        return w->previous == DD_CSD && dd_is_next_new(w, DD_PD, w->target) ? w->target : 0;
    }
    if (kind == DD_CSS) {
        return w->csss.next < w->csss.end ? w->csss.next : 0;
    }
    return kind == DD_CSD && !dd_is_pd_due(w) && w->count > w->floor
               ? w->frames[w->count - 1].csds.next
               : 0;
}

bool dd_static_follows(const dd_order_walker *walker, const dd_record *record)
{
    const dd_order_walker *w = walker;
    const uint64_t due = dd_due_id(w, DD_CSS);
    if (record->kind == DD_CSS) {
        const bool list_lost = w->previous == DD_CSS && w->next_new[DD_CSS] == 0;
        return w->previous == DD_END ||
               (due != 0 ? record->id == due : list_lost && record->id == w->target + 1);
    }
    bool follows = record->kind == DD_PS && w->count == w->floor && due == 0;
    for (size_t i = 0; follows && i < record->ps.site_count; i++) {
        follows = record->ps.sites[i] == record->ps.sites[0] + i &&
                  dd_is_next_new(w, DD_CSS, record->ps.sites[0]);
    }
    return follows;
}

void dd_advance_static(dd_order_walker *walker, const dd_record *record)
{
    dd_order_walker *w = walker;
    w->previous = record->kind;
    w->target = record->id;
    if (record->kind == DD_CSS) {
        w->csss.next += w->csss.next < w->csss.end;
    } else if (record->ps.site_count > 0) {
        w->next_new[DD_CSS] = record->ps.sites[0] + record->ps.site_count;
        w->csss = (dd_id_range){record->ps.sites[0], w->next_new[DD_CSS]};
    }
}

bool dd_walk_past(dd_order_walker *walker, const dd_record *record, bool forget)
{
    const bool follows = dd_follows(walker, record->kind, record);
    if (!follows) {
        dd_rejoin(walker, forget);
    }
    if (record->kind == DD_CSD) {
        dd_advance_csd(walker, record->id, record->csd.callee);
    } else if (record->kind == DD_PD) {
        const size_t calls = record->pd.entry_count;
        dd_advance_pd(walker, record->id, calls > 0 ? record->pd.entries[0].csd : 0, calls);
    } else {
        dd_advance_static(walker, record);
    }
    return follows;
}
