/* Makes the counters agree with each other and with the header, and keeps what was lost visible. */
#include "base/bytes.h"
#include "data/label.h"
#include "data/open_calls.h"
#include "data/placeholders.h"
#include "repair/salvage.h"

typedef struct {
    uint64_t call_seqs;
    uint64_t quanta;
    uint32_t most_quanta;  /* The CSD that has most. */
    dd_rows misfits;       /* The CSDs whose port counts contradict their call_seqs. */
    bool misfits_are_open; /* They are one chain of calls that the run ended in. */
    dd_rows loose; /* The calls to a catch with more call_seqs than their ports account for. */
    uint64_t
        surplus; /* What the sum of call_seqs would gain if the misfits' port counts were right. */
} sums;

/* The rules excuse any call to a placeholder that could be to a catch. Damage can look like that
 * too, so it is believed only of a callee with a catch's one call site, or with its typical counts.
 */
static dd_counting counting_at(const dd_profile *p, uint32_t pd, uint32_t entry,
                               const dd_counters *counters)
{
    const dd_ps_row *callee = dd_ps_of(p, dd_callee_at(p, entry));
    dd_counting counting =
        dd_counting_of(&callee->label, dd_css_at(p, pd, p->entries[entry].slot)->kind);
    const bool has_catch_shape =
        callee->csss.count == 1 && dd_css_of(p, callee, 0)->kind == DD_HIGHER_ORDER;
    if (dd_is_placeholder(&callee->label) && !has_catch_shape && counters->of[DD_REDOS] == 0) {
        counting &= DD_COUNTED_AS_CLOSURE;
    }
    return counting;
}

static bool ports_fit(const dd_profile *p, uint32_t pd, uint32_t entry, const dd_counters *counters)
{
    return dd_ports_fit(counters->of, counting_at(p, pd, entry, counters));
}

/* The call_seqs that the port counts call for. */
static uint64_t call_seqs_due(const dd_header *header, const uint64_t *counters)
{
    return (uint64_t)dd_port_sum(counters) & dd_most_counter(header);
}

static sums add_up(dd_salvage *s)
{
    const dd_profile *p = s->profile;
    sums sum = {0};
    dd_open_calls open = dd_begin_open_calls(s->task, p);
    uint64_t most = 0;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            const dd_counters c = dd_counters_at(p, i);
            sum.call_seqs += c.of[DD_CALL_SEQS];
            sum.quanta += c.of[DD_QUANTA];
            sum.most_quanta = c.of[DD_QUANTA] > most ? p->entries[i].csd : sum.most_quanta;
            most = c.of[DD_QUANTA] > most ? c.of[DD_QUANTA] : most;
            if (DD_LIKELY(dd_ports_fit(c.of, DD_COUNTED_ORDINARILY))) {
                continue;
            }
            dd_note_if_open(&open, &(dd_event){.caller = pd, .callee = dd_callee_at(p, i)}, &c,
                            counting_at(p, pd, i, &c));
            if (!ports_fit(p, pd, i, &c)) {
                dd_push_row(s->task, &sum.misfits, p->entries[i].csd);
                sum.surplus += call_seqs_due(&p->header, c.of) - c.of[DD_CALL_SEQS];
            } else if (!dd_ports_fit(c.of, DD_COUNTED_AS_CLOSURE) &&
                       c.of[DD_CALL_SEQS] - c.of[DD_FAILS] != c.of[DD_EXCPS]) {
                dd_push_row(s->task, &sum.loose, p->entries[i].csd);
            }
        }
    }
    sum.misfits_are_open = dd_find_open_chain(&open);
    return sum;
}

/* Damage to more than one byte of call_seqs may have reached the counters beside it, which no rule
 * checks. */
static bool damage_stays_in_call_seqs(const uint64_t *c, uint64_t right)
{
    uint8_t found[DD_LONGEST_NUMBER];
    uint8_t due[DD_LONGEST_NUMBER];
    const ptrdiff_t size = dd_put_number(found, c[DD_CALL_SEQS]) - found;
    size_t changed = dd_put_number(due, right) - due == size ? 0 : 2;
    for (ptrdiff_t i = 0; changed < 2 && i < size; i++) {
        changed += found[i] != due[i];
    }
    return changed < 2 || (c[DD_QUANTA] | c[DD_ALLOCS] | c[DD_WORDS]) == 0;
}

