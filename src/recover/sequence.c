#include "recover/sequence.h"

dd_sequence dd_sequence_from_start(dd_task *task)
{
    /* The header mentions the root as a CSD would. */
    return (dd_sequence){.task = task,
                         .next_new = {[DD_CSS] = 1, [DD_CSD] = 1, [DD_PD] = 1},
                         .previous = DD_CSD,
                         .target = 1,
                         .unbroken = true};
}

void dd_rejoin(dd_sequence *sequence, bool forget)
{
    const size_t depth = forget ? 0 : sequence->depth;
    *sequence = (dd_sequence){
        .task = sequence->task, .pending = sequence->pending, .depth = depth, .floor = depth};
}

/* The ids rise from the bottom of the stack to its top. */
bool dd_is_pending(const dd_sequence *sequence, uint64_t csd)
{
    size_t low = 0;
    for (size_t high = sequence->depth; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const bool below = sequence->pending[middle].end <= csd;
        low = below ? middle + 1 : low;
        high = below ? high : middle;
    }
    return low < sequence->depth && sequence->pending[low].next <= csd;
}

void dd_skip_to_csd(dd_sequence *sequence, uint64_t csd)
{
    dd_sequence *s = sequence;
    while (s->depth > 0 && s->pending[s->depth - 1].next > csd) {
        s->depth--;
    }
    if (s->depth > 0 && csd < s->pending[s->depth - 1].end) {
        dd_id_range *top = &s->pending[s->depth - 1];
        top->next = csd + 1;
        s->depth -= top->next == top->end;
    }
    s->floor = s->depth;
}

uint64_t dd_due_id(const dd_sequence *sequence, dd_kind kind)
{
    const dd_sequence *s = sequence;
    const bool callee_is_new = s->previous == DD_CSD && s->target == s->next_new[DD_PD];
    if (kind == DD_PD) {
        return s->previous == DD_CSD && dd_is_next_new(s, DD_PD, s->target) ? s->target : 0;
    }
    if (kind == DD_CSS) {
        return s->csss.next < s->csss.end ? s->csss.next : 0;
    }
    return kind == DD_CSD && !callee_is_new && s->depth > s->floor ? s->pending[s->depth - 1].next
                                                                   : 0;
}

bool dd_static_follows(const dd_sequence *sequence, const dd_record *record)
{
    const dd_sequence *s = sequence;
    const uint64_t due = dd_due_id(s, DD_CSS);
    if (record->kind == DD_CSS) {
        const bool list_lost = s->previous == DD_CSS && s->next_new[DD_CSS] == 0;
        return s->previous == DD_END ||
               (due != 0 ? record->id == due : list_lost && record->id == s->target + 1);
    }
    bool follows = record->kind == DD_PS && s->depth == s->floor && due == 0;
    for (size_t i = 0; follows && i < record->ps.site_count; i++) {
        follows = record->ps.sites[i] == record->ps.sites[0] + i &&
                  dd_is_next_new(s, DD_CSS, record->ps.sites[0]);
    }
    return follows;
}
