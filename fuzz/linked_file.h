/* A healthy profile as records that point to each other, and edits to its bytes. */
#ifndef FUZZ_LINKED_FILE_H
#define FUZZ_LINKED_FILE_H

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
    bool lost;      /* The injury took it; for a CSD, its counts at least. */
    bool at_edge;   /* It adjoins the injury, so repair may give up its name or its callee's. */
};

/* A valid file in the runtime's order. */
typedef struct {
    dd_bytes bytes;
    ref_profile model;
    record *records, *end; /* In file order. */
    record *statics;       /* The first PS. */
    record **by_id[TAG_PD + 1];
    size_t flags, sizes, totals; /* Offsets in the header. */
} linked_file;

/* The caller releases its model. */
linked_file link_file(dd_bytes bytes);

/* A small generated profile, which the number decides. Repair renumbers records, so each call has
 * counters that no other has, nor a link. */
buffer numbered_profile(uint32_t number, dd_recipe *recipe);

/* The call of `file` that has the same counters, or NULL. */
const record *call_like(const linked_file *file, const record *call);
/* Either may be NULL. */
bool same_call(const record *a, const record *b);
/* The nearest call above a record that is neither lost nor a link, or NULL. */
const record *call_above(const record *r);
bool is_link(const record *call);
bool same_procedure(const record *a, const record *b);
bool is_placeholder(const record *ps);

static inline dd_bytes text_of(ref_string s)
{
    return (dd_bytes){s.bytes, s.size};
}

static inline bool same_text(ref_string a, ref_string b)
{
    return dd_same_bytes(text_of(a), text_of(b));
}

/* The positions of numbers in a record, whose tag is number 0, and in the header's totals. */
enum {
    AT_ID = 1,
    AT_TARGET,
    AT_MASK,
    AT_SLOT_COUNT = AT_MASK,
    AT_CSS_CALLEE = AT_MASK
};
enum {
    AT_TICKS,
    AT_INSTRUMENT_QUANTA,
    AT_USER_QUANTA,
    AT_CALL_SEQS,
    AT_ROOT
};

void splice(buffer *file, size_t start, size_t end, dd_bytes bytes);
/* Splices in bytes that start no record, and end no number. */
void put_garbage(buffer *file, size_t start, size_t end, size_t size);
size_t skip_numbers(dd_bytes file, size_t offset, size_t count);
/* Replaces the `nth` number from `offset` on. */
void set_number(buffer *file, size_t offset, size_t nth, uint64_t value);
void set_counters(buffer *file, const record *call, const uint64_t *counters);

#endif
