/* How a CSD's port counts (exits, fails, redos and excps) give its number of calls. */
#ifndef DD_DATA_PORTS_H
#define DD_DATA_PORTS_H

#include "data/format.h"

/* A CSD's counters, by dd_counter. */
typedef struct {
    uint64_t of[DD_COUNTER_COUNT];
} dd_counters;

/* The counters of a record, with 0 for any that is out of range. */
static inline dd_counters dd_counters_in(const dd_header *header, const dd_csd *csd)
{
    dd_counters counters;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        counters.of[i] = csd->counters[i] <= dd_most_counter(header) ? csd->counters[i] : 0;
    }
    return counters;
}

/* How the runtime counts a call. Nearly all are counted in the ordinary way. */
typedef enum {
    DD_COUNTED_ORDINARILY,
    DD_COUNTED_AS_CATCH,   /* Only the last redo of each call is counted. */
    DD_COUNTED_AS_CLOSURE, /* A call on a built-in type adds to the ports and not to call_seqs. */
    DD_COUNTED_EITHER_WAY, /* Repair lost the callee's name, which would have told. */
    DD_COUNTED_AS_OPEN,    /* The run ended inside some of the calls (data/open_calls.h). */
} dd_counting;

dd_counting dd_counting_of(const dd_label *callee, uint8_t slot_kind);

/* Calls are not stored. This sum is negative if a port count has wrapped. */
static inline int64_t dd_port_sum(const uint64_t *counters)
{
    return (int64_t)(counters[DD_EXITS] + counters[DD_FAILS] + counters[DD_EXCPS] -
                     counters[DD_REDOS]);
}

/* Whether call_seqs is the port sum modulo 2^32, in counters that one run can have written. */
static inline bool dd_ports_agree_if_wrapped(const uint64_t *counters)
{
    return counters[DD_CALL_SEQS] == (uint32_t)dd_port_sum(counters) &&
           (counters[DD_EXITS] | counters[DD_FAILS] | counters[DD_EXCPS] | counters[DD_REDOS]) <=
               UINT32_MAX;
}

/* Whether the port counts and call_seqs can both be right. */
static inline bool dd_ports_fit(const uint64_t *counters, dd_counting counting)
{
    const int64_t call_seqs = (int64_t)counters[DD_CALL_SEQS];
    return call_seqs == dd_port_sum(counters) || call_seqs == 0 ||
           dd_ports_agree_if_wrapped(counters) ||
           ((counting & DD_COUNTED_AS_CLOSURE) != 0 && call_seqs <= dd_port_sum(counters)) ||
           ((counting & DD_COUNTED_AS_CATCH) != 0 && counters[DD_FAILS] == counters[DD_REDOS] &&
            counters[DD_REDOS] <= counters[DD_CALL_SEQS]) ||
           (counting == DD_COUNTED_AS_OPEN && call_seqs > dd_port_sum(counters));
}

/* Whether the port counts repeat call_seqs, which other bytes seldom do by chance. */
static inline bool dd_confirms_itself(dd_counters counters)
{
    return counters.of[DD_CALL_SEQS] != 0 && dd_ports_fit(counters.of, DD_COUNTED_ORDINARILY);
}

/* Whether the port counts make 2^32 calls or more, and so give the call_seqs that wrapped. */
static inline bool dd_wrap_is_proved(const uint64_t *counters)
{
    return dd_port_sum(counters) > UINT32_MAX && dd_ports_agree_if_wrapped(counters);
}

/* The call_seqs, with a proved wrap undone. */
static inline uint64_t dd_true_call_seqs(const uint64_t *counters)
{
    return dd_wrap_is_proved(counters) ? (uint64_t)dd_port_sum(counters) : counters[DD_CALL_SEQS];
}

/* The number of calls. It is below 1 only if a counter has wrapped or is damaged. */
static inline int64_t dd_calls(const uint64_t *counters, dd_counting counting)
{
    const bool by_call_seqs = dd_ports_fit(counters, counting) &&
                              !dd_ports_fit(counters, counting & DD_COUNTED_AS_CLOSURE);
    return by_call_seqs ? (int64_t)counters[DD_CALL_SEQS] : dd_port_sum(counters);
}

#endif
