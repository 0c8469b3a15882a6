#include "data/open_calls.h"

#include "data/cliques.h"

/* A catch that was redone has ports that say nothing of its calls. */
void dd_note_if_open(dd_open_calls *open, uint32_t csd, const dd_counters *counters,
                     dd_counting counting)
{
    const bool fits = dd_ports_fit(counters->of, counting);
    const int64_t left = dd_port_sum(counters->of);
    const bool is_open =
        left >= 0 && left < counters->of[DD_CALL_SEQS] && !(fits && counters->of[DD_REDOS] > 0);
    open->any_misfit |= !fits;
    open->any_excess |= !fits && !is_open;
    if (!is_open || open->any_excess) {
        return;
    }
    if (open->of_csd == NULL) {
        open->of_csd =
            dd_alloc(open->task, (size_t)dd_last(open->profile, DD_CSD) + 1, sizeof *open->of_csd);
    }
    open->of_csd[csd] = counters->of[DD_CALL_SEQS] - (uint32_t)left;
    open->calls += open->of_csd[csd];
}

typedef struct {
    uint64_t entered;
    uint64_t left;
} visits;

static bool is_one_chain(dd_open_calls *open)
{
    const dd_profile *p = open->profile;
    visits *of_pd = dd_alloc(open->task, (size_t)dd_last(p, DD_PD) + 1, sizeof *of_pd);
    dd_rows reached = {0};
    uint64_t passed = 0;
    of_pd[dd_root(p)].entered = 1;
    dd_push_row(open->task, &reached, dd_root(p));
    for (uint32_t next = 0; next < reached.count; next++) {
        const uint32_t pd = reached.items[next];
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            const uint32_t calls = open->of_csd[p->entries[i].csd];
            if (calls > 0 && of_pd[dd_callee_at(p, i)].entered == 0) {
                dd_push_row(open->task, &reached, dd_callee_at(p, i));
            }
            of_pd[dd_callee_at(p, i)].entered += calls;
            of_pd[pd].left += calls;
            passed += calls;
        }
    }
    bool is_chain = passed == open->calls;
    for (uint32_t i = 0; i < reached.count; i++) {
        const visits v = of_pd[reached.items[i]];
        is_chain &= v.left <= v.entered;
        open->last_pd = v.left < v.entered ? reached.items[i] : open->last_pd;
    }
    dd_free(reached.items);
    dd_free(of_pd);
    return is_chain;
}

bool dd_find_open_chain(dd_open_calls *open)
{
    const bool found = open->any_misfit && !open->any_excess && is_one_chain(open);
    dd_free(open->of_csd);
    open->of_csd = NULL;
    return found;
}
