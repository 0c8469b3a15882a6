/* Decides which of the donor's PSs each PS that ran is. The surviving statics name some. A match
 * also decides all that the PS calls normally, and so on down, since a CSS names the same callee in
 * every run. For the rest, each of the donor's PSs with the right shape is supposed in turn, and a
 * match is kept only if it holds under every supposition that leads to no contradiction.
 *
 * For example, a nameless PS has two normal calls, and the first leads to `sqrt`. Of the donor's
 * PSs with two normal calls, only `escape` starts by calling `sqrt`. So the nameless PS is
 * `escape`, and its second callee is whatever `escape` calls second.
 *
 * All that is deduction. What it leaves open lies below higher-order and method calls, and for that
 * only the PSs are supposed that a donor's own run called there. That is a guess. */
#include <stdlib.h>

#include "base/bytes.h"
#include "base/random.h"
#include "data/label.h"
#include "repair/salvage.h"

enum {
    WORK_FOR_EACH = 400, /* Steps for each PS and CSS. When they are spent, the matching stops. */
    LEAST_WORK = 1 << 20,
    BUCKETS_FOR_A_KEY = 2,
    /* Damage explains one conflict, and one more for this many matches. */
    MATCHES_FOR_A_CONFLICT = 8,
    PLACE_KEYS = 4,
};

static const char guessed[] = "a guess from what a donor's run called there";

/* A PS that a donor's run called at a place. */
typedef struct {
    uint64_t key;
    uint32_t callee;
} place;

typedef struct {
    dd_salvage *salvage;
    const dd_profile *ours;
    const dd_profile *donor;
    dd_testimony *testimony;
    dd_matches *matches;
    bool *ignored;    /* By our PS: it contradicts the donor, so nothing follows from it. */
    dd_rows *buckets; /* A hash table of the donor's PSs. */
    size_t bucket_count;
    dd_rows trail;  /* Our PSs that the supposition in hand has matched. */
    dd_rows common; /* Pairs of rows: the matches that all surviving suppositions have. */
    place *places;  /* Sorted. */
    size_t place_count;
    uint64_t work_left;
    uint64_t agreements;
    uint64_t conflicts;
} matcher;

/* dd_complete_statics leaves a shape only on the PSs that have PDs. */
static bool has_run(const dd_profile *p, uint32_t ps)
{
    return p->latest_shape[ps] != 0;
}

static void add_conflict(matcher *m, uint32_t ps, const char *problem)
{
    dd_repair_report *report = &m->salvage->journal->report;
    m->ignored[ps] = true;
    if (m->conflicts++ == 0) {
        dd_text text = dd_text_in(report->objection, sizeof report->objection);
        dd_print(&text, "%s", problem);
    }
}

static bool has_same_shape(const matcher *m, uint32_t ours, uint32_t theirs)
{
    const dd_ps_row *a = &m->ours->ps[ours];
    const dd_ps_row *b = &m->donor->ps[theirs];
    bool same =
        a->csss.count == b->csss.count && dd_counts_due(m->ours, a) == dd_counts_due(m->donor, b);
    for (uint32_t slot = 0; same && slot < a->csss.count; slot++) {
        same = dd_css_of(m->ours, a, slot)->kind == dd_css_of(m->donor, b, slot)->kind;
    }
    return same;
}

/* Matches two PSs, unless either has another match or they differ. Returns whether they now match.
 */
static bool pair_up(matcher *m, uint32_t ours, uint32_t theirs)
{
    dd_matches *x = m->matches;
    m->work_left -=
        dd_min((size_t)m->work_left, 1 + (x->theirs[ours] == 0 ? m->ours->ps[ours].csss.count : 0));
    if (m->ignored[ours] || x->theirs[ours] != 0 || x->ours[theirs] != 0) {
        return m->ignored[ours] || x->theirs[ours] == theirs;
    }
    if (!has_same_shape(m, ours, theirs)) {
        return false;
    }
    x->theirs[ours] = theirs;
    x->ours[theirs] = ours;
    dd_push_row(m->salvage->task, &m->trail, ours);
    return true;
}

/* Matches the callees of one PS. Returns whether they all fit. */
static bool follow_calls(matcher *m, uint32_t ours)
{
    const dd_ps_row *a = &m->ours->ps[ours];
    const dd_ps_row *b = &m->donor->ps[m->matches->theirs[ours]];
    bool fits = true;
    for (uint32_t slot = 0; fits && slot < a->csss.count; slot++) {
        const uint32_t callee = (uint32_t)dd_css_of(m->ours, a, slot)->callee;
        fits = callee == 0 || pair_up(m, callee, (uint32_t)dd_css_of(m->donor, b, slot)->callee);
    }
    return fits;
}

