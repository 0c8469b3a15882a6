#include "data/open_calls.h"

#include "data/cliques.h"

/* A catch that was redone has ports that say nothing of its calls. */
void dd_note_if_open(dd_open_calls *open, const dd_event *call, const dd_counters *counters,
                     dd_counting counting)
{
    const bool fits = dd_ports_fit(counters->of, counting);
    const int64_t left = dd_port_sum(counters->of);
    const bool is_open = left >= 0 && (uint64_t)left < counters->of[DD_CALL_SEQS] &&
                         !(fits && counters->of[DD_REDOS] > 0);
    open->any_misfit |= !fits;
    open->any_excess |= !fits && !is_open;
    if (!is_open || open->any_excess) {
        return;
    }
    open->csds = dd_grow(open->task, open->csds, (size_t)open->csd_count + 1, sizeof *open->csds);
    open->csds[open->csd_count++] =
        (dd_open_csd){*call, counters->of[DD_CALL_SEQS] - (uint64_t)left};
    open->calls += counters->of[DD_CALL_SEQS] - (uint64_t)left;
    open->highest_pd = (uint32_t)dd_max(open->highest_pd, dd_max(call->caller, call->callee));
}

typedef struct {
    uint64_t entered;
    uint64_t left;
    uint32_t first_csd; /* Among the open ones that leave it, counting from 1. */
} visits;

/* Follows the open calls from the root. Returns how many it passed. */
static uint64_t pass_calls(const dd_open_calls *open, visits *of_pd)
{
    uint32_t *next_csd = dd_alloc(open->task, (size_t)open->csd_count + 1, sizeof *next_csd);
    for (uint32_t i = 1; i <= open->csd_count; i++) {
        next_csd[i] = of_pd[open->csds[i - 1].call.caller].first_csd;
        of_pd[open->csds[i - 1].call.caller].first_csd = i;
    }
    dd_rows reached = {0};
    uint64_t passed = 0;
    of_pd[open->root].entered = open->is_sum ? open->calls : 1;
    dd_push_row(open->task, &reached, open->root);
    for (uint32_t nth = 0; nth < reached.count; nth++) {
        for (uint32_t i = of_pd[reached.items[nth]].first_csd; i != 0; i = next_csd[i]) {
            const dd_open_csd *csd = &open->csds[i - 1];
            if (of_pd[csd->call.callee].entered == 0) {
                dd_push_row(open->task, &reached, csd->call.callee);
            }
            of_pd[csd->call.callee].entered += csd->count;
            of_pd[csd->call.caller].left += csd->count;
            passed += csd->count;
        }
    }
    dd_free(reached.items);
    dd_free(next_csd);
    return passed;
}

static bool is_one_chain(dd_open_calls *open)
{
    visits *of_pd = dd_alloc(open->task, dd_max(open->highest_pd, open->root) + 1, sizeof *of_pd);
    bool is_chain = pass_calls(open, of_pd) == open->calls;
    for (uint32_t i = 0; i < open->csd_count; i++) {
        const dd_event *call = &open->csds[i].call;
        is_chain &= of_pd[call->caller].left <= of_pd[call->caller].entered;
        open->last = of_pd[call->callee].left < of_pd[call->callee].entered ? *call : open->last;
    }
    dd_free(of_pd);
    return is_chain;
}

bool dd_find_open_chain(dd_open_calls *open)
{
    const bool found = open->any_misfit && !open->any_excess && is_one_chain(open);
    dd_free(open->csds);
    open->csds = NULL;
    return found;
}
