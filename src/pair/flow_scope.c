/* One pass over all calls adds up those that enter each context, and finds the contexts that may
 * break the rules of flow in a healthy run. */
#include "base/bytes.h"
#include "data/placeholders.h"
#include "pair/flow.h"

enum {
    SHARED = 1,
    TAIL_RECURSIVE = 2,
    OPEN = 4, /* The run ended inside it, part of the way through its body. */
};

typedef struct {
    dd_task *task;
    const dd_profile *profile;
    dd_flow_scope scope;
    uint32_t *shared; /* The PDs that are SHARED. */
    uint32_t shared_count;
    bool has_exceptions;
} survey;

bool dd_may_share_contexts(const dd_label *label)
{
    return label->kind == DD_COMPILER_MADE ||
           dd_counting_of(label, DD_HIGHER_ORDER) == DD_COUNTED_AS_CLOSURE;
}

static void add_shared(survey *s, uint32_t pd)
{
    if ((s->scope.skips[pd] & SHARED) == 0) {
        s->scope.skips[pd] |= SHARED;
        s->shared = dd_grow(s->task, s->shared, (size_t)s->shared_count + 1, sizeof *s->shared);
        s->shared[s->shared_count++] = pd;
    }
}

/* The calls that those bodies make share contexts too. */
static void add_all_below_shared(survey *s)
{
    for (uint32_t next = 0; next < s->shared_count; next++) {
        const dd_run entries = s->profile->pd[s->shared[next]].entries;
        for (uint32_t i = entries.first; i < dd_run_end(entries); i++) {
            add_shared(s, dd_callee_at(s->profile, i));
        }
    }
}

/* Deep tail recursion does not count each call. Only a module without coverage can have it. */
static void look_for_exemptions(survey *s, uint32_t pd, uint32_t entry, const dd_counters *counters)
{
    const dd_profile *p = s->profile;
    const uint32_t callee = dd_callee_at(p, entry);
    const uint8_t kind = dd_slot_kind(p, pd, p->entries[entry].slot);
    if (kind == DD_HIGHER_ORDER && dd_may_share_contexts(&dd_ps_of(p, callee)->label)) {
        add_shared(s, callee);
    } else if (counters->of[DD_CALL_SEQS] == 0 && kind == DD_NORMAL && callee == pd &&
               dd_ps_of(p, pd)->points.count == 0) {
        s->scope.skips[pd] |= TAIL_RECURSIVE;
    }
    if (p->has_open_calls && (int64_t)counters->of[DD_CALL_SEQS] > dd_port_sum(counters->of)) {
        s->scope.skips[callee] |= OPEN;
    }
    s->has_exceptions |= counters->of[DD_EXCPS] != 0;
}

static void add_up_entering(survey *s)
{
    const dd_profile *p = s->profile;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        dd_tick(s->task, "adding up calls", pd, dd_last(p, DD_PD));
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            const dd_counters counters = dd_counters_at(p, i);
            const dd_flow_group call = dd_group_of(p, pd, i, &counters);
            dd_add_group(&s->scope.entering[dd_callee_at(p, i)], &call);
            look_for_exemptions(s, pd, i, &counters);
        }
    }
    add_all_below_shared(s);
}

static bool ran_threads(const dd_profile *p)
{
    bool ran = false;
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        const dd_label *label = &p->ps[ps].label;
        ran |= p->latest_shape[ps] != 0 && dd_is_text(label->module, "thread") &&
               dd_has_prefix(label->name, "spawn");
    }
    return ran;
}

dd_flow_scope dd_find_flow_scope(dd_task *task, const dd_profile *profile)
{
    const size_t pds = (size_t)dd_last(profile, DD_PD) + 1;
    survey s = {.task = task, .profile = profile};
    s.scope.entering = dd_alloc(task, pds, sizeof *s.scope.entering);
    s.scope.skips = dd_alloc(task, pds, sizeof *s.scope.skips);
    add_up_entering(&s);
    s.scope.has_shared = s.shared_count > 0;
    s.scope.exemption = dd_has_placeholders(profile) ? "the profile was repaired"
                        : s.has_exceptions           ? "the run had exceptions"
                        : ran_threads(profile)       ? "the run had threads"
                                                     : NULL;
    return s.scope;
}