/* The header's sum can show which side of a contradiction is wrong. If not, no count is believed.
 */
static dd_fix mend_counters(const dd_header *header, dd_counters *counters,
                            bool call_seqs_are_right, bool ports_are_right)
{
    uint64_t *c = counters->of;
    const uint64_t due = call_seqs_due(header, c);
    const bool has_one_port =
        c[DD_REDOS] == 0 && c[DD_EXCPS] == 0 && (c[DD_EXITS] == 0) != (c[DD_FAILS] == 0);
    if (call_seqs_are_right && has_one_port) {
        c[c[DD_EXITS] != 0 ? DD_EXITS : DD_FAILS] = c[DD_CALL_SEQS];
        return FIX_PORTS;
    }
    if (ports_are_right && !call_seqs_are_right && damage_stays_in_call_seqs(c, due) &&
        (!dd_is_sum(header) || (int64_t)due == dd_port_sum(c))) {
        c[DD_CALL_SEQS] = due;
        return FIX_CALL_SEQS;
    }
    *counters = DD_LINK_COUNTERS;
    return FIX_UNSURE_COUNTERS;
}

/* No port count pins a catch's call_seqs, so where the sum is too high, the only loose one is
 * blamed. */
static void mend_misfits(dd_salvage *s, sums *sum)
{
    const dd_header *header = &s->profile->header;
    const bool has_total = !s->reading->totals_lost && !s->calls_lost;
    const bool call_seqs_are_right = has_total && dd_total_fits(header, sum->call_seqs);
    const bool ports_are_right = has_total && dd_total_fits(header, sum->call_seqs + sum->surplus);
    const bool is_too_high = !s->reading->totals_lost && sum->call_seqs > header->call_seqs &&
                             sum->call_seqs >> 32 == header->call_seqs >> 32;
    if (sum->misfits_are_open && !is_too_high && (call_seqs_are_right || s->calls_lost)) {
        return;
    }
    if (is_too_high && !ports_are_right && sum->loose.count == 1) {
        dd_push_row(s->task, &sum->misfits, sum->loose.items[0]);
    }
    for (uint32_t i = 0; i < sum->misfits.count; i++) {
        const uint32_t csd = sum->misfits.items[i];
        const dd_counters before = dd_counters_of(s->profile, csd);
        dd_counters after = before;
        const dd_fix fix = mend_counters(header, &after, call_seqs_are_right, ports_are_right);
        dd_store_counters(s->task, s->profile, csd, after);
        dd_note_fix(s, fix, DD_CSD, csd);
        sum->call_seqs = sum->call_seqs - before.of[DD_CALL_SEQS] + after.of[DD_CALL_SEQS];
        sum->quanta = sum->quanta - before.of[DD_QUANTA] + after.of[DD_QUANTA];
        s->calls_lost |= fix == FIX_UNSURE_COUNTERS;
        s->above_losses = fix == FIX_UNSURE_COUNTERS ? 0 : s->above_losses;
    }
}

static void drop_quanta(dd_salvage *s, uint32_t csd, sums *sum)
{
    dd_counters counters = dd_counters_of(s->profile, csd);
    sum->quanta -= counters.of[DD_QUANTA];
    counters.of[DD_QUANTA] = 0;
    dd_store_counters(s->task, s->profile, csd, counters);
    dd_note_fix(s, FIX_RANGE, DD_CSD, csd);
}

/* If one call alone has more quanta than the header, and the others fit, that call is the damaged
 * side. Otherwise the header gives way, as far as it can hold the sum. */
static void mend_quanta(dd_salvage *s, sums *sum, size_t offset)
{
    dd_header *header = &s->profile->header;
    const uint64_t most = dd_counters_of(s->profile, sum->most_quanta).of[DD_QUANTA];
    if (!s->reading->totals_lost && header->user_quanta > 0 && most > header->user_quanta &&
        sum->quanta - most <= header->user_quanta) {
        drop_quanta(s, sum->most_quanta, sum);
    }
    for (uint32_t csd = 1; sum->quanta > dd_most_total(header); csd++) {
        if (dd_counters_of(s->profile, csd).of[DD_QUANTA] > 0) {
            drop_quanta(s, csd, sum);
        }
    }
    if (sum->quanta > header->user_quanta) {
        header->user_quanta = sum->quanta;
        dd_note_fix_at(s->journal, FIX_TOTAL_QUANTA, offset);
    }
}

