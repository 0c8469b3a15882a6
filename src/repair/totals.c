/* Makes the counters agree with each other and with the header. */
#include "repair/wreck.h"

enum {
    LONG_RUN = 1 << 24 /* In call_seqs. */
};

static uint64_t sum_of(const dd_profile *p, dd_counter counter)
{
    uint64_t sum = 0;
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        sum += p->edges[id].counters[counter];
    }
    return sum;
}

/* Two different CSDs with one id are two calls, unless the header's sum is right without the
 * second. */
void dd_settle_second_edges(dd_wreck *w)
{
    dd_profile *p = w->profile;
    uint64_t second = 0;
    w->caller = dd_alloc(w->task, (size_t)dd_last(p, DD_CSD) + 1, sizeof *w->caller);
    for (size_t i = 0; i < w->second_edge_count; i++) {
        second += p->edges[w->second_edges[i]].counters[DD_CALL_SEQS];
    }
    const bool drop =
        second > 0 && (uint32_t)(sum_of(p, DD_CALL_SEQS) - second) == p->header.call_seqs;
    for (size_t i = 0; i < w->second_edge_count; i++) {
        const uint32_t id = w->second_edges[i];
        dd_note_fix(w->journal, drop ? FIX_SECOND_CSD : FIX_SECOND_ID, dd_origin(w, DD_CSD, id));
        if (drop) {
            memset(p->edges[id].counters, 0, sizeof p->edges[id].counters);
            w->caller[id] = DD_DROPPED;
            w->origins[DD_CSD].count--;
        }
    }
}

/* By edge: whether its port counts and call_seqs contradict each other. */
static bool *find_mismatches(const dd_wreck *w)
{
    const dd_profile *p = w->profile;
    bool *mismatched = dd_alloc(w->task, (size_t)dd_last(p, DD_CSD) + 1, sizeof *mismatched);
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        mismatched[id] =
            !dd_ports_fit(p->edges[id].counters, DD_COUNTED_ORDINARILY) &&
            !dd_ports_fit(p->edges[id].counters,
                          dd_counting_of(&dd_proc_of(p, p->edges[id].callee)->label,
                                         w->caller[id] == 0 ? DD_HIGHER_ORDER : DD_NORMAL));
    }
    for (uint32_t id = 1; id <= dd_last(p, DD_PD); id++) {
        for (uint32_t i = p->nodes[id].calls.first; i < dd_run_end(p->nodes[id].calls); i++) {
            const dd_edge *edge = dd_edge_of(p, i);
            const uint8_t kind = dd_site_of(p, dd_proc_of(p, id), p->calls[i].slot)->kind;
            bool *flag = &mismatched[p->calls[i].edge];
            *flag =
                *flag && !dd_ports_fit(edge->counters,
                                       dd_counting_of(&dd_proc_of(p, edge->callee)->label, kind));
        }
    }
    return mismatched;
}

/* The port that all calls left by, or NULL. */
static uint32_t *only_port(uint32_t *counters)
{
    if (counters[DD_REDOS] != 0 || counters[DD_EXCPS] != 0 ||
        (counters[DD_EXITS] == 0) == (counters[DD_FAILS] == 0)) {
        return NULL;
    }
    return &counters[counters[DD_EXITS] != 0 ? DD_EXITS : DD_FAILS];
}

