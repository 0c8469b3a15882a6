/* Almost any bytes decode as some record, so decoding proves little. What other bytes seldom do is
 * agree: with themselves, with the record before them, and with the records before the damage. Each
 * agreement earns points, and a point stands for odds of very roughly 32 to 1. The search tries
 * each place in turn, follows the run of records from there, and stops at the first run with enough
 * points. The more places it has tried, the more points it asks for.
 *
 * For example, the last true records listed CSD 41, and the search comes to these bytes:
 *
 *     02 29 1e 0a 05 05    CSD 41, to PD 30, with 5 exits and 5 call_seqs
 *     04 1e 07 00          PD 30, of PS 7, with no slots
 *
 * The CSD earns 2 points for being pending and 1 for its equal counts, and the PD earns 2 for being
 * the CSD's callee. Just after the damage 3 points are enough, so the records resume here.
 *
 * A block that another run wrote into the file is made of true records too. But each run numbers
 * its PSs anew, so such a block gives many of them another shape than they had so far. */
#include "recover/resume.h"

#include "base/bytes.h"
#include "data/grammar.h"
#include "data/record_rules.h"
#include "recover/text.h"

enum {
    LEAST_POINTS = 3,
    FREE_TRIES = 16,    /* One more point is needed after this many places, and then per 32-fold. */
    INSIDE_POINTS = 2,  /* These are needed in addition inside a record that seems true. */
    NEAR_IDS = 64,      /* An id this little ahead of the last one is likely after a small gap. */
    LONGEST_TRIAL = 32, /* In records. */
    LONGEST_VOTE = 512, /* In records. */
    SHORTEST_VOTE = 8,  /* In haste. */
    LEAST_CONFLICTS = 3, /* One or two garbled records do not make another run. */
    COST_OF_A_LOOK = 32, /* Beginning a record takes as long as reading this many bytes. */
    LEAST_WINDOW = 1024, /* In haste, this much of a record is still decoded. */
};

dd_searcher dd_searcher_for(const dd_reading *reading, const dd_order_walker *before)
{
    return (dd_searcher){
        .reading = reading,
        .before = before,
        .decoder = dd_decoder_for(reading->task, reading->input, &reading->profile->header),
        .limit = reading->input.size,
        .trial = dd_walker_at_start(reading->task),
        .haste_at = reading->task->budget / 4 * 3,
        .stop_at = reading->task->budget / 2};
}

void dd_searcher_free(dd_searcher *searcher)
{
    dd_decoder_free(&searcher->decoder);
    dd_free(searcher->trial.frames);
}

bool dd_peek(dd_searcher *searcher, size_t offset, dd_record *record)
{
    dd_searcher *s = searcher;
    const uint64_t window = LEAST_WINDOW + dd_spare_budget(s);
    const size_t end = dd_max(offset, s->limit); /* The last record may have run past the limit. */
    const bool narrowed = window < end - offset;
    s->decoder.input.size = narrowed ? offset + (size_t)window : end;
    const bool decoded = dd_decode_record(&s->decoder, offset, record);
    dd_fault *fault = &s->decoder.fault;
    const size_t cost =
        decoded ? record->place.size : fault->place.offset + fault->place.size - offset;
    dd_spend(s->reading->task, COST_OF_A_LOOK + cost);
    if (!decoded && narrowed &&
        (fault->code == DD_TRUNCATED || fault->code == DD_COUNT_TOO_LARGE)) {
        fault->code = DD_GARBLED_BYTES;
    }
    return decoded && record->kind != DD_END;
}

bool dd_looks_true(const dd_reading *reading, const dd_record *record)
{
    const uint64_t target = record->kind == DD_CSD  ? record->csd.callee
                            : record->kind == DD_PD ? record->pd.ps
                            : record->kind == DD_CSS && record->css.kind == DD_NORMAL
                                ? record->css.callee
                                : 1;
    if (record->id - 1 >= DD_MAX_RECORDS || target - 1 >= DD_MAX_RECORDS) {
        return false;
    }
    if (record->kind == DD_CSD) {
        const unsigned unlikely = DD_CSD_ZERO_COUNTER | DD_CSD_NO_ALLOCS;
        if (record->csd.mask == 0 ||
            (dd_csd_faults(&reading->profile->header, &record->csd, DD_COUNTED_EITHER_WAY) &
             unlikely) != 0) {
            return false;
        }
    }
    return dd_is_sound(reading->task, &reading->profile->header, record);
}

