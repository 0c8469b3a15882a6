/* Putting records into a profile. The parts for CSDs and PDs are inline, for the reading loop. */
#ifndef DD_DATA_STORE_H
#define DD_DATA_STORE_H

#include "data/model.h"

/* A profile with this header and empty tables, which belongs to the task until it is kept. */
dd_profile *dd_new_profile(dd_task *task, const dd_header *header, dd_detail detail);

/* Lengthens a table with blank rows, unless it already has this row. */
void dd_reach_row(dd_task *task, dd_profile *profile, dd_kind kind, uint64_t row);

/* Lengthens a table by one blank row, and returns that. */
uint32_t dd_add_row(dd_task *task, dd_profile *profile, dd_kind kind);

/* Stores a record whose ids are rows, and lengthens its own table if need be. */
void dd_store(dd_task *task, dd_profile *profile, const dd_record *record);

/* Makes a row blank again. */
void dd_clear_row(dd_profile *profile, dd_kind kind, uint32_t row);

/* Gives one row the record of another, which is then blank. The marks go with the record. */
void dd_move_row(dd_profile *profile, dd_kind kind, uint32_t from, uint32_t to);

DD_COLD uint32_t dd_add_shape(dd_task *task, dd_profile *profile, const dd_pd *pd);
DD_COLD uint32_t dd_add_wide_count(dd_task *task, dd_profile *profile, uint64_t count);
DD_COLD void dd_store_high_halves(dd_task *task, dd_profile *profile, uint32_t csd,
                                  dd_counters counters);
void dd_store_ps(dd_task *task, dd_profile *profile, uint32_t row, const dd_ps *ps);

DD_INLINE void dd_store_counters(dd_task *task, dd_profile *p, uint32_t csd, dd_counters counters)
{
    uint32_t used = p->used.counters;
    const size_t room = dd_index32(task, (uint64_t)used + DD_COUNTER_COUNT + 1);
    uint32_t *pool = p->counters = dd_grow(task, p->counters, room, sizeof *pool);
    uint32_t present = 0;
    uint64_t bits = 0;
    p->first_counter[csd] = used;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        bits |= counters.of[i];
        pool[used] = (uint32_t)counters.of[i];
        used += counters.of[i] != 0;
        present |= (uint32_t)(counters.of[i] != 0) << i;
    }
    pool[used] = 0; /* dd_counters_of may read this word. */
    p->present[csd] = (uint8_t)present;
    p->used.counters = used;
    if (!DD_LIKELY(bits <= UINT32_MAX && p->high_halves == NULL)) {
        dd_store_high_halves(task, p, csd, counters);
    }
}

/* Gives a PD room for new coverage counts, and returns where they start. */
DD_INLINE uint32_t dd_make_counts(dd_task *task, dd_profile *p, uint32_t pd, size_t count)
{
    p->first_count[pd] = dd_take_run(task, &p->used.counts, count).first;
    p->counts = dd_grow(task, p->counts, p->used.counts, sizeof *p->counts);
    return p->first_count[pd];
}

DD_INLINE bool dd_has_shape(const dd_profile *p, uint32_t shape, const dd_pd *pd)
{
    const dd_shape *s = &p->shapes[shape];
    if (shape == 0 || s->kinds.count != pd->slot_count || s->point_count != pd->point_count) {
        return false;
    }
    const uint8_t *kinds = p->kinds + s->kinds.first;
    unsigned differences = 0;
    for (size_t i = 0; i < pd->slot_count; i++) {
        differences |= kinds[i] ^ pd->slots[i];
    }
    return differences == 0;
}

DD_INLINE uint32_t dd_shape_for(dd_task *task, dd_profile *p, const dd_pd *pd)
{
    const uint32_t shape = p->latest_shape[pd->ps];
    return DD_LIKELY(dd_has_shape(p, shape, pd)) ? shape : dd_add_shape(task, p, pd);
}

DD_INLINE void dd_store_pd(dd_task *task, dd_profile *p, uint32_t row, const dd_pd *pd)
{
    const uint32_t shape = dd_shape_for(task, p, pd);
    const dd_run run = dd_take_run(task, &p->used.entries, pd->entry_count);
    dd_slot_entry *entries = p->entries =
        dd_grow(task, p->entries, p->used.entries, sizeof *entries);
    for (size_t i = 0; i < run.count; i++) {
        entries[run.first + i] =
            (dd_slot_entry){(uint32_t)pd->entries[i].csd, (uint32_t)pd->entries[i].slot};
    }
    p->pd[row] = (dd_pd_row){(uint32_t)pd->ps, shape, run};
    if (p->has_numbers) {
        const uint32_t first = dd_make_counts(task, p, row, pd->point_count);
        for (size_t i = 0; i < pd->point_count; i++) {
            const uint64_t count = pd->counts[i];
            p->counts[first + i] =
                count < DD_WIDE_COUNT ? (uint32_t)count : dd_add_wide_count(task, p, count);
        }
    }
}

/* Acts as dd_store does where the table is long enough. */
DD_INLINE void dd_store_in_row(dd_task *task, dd_profile *p, dd_kind kind, uint32_t row,
                               const dd_record *record)
{
    if (kind == DD_CSD) {
        p->callee[row] = (uint32_t)record->csd.callee;
        if (p->has_numbers) {
            dd_store_counters(task, p, row, dd_counters_in(&p->header, &record->csd));
        }
    } else if (kind == DD_PD) {
        dd_store_pd(task, p, row, &record->pd);
    } else if (kind == DD_CSS) {
        p->css[row] = record->css;
    } else {
        dd_store_ps(task, p, row, &record->ps);
    }
    p->marks[kind][row] |= DD_DEFINED;
}

DD_INLINE void dd_store_order(dd_task *task, dd_profile *p, dd_ref ref)
{
    const dd_run place = dd_take_run(task, &p->used.order, 1);
    p->order = dd_grow(task, p->order, p->used.order, sizeof *p->order);
    p->order[place.first] = ref;
}

#endif