static void mend_calls(dd_wreck *w)
{
    dd_profile *p = w->profile;
    uint32_t as_stated = 0;
    uint32_t by_ports = 0;
    const bool *mismatched = find_mismatches(w);
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        const uint32_t *counters = p->edges[id].counters;
        as_stated += counters[DD_CALL_SEQS];
        by_ports += mismatched[id] ? (uint32_t)dd_port_sum(counters) : counters[DD_CALL_SEQS];
    }
    for (uint32_t id = 1; id <= dd_last(p, DD_CSD); id++) {
        uint32_t *counters = p->edges[id].counters;
        if (!mismatched[id]) {
            continue;
        }
        dd_fix fix = FIX_UNSURE_CALL_SEQS;
        if (as_stated == p->header.call_seqs && only_port(counters) != NULL) {
            *only_port(counters) = counters[DD_CALL_SEQS];
            fix = FIX_PORTS;
        } else if (as_stated != by_ports && by_ports == p->header.call_seqs) {
            counters[DD_CALL_SEQS] = (uint32_t)dd_port_sum(counters);
            fix = FIX_CALL_SEQS;
        } else {
            counters[DD_CALL_SEQS] = 0;
            w->measurements_lost = true;
        }
        dd_note_fix(w->journal, fix, dd_origin(w, DD_CSD, id));
    }
}

/* Modulo 2^32, more call_seqs than the header has look like a vast loss from a run that wrapped.
 * That is believed only of a long run which has lost measurements, away from the header. */
static bool could_have_wrapped(const dd_wreck *w, uint64_t kept)
{
    const dd_gaps gaps = w->remains->gaps;
    return w->measurements_lost && kept >= LONG_RUN &&
           (gaps.count == 0 || gaps.items->start > w->remains->header.size);
}

static void mend_call_seqs(dd_wreck *w)
{
    dd_profile *p = w->profile;
    const size_t offset = dd_totals_offset(&p->header);
    const uint64_t kept = sum_of(p, DD_CALL_SEQS);
    uint32_t missing = (uint32_t)(p->header.call_seqs - kept);
    const bool excess =
        kept > p->header.call_seqs && missing > INT32_MAX && !could_have_wrapped(w, kept);
    if (excess || w->remains->header.call_seqs > UINT32_MAX) {
        p->header.call_seqs = (uint32_t)kept;
        missing = 0;
        dd_note_fix(w->journal, FIX_TOTAL_CALL_SEQS, offset);
    }
    w->journal->report.call_seqs_kept = kept;
    w->journal->report.call_seqs_total = kept + missing;
    if (missing > 0) {
        const uint32_t node =
            dd_new_proc_and_node(w, dd_placeholder_label(w, "placeholder_for_lost_calls"), false);
        const uint32_t edge = dd_new_id(w, DD_CSD);
        p->edges[edge] = (dd_edge){node, {[DD_EXITS] = missing, [DD_CALL_SEQS] = missing}};
        dd_push_id(w->task, &w->orphans, &w->orphan_count, edge);
        dd_note_fix(w->journal, FIX_MISSING_CALL_SEQS, offset);
    }
}

/* Drops each count of quanta that is above `most`, or that would take the sum to 2^32. */
static void drop_quanta(dd_wreck *w, uint64_t most)
{
    uint32_t sum = 0;
    for (uint32_t id = 1; id <= dd_last(w->profile, DD_CSD); id++) {
        uint32_t *quanta = &w->profile->edges[id].counters[DD_QUANTA];
        if (*quanta > most || *quanta > UINT32_MAX - sum) {
            *quanta = 0;
            dd_note_fix(w->journal, FIX_RANGE, dd_origin(w, DD_CSD, id));
        }
        sum += *quanta;
    }
}

/* Either side may be the damaged one, so the header gives way unless it cannot hold the sum. */
static void mend_quanta(dd_wreck *w)
{
    dd_profile *p = w->profile;
    uint64_t sum = sum_of(p, DD_QUANTA);
    if (sum > UINT32_MAX) {
        drop_quanta(w, p->header.user_quanta);
        sum = sum_of(p, DD_QUANTA);
    }
    if (sum > p->header.user_quanta) {
        p->header.user_quanta = sum;
        dd_note_fix(w->journal, FIX_TOTAL_QUANTA, dd_totals_offset(&p->header));
    }
}

void dd_mend_totals(dd_wreck *w)
{
    mend_calls(w);
    mend_call_seqs(w);
    mend_quanta(w);
}