bool dd_is_new(const dd_reading *reading, const dd_record *record)
{
    return !dd_is_defined(reading->profile, record->kind,
                          dd_find_row(&reading->ids[record->kind], record->id));
}

bool dd_clashes(const dd_reading *r, const dd_record *record)
{
    const dd_profile *p = r->profile;
    const uint32_t row = dd_find_row(&r->ids[record->kind], record->id);
    if (!dd_is_stored(
            r, record->kind)) { /* Then only this is known: the PDs so far have the lowest ids. */
        return record->kind == DD_PD && record->id < r->records[DD_PD];
    }
    if (!dd_is_defined(p, record->kind, row)) {
        return false;
    }
    switch (record->kind) {
    case DD_CSD:
        return dd_id_of(r, DD_PD, p->callee[row]) != record->csd.callee;
    case DD_PD:
        return dd_id_of(r, DD_PS, p->pd[row].ps) != record->pd.ps ||
               p->pd[row].entries.count != record->pd.entry_count;
    case DD_CSS:
        return p->css[row].line != record->css.line;
    default:
        return !dd_same_bytes(p->ps[row].label.name, record->ps.label.name);
    }
}

/* 1 if a PD or PS has the shape that its PS's PDs had so far, -1 if it has another, or 0. */
static int compare_shape(const dd_reading *r, const dd_record *record, uint64_t *ps)
{
    const dd_profile *p = r->profile;
    *ps = record->kind == DD_PD ? record->pd.ps : record->kind == DD_PS ? record->id : 0;
    const uint32_t row = dd_find_row(&r->ids[DD_PS], *ps);
    const uint32_t shape = p->latest_shape[row];
    if (row == 0 || shape == 0) {
        return 0;
    }
    const bool same = record->kind == DD_PD
                          ? dd_has_shape(p, shape, &record->pd)
                          : p->shapes[shape].kinds.count == record->ps.site_count &&
                                (dd_coverage_of(&p->header) != DD_COVERAGE_BY_PD ||
                                 p->shapes[shape].point_count == record->ps.point_count);
    return same ? 1 : -1;
}

static bool is_word(dd_bytes string)
{
    for (size_t i = 0; i < string.size; i++) {
        if (string.data[i] < ' ') {
            return false;
        }
    }
    return string.size > 0 && dd_is_utf8(string);
}

/* The points for a record's agreement with itself. */
static int own_points(const dd_reading *r, const dd_record *record)
{
    uint64_t ps = 0;
    switch (record->kind) {
    case DD_CSD:
        return dd_confirms_itself(dd_counters_in(&r->profile->header, &record->csd))
                   ? 1 + (record->csd.counters[DD_CALL_SEQS] >= 0x80)
                   : 0;
    case DD_PD:
        return (record->pd.entry_count > 1) +
               (record->pd.slot_count > 0 && compare_shape(r, record, &ps) > 0);
    case DD_CSS:
        return record->css.goal_path.size > 0 ? 2 : 0;
    default:
        return is_word(record->ps.label.module) && is_word(record->ps.label.def_module) &&
                       is_word(record->ps.label.name)
                   ? 4
                   : 0;
    }
}

/* The points for a record's agreement with the records that a sequence has been through. */
static int order_points(const dd_order_walker *s, const dd_record *record)
{
    if (record->id == dd_due_id(s, record->kind) ||
        (record->kind == DD_CSD && dd_frame_of(s, record->id) != NULL)) {
        return 2;
    }
    const uint64_t next =
        record->kind == DD_CSS && s->previous == DD_CSS ? s->target + 1 : s->next_new[record->kind];
    return next != 0 && record->id - next < NEAR_IDS;
}