static void undo_trail(matcher *m, uint32_t length)
{
    while (m->trail.count > length) {
        uint32_t *theirs = &m->matches->theirs[m->trail.items[--m->trail.count]];
        m->matches->ours[*theirs] = 0;
        *theirs = 0;
    }
}

static void keep_trail(matcher *m, const char *reason)
{
    m->agreements += m->trail.count;
    while (m->trail.count > 0) {
        m->matches->reasons[m->trail.items[--m->trail.count]] = reason;
    }
}

/* A PS that the statics give an id which did not run is out of the question for the others. */
static void match_named(matcher *m)
{
    const dd_ids *ids = &m->salvage->reading->ids[DD_PS];
    const uint32_t root = m->ours->pd[dd_root(m->ours)].ps;
    if (root != 0) {
        pair_up(m, root, m->donor->pd[dd_root(m->donor)].ps);
    }
    for (uint32_t id = 1; id <= dd_last(m->donor, DD_PS); id++) {
        const uint32_t ps = dd_find_row(ids, id);
        const uint32_t theirs = m->testimony->named[id];
        if (theirs != 0 && !has_run(m->ours, ps) && m->matches->ours[theirs] == 0) {
            m->matches->ours[theirs] = DD_DID_NOT_RUN;
        } else if (theirs != 0 && has_run(m->ours, ps) && !pair_up(m, ps, theirs)) {
            add_conflict(m, ps, "a procedure that ran has another shape than the donor's");
        }
    }
    for (uint32_t next = 0; next < m->trail.count; next++) {
        const uint32_t length = m->trail.count;
        if (!follow_calls(m, m->trail.items[next])) {
            undo_trail(m, length);
            add_conflict(m, m->trail.items[next],
                         "a procedure that ran calls other procedures than the donor's does");
        }
    }
    keep_trail(m, "named or called by a known procedure");
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return dd_random_bits(&(dd_random){hash + word});
}

static uint64_t shape_key(const dd_profile *p, uint32_t ps)
{
    uint64_t key = mix(0, dd_counts_due(p, &p->ps[ps]));
    for (uint32_t slot = 0; slot < p->ps[ps].csss.count; slot++) {
        key = mix(key, dd_css_of(p, &p->ps[ps], slot)->kind);
    }
    return key;
}

static uint64_t call_key(uint64_t shape, uint32_t slot, uint64_t callee)
{
    return mix(~shape, callee << 32 | slot);
}

static dd_rows *bucket_for(const matcher *m, uint64_t key)
{
    return &m->buckets[key % m->bucket_count];
}

/* A PS is filed under its shape, and again under its shape with each slot and the callee there. */
static void file_donor(matcher *m)
{
    dd_task *task = m->salvage->task;
    const dd_profile *d = m->donor;
    m->bucket_count = BUCKETS_FOR_A_KEY * ((size_t)dd_last(d, DD_PS) + dd_last(d, DD_CSS));
    m->buckets = dd_alloc(task, m->bucket_count, sizeof *m->buckets);
    for (uint32_t ps = 1; ps <= dd_last(d, DD_PS); ps++) {
        const uint64_t shape = shape_key(d, ps);
        dd_push_row(task, bucket_for(m, shape), ps);
        for (uint32_t slot = 0; slot < d->ps[ps].csss.count; slot++) {
            const uint64_t callee = dd_css_of(d, &d->ps[ps], slot)->callee;
            dd_push_row(task, bucket_for(m, call_key(shape, slot, callee)), ps);
        }
    }
}

/* The smallest bucket that is sure to hold the match for one of our PSs. */
static dd_rows candidates_for(const matcher *m, uint32_t ps)
{
    const uint64_t shape = shape_key(m->ours, ps);
    dd_rows best = *bucket_for(m, shape);
    for (uint32_t slot = 0; slot < m->ours->ps[ps].csss.count; slot++) {
        const uint32_t callee =
            m->matches->theirs[dd_css_of(m->ours, &m->ours->ps[ps], slot)->callee];
        const dd_rows bucket = *bucket_for(m, call_key(shape, slot, callee));
        best = callee != 0 && bucket.count < best.count ? bucket : best;
    }
    return best;
}

static bool suppose(matcher *m, uint32_t ours, uint32_t theirs)
{
    bool fits = pair_up(m, ours, theirs);
    for (uint32_t next = 0; fits && next < m->trail.count; next++) {
        fits = follow_calls(m, m->trail.items[next]);
    }
    return fits;
}

