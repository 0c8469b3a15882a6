/* The rules that one record, or the header, can break by itself. Each is written once, here.
 * Validation reports the faults, repair mends them, and the search for true records asks for none.
 */
#ifndef DD_DATA_RECORD_RULES_H
#define DD_DATA_RECORD_RULES_H

#include "base/field.h"
#include "base/task.h"
#include "base/text.h"
#include "data/format.h"
#include "data/ports.h"

/* The `nth` field of that name in a record, counting from 0. */
typedef struct {
    dd_field field;
    size_t nth;
} dd_spot;

typedef struct {
    dd_code code;
    dd_spot spot;
    bool has_other; /* The message ends by naming a second field of the record. */
    dd_spot other;
    const char *message;
} dd_record_fault;

/* Collects the faults of records. */
typedef struct {
    dd_task *task;
    const dd_header *header;
    void (*found)(void *context, const dd_record_fault *fault); /* May be NULL. */
    void *context;
    bool any;   /* A fault was found, */
    bool error; /* and one of them is an error. */
} dd_inspector;

/* `other` is NULL unless the message ends by naming a second field. */
DD_COLD DD_PRINTF(5, 6) void dd_note_fault(dd_inspector *j, dd_code code, dd_spot spot,
                                           const dd_spot *other, const char *format, ...);

DD_INLINE void dd_inspect_coverage_count(dd_inspector *j, size_t nth, uint64_t count)
{
    if (count > UINT32_MAX && count > dd_most_coverage(j->header)) {
        dd_note_fault(j, DD_COUNTER_RANGE, (dd_spot){FIELD_COVERAGE_COUNT, nth}, NULL,
                      "coverage count %zu is %" PRIu64
                      "; expected less than 2^32 with 4-byte words",
                      nth, count);
    }
}

/* The rules on a PD are inline, because the reading loop applies them to each. It may leave
 * `counts` NULL if all are below 2^28. */
DD_INLINE void dd_inspect_pd(dd_inspector *j, const dd_pd *pd)
{
    for (size_t i = 0; pd->counts != NULL && i < pd->point_count; i++) {
        dd_inspect_coverage_count(j, i, pd->counts[i]);
    }
}

void dd_inspect_header(dd_inspector *inspector);

/* `counting` matters only to a CSD. Padded numbers are left to the caller. */
void dd_inspect_record(dd_inspector *inspector, const dd_record *record, dd_counting counting);

/* Whether a record has no error. A CSD is given the benefit of the doubt on how it was counted. */
bool dd_is_sound(dd_task *task, const dd_header *header, const dd_record *record);

/* The faults of a CSD, as bits. */
enum {
    DD_CSD_BAD_MASK = 1,
    DD_CSD_ZERO_COUNTER = 2,
    DD_CSD_OUT_OF_RANGE = 4,
    DD_CSD_PORTS_MISFIT = 8,
    DD_CSD_TOO_FEW_CALLS = 16,
    DD_CSD_TOO_FEW_WORDS = 32,
    DD_CSD_NO_ALLOCS = 64,
    DD_CSD_CALL_SEQS_WRAPPED = 128,
};

/* The faults of a CSD that can show although none of its numbers is unusual (see dd_cursor). */
DD_INLINE unsigned dd_usual_csd_faults(const dd_csd *csd, dd_counting counting)
{
    const uint64_t *c = csd->counters;
    return ((csd->mask & ~(uint64_t)DD_KNOWN_MASK) != 0 ? DD_CSD_BAD_MASK : 0U) |
           (!dd_ports_fit(c, counting) ? DD_CSD_PORTS_MISFIT : 0U) |
           (dd_calls(c, counting) < 1 ? DD_CSD_TOO_FEW_CALLS : 0U) |
           (c[DD_WORDS] < c[DD_ALLOCS] ? DD_CSD_TOO_FEW_WORDS : 0U) |
           (((c[DD_ALLOCS] == 0) & (c[DD_WORDS] != 0)) != 0 ? DD_CSD_NO_ALLOCS : 0U);
}

unsigned dd_csd_faults(const dd_header *header, const dd_csd *csd, dd_counting counting);

/* Whether a record has a padded number, or any fault if it is counted in the ordinary way. */
bool dd_has_faults(dd_task *task, const dd_header *header, const dd_record *record);

/* A shortcut for the reading loop: whether a record with no unusual number surely has no fault. */
DD_INLINE bool dd_is_plainly_faultless(const dd_header *header, dd_kind kind,
                                       const dd_record *record)
{
    if (kind == DD_PD) {
        dd_inspector inspector = {.header = header};
        dd_inspect_pd(&inspector, &record->pd);
        return !inspector.any;
    }
    return kind == DD_CSD && dd_usual_csd_faults(&record->csd, DD_COUNTED_ORDINARILY) == 0;
}

/* Where a counter stands in its CSD. One that is not written is blamed on the mask. */
dd_spot dd_spot_of(const dd_csd *csd, dd_counter counter);

#endif