/* Whether a record can be the next of the run in `trial`. If so, moves past it. */
static bool continue_run(dd_searcher *s, const dd_record *record)
{
    return dd_walk_past(&s->trial, record, true) || !s->reading->ordered;
}

/* The points for a record that does not decode, but whose tag and id continue the run, or that has
 * lost a byte to a text conversion. */
static int start_points(const dd_searcher *s, const dd_record *record)
{
    const bool is_due = record->id != 0 && record->id == dd_due_id(&s->trial, record->kind);
    return is_due || s->decoder.fault.code == DD_NUMBER_TOO_LARGE ? 2 : 0;
}

/* Whether the run from `start` earns `needed` points. Stray bytes just before a true run often
 * decode as a record, so the first record must earn a point of its own or with its successor. */
static bool convinces(dd_searcher *s, size_t start, int needed)
{
    const dd_reading *r = s->reading;
    dd_record record;
    int points = 0;
    bool agrees_with_itself = false;
    dd_rejoin(&s->trial, true);
    size_t at = start;
    for (size_t length = 0; length < LONGEST_TRIAL && dd_peek(s, at, &record); length++) {
        const int for_order = order_points(length == 0 ? s->before : &s->trial, &record);
        const bool first_is_bare = length == 1 && points == 0 && for_order < 2;
        if (first_is_bare || !dd_looks_true(r, &record) ||
            (length == 0 && (record.padded || dd_clashes(r, &record))) ||
            !continue_run(s, &record)) {
            return false;
        }
        const int for_itself = own_points(r, &record);
        points += for_order + for_itself;
        agrees_with_itself |= for_itself > 0;
        at += record.place.size;
        if (points + (points > 0 && at == s->limit) >= needed) {
            return true;
        }
    }
    return agrees_with_itself && at < s->limit && points + start_points(s, &record) >= needed;
}

typedef struct {
    uint64_t compared;
    uint64_t conflicts;
    uint64_t conflicting[LEAST_CONFLICTS]; /* The first few PSs with another shape. */
} vote;

static void cast_vote(const dd_reading *r, const dd_record *record, vote *v)
{
    uint64_t ps = 0;
    const int shape = compare_shape(r, record, &ps);
    bool known = false;
    for (size_t i = 0; i < LEAST_CONFLICTS; i++) {
        known |= v->conflicting[i] == ps;
    }
    if (shape < 0 && !known && v->conflicts < LEAST_CONFLICTS) {
        v->conflicting[v->conflicts] = ps;
    }
    const bool clash = dd_clashes(r, record);
    v->compared += shape != 0 || clash;
    v->conflicts += (shape < 0 && !known) || clash;
}

/* Another run gives about half of the PSs another shape, so a quarter is clear of both. Once runs
 * are known to be mixed, a stretch must agree more often than that to be believed. */
static bool is_foreign(const dd_searcher *s, const vote *v)
{
    return (v->conflicts >= LEAST_CONFLICTS && v->conflicts * 4 >= v->compared) ||
           (s->mixed && v->compared < 2 + 4 * v->conflicts);
}

/* Follows a convincing run for its first ids and its vote. Returns its end if it is another run's,
 * and otherwise 0. */
static size_t survey_run(dd_searcher *s, dd_resumption *found)
{
    vote v = {0};
    dd_record record;
    const size_t longest = dd_spare_budget(s) > 0 ? LONGEST_VOTE : SHORTEST_VOTE;
    size_t at = found->offset;
    memset(found->first, 0, sizeof found->first);
    dd_rejoin(&s->trial, true);
    for (size_t length = 0; (length < longest || is_foreign(s, &v)) && dd_peek(s, at, &record);
         length++) {
        if (!continue_run(s, &record) ||
            (!s->reading->ordered && !dd_looks_true(s->reading, &record))) {
            break;
        }
        cast_vote(s->reading, &record, &v);
        found->first[record.kind] += found->first[record.kind] == 0 ? record.id : 0;
        at += record.place.size;
    }
    return is_foreign(s, &v) ? at : 0;
}

/* Where a text conversion lost a byte, text.c leaves a number too large to decode. What follows
 * that is no noise, so the count of tries starts again. */
