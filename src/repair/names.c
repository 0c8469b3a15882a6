/* Decides which procedure each PD is of, where the records disagree.
 *
 * A PD names its PS, but so does the CSS of a normal call to it; and its shape and its own calls
 * fit some PSs and not others. Each of these witnesses gives points, and the PS with the most wins.
 * If there is no winner the PD gets a placeholder, so that no cost goes to a wrong name.
 *
 * For example, a PD says that it is of `cold`, and its call site says `hot`. Its one call leads to
 * `sqrt`, which `hot` calls and `cold` does not. So `hot` has 2 points, for the call site and the
 * call, and `cold` has 0, since the call takes away the point for the PD's own word. */
#include "base/vote.h"
#include "data/label.h"
#include "repair/salvage.h"

enum {
    WRONG_SHAPE = -2,  /* The points for another number of slots or coverage points. */
    MOST_CALLS = 64,   /* This many calls of a PD are enough to count. */
    MOST_SLOTS = 1024, /* The same for its slots. */
};

/* The points that a PD's shape and calls give to the record in row `ps`, if that had the id `as`.
 */
static int own_points(const dd_profile *p, uint32_t pd, uint32_t ps, uint32_t as)
{
    const dd_ps_row *row = &p->ps[ps];
    const dd_shape *shape = dd_shape_of(p, pd);
    const bool same_slots = shape->kinds.count == row->csss.count;
    int points = same_slots && shape->point_count == dd_counts_due(p, row) ? 0 : WRONG_SHAPE;
    for (uint32_t slot = 0; same_slots && slot < dd_min(row->csss.count, MOST_SLOTS); slot++) {
        const uint32_t css = p->css_ids[row->csss.first + slot];
        points -= dd_is_defined(p, DD_CSS, css) && p->css[css].kind != dd_slot_kind(p, pd, slot);
    }
    const dd_run entries = p->pd[pd].entries;
    for (uint32_t i = entries.first; i < entries.first + dd_min(entries.count, MOST_CALLS); i++) {
        const uint32_t slot = p->entries[i].slot;
        const uint32_t callee = dd_callee_at(p, i);
        const dd_css *css = slot < row->csss.count ? dd_css_of(p, row, slot) : NULL;
        const bool is_witness =
            callee == pd || (p->marks[DD_PD][callee] & (DD_DEFINED | DD_MENDED)) == DD_DEFINED;
        if (css != NULL && css->kind == DD_NORMAL && css->callee != 0 && is_witness) {
            points += css->callee == (callee == pd ? as : p->pd[callee].ps) ? 1 : -1;
        }
    }
    return points;
}

/* Of two PSs with one id, the id goes to the one that a PD of it fits better. Both records are
 * kept. */
static void settle_dispute(dd_salvage *s, uint32_t first, uint32_t spare, uint32_t pd)
{
    dd_profile *p = s->profile;
    const int lead = own_points(p, pd, spare, first) - own_points(p, pd, first, first);
    if (lead > 0) {
        dd_move_row(p, DD_PS, first, dd_add_row(s->task, p, DD_PS));
        dd_move_row(p, DD_PS, spare, first);
        dd_note_fix(s, FIX_SECOND_RECORD, DD_PS, first);
    } else if (lead == 0 && dd_compare_labels(&p->ps[first].label, &p->ps[spare].label) != 0) {
        dd_move_row(p, DD_PS, first, dd_add_row(s->task, p, DD_PS));
        dd_note_fix(s, FIX_DISPUTED_PS, DD_PS, first);
    }
}

void dd_settle_disputed_pss(dd_salvage *s)
{
    const dd_profile *p = s->profile;
    const uint32_t rows = s->reading->ids[DD_PS].rows;
    uint32_t *first_pd = dd_alloc(s->task, (size_t)rows + 1, sizeof *first_pd);
    for (uint32_t pd = dd_last(p, DD_PD); s->reading->spares.count > 0 && pd > 0; pd--) {
        first_pd[p->pd[pd].ps] = pd;
    }
    for (uint32_t ps = 1; ps <= rows; ps++) {
        const uint32_t first = dd_first_with_id_of(s->reading, DD_PS, ps);
        if (dd_is_marked(p, DD_PS, ps, DD_SPARE) && dd_is_defined(p, DD_PS, first) &&
            first_pd[first] != 0) {
            settle_dispute(s, first, ps, first_pd[first]);
        }
    }
    dd_free(first_pd);
}

typedef struct {
    dd_salvage *salvage;
    dd_profile *profile;
    dd_vote *votes;       /* By CSS: what the calls through it say its callee is. */
    uint32_t *fitting_ps; /* For dd_fits_its_ps. */
    bool any_conflict;
    uint32_t *substitute; /* By PS: the placeholder that was last made for a PD of it. */
    uint32_t highest_ps;  /* Among the PDs so far; UINT32_MAX once the numbering says nothing. */
} callee_votes;

