#include "deepdata/caveats.h"

#include "base/bytes.h"
#include "base/text.h"
#include "data/label.h"
#include "report/costs.h"

/* Repair calls each such placeholder once. */
static uint32_t ps_named(const dd_profile *p, const char *placeholder)
{
    uint32_t ps = dd_last(p, DD_PS);
    while (ps > 0 && !(dd_is_placeholder(&p->ps[ps].label) &&
                       dd_is_text(p->ps[ps].label.name, placeholder))) {
        ps--;
    }
    return ps;
}

static dd_cost cost_of_placeholder(const dd_profile *p, const char *placeholder)
{
    dd_cost cost = {{0}};
    const uint32_t ps = ps_named(p, placeholder);
    for (uint32_t csd = 1; ps != 0 && csd <= dd_last(p, DD_CSD); csd++) {
        if (p->pd[p->callee[csd]].ps == ps) {
            const dd_counters counters = dd_counters_of(p, csd);
            cost.of[DD_COST_QUANTA] += counters.of[DD_QUANTA];
            cost.of[DD_COST_CALL_SEQS] += counters.of[DD_CALL_SEQS];
        }
    }
    return cost;
}

/* The header has totals of only two metrics, so nothing stands in for lost allocs and words. */
static void find_losses(const dd_profile *p, dd_caveats *caveats)
{
    const uint64_t missing = cost_of_placeholder(p, DD_LOST_CALLS).of[DD_COST_CALL_SEQS];
    const uint64_t quanta = cost_of_placeholder(p, DD_UNACCOUNTED_TIME).of[DD_COST_QUANTA];
    caveats->calls_lost = true;
    caveats->call_seqs_missing = missing;
    caveats->of_survivors[DD_COST_QUANTA] = quanta == 0;
    caveats->of_survivors[DD_COST_CALL_SEQS] =
        missing == 0 || dd_total_may_have_wrapped(&p->header, quanta);
    caveats->of_survivors[DD_COST_ALLOCS] = caveats->of_survivors[DD_COST_WORDS] = true;
}

void dd_find_caveats(const dd_profile *profile, dd_caveats *caveats)
{
    *caveats = (dd_caveats){.wrapped = profile->wrapped, .wrap_remains = profile->wrap_remains};
    if (ps_named(profile, DD_LOST_CALLS) != 0) {
        find_losses(profile, caveats);
    }
}

static void describe_losses(dd_text *text, const dd_caveats *caveats, dd_metric metric)
{
    dd_print(text, "warning[placeholders]: this repaired profile lacks measurements, so any figure "
                   "may be too low");
    if (caveats->call_seqs_missing > 0) {
        dd_print(text, "; lost+found stands in for at least %" PRIu64 " lost call_seqs",
                 caveats->call_seqs_missing);
    }
    const char *lead = "; percentages are only of what survived, for ";
    for (dd_metric each = 0; each < DD_METRIC_COUNT; each++) {
        if (caveats->of_survivors[each] && (metric == each || metric >= DD_METRIC_COUNT)) {
            dd_print(text, "%s%s", lead, dd_metric_name(each));
            lead = ", ";
        }
    }
    dd_print(text, "\n");
}

size_t dd_caveat_text(const dd_caveats *caveats, dd_metric metric, char *buffer, size_t capacity)
{
    dd_text text = dd_text_in(buffer, capacity);
    if (caveats->calls_lost) {
        describe_losses(&text, caveats, metric);
    }
    if (caveats->wrapped) {
        dd_print(&text, "note[counter-wrapped]: %s, and the highest figures may be too low\n",
                 caveats->wrap_remains
                     ? "some counts contradict each other, so they may have wrapped at 2^32"
                     : "the call_seqs wrapped at 2^32, which is undone here; other counters may "
                       "have wrapped unseen");
    }
    return text.length;
}
