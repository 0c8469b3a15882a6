/* A healthy profile as records that point to each other, and edits to its bytes. */
#ifndef FUZZ_GENERATORS_EDITABLE_FILE_H
#define FUZZ_GENERATORS_EDITABLE_FILE_H

#include "harness.h"
#include "reference/model.h"

typedef struct record record;
struct record {
    uint8_t tag;
    uint64_t id;
    size_t start, end;
    const ref_csd *csd; /* Of these four, only the one for its tag is set. */
    const ref_pd *pd;
    const ref_ps *ps;
    const ref_css *css;
    record *parent; /* The PD or PS that lists it; for a PD, the call just before it. */
    size_t slot;    /* In the PD or PS that lists it. */
    record *target; /* A callee; for a PD, its PS. */
};

/* A valid file in the runtime's order. */
typedef struct {
    dd_bytes bytes;
    ref_profile model;
    record *records, *end; /* In file order. */
    record *statics;       /* The first PS. */
    record **by_id[TAG_PD + 1];
    size_t totals; /* The offset of the header's numbers. */
} editable_file;

/* The caller releases its model. */
editable_file make_editable(dd_bytes bytes);

static inline dd_bytes text_of(ref_string s)
{
    return (dd_bytes){s.bytes, s.size};
}

/* The positions of numbers in a record, whose tag is number 0, and in the header's totals. */
enum {
    AT_ID = 1,
    AT_TARGET,
    AT_MASK
};
enum {
    AT_TICKS,
    AT_INSTRUMENT_QUANTA,
    AT_USER_QUANTA,
    AT_CALL_SEQS,
    AT_ROOT
};

/* Replaces the `nth` number from `offset` on. */
void set_number(buffer *file, size_t offset, size_t nth, uint64_t value);
void set_counters(buffer *file, const record *call, const uint64_t *counters);

#endif
