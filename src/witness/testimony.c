/* What is left of a file's statics, held against a donor's. */
#include "witness/testimony.h"

#include "base/bytes.h"
#include "base/vote.h"
#include "check/donor.h"
#include "data/placeholders.h"
#include "read/walker.h"

enum {
    LEAST_STRETCH = 32 /* Fewer bytes between two holes could stand in the donor's by chance. */
};

typedef struct {
    const dd_reading *reading;
    uint32_t size;
    dd_vote *by_id;
    dd_vote *by_donors_ps;
} ballot;

static void testify(const ballot *b, uint32_t ps, uint32_t theirs)
{
    const uint64_t id = dd_id_of(b->reading, DD_PS, ps);
    if (id - 1 < b->size) {
        dd_add_vote(&b->by_id[id], theirs);
        dd_add_vote(&b->by_donors_ps[theirs], (uint32_t)id);
    }
}

/* A PS's record names its own id, and each of its normal CSSs the id of a callee. */
static void hear_ps(const ballot *b, dd_testimony *t, uint32_t ps, uint32_t theirs)
{
    const dd_profile *p = b->reading->profile;
    const dd_ps_row *own = &p->ps[ps];
    const dd_ps_row *due = &t->donor->ps[theirs];
    testify(b, ps, theirs);
    for (uint32_t slot = 0; own->csss.count == due->csss.count && slot < own->csss.count; slot++) {
        const dd_css *css = dd_css_of(t->donor, due, slot);
        if (css->kind == DD_NORMAL &&
            dd_css_difference(dd_css_of(p, own, slot), css) == FIELD_TAG) {
            testify(b, (uint32_t)dd_css_of(p, own, slot)->callee, (uint32_t)css->callee);
        }
    }
    t->survives[theirs] = own->points.count == due->points.count;
    for (uint32_t i = 0; t->survives[theirs] && i < own->points.count; i++) {
        t->points[due->points.first + i].count = p->points[own->points.first + i].count;
    }
}

/* A PS whose label is damaged is still known by its place and its line, since the order is the
 * donor's. */
static void hear_pss(const ballot *b, dd_testimony *t, const uint32_t *pairs)
{
    const dd_profile *p = b->reading->profile;
    const dd_profile *donor = t->donor;
    uint32_t *next = dd_alloc(b->reading->task, (size_t)b->size + 1, sizeof *next);
    for (uint32_t i = 0, last = 0; i < donor->used.order; i++) {
        if (dd_ref_kind(donor->order[i]) == DD_PS) {
            next[last] = dd_ref_row(donor->order[i]);
            last = next[last];
        }
    }
    for (uint32_t i = 0, last = 0; i < p->used.order; i++) {
        const uint32_t ps = dd_ref_row(p->order[i]);
        if (dd_ref_kind(p->order[i]) == DD_PS) {
            const dd_ps_row *due = &donor->ps[next[last]];
            const bool is_due =
                p->ps[ps].line == due->line && dd_same_bytes(p->ps[ps].file, due->file) &&
                !dd_is_marked(p, DD_PS, ps, DD_AFTER_BREAK | DD_BEFORE_BREAK | DD_DOUBTED);
            const uint32_t theirs = pairs[ps] != 0 ? pairs[ps] : is_due ? next[last] : 0;
            if (theirs != 0) {
                hear_ps(b, t, ps, theirs);
                last = theirs;
            }
        }
    }
    dd_free(next);
}

/* Any one id may be damaged, so an id and a PS are matched only if each wins the other's vote. */
static void take_vote(const dd_reading *reading, const uint32_t *pairs, dd_testimony *t)
{
    dd_task *task = reading->task;
    const uint32_t size = dd_last(t->donor, DD_PS);
    dd_vote *votes = dd_alloc(task, 2 * ((size_t)size + 1), sizeof *votes);
    const ballot b = {reading, size, votes, votes + size + 1};
    t->named = dd_alloc(task, (size_t)size + 1, sizeof *t->named);
    t->survives = dd_alloc(task, (size_t)size + 1, sizeof *t->survives);
    t->points = dd_alloc(task, t->donor->used.points, sizeof *t->points);
    for (uint32_t i = 0; i < t->donor->used.points; i++) {
        t->points[i] = (dd_point){t->donor->points[i].goal_path, t->donor->points[i].type, 0};
    }
    hear_pss(&b, t, pairs);
    for (uint32_t id = 1; id <= size; id++) {
        const dd_vote back = b.by_donors_ps[b.by_id[id].choice];
        t->named[id] =
            b.by_id[id].lead > 0 && back.lead > 0 && back.choice == id ? b.by_id[id].choice : 0;
    }
    dd_free(votes);
}