/* Narrows `common` to what the supposition in hand agrees with. */
static void intersect(matcher *m, bool is_first)
{
    for (uint32_t i = 0; is_first && i < m->trail.count; i++) {
        dd_push_row(m->salvage->task, &m->common, m->trail.items[i]);
        dd_push_row(m->salvage->task, &m->common, m->matches->theirs[m->trail.items[i]]);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < m->common.count; i += 2) {
        memmove(m->common.items + kept, m->common.items + i, 2 * sizeof(uint32_t));
        kept += m->matches->theirs[m->common.items[i]] == m->common.items[i + 1] ? 2 : 0;
    }
    m->common.count = kept;
}

/* Keeps the matches that hold for each candidate that fits. Returns whether any candidate does. */
static bool match_among(matcher *m, uint32_t ps, dd_rows candidates, const char *reason)
{
    bool any = false;
    m->common.count = 0;
    for (uint32_t i = 0; i < candidates.count && (!any || m->common.count > 0) && m->work_left > 0;
         i++) {
        if (suppose(m, ps, candidates.items[i])) {
            intersect(m, !any);
            any = true;
        }
        undo_trail(m, 0);
    }
    if (m->work_left == 0) {
        return true;
    }
    for (uint32_t i = 0; i < m->common.count; i += 2) {
        pair_up(m, m->common.items[i], m->common.items[i + 1]);
    }
    keep_trail(m, reason);
    return any;
}

/* PSs with few candidates go first, since each match leaves fewer for those that call it. */
static void match_shapes(matcher *m, const char *reason)
{
    for (uint64_t most = 1; most < 8 * (uint64_t)m->bucket_count && m->work_left > 0;) {
        const uint64_t agreements = m->agreements;
        for (uint32_t ps = 1; ps <= dd_last(m->ours, DD_PS) && m->work_left > 0; ps++) {
            m->work_left--;
            if (m->matches->theirs[ps] == 0 && !m->ignored[ps] && has_run(m->ours, ps)) {
                const dd_rows candidates = candidates_for(m, ps);
                if (candidates.count <= most && !match_among(m, ps, candidates, reason)) {
                    add_conflict(m, ps,
                                 "a procedure that ran fits none of the donor's, given the normal "
                                 "calls below it");
                }
            }
        }
        most *= m->agreements > agreements ? 1 : 8;
    }
}

/* Any two programs share the library, but the root calls each one's own main. */
static bool fits_main(matcher *m)
{
    const dd_run theirs = m->donor->pd[dd_root(m->donor)].entries;
    const dd_run ours = m->ours->pd[dd_root(m->ours)].entries;
    uint32_t main_ps = 0;
    for (uint32_t i = theirs.first; i < dd_run_end(theirs); i++) {
        const uint32_t ps = m->donor->pd[dd_callee_at(m->donor, i)].ps;
        main_ps = dd_is_text(m->donor->ps[ps].label.name, "main") ? ps : main_ps;
    }
    bool fits = main_ps == 0;
    for (uint32_t i = ours.first; !fits && i < dd_run_end(ours); i++) {
        fits = suppose(m, m->ours->pd[dd_callee_at(m->ours, i)].ps, main_ps) || m->work_left == 0;
        undo_trail(m, 0);
    }
    return fits;
}

typedef void place_action(matcher *m, uint32_t callee, const uint64_t *keys);

/* Goes through the calls that are not normal ones, from the root down. Each has a key for its call
 * site, a finer one for the chain of call sites that leads to it, one with its call_seqs too, and a
 * finest with its place in the caller's list. */
static void visit_places(matcher *m, const dd_profile *p, const uint32_t *in_donor,
                         place_action *act)
{
    uint64_t *chains = dd_alloc(m->salvage->task, (size_t)dd_last(p, DD_PD) + 1, sizeof *chains);
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            const uint32_t callee = dd_callee_at(p, i);
            const uint64_t site = call_key(0, p->entries[i].slot, in_donor[p->pd[pd].ps]);
            const uint64_t chain = mix(chains[pd], site);
            chains[callee] = chains[callee] == 0 ? chain : chains[callee];
            if (dd_slot_kind(p, pd, p->entries[i].slot) != DD_NORMAL &&
                in_donor[p->pd[pd].ps] != 0) {
                const uint64_t counted = mix(chain, dd_counters_at(p, i).of[DD_CALL_SEQS]);
                const uint64_t keys[PLACE_KEYS] = {
                    call_key(counted, i - p->pd[pd].entries.first, p->pd[pd].entries.count),
                    counted, chain, site};
                act(m, p == m->ours ? p->pd[callee].ps : in_donor[p->pd[callee].ps], keys);
            }
        }
    }
    dd_free(chains);
}

