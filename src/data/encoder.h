/* The inverse of the decoder. Numbers are as short as they can be. */
#ifndef DD_DATA_ENCODER_H
#define DD_DATA_ENCODER_H

#include "base/output.h"
#include "data/format.h"

void dd_append_header(dd_output *out, const dd_header *header);
void dd_append_record(dd_output *out, const dd_header *header, const dd_record *record);

/* The rest are parts of dd_append_record, inline for the loops that write a whole profile. */

/* Writes the tag and the id, with room after them for `numbers` more numbers. */
static inline uint8_t *dd_begin_record(dd_output *out, dd_kind kind, uint64_t id, size_t numbers)
{
    uint8_t *at = dd_reserve(out, (numbers + 2) * DD_LONGEST_NUMBER);
    *at = (uint8_t)kind;
    return dd_put_number(at + 1, id);
}

/* Writes a CSD up to its mask, with room after it for the numbers that the mask announces. */
static inline uint8_t *dd_begin_csd(dd_output *out, uint64_t id, uint64_t callee, uint64_t mask)
{
    uint8_t *at = dd_begin_record(out, DD_CSD, id, 3 + DD_COUNTER_COUNT);
    return dd_put_number(dd_put_number(at, callee), mask);
}

/* A slot's first number is 0 if it is empty, whatever its kind. */
static inline uint8_t *dd_put_slots(uint8_t *at, const dd_pd *pd)
{
    static const dd_entry none = {0, SIZE_MAX};
    const dd_entry *entries = pd->entries;
    const size_t count = pd->entry_count;
    size_t next = 0;
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        const uint8_t kind = pd->slots[slot];
        const dd_entry *entry = next < count ? &entries[next] : &none;
        const bool used = entry->slot == slot;
        *at = kind;
        at = dd_put_number(at + 1, entry->csd * used);
        next += used;
        if (kind * used != DD_NORMAL) {
            for (; next < count && entries[next].slot == slot; next++) {
                at = dd_put_number(at, entries[next].csd);
            }
            *at++ = 0;
        }
    }
    return at;
}

static inline void dd_append_pd(dd_output *out, dd_coverage coverage, uint64_t id, const dd_pd *pd)
{
    uint8_t *at =
        dd_begin_record(out, DD_PD, id, 3 + pd->point_count + 2 * pd->slot_count + pd->entry_count);
    at = dd_put_number(at, pd->ps);
    at = dd_put_number(at, pd->slot_count);
    if (coverage == DD_COVERAGE_BY_PD) {
        at = dd_put_number(at, pd->point_count);
        for (size_t i = 0; i < pd->point_count; i++) {
            at = dd_put_number(at, pd->counts[i]);
        }
    }
    dd_commit(out, dd_put_slots(at, pd));
}

#endif