static bool refuse(dd_repair_report *report, size_t nth, const char *objection)
{
    dd_text text = dd_text_in(report->objection, sizeof report->objection);
    dd_print(&text, "%s", objection);
    report->refused = nth;
    return false;
}

static bool has_changed_bytes(const dd_reading *r)
{
    bool changed = r->start_damaged || r->spares.count > 0;
    for (size_t i = 0; i < r->gap_count; i++) {
        changed |= r->gaps[i].cause != DD_TRUNCATED;
    }
    return changed || !dd_total_fits(&r->stated, r->call_seqs);
}

bool dd_hear_statics(const dd_reading *reading, const dd_witnesses *witnesses,
                     dd_testimony *testimony, dd_repair_report *report)
{
    dd_task *task = reading->task;
    const dd_profile *donor = witnesses->donors[0];
    dd_testimony *t = testimony;
    *t = (dd_testimony){witnesses, donor,
                        .pairs = dd_alloc(task, witnesses->donor_count, sizeof(uint32_t *))};
    for (size_t i = 0; i < witnesses->donor_count; i++) {
        const dd_profile *other = witnesses->donors[i];
        if (dd_has_placeholders(other)) {
            return refuse(report, i, "it was repaired, and has placeholders");
        }
        t->pairs[i] = dd_pair_labels(task, other, donor);
        if (i > 0 && dd_count_differences(other, donor, t->pairs[i], NULL) +
                             dd_count_unpaired(other, donor, t->pairs[i]) >
                         0) {
            return refuse(report, i, "its names differ from the first donor's");
        }
    }
    const uint32_t *pairs = dd_pair_labels(task, reading->profile, donor);
    const char *objection = dd_objection_to(reading, donor, pairs);
    if (objection != NULL) {
        return refuse(report, 0, objection);
    }
    take_vote(reading, pairs, t);
    t->differences = dd_count_differences(reading->profile, donor, pairs, NULL);
    t->is_complete = dd_count_unpaired(reading->profile, donor, pairs) == 0;
    t->shows_no_change = t->differences == 0 && !has_changed_bytes(reading);
    return true;
}

/* The header's sum vouches for the last record, in which damage may have begun. */
size_t dd_end_of_measurements(const dd_reading *reading)
{
    const dd_header *header = &reading->stated;
    if (reading->start_damaged ||
        dd_coverage_of(header) != dd_coverage_of(&reading->profile->header)) {
        return 0;
    }
    dd_decoder decoder = dd_decoder_for(reading->task, reading->input, header);
    dd_order_walker walker = dd_walker_at_start(reading->task);
    uint64_t call_seqs = 0;
    size_t at = header->size;
    dd_record record;
    for (; (walker.count > 0 || dd_is_pd_due(&walker)) && dd_decode_record(&decoder, at, &record) &&
           record.kind != DD_END && dd_follows(&walker, record.kind, &record);
         at += record.place.size) {
        dd_walk_past(&walker, &record, false);
        call_seqs += record.kind == DD_CSD ? record.csd.counters[DD_CALL_SEQS] : 0;
        dd_tick(reading->task, "reading", at, reading->input.size);
    }
    const bool is_whole =
        walker.count == 0 && !dd_is_pd_due(&walker) && dd_total_fits(header, call_seqs);
    dd_decoder_free(&decoder);
    dd_free(walker.frames);
    return is_whole ? at : 0;
}

/* The tag and id of the first static must survive, or a hole may have begun in the last
 * measurement. After each hole, the next bytes are looked for further on in `whole`. */
bool dd_lacks_only_statics(const dd_reading *reading, size_t end_of_measurements, dd_bytes whole)
{
    const size_t same_from =
        dd_sizes_unwritten(&reading->stated) ? dd_totals_offset(&reading->stated) : 0;
    dd_bytes rest = dd_after(reading->input, same_from);
    size_t same = dd_common_start(rest, dd_after(whole, dd_min(same_from, whole.size)));
    if (end_of_measurements == 0 ||
        same_from + same < dd_min(end_of_measurements + 2, reading->input.size)) {
        return false;
    }
    for (size_t at = same_from + same; same < rest.size;) {
        rest = dd_after(rest, same);
        const size_t needed = dd_min(rest.size, LEAST_STRETCH);
        at =
            rest.size < LEAST_STRETCH ? dd_max(at, whole.size - dd_min(rest.size, whole.size)) : at;
        while (at < whole.size &&
               dd_common_start(dd_slice(rest, 0, needed), dd_after(whole, at)) < needed) {
            at++;
        }
        if (at >= whole.size) {
            return false;
        }
        same = dd_common_start(rest, dd_after(whole, at));
        at += same;
    }
    return true;
}
