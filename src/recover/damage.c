/* What happens at a record that does not decode, or does not fit those before it.
 *
 * resume.c finds where true records resume. If decoding straight on leads there and no ids are left
 * out, the records between are kept, but doubted. If not, they are a gap.
 *
 * Damage can begin inside the last record that was taken, the "held" one, and leave it decodable.
 * So that record is believed only if something vouches for its end. For example, a hole starts in
 * the last byte of "02 29 1e 3a 05 05 0a 14", a CSD with 10 allocs and 20 words. Whatever byte
 * comes after the hole is then read as its words. The sign of this is that "04 1e", the start of
 * the callee's record, does not come next. */
#include "base/bytes.h"
#include "base/output.h"
#include "data/record_rules.h"
#include "recover/recover.h"
#include "recover/recovery.h"

enum {
    FEW_ZEROS = 8,     /* No record starts with this many zeros, so they are damage. */
    ORDER_SAMPLE = 256 /* This many records tell whether a file is in the runtime's order. */
};

/* Samples the true-looking records from `offset` on, until enough is known of the file's order. */
static void sample_order(dd_recovery *r, size_t offset)
{
    dd_searcher *s = &r->searcher;
    dd_record record;
    dd_rejoin(&s->trial, true);
    for (size_t at = offset; r->order_known < ORDER_SAMPLE && dd_peek(s, at, &record) &&
                             dd_looks_true(r->reading, &record);
         at += record.place.size) {
        r->order_broken += !dd_walk_past(&s->trial, &record, true);
        r->order_known++;
    }
    r->reading->ordered = dd_counts_as_ordered(r->order_broken, r->order_known);
}

/* How far the bytes at the trouble are the start of the record that should come next. */
typedef enum {
    NOT_BEGUN,
    TAG_ONLY,
    BEGUN /* The tag and the id are those that are due, as far as the file goes. */
} beginning;

static beginning next_record_begins(const dd_recovery *r, const dd_gap *gap)
{
    const dd_order_walker *walker = &r->reader->walker;
    const dd_bytes rest = dd_slice(r->reading->input, r->reader->offset, r->searcher.limit);
    if (gap->after_whole || gap->kind == DD_END) {
        return gap->after_whole ? BEGUN : NOT_BEGUN;
    }
    const uint64_t due = dd_due_id(walker, gap->kind);
    if (due != 0 && r->reading->ordered) {
        uint8_t id[DD_LONGEST_NUMBER];
        const size_t size = dd_min((size_t)(dd_put_number(id, due) - id), rest.size - 1);
        return memcmp(rest.data + 1, id, size) == 0 ? BEGUN : TAG_ONLY;
    }
    /* No id is known for this kind. It is wrong if another kind is due, and a PS or a cut is likely
     * true. */
    const bool other_kind_is_due =
        dd_due_id(walker, DD_CSD) != 0 || dd_is_pd_due(walker) || gap->kind == DD_PD;
    return r->reading->ordered && other_kind_is_due ? NOT_BEGUN
           : dd_overruns(gap) || gap->kind == DD_PS ? BEGUN
                                                    : TAG_ONLY;
}

typedef enum {
    BELIEVED,
    DOUBTED,
    REJECTED
} belief;

/* A CSD ends in counters that no rule checks. It is believed if its counts confirm each other and
 * either the next tag is right, or they end it and are too large to agree by chance. */
static belief belief_in_call(const dd_header *header, const dd_csd *csd, bool in_step,
                             beginning next)
{
    const bool is_confirmed = dd_confirms_itself(dd_counters_in(header, csd));
    const bool ends_confirmed = is_confirmed && csd->counters[DD_WORDS] == 0;
    if (!in_step && ((is_confirmed && next == TAG_ONLY) ||
                     (ends_confirmed && csd->counters[DD_CALL_SEQS] >= 0x80))) {
        return BELIEVED;
    }
    return ends_confirmed || in_step || next == TAG_ONLY ? DOUBTED : REJECTED;
}

/* What to make of the held record before a gap. */
static belief belief_in_held(dd_recovery *r, const dd_gap *gap, beginning next)
{
    const dd_bytes input = r->reading->input;
    const size_t end = r->reader->offset;
    const size_t zeros = dd_zeros_at(input, end, gap->end);
    const bool in_step = gap->end == end;
    dd_record held;
    if (gap->end < end) {
        return REJECTED;
    }
    if (next == BEGUN) { /* A PD and its first call can both be from the far side of a hole. */
        return in_step && input.data[r->reader->held] == DD_PD ? DOUBTED : BELIEVED;
    }
    if (!dd_peek(&r->searcher, r->reader->held, &held) || !dd_looks_true(r->reading, &held)) {
        return REJECTED;
    }
    /* A list of ids that continue the numbering vouches for the record that it ends. */
    const bool has_list = held.kind == DD_PD   ? held.pd.entry_count > 0
                          : held.kind == DD_PS ? held.ps.site_count > 0
                                               : held.kind == DD_CSS;
    if (zeros >= FEW_ZEROS || (zeros > 0 && end + zeros == input.size)) {
        /* Zeros cannot have reached a record whose last byte is not 0. */
        return input.data[end - 1] != 0 || (held.kind == DD_PD && has_list) ? BELIEVED : REJECTED;
    }
    if (held.kind == DD_CSD) {
        return belief_in_call(&r->reading->profile->header, &held.csd, in_step, next);
    }
    return has_list || (held.kind == DD_PS && (in_step || next == TAG_ONLY)) ? BELIEVED : REJECTED;
}

