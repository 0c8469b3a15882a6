/* Searching damaged bytes for the place where true records resume. */
#ifndef DD_DATA_PROBE_H
#define DD_DATA_PROBE_H

#include "data/decoder.h"
#include "data/evidence.h"
#include "data/sequence.h"

typedef struct {
    dd_bytes input;
    dd_decoder decoder;
    dd_evidence evidence;
    dd_sequence trial;
    bool ordered;    /* The file is in the runtime's order, so true records follow each other. */
    bool wary;       /* The file is known to be mixed, so a run must prove that it belongs. */
    uint64_t credit; /* Bytes that may yet be decoded in vain. It keeps the search linear. */
} dd_prober;

/* What a search found. */
typedef struct {
    size_t offset;                  /* Where records resume; the limit if nowhere. */
    bool in_step;                   /* Decoding straight on leads exactly there. */
    uint64_t passed[DD_KIND_COUNT]; /* The records on that straight path. */
    uint64_t misnumbered;           /* Those of them with another's id, or a jumbled list. */
    uint64_t unlikely;              /* Those that do not look true. */
    uint64_t first[DD_KIND_COUNT];  /* The first id of each kind from there on; 0 if none. */
    dd_place foreign;               /* Records of another profile that were passed over. */
} dd_resumption;

/* Decodes a record that may be noise. Where it would take more than the credit allows, the fault
 * is DD_GARBLED_BYTES. */
bool dd_peek(dd_prober *prober, size_t offset, dd_record *record);

/* Moves past a record if it is what should come after those that `sequence` has seen. */
static inline bool dd_advance_if_fits(const dd_prober *prober, dd_sequence *sequence,
                                      const dd_record *record)
{
    return prober->ordered ? dd_advance_if_follows(sequence, record)
                           : dd_looks_new(&prober->evidence, record);
}

/* `inside` says that the range seems to lie within one record, so that only a long run will do. */
dd_resumption dd_find_resumption(dd_prober *prober, size_t start, size_t limit, bool inside);

#endif