/* The CSS of a PD's entry, if it is a normal one and the entry's callee survives; otherwise 0. */
DD_INLINE uint32_t normal_css(const dd_profile *p, uint32_t pd, uint32_t entry)
{
    const uint32_t slot = p->entries[entry].slot;
    const bool counts =
        dd_slot_kind(p, pd, slot) == DD_NORMAL && p->pd[dd_callee_at(p, entry)].ps != 0;
    return counts ? p->css_ids[dd_ps_of(p, pd)->csss.first + slot] : 0;
}

/* Gives each CSS the callee that won its vote. */
static void follow_votes(const callee_votes *h)
{
    for (uint32_t css = 1; css <= dd_last(h->profile, DD_CSS); css++) {
        dd_css *row = &h->profile->css[css];
        if (row->callee != h->votes[css].choice && (h->votes[css].lead > 0 || row->callee == 0)) {
            if (!dd_is_marked(h->profile, DD_CSS, css, DD_MADE_UP)) {
                dd_note_fix(h->salvage, FIX_CSS_CALLEE, DD_CSS, css);
            }
            row->callee = h->votes[css].choice;
        }
    }
}

/* Takes the vote and follows it. With `csss_vote`, the callee that a CSS names has one vote. */
static callee_votes vote_on_callees(dd_salvage *s, bool csss_vote)
{
    dd_profile *p = s->profile;
    callee_votes h = {.salvage = s,
                      .profile = p,
                      .votes = dd_alloc(s->task, (size_t)dd_last(p, DD_CSS) + 1, sizeof(dd_vote)),
                      .fitting_ps = dd_alloc(s->task, p->used.shapes, sizeof(uint32_t))};
    for (uint32_t css = 1; css <= dd_last(p, DD_CSS); css++) {
        h.votes[css] =
            (dd_vote){(uint32_t)p->css[css].callee, csss_vote && p->css[css].callee != 0};
    }
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const bool fits = dd_fits_its_ps(p, pd, h.fitting_ps);
        h.any_conflict |= !fits || dd_is_marked(p, DD_PD, pd, DD_DOUBTED);
        for (uint32_t i = p->pd[pd].entries.first; fits && i < dd_run_end(p->pd[pd].entries); i++) {
            dd_vote *v = &h.votes[normal_css(p, pd, i)];
            const uint32_t callee = v != h.votes ? p->pd[dd_callee_at(p, i)].ps : 0;
            h.any_conflict |= v->choice != callee && v->choice != 0;
            dd_add_vote(v, callee);
        }
    }
    follow_votes(&h);
    return h;
}

static void give_placeholder(callee_votes *h, uint32_t pd)
{
    dd_salvage *s = h->salvage;
    dd_profile *p = h->profile;
    uint32_t *substitute = &h->substitute[dd_shape_of(p, pd)->ps];
    if (*substitute == 0 || !dd_shape_fits(p, dd_shape_of(p, pd), *substitute)) {
        *substitute = dd_add_row(s->task, p, DD_PS);
        dd_fill_ps(s, *substitute, *dd_shape_of(p, pd));
    }
    p->pd[pd].ps = *substitute;
    dd_note_fix(s, FIX_UNNAMED_PD, DD_PD, pd);
}

/* A PS that is mentioned for the first time has the next id, and none has a higher one. */
static int numbering_points(const callee_votes *h, uint32_t ps, bool first_call)
{
    if (!first_call || h->highest_ps == UINT32_MAX || ps <= h->highest_ps) {
        return 0;
    }
    return ps == h->highest_ps + 1 ? 1 : -1;
}

/* Settles a normal call whose CSS names another PS than its callee does. */
static void weigh_call(callee_votes *h, uint32_t csd, uint32_t css)
{
    dd_profile *p = h->profile;
    const uint32_t pd = p->callee[csd];
    const uint32_t own = p->pd[pd].ps;
    const uint32_t named = (uint32_t)p->css[css].callee;
    const bool first_call =
        dd_is_marked(p, DD_CSD, csd, DD_FIRST_CALL) || !h->salvage->reading->ordered;
    const bool supported = h->votes[css].lead > 0 && h->votes[css].choice == named;
    if (!dd_is_marked(p, DD_PD, pd, DD_WEIGHED)) {
        /* A PD that an earlier call led to has that call as a witness too. */
        const int for_own = 1 + own_points(p, pd, own, own) +
                            dd_is_marked(p, DD_PD, pd, DD_CONFIRMED) +
                            numbering_points(h, own, first_call) + !first_call;
        const int for_named = 1 + own_points(p, pd, named, named) + supported +
                              numbering_points(h, named, first_call);
        p->marks[DD_PD][pd] |= DD_WEIGHED;
        if (for_named > for_own && dd_shape_fits(p, dd_shape_of(p, pd), named)) {
            p->pd[pd].ps = named;
            p->marks[DD_PD][pd] |= DD_CONFIRMED;
            dd_note_fix(h->salvage, FIX_RENAMED_PD, DD_PD, pd);
            return;
        }
        if (for_named >= for_own) {
            give_placeholder(h, pd);
        }
    }
    if (!first_call) {
        const uint32_t callee = supported ? dd_callee_to_name_by_slot(h->salvage) : 0;
        p->callee[csd] = callee;
        dd_note_fix(h->salvage, FIX_WRONG_CALLEE, DD_CSD, csd);
        dd_doubt_counters(h->salvage, csd);
    }
}

