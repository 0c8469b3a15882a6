#include "deepdata/caveats.h"

#include "base/text.h"
#include "data/placeholders.h"

/* The header has totals of only two metrics, so nothing stands in for lost allocs and words. */
void dd_find_caveats(const dd_profile *profile, dd_caveats *caveats)
{
    const dd_losses losses = dd_losses_of(profile);
    *caveats = (dd_caveats){.calls_lost = losses.any,
                            .call_seqs_missing = losses.call_seqs,
                            .wrapped = profile->wrapped,
                            .wrap_remains = profile->wrap_remains,
                            .ended_early = profile->has_open_calls};
    caveats->of_survivors[DD_COST_QUANTA] = losses.any && !losses.time_is_known;
    caveats->of_survivors[DD_COST_CALL_SEQS] = losses.any && !losses.share_is_known;
    caveats->of_survivors[DD_COST_ALLOCS] = caveats->of_survivors[DD_COST_WORDS] = losses.any;
}

static void describe_losses(dd_text *text, const dd_caveats *caveats, dd_metric metric)
{
    dd_print(text, "warning[placeholders]: this repaired profile lacks measurements, so any figure "
                   "may be too low, or after damage too high");
    if (caveats->call_seqs_missing > 0) {
        dd_print(text,
                 "; by the header's word, lost+found stands in for %" PRIu64 " lost call_seqs",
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
                     ? "some counts contradict each other, so they are damaged or wrapped at 2^32"
                     : "the call_seqs wrapped at 2^32, which is undone here; other counters may "
                       "have wrapped unseen");
    }
    if (caveats->ended_early) {
        dd_print(&text, "note[open-calls]: the run ended inside calls, perhaps early\n");
    }
    return text.length;
}