static void skip_gap(dd_recovery *r, const dd_resumption *next, dd_gap *gap, beginning begun)
{
    dd_reader *reader = r->reader;
    const belief held = reader->held == 0 ? BELIEVED : belief_in_held(r, gap, begun);
    if (held == REJECTED) {
        dd_give_back_held(reader);
    } else if (reader->held != 0) {
        dd_mark_held(reader, held == DOUBTED ? DD_BEFORE_BREAK | DD_DOUBTED : DD_BEFORE_BREAK);
    }
    gap->start = dd_min(reader->offset, gap->end);
    gap->symptom.offset = gap->end < gap->symptom.offset ? gap->start : gap->symptom.offset;
    gap->is_unsearched = dd_has_given_up(&r->searcher);
    gap->cause = gap->is_unsearched ? DD_GARBLED_BYTES : dd_name_cause(r, next, gap);
    dd_pass_gap(reader, gap);
    if (reader->offset < r->searcher.limit) {
        dd_take_record(reader, DD_AFTER_BREAK);
    }
}

/* A damaged length can make a record, or the header, swallow the true ones after it. So the search
 * starts inside the held record, but asks for more there if the next one begins as it should. */
static dd_resumption search(dd_recovery *r, const dd_gap *gap)
{
    const dd_reader *reader = r->reader;
    if (gap->after_whole && (gap->has_fault || gap->kind == DD_END)) {
        return (dd_resumption){.offset = r->searcher.limit};
    }
    const bool is_begun = next_record_begins(r, gap) == BEGUN;
    if (is_begun && dd_overruns(gap)) { /* A cut is no reason to doubt the records before it. */
        return dd_find_resumption(&r->searcher, reader->offset + 1, r->searcher.limit);
    }
    const bool at_start =
        reader->offset == r->reading->profile->header.size && r->reading->gap_count == 0;
    return dd_find_resumption(&r->searcher,
                              at_start            ? 1
                              : reader->held != 0 ? reader->held + 1
                                                  : reader->offset,
                              at_start || is_begun ? reader->offset : 0);
}

/* Whether decoding straight on leads to `end`, through records of which at most one does not look
 * true. If it leads there at all, they are counted in `passed`. */
static bool leads_straight_to(dd_recovery *r, size_t end, uint64_t *passed)
{
    uint64_t counts[DD_KIND_COUNT] = {0};
    uint64_t unlikely = 0;
    dd_record record;
    size_t at = r->reader->offset;
    for (; at < end && dd_peek(&r->searcher, at, &record); at += record.place.size) {
        counts[record.kind]++;
        unlikely += !dd_looks_true(r->reading, &record);
    }
    const bool in_step = at == end || (dd_is_end_token(r->reading->input, at) && end == at + 1);
    memcpy(passed, counts, in_step ? sizeof counts : 0);
    return in_step && unlikely <= 1;
}

/* Skips the records that a text conversion spoiled, if a true one follows them. The reading stays
 * in step, so even one record between two such is kept. */
static bool skip_spoiled_records(dd_recovery *r, dd_gap *gap)
{
    const dd_resumption next = {.offset = dd_pass_lost_bytes(&r->searcher, r->reader->offset)};
    dd_record record;
    if (next.offset == r->reader->offset || !dd_peek(&r->searcher, next.offset, &record) ||
        !dd_looks_true(r->reading, &record) || dd_clashes(r->reading, &record)) {
        return false;
    }
    gap->end = r->run_start = next.offset;
    skip_gap(r, &next, gap, BEGUN);
    return true;
}

/* Takes the records up to the gap's end, and the first one there. A small hole can leave no bytes
 * to skip, and only an id left out. It then began in the held record, or after the next one's id if
 * that is right. */