/* By CSD: the normal CSS that it goes through, where the caller's shape fits; otherwise 0. */
static uint32_t *find_csss(const callee_votes *h)
{
    const dd_profile *p = h->profile;
    uint32_t *css_of = dd_alloc(h->salvage->task, (size_t)dd_last(p, DD_CSD) + 1, sizeof *css_of);
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const bool is_witness = dd_fits_its_ps(p, pd, h->fitting_ps) &&
                                !dd_is_marked(p, DD_PD, pd, DD_DOUBTED) &&
                                own_points(p, pd, p->pd[pd].ps, p->pd[pd].ps) > WRONG_SHAPE;
        for (uint32_t i = p->pd[pd].entries.first; is_witness && i < dd_run_end(p->pd[pd].entries);
             i++) {
            const uint32_t css = normal_css(p, pd, i);
            css_of[p->entries[i].csd] =
                dd_is_marked(p, DD_CSD, p->entries[i].csd, DD_AFTER_BREAK) ? 0 : css;
            const uint32_t callee = dd_callee_at(p, i);
            p->marks[DD_PD][callee] |=
                css != 0 && callee != pd && p->css[css].callee == p->pd[callee].ps ? DD_CONFIRMED
                                                                                   : 0;
        }
    }
    return css_of;
}

static void weigh_calls(callee_votes *h)
{
    const dd_profile *p = h->profile;
    uint32_t *css_of = find_csss(h);
    h->highest_ps = h->salvage->shuffled ? UINT32_MAX : 0;
    for (uint32_t i = 0; i < p->used.order; i++) {
        const dd_kind kind = dd_ref_kind(p->order[i]);
        const uint32_t row = dd_ref_row(p->order[i]);
        h->highest_ps = dd_is_marked(p, kind, row, DD_AFTER_BREAK) ? UINT32_MAX : h->highest_ps;
        if (kind == DD_PD && h->highest_ps != UINT32_MAX && p->pd[row].ps > h->highest_ps) {
            h->highest_ps = p->pd[row].ps == h->highest_ps + 1 ? p->pd[row].ps : UINT32_MAX;
        } else if (kind == DD_CSD && css_of[row] != 0 &&
                   p->css[css_of[row]].callee != p->pd[p->callee[row]].ps) {
            weigh_call(h, row, css_of[row]);
        }
    }
    dd_free(css_of);
}

/* A PD keeps a name that its own shape and calls speak against only if its call site confirms it.
 * One that may be pieced together needs a witness for its name. Where records are lost, its own
 * calls are none, since they would fit the PD that its second piece is from. */
static void weigh_pds(callee_votes *h)
{
    const dd_profile *p = h->profile;
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const uint32_t ps = p->pd[pd].ps;
        const bool is_lost = dd_is_marked(p, DD_PS, ps, DD_MADE_UP);
        const int points = is_lost ? (dd_fits_its_ps(p, pd, h->fitting_ps) ? 0 : WRONG_SHAPE)
                                   : own_points(p, pd, ps, ps);
        /* A doubted PD needs one witness, unless it has no name to lose. */
        const int needed = dd_is_marked(p, DD_PD, pd, DD_DOUBTED) && pd != dd_root(p) && !is_lost;
        const int witnesses =
            needed && !dd_has_every_csd(h->salvage->reading) && points > 0 ? 0 : points;
        if (points <= WRONG_SHAPE ||
            witnesses + dd_is_marked(p, DD_PD, pd, DD_CONFIRMED) < needed) {
            give_placeholder(h, pd);
        }
    }
}

void dd_settle_names(dd_salvage *s)
{
    callee_votes h = vote_on_callees(s, true);
    if (h.any_conflict) {
        h.substitute =
            dd_alloc(s->task, (size_t)dd_last(s->profile, DD_PS) + 1, sizeof *h.substitute);
        weigh_calls(&h);
        weigh_pds(&h);
    }
    s->callees_unsettled = h.any_conflict;
    dd_free(h.substitute);
    dd_free(h.votes);
    dd_free(h.fitting_ps);
}

/* The calls hold the measurements, so once their callees are settled it is the CSS that gives way.
 */
void dd_follow_calls(dd_salvage *s)
{
    const callee_votes h = vote_on_callees(s, false);
    dd_free(h.votes);
    dd_free(h.fitting_ps);
}