static size_t next_tag(const dd_searcher *s, size_t at, uint64_t *tries)
{
    const uint8_t *bytes = s->reading->input.data;
    for (; at < s->limit && (bytes[at] == DD_END || bytes[at] >= DD_KIND_COUNT); at++) {
        *tries = bytes[at] == UINT8_MAX && dd_is_stop(s->reading->input, at) ? 1 : *tries;
    }
    return at;
}

static int points_needed(uint64_t tries)
{
    int needed = LEAST_POINTS;
    for (uint64_t step = FREE_TRIES; step <= tries; step *= 32) {
        needed++;
    }
    return needed;
}

dd_resumption dd_find_resumption(dd_searcher *searcher, size_t start, size_t trusted_end)
{
    dd_searcher *s = searcher;
    dd_resumption found = {.offset = start};
    for (uint64_t tries = 1;; tries++, found.offset++) {
        found.offset = next_tag(s, found.offset, &tries);
        if (found.offset - s->stray.offset < s->stray.size) {
            found.offset = s->stray.offset + s->stray.size;
        }
        if (found.offset >= s->limit || dd_has_given_up(s)) {
            return (dd_resumption){.offset = s->limit, .foreign = found.foreign};
        }
        dd_tick(s->reading->task, "looking for damage", found.offset, s->limit);
        if (!convinces(s, found.offset,
                       points_needed(tries) + (found.offset < trusted_end ? INSIDE_POINTS : 0))) {
            continue;
        }
        const size_t foreign_end = found.offset - s->foreign.offset < s->foreign.size
                                       ? s->foreign.offset + s->foreign.size
                                       : survey_run(s, &found);
        if (foreign_end == 0) {
            return found;
        }
        s->mixed = true;
        found.foreign.offset += found.foreign.size == 0 ? found.offset : 0;
        found.foreign.size = foreign_end - found.foreign.offset;
        found.offset = foreign_end; /* A record that starts here may start with foreign bytes. */
    }
}

size_t dd_pass_lost_bytes(dd_searcher *searcher, size_t offset)
{
    dd_searcher *s = searcher;
    dd_record record;
    while (dd_spare_budget(s) > 0 && !dd_peek(s, offset, &record) &&
           (record.kind == DD_CSD || record.kind == DD_PD) &&
           s->decoder.fault.code == DD_NUMBER_TOO_LARGE &&
           dd_is_stop(s->reading->input, s->decoder.fault.place.offset)) {
        dd_cursor c = dd_cursor_at(s->decoder.input, offset + 1, &s->decoder.fault, NULL);
        c.passes_overlong = true;
        const bool decodes = dd_read_record(&s->decoder, &c, record.kind, &record);
        const size_t end =
            decodes ? dd_offset(&c) : s->decoder.fault.place.offset + s->decoder.fault.place.size;
        dd_spend(s->reading->task, end - offset);
        if (!decodes ||
            (record.kind == DD_CSD ? (record.csd.mask & ~(uint64_t)DD_KNOWN_MASK) != 0
                                   : (record.pd.slot_count | record.pd.point_count) > INT8_MAX)) {
            break;
        }
        offset = end;
    }
    return offset;
}

size_t dd_bytes_in_runs(dd_task *task, dd_bytes window, const dd_header *header)
{
    dd_reading nothing = {.task = task,
                          .input = window,
                          .profile = dd_new_profile(task, header, DD_REFERENCES),
                          .ordered = true};
    const dd_order_walker unknown = {0};
    dd_searcher s = dd_searcher_for(&nothing, &unknown);
    dd_record record;
    size_t bytes = 0;
    for (size_t at = dd_find_resumption(&s, 0, 0).offset; at < window.size;
         at = dd_find_resumption(&s, at, 0).offset) {
        dd_rejoin(&s.trial, true);
        const size_t start = at;
        while (dd_peek(&s, at, &record) && dd_looks_true(&nothing, &record) &&
               continue_run(&s, &record)) {
            at += record.place.size;
        }
        bytes += at - start;
        at += at == start;
    }
    dd_searcher_free(&s);
    dd_reading_free(&nothing);
    return bytes;
}