static void take_straight_path(dd_recovery *r, const dd_gap *gap)
{
    dd_reader *reader = r->reader;
    const bool is_empty = gap->end == reader->offset;
    const bool is_begun = next_record_begins(r, gap) == BEGUN;
    const bool skips_id = gap->lost > 0 || (gap->kind == DD_CSD && !is_begun &&
                                            dd_frame_of(&reader->walker, gap->id) != NULL);
    if (is_empty && skips_id && (is_begun ? gap->kind == DD_CSD : reader->held != 0)) {
        if (is_begun) {
            dd_take_record(reader, 0);
        }
        dd_mark_held(reader, DD_BEFORE_BREAK | DD_DOUBTED);
        dd_take_record(reader, DD_AFTER_BREAK);
        return;
    }
    while (reader->offset < gap->end && !dd_is_end_token(r->reading->input, reader->offset)) {
        dd_take_record(reader, DD_DOUBTED);
    }
    if (reader->offset < r->searcher.limit && reader->offset == gap->end) {
        /* A PD that is due and still does not follow has a false list. */
        dd_take_record(reader, is_empty && is_begun && gap->kind == DD_PD ? DD_DOUBTED : 0);
    }
}

static void get_past_damage(dd_recovery *r, dd_gap *gap)
{
    dd_reader *reader = r->reader;
    uint64_t passed[DD_KIND_COUNT] = {0};
    const dd_resumption next = search(r, gap);
    const bool is_straight = leads_straight_to(r, next.offset, passed);
    gap->end = r->run_start = next.offset;
    sample_order(r, next.offset);
    dd_measure_jump(r, &next, passed, gap);
    /* With no byte skipped, one id too few may be a wrong id, and the runtime may leave PSs out. */
    const bool ids_continue = gap->lost == 0 || (gap->end == reader->offset &&
                                                 (gap->lost == 1 || gap->lost_kind == DD_CSS));
    if (!is_straight || !ids_continue || next.foreign.size > 0) {
        skip_gap(r, &next, gap, next_record_begins(r, gap));
    } else {
        take_straight_path(r, gap);
    }
}

static void get_past_trouble(dd_recovery *r)
{
    dd_reader *reader = r->reader;
    r->reading->misfits++;
    dd_gap gap = dd_describe_trouble(r);
    sample_order(r, reader->offset);
    dd_stop_at_second_file(r, &gap);
    const size_t limit = r->searcher.limit;
    if (reader->offset > limit) {
        dd_give_back_held(reader);
    }
    if (reader->offset < limit) {
        gap = dd_describe_trouble(r);
        if (dd_is_other_runs_tail(r, &gap)) {
            gap.end = limit;
            gap.cause = DD_MIXED_PROFILES;
            gap.symptom.size = limit - gap.start;
            dd_pass_gap(reader, &gap);
        } else if (!skip_spoiled_records(r, &gap)) {
            get_past_damage(r, &gap);
        }
    }
    if (reader->offset == limit && limit < r->reading->input.size) {
        dd_pass_gap(reader, &(dd_gap){.start = limit,
                                      .end = r->reading->input.size,
                                      .cause = DD_JOINED_FILES,
                                      .symptom = {limit, strlen(DD_ANY_MAGIC) - 1},
                                      .after_whole = gap.after_whole});
    }
}

/* Takes records until the next trouble, and returns whether it came to the end instead. A false
 * record can run to the end of the file, which would take quadratic time. So in haste each must
 * decode within the search's window. In a file that is not in order, a record can only be judged by
 * its own fields. */
static bool read_to_trouble(dd_recovery *r)
{
    dd_reader *reader = r->reader;
    const bool in_haste = dd_spare_budget(&r->searcher) == 0;
    if (r->reading->ordered && !in_haste) {
        return dd_read_on(reader);
    }
    dd_record record;
    while ((in_haste ? dd_peek(&r->searcher, reader->offset, &record)
                     : dd_decode_record(&reader->decoder, reader->offset, &record) &&
                           record.kind != DD_END) &&
           (r->reading->ordered
                ? dd_fits(reader, &record)
                : dd_is_new(r->reading, &record) && dd_looks_true(r->reading, &record))) {
        dd_take_record(reader, 0);
        dd_tick(r->reading->task, "reading", reader->offset, r->reading->input.size);
    }
    return dd_is_at_end(reader);
}

dd_reading dd_read_past_damage(dd_reader *reader, dd_place foreign)
{
    dd_reading *reading = &reader->reading;
    /* The records so far are in order, but count for at most half of the sample. */
    dd_recovery r = {
        reader, reading, dd_searcher_for(reading, &reader->walker),
        .order_known =
            dd_min((size_t)(reading->records[DD_CSD] + reading->records[DD_PS]), ORDER_SAMPLE / 2)};
    r.searcher.foreign = foreign;
    do {
        get_past_trouble(&r);
        reading->was_walked &= reading->ordered;
    } while ((reading->was_walked || reading->profile->has_dynamics) && !read_to_trouble(&r));
    dd_searcher_free(&r.searcher);
    return dd_end_reading(reader);
}
