/* A donor numbers its PSs differently, so they are matched by what they hold. PSs that kept their
 * labels are matched by those. A match also decides all that the PS calls normally, and so on down,
 * since a CSS names the same callee in every run. For the rest, each of the donor's PSs with the
 * right shape is supposed in turn, and a match is kept only if it holds under every supposition
 * that leads to no contradiction.
 *
 * For example, a nameless PS has two normal calls, and the first leads to `sqrt`. Of the donor's
 * PSs with two normal calls, only `escape` starts by calling `sqrt`. So the nameless PS is
 * `escape`, and its second callee is whatever `escape` calls second. */
#include "base/random.h"
#include "data/label.h"
#include "data/lookup.h"
#include "repair/salvage.h"

enum {
    WORK_FOR_EACH = 400, /* Steps for each PS and CSS. When they are spent, the matching stops. */
    LEAST_WORK = 1 << 20,
    BUCKETS_FOR_A_KEY = 2,
    /* Damage explains one conflict, and one more for this many matches. */
    MATCHES_FOR_A_CONFLICT = 50,
};

typedef struct {
    dd_salvage *salvage;
    const dd_profile *ours;
    const dd_profile *donor;
    dd_matches *matches;
    bool points_count; /* Both profiles tell how many coverage points a PS that ran has. */
    bool *ignored;     /* By our PS: it contradicts the donor, so nothing follows from it. */
    dd_rows *buckets;  /* A hash table of the donor's PSs. */
    size_t bucket_count;
    dd_rows trail;  /* Our PSs that the supposition in hand has matched. */
    dd_rows common; /* Pairs of rows: the matches that all surviving suppositions have. */
    uint64_t work_left;
    uint64_t agreements;
    uint64_t conflicts;
} matcher;

/* dd_complete_statics leaves a shape only on the PSs that have PDs. */
static bool has_run(const dd_profile *p, uint32_t ps)
{
    return p->latest_shape[ps] != 0;
}

static bool is_nameless(const dd_profile *p, uint32_t ps)
{
    return dd_is_marked(p, DD_PS, ps, DD_MADE_UP);
}

static void add_conflict(matcher *m, uint32_t ps, const char *problem)
{
    dd_repair_report *report = &m->salvage->journal->report;
    m->ignored[ps] = true;
    if (m->conflicts++ == 0) {
        dd_text text = dd_text_in(report->objection, sizeof report->objection);
        dd_print(&text, "%s %s",
                 is_nameless(m->ours, ps) ? "a procedure that ran"
                                          : dd_label_excerpt(&m->ours->ps[ps].label).text,
                 problem);
    }
}

