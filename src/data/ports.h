/* How a CSD's port counts (exits, fails, redos and excps) give its number of calls. */
#ifndef DD_DATA_PORTS_H
#define DD_DATA_PORTS_H

#include "deepdata/records.h"

/* A CSD's counters, by dd_counter. */
typedef struct {
    uint32_t of[DD_COUNTER_COUNT];
} dd_counters;

/* The counters of a record, with 0 for any that is out of range. */
static inline dd_counters dd_narrowed(const dd_csd *csd)
{
    dd_counters narrow;
#pragma GCC unroll 8
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        narrow.of[i] = csd->counters[i] <= UINT32_MAX ? (uint32_t)csd->counters[i] : 0;
    }
    return narrow;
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
static inline int64_t dd_port_sum(const uint32_t *counters)
{
    return (int64_t)counters[DD_EXITS] + counters[DD_FAILS] + counters[DD_EXCPS] -
           counters[DD_REDOS];
}

/* Whether the port counts and call_seqs can both be right. */
static inline bool dd_ports_fit(const uint32_t *counters, dd_counting counting)
{
    const uint32_t call_seqs = counters[DD_CALL_SEQS];
    return call_seqs == 0 || call_seqs == (uint32_t)dd_port_sum(counters) ||
           ((counting & DD_COUNTED_AS_CLOSURE) != 0 && call_seqs <= dd_port_sum(counters)) ||
           ((counting & DD_COUNTED_AS_CATCH) != 0 && counters[DD_FAILS] == counters[DD_REDOS] &&
            counters[DD_REDOS] <= call_seqs) ||
           (counting == DD_COUNTED_AS_OPEN && call_seqs > dd_port_sum(counters));
}

/* Whether the port counts repeat call_seqs, which other bytes seldom do by chance. */
static inline bool dd_confirms_itself(dd_counters counters)
{
    return counters.of[DD_CALL_SEQS] != 0 && dd_ports_fit(counters.of, DD_COUNTED_ORDINARILY);
}

/* Whether the port counts make 2^32 calls or more, and so give the call_seqs that wrapped. */
static inline bool dd_wrap_is_proved(const uint32_t *counters)
{
    return dd_port_sum(counters) > UINT32_MAX &&
           counters[DD_CALL_SEQS] == (uint32_t)dd_port_sum(counters);
}

/* The number of calls. It is below 1 only if a counter has wrapped or is damaged. */
static inline int64_t dd_calls(const uint32_t *counters, dd_counting counting)
{
    const bool by_call_seqs = dd_ports_fit(counters, counting) &&
                              !dd_ports_fit(counters, counting & DD_COUNTED_AS_CLOSURE);
    return by_call_seqs ? counters[DD_CALL_SEQS] : dd_port_sum(counters);
}

#endif