static int compare_places(const void *a, const void *b)
{
    const place *x = a;
    const place *y = b;
    return x->key != y->key ? dd_compare_numbers(x->key, y->key)
                            : dd_compare_numbers(x->callee, y->callee);
}

/* Only a PS that is still free can be guessed. */
static void file_place(matcher *m, uint32_t callee, const uint64_t *keys)
{
    for (size_t i = 0; m->matches->ours[callee] == 0 && i < PLACE_KEYS; i++) {
        m->places = dd_grow(m->salvage->task, m->places, m->place_count + 1, sizeof *m->places);
        m->places[m->place_count++] = (place){keys[i], callee};
    }
}

static dd_rows called_at(matcher *m, uint64_t key)
{
    size_t low = 0;
    for (size_t high = m->place_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        *(m->places[middle].key < key ? &low : &high) = middle + (m->places[middle].key < key);
    }
    dd_rows callees = {0};
    for (; low < m->place_count && m->places[low].key == key && m->work_left > 0; low++) {
        if (callees.count == 0 || callees.items[callees.count - 1] != m->places[low].callee) {
            dd_push_row(m->salvage->task, &callees, m->places[low].callee);
        }
        m->work_left--;
    }
    return callees;
}

static void guess_callee(matcher *m, uint32_t ps, const uint64_t *keys)
{
    for (size_t i = 0; i < PLACE_KEYS && ps != 0 && m->matches->theirs[ps] == 0 && !m->ignored[ps];
         i++) {
        const dd_rows callees = called_at(m, keys[i]);
        match_among(m, ps, callees, guessed);
        dd_free(callees.items);
    }
}

/* A guess can leave one candidate for another PS. A conflict that follows from it is no objection.
 */
static void guess_the_rest(matcher *m)
{
    const dd_witnesses *w = m->testimony->witnesses;
    const uint64_t agreements = m->agreements;
    for (size_t i = 0; i < w->donor_count; i++) {
        visit_places(m, w->donors[i], m->testimony->pairs[i], file_place);
    }
    if (m->place_count > 0) {
        qsort(m->places, m->place_count, sizeof *m->places, compare_places);
    }
    for (uint64_t before = UINT64_MAX; before != m->agreements && m->work_left > 0;) {
        before = m->agreements;
        m->work_left -= dd_min((size_t)m->work_left, m->ours->used.entries);
        visit_places(m, m->ours, m->matches->theirs, guess_callee);
        if (m->agreements > before) {
            match_shapes(m, guessed);
        }
    }
    m->testimony->is_guessed = m->agreements > agreements;
    dd_free(m->places);
}

bool dd_match_pss(dd_salvage *s, dd_testimony *testimony, dd_matches *matches)
{
    const dd_profile *donor = testimony->donor;
    const size_t ours = (size_t)dd_last(s->profile, DD_PS) + 1;
    const size_t theirs = (size_t)dd_last(donor, DD_PS) + 1;
    *matches = (dd_matches){dd_alloc(s->task, theirs, sizeof(uint32_t)),
                            dd_alloc(s->task, ours, sizeof(uint32_t)),
                            dd_alloc(s->task, ours, sizeof(char *))};
    matcher m = {.salvage = s,
                 .ours = s->profile,
                 .donor = donor,
                 .testimony = testimony,
                 .matches = matches,
                 .ignored = dd_alloc(s->task, ours, sizeof(bool)),
                 .work_left = LEAST_WORK +
                              WORK_FOR_EACH * ((uint64_t)ours + theirs + dd_last(donor, DD_CSS))};
    match_named(&m);
    if (testimony->shows_no_change && !fits_main(&m)) {
        add_conflict(&m, 0, "its main does not fit the calls that the run made");
    }
    file_donor(&m);
    match_shapes(&m, "the only fit for the shape of its calls");
    if (m.conflicts >
        (testimony->shows_no_change ? 0 : 1 + m.agreements / MATCHES_FOR_A_CONFLICT)) {
        return false;
    }
    uint64_t ran = 0;
    for (uint32_t ps = 1; ps < ours; ps++) {
        ran += has_run(m.ours, ps);
    }
    if (m.agreements < ran) {
        guess_the_rest(&m);
    }
    s->journal->report.objection[0] = '\0';
    return true;
}