/* Whether two PSs agree in all that ours is known to hold, the callees aside. */
static bool is_alike(const matcher *m, uint32_t ours, uint32_t theirs)
{
    const dd_ps_row *a = &m->ours->ps[ours];
    const dd_ps_row *b = &m->donor->ps[theirs];
    const bool nameless = is_nameless(m->ours, ours);
    if (nameless && !has_run(m->ours, ours)) {
        return true;
    }
    bool alike = a->csss.count == b->csss.count &&
                 (!m->points_count || a->points.count == b->points.count) &&
                 (nameless || (dd_same_bytes(a->file, b->file) && a->line == b->line));
    for (uint32_t slot = 0; alike && slot < a->csss.count; slot++) {
        const uint32_t row = m->ours->css_ids[a->csss.first + slot];
        const dd_css *x = &m->ours->css[row];
        const dd_css *y = dd_css_of(m->donor, b, slot);
        alike = dd_is_marked(m->ours, DD_CSS, row, DD_MADE_UP)
                    ? x->kind == y->kind || !has_run(m->ours, ours)
                    : x->kind == y->kind && x->line == y->line &&
                          dd_same_bytes(x->goal_path, y->goal_path);
    }
    return alike;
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
    if (!is_alike(m, ours, theirs)) {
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

static void match_labels(matcher *m)
{
    const uint32_t *by_label = dd_sort_by_label(m->salvage->task, m->donor);
    for (uint32_t ps = 1; ps <= dd_last(m->ours, DD_PS); ps++) {
        const dd_label *label = &m->ours->ps[ps].label;
        if (!dd_is_defined(m->ours, DD_PS, ps) || dd_is_placeholder(label)) {
            m->ignored[ps] = !is_nameless(m->ours, ps);
            continue;
        }
        uint32_t theirs = 0;
        const size_t namesakes = dd_look_up_label(m->donor, by_label, label, &theirs);
        if (namesakes != 1 || !pair_up(m, ps, theirs)) {
            m->ignored[ps] = true;
            if (namesakes < 2 && !dd_is_marked(m->ours, DD_PS, ps, DD_MENDED)) {
                add_conflict(m, ps,
                             namesakes == 0 ? "is not in the donor" : "differs from the donor's");
            }
        }
    }
    for (uint32_t next = 0; next < m->trail.count; next++) {
        const uint32_t length = m->trail.count;
        if (!follow_calls(m, m->trail.items[next])) {
            undo_trail(m, length);
            add_conflict(m, m->trail.items[next], "calls other procedures than the donor's does");
        }
    }
    keep_trail(m, "called by a known procedure");
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return dd_random_bits(&(dd_random){hash + word});
}

static uint64_t shape_key(const matcher *m, const dd_profile *p, uint32_t ps)
{
    uint64_t key = mix(0, m->points_count ? p->ps[ps].points.count : 0);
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
        const uint64_t shape = shape_key(m, d, ps);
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
    const uint64_t shape = shape_key(m, m->ours, ps);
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

/* Returns whether it matched anything. */
static bool match_shape(matcher *m, uint32_t ps, dd_rows candidates)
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
        return false;
    }
    if (!any) {
        add_conflict(m, ps, "fits no procedure of the donor, given the normal calls below it");
    }
    for (uint32_t i = 0; i < m->common.count; i += 2) {
        pair_up(m, m->common.items[i], m->common.items[i + 1]);
    }
    keep_trail(m, "the only fit for the shape of its calls");
    return m->common.count > 0;
}

/* PSs with few candidates go first, since each match leaves fewer for those that call it. */
static void match_shapes(matcher *m)
{
    file_donor(m);
    for (uint64_t most = 1; most < 8 * (uint64_t)m->bucket_count && m->work_left > 0;) {
        bool progress = false;
        for (uint32_t ps = 1; ps <= dd_last(m->ours, DD_PS) && m->work_left > 0; ps++) {
            m->work_left--;
            if (m->matches->theirs[ps] == 0 && !m->ignored[ps] && has_run(m->ours, ps)) {
                const dd_rows candidates = candidates_for(m, ps);
                progress |= candidates.count <= most && match_shape(m, ps, candidates);
            }
        }
        most *= progress ? 1 : 8;
    }
}

bool dd_match_pss(dd_salvage *s, const dd_profile *donor, dd_matches *matches)
{
    const size_t ours = (size_t)dd_last(s->profile, DD_PS) + 1;
    const size_t theirs = (size_t)dd_last(donor, DD_PS) + 1;
    *matches = (dd_matches){dd_alloc(s->task, theirs, sizeof(uint32_t)),
                            dd_alloc(s->task, ours, sizeof(uint32_t)),
                            dd_alloc(s->task, ours, sizeof(char *))};
    matcher m = {.salvage = s,
                 .ours = s->profile,
                 .donor = donor,
                 .matches = matches,
                 .points_count = dd_coverage_of(&donor->header) != DD_NO_COVERAGE &&
                                 dd_coverage_of(&s->profile->header) == DD_COVERAGE_BY_PD,
                 .ignored = dd_alloc(s->task, ours, sizeof(bool)),
                 .work_left = LEAST_WORK +
                              WORK_FOR_EACH * ((uint64_t)ours + theirs + dd_last(donor, DD_CSS))};
    match_labels(&m);
    match_shapes(&m);
    return m.conflicts == 0 ||
           (m.agreements > 1 && m.conflicts <= 1 + m.agreements / MATCHES_FOR_A_CONFLICT);
}
