#include "data/placeholders.h"

#include "data/goal_path.h"

bool dd_is_placeholder(const dd_label *label)
{
    return dd_is_text(label->module, DD_PLACEHOLDER_MODULE);
}

uint32_t dd_find_placeholder(const dd_profile *profile, const char *name)
{
    uint32_t ps = dd_last(profile, DD_PS);
    while (ps > 0 && !(dd_is_placeholder(&profile->ps[ps].label) &&
                       (name == NULL || dd_is_text(profile->ps[ps].label.name, name)))) {
        ps--;
    }
    return ps;
}

bool dd_has_placeholders(const dd_profile *profile)
{
    return dd_find_placeholder(profile, NULL) != 0;
}

dd_css dd_added_site(void)
{
    return (dd_css){.kind = DD_HIGHER_ORDER, .goal_path = dd_bytes_of(DD_NOWHERE "o0;")};
}

bool dd_has_added_site(const dd_profile *profile, const dd_ps_row *ps)
{
    const dd_css *last = ps->csss.count > 0 ? dd_css_of(profile, ps, ps->csss.count - 1) : NULL;
    return last != NULL && last->kind == dd_added_site().kind &&
           dd_same_bytes(last->goal_path, dd_added_site().goal_path);
}

/* A run near 2^32 may as well have passed it, and a program can make 2^32 calls in five seconds. */
bool dd_total_may_have_wrapped(const dd_header *header, uint64_t lost_quanta)
{
    return header->call_seqs >= 1 << 29 ||
           (lost_quanta > 0 && lost_quanta * DD_TICKS_A_QUANTUM >= 5 * header->ticks_per_second);
}

/* Each call to one of the two placeholders is a loss, and has no cost if its size is unknown. */
dd_losses dd_losses_of(const dd_profile *profile)
{
    const dd_profile *p = profile;
    const uint32_t lost_calls = dd_find_placeholder(p, DD_LOST_CALLS);
    const uint32_t unaccounted_time = dd_find_placeholder(p, DD_UNACCOUNTED_TIME);
    dd_losses losses = {.any = lost_calls != 0, .share_is_known = true, .time_is_known = true};
    for (uint32_t csd = 1; losses.any && csd <= dd_last(p, DD_CSD); csd++) {
        const uint32_t ps = p->pd[p->callee[csd]].ps;
        if (ps == lost_calls) {
            const uint64_t call_seqs = dd_counters_of(p, csd).of[DD_CALL_SEQS];
            losses.call_seqs += call_seqs;
            losses.share_is_known &= call_seqs > 0;
        } else if (ps == unaccounted_time && ps != 0) {
            const uint64_t quanta = dd_counters_of(p, csd).of[DD_QUANTA];
            losses.quanta += quanta;
            losses.time_is_known &= quanta > 0;
        }
    }
    losses.share_is_known &=
        losses.call_seqs > 0 && !dd_total_may_have_wrapped(&p->header, losses.quanta);
    losses.time_is_known &= losses.quanta > 0;
    return losses;
}
