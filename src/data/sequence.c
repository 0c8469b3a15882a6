#include "data/sequence.h"

dd_sequence dd_sequence_from_start(dd_task *task)
{
    /* The header mentions the root as a CSD would. */
    return (dd_sequence){.task = task,
                         .unmentioned = {[DD_CSS] = 1, [DD_CSD] = 1, [DD_PD] = 1},
                         .previous = DD_CSD,
                         .previous_link = 1,
                         .whole = true};
}

void dd_rejoin(dd_sequence *sequence)
{
    *sequence = (dd_sequence){.task = sequence->task, .pending = sequence->pending};
}

static bool is_next_new(const dd_sequence *s, dd_kind kind, uint64_t id)
{
    return s->unmentioned[kind] == 0 || id == s->unmentioned[kind];
}

static bool is_mentioned(const dd_sequence *s, dd_kind kind, uint64_t id)
{
    return s->unmentioned[kind] == 0 || id < s->unmentioned[kind];
}

static bool expects_css(const dd_sequence *s, uint64_t id)
{
    if (s->sites.next < s->sites.end) {
        return id == s->sites.next;
    }
    return s->previous == DD_CSS && s->unmentioned[DD_CSS] == 0 && id == s->previous_link + 1;
}

static bool expects_csd(const dd_sequence *s, uint64_t id)
{
    if (s->previous != DD_CSD && s->previous != DD_PD) {
        return false;
    }
    if (s->depth > 0) {
        return id == s->pending[s->depth - 1].next;
    }
    return !s->whole && is_mentioned(s, DD_CSD, id);
}

bool dd_expects(const dd_sequence *sequence, dd_kind kind, uint64_t id)
{
    const dd_sequence *s = sequence;
    if (kind == DD_END || s->previous == DD_END) {
        return kind != DD_END;
    }
    if (kind == DD_PD) {
        return s->previous == DD_CSD && id == s->previous_link && is_next_new(s, DD_PD, id);
    }
    if (s->previous == DD_CSD && !is_mentioned(s, DD_PD, s->previous_link)) {
        return false;
    }
    if (kind == DD_PS) {
        return s->depth == 0 && s->sites.next == s->sites.end;
    }
    return kind == DD_CSD ? expects_csd(s, id) : expects_css(s, id);
}

static bool entries_continue(const dd_sequence *s, const dd_pd *pd)
{
    for (size_t i = 1; i < pd->entry_count; i++) {
        if (pd->entries[i].csd != pd->entries[0].csd + i) {
            return false;
        }
    }
    return pd->entry_count == 0 || is_next_new(s, DD_CSD, pd->entries[0].csd);
}

static bool sites_continue(const dd_sequence *s, const dd_ps *ps)
{
    for (size_t i = 1; i < ps->site_count; i++) {
        if (ps->sites[i] != ps->sites[0] + i) {
            return false;
        }
    }
    return ps->site_count == 0 || is_next_new(s, DD_CSS, ps->sites[0]);
}

bool dd_follows(const dd_sequence *sequence, const dd_record *record)
{
    if (!dd_expects(sequence, record->kind, record->id)) {
        return false;
    }
    switch (record->kind) {
    case DD_CSD:
        return is_mentioned(sequence, DD_PD, record->csd.callee - 1);
    case DD_PD:
        return entries_continue(sequence, &record->pd);
    case DD_PS:
        return sites_continue(sequence, &record->ps);
    default:
        return true;
    }
}

static void advance_past_pd(dd_sequence *s, uint64_t id, const dd_pd *pd)
{
    s->unmentioned[DD_PD] = id + 1;
    if (pd->entry_count > 0) {
        const uint64_t first = pd->entries[0].csd;
        s->pending = dd_grow(s->task, s->pending, s->depth + 1, sizeof *s->pending);
        s->pending[s->depth++] = (dd_id_range){first, first + pd->entry_count};
        s->unmentioned[DD_CSD] = first + pd->entry_count;
    }
}

static void move_past(dd_sequence *s, const dd_record *record)
{
    s->previous = record->kind;
    s->previous_link = record->kind == DD_CSD ? record->csd.callee : record->id;
    if (record->kind == DD_PD) {
        advance_past_pd(s, record->id, &record->pd);
    } else if (record->kind == DD_CSD && s->depth > 0) {
        dd_id_range *top = &s->pending[s->depth - 1];
        s->depth -= ++top->next == top->end;
    } else if (record->kind == DD_CSS && s->sites.next < s->sites.end) {
        s->sites.next++;
    } else if (record->kind == DD_PS && record->ps.site_count > 0) {
        s->sites = (dd_id_range){record->ps.sites[0], record->ps.sites[0] + record->ps.site_count};
        s->unmentioned[DD_CSS] = s->sites.end;
    }
}

void dd_advance(dd_sequence *sequence, const dd_record *record)
{
    if (!dd_expects(sequence, record->kind, record->id)) {
        dd_rejoin(sequence);
    }
    move_past(sequence, record);
}

DD_FLATTEN bool dd_advance_if_follows(dd_sequence *sequence, const dd_record *record)
{
    const bool follows = dd_follows(sequence, record);
    if (follows) {
        move_past(sequence, record);
    }
    return follows;
}