static void add_placeholder_call(dd_salvage *s, uint32_t caller, const char *name,
                                 dd_counters counters)
{
    const uint32_t earlier = dd_find_placeholder(s->profile, name);
    const uint32_t ps = earlier != 0 ? earlier : dd_make_placeholder(s, name);
    const uint32_t csd = dd_make_link(s, dd_make_pd(s, ps));
    dd_store_counters(s->task, s->profile, csd, counters);
    dd_add_call(s, caller != 0 ? caller : dd_root(s->profile), csd);
}

/* A repair that lost calls gives the root a call without call_seqs, which no run makes. That sign
 * stands among the measurements, so it outlasts a cut that takes the placeholders' names. */
static bool has_sign_of_earlier_loss(const dd_profile *p)
{
    const dd_run entries = p->pd[dd_root(p)].entries;
    bool has_sign = false;
    for (uint32_t i = entries.first; i < dd_run_end(entries); i++) {
        const uint32_t ps = p->pd[dd_callee_at(p, i)].ps;
        has_sign |= !dd_is_marked(p, DD_CSD, p->entries[i].csd, DD_MADE_UP) &&
                    dd_counters_at(p, i).of[DD_CALL_SEQS] == 0 &&
                    (dd_is_marked(p, DD_PS, ps, DD_MADE_UP) ||
                     dd_is_text(p->ps[ps].label.name, DD_UNACCOUNTED_TIME));
    }
    return has_sign;
}

/* The header has its sum only modulo 2^32, so in a long run 2^32 more may be missing than it has
 * beyond the calls'. A sum below the calls' says nothing. */
static void account_for_losses(dd_salvage *s, sums *sum, size_t offset)
{
    dd_header *header = &s->profile->header;
    const bool is_marked = dd_find_placeholder(s->profile, DD_LOST_CALLS) != 0;
    const bool had_losses = is_marked || has_sign_of_earlier_loss(s->profile);
    const bool is_believed =
        !s->reading->totals_lost && header->call_seqs - sum->call_seqs <= dd_most_counter(header);
    const uint64_t missing = s->calls_lost && is_believed ? header->call_seqs - sum->call_seqs : 0;
    const uint64_t quanta = (header->user_quanta - sum->quanta) & dd_most_counter(header);
    s->journal->lost_no_call_seqs =
        is_believed && missing == 0 && !had_losses && !dd_total_may_have_wrapped(header, quanta);
    sum->call_seqs += missing;
    if (!dd_total_fits(header, sum->call_seqs)) {
        header->call_seqs = sum->call_seqs & dd_most_total(header);
        dd_note_fix_at(s->journal, FIX_TOTAL_CALL_SEQS, offset);
    }
    /* An earlier loss whose placeholders have lost their names needs new ones. */
    if (!s->calls_lost && had_losses == is_marked) {
        return;
    }
    add_placeholder_call(
        s, s->above_losses, DD_LOST_CALLS,
        (dd_counters){{[DD_EXITS] = missing > 0 ? missing : 1, [DD_CALL_SEQS] = missing}});
    add_placeholder_call(s, 0, DD_UNACCOUNTED_TIME,
                         (dd_counters){{[DD_EXITS] = 1, [DD_QUANTA] = quanta}});
    if (missing > 0) {
        dd_note_fix_at(s->journal, FIX_MISSING_CALL_SEQS, offset);
    }
    if (quanta > 0) {
        dd_note_fix_at(s->journal, FIX_MISSING_QUANTA, offset);
    }
}

void dd_mend_totals(dd_salvage *s)
{
    const size_t offset = s->reading->start_damaged ? 0 : dd_totals_offset(&s->profile->header);
    sums sum = add_up(s);
    s->calls_lost |= s->reading->records[DD_CSD] < s->profile->header.sizes[DD_CSD] &&
                     !dd_total_fits(&s->profile->header, sum.call_seqs);
    mend_misfits(s, &sum);
    mend_quanta(s, &sum, offset);
    account_for_losses(s, &sum, offset);
    dd_commit_entries(s);
    s->journal->report.call_seqs_total = sum.call_seqs;
}
