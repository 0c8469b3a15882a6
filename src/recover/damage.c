/* What the reader does at a record that does not decode, or does not fit those before it.
 *
 * If the body decodes straight through into just the records that the header counts, nothing is
 * skipped: the file is in an odd order or has a wrong field, which is for the rules to say. That
 * covers every valid file. Otherwise resume.c finds where true records resume. If decoding straight
 * on leads there and no ids are left out, the records between are kept. If not, they are a gap.
 *
 * Damage can begin inside the last record that was taken, the "held" one, and leave it decodable.
 * So that record is believed only if something vouches for its end. For example, a hole starts in
 * the last byte of "02 29 1e 3a 05 05 0a 14", a CSD with 10 allocs and 20 words. Whatever byte
 * comes after the hole is then read as its words. The sign of this is that "04 1e", the start of
 * the callee's record, does not come next. */
#include "base/bytes.h"
#include "base/output.h"
#include "data/grammar.h"
#include "data/record_rules.h"
#include "recover/recover.h"
#include "recover/resume.h"

enum {
    ZERO_BLOCK = 16,  /* This many zeros in a row are no accident. */
    FEW_RECORDS = 8,  /* More false records than this do not stay in step by luck. */
    LONG_RECORD = 64, /* A record this long may have swallowed others, however well it ends. */
    LONGEST_COMPARED = 4096, /* This much of two headers tells whether they are one. */
    BYTES_FOR_AN_ID = 16,    /* A gap with less than this for each lost id is a hole. */
    ORDER_SAMPLE = 256,      /* This many records tell whether a file is in the runtime's order. */
    LONGEST_STRAY = 1 << 20, /* More of another file than this is no stray piece. */
    CREDIBLE_LENGTH = 1 << 24, /* A cut explains a list or string that claims up to this. */
};

typedef struct {
    dd_reader *reader;
    dd_reading *reading;
    dd_searcher searcher;
    size_t run_start;      /* Where records last resumed. */
    uint64_t order_known;  /* How many records were sampled to tell whether the file is in order, */
    uint64_t order_broken; /* and how many of those were out of it. */
    size_t second_file;    /* The offset of the next first line, as far as it was looked for. */
    bool is_joined;        /* That line starts another file. */
} recovery;

/* Samples the true-looking records from `offset` on, until enough is known of the file's order. */
static void sample_order(recovery *r, size_t offset)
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

static bool overruns(const dd_gap *gap)
{
    return gap->has_fault &&
           (gap->fault.code == DD_TRUNCATED ||
            (gap->fault.code == DD_COUNT_TOO_LARGE && gap->fault.value <= CREDIBLE_LENGTH));
}

/* A gap that starts at the trouble, with what is known before the search. */
static dd_gap describe_trouble(recovery *r)
{
    dd_record record;
    const bool decodes = dd_peek(&r->searcher, r->reader->offset, &record);
    const dd_gap gap = {.start = r->reader->offset,
                        .run_start = r->run_start,
                        .symptom = {r->reader->offset, 1},
                        .has_fault =
                            !decodes && r->reading->input.data[r->reader->offset] != DD_END,
                        .fault = r->searcher.decoder.fault,
                        .kind = record.kind,
                        .id = record.id,
                        .after_whole = dd_has_all_records(r->reading, (uint64_t[DD_KIND_COUNT]){0},
                                                          r->reading->profile->header.sizes)};
    dd_note_break(r->reader, gap.has_fault ? gap.fault.place.offset + gap.fault.place.size
                                           : r->reader->offset + record.place.size);
    return gap;
}

typedef enum {
    NOT_BEGUN,
    TAG_ONLY,
    PART_OF_ID, /* The first byte of the id is right too. */
    BEGUN       /* The tag and the id are those that are due, as far as the file goes. */
} beginning;

/* How far the bytes at the trouble are the start of the record that should come next. */
static beginning next_record_begins(const recovery *r, const dd_gap *gap)
{
    const dd_bytes rest = dd_slice(r->reading->input, r->reader->offset, r->searcher.limit);
    if (rest.size == 0 || gap->after_whole || gap->kind == DD_END) {
        return rest.size == 0 || gap->after_whole ? BEGUN : NOT_BEGUN;
    }
    const uint64_t due = dd_due_id(&r->reader->walker, gap->kind);
    if (due == 0 || !r->reading->ordered) {
        const bool unknown =
            !r->reading->ordered || (dd_due_id(&r->reader->walker, DD_CSD) == 0 &&
                                     gap->kind != DD_PD && !dd_is_pd_due(&r->reader->walker));
        return !unknown ? NOT_BEGUN : overruns(gap) || gap->kind == DD_PS ? BEGUN : TAG_ONLY;
    }
    uint8_t id[DD_LONGEST_NUMBER];
    const size_t size = dd_min((size_t)(dd_put_number(id, due) - id), rest.size - 1);
    return memcmp(rest.data + 1, id, size) == 0 ? BEGUN
           : size > 1 && rest.data[1] == id[0]  ? PART_OF_ID
                                                : TAG_ONLY;
}

typedef enum {
    BELIEVED,
    DOUBTED,
    REJECTED
} belief;

/* What to make of the held record, when the next one does not begin as it should. A CSD
 * ends in counters that no rule checks, so it needs more support than a record that ends in ids or
 * a path. */
static belief belief_in_held(recovery *r, const dd_gap *gap, beginning next)
{
    const dd_bytes input = r->reading->input;
    const size_t zeros = dd_zeros_at(input, r->reader->offset, gap->end);
    dd_record held;
    if (!dd_peek(&r->searcher, r->reader->held, &held) || !dd_looks_true(r->reading, &held)) {
        return REJECTED;
    }
    if (zeros >= ZERO_BLOCK / 2 || (zeros > 0 && r->reader->offset + zeros == input.size)) {
        return input.data[r->reader->offset - 1] != 0 ||
                       (held.kind == DD_PD && held.pd.entry_count > 0)
                   ? BELIEVED
                   : REJECTED;
    }
    const bool in_step = gap->end == r->reader->offset;
    if (held.kind == DD_PD && in_step && held.pd.entry_count > 0) {
        return DOUBTED;
    }
    if (held.kind != DD_CSD) {
        const bool vouched = held.kind == DD_PD ? held.pd.entry_count > 0
                                                : held.kind == DD_CSS || held.ps.site_count > 0 ||
                                                      in_step || next == TAG_ONLY;
        return vouched ? BELIEVED : REJECTED;
    }
    const bool ends_confirmed =
        dd_confirms_itself(dd_narrowed(&held.csd)) && held.csd.counters[DD_WORDS] == 0;
    const bool next_has_its_tag = next == TAG_ONLY && dd_confirms_itself(dd_narrowed(&held.csd));
    if (!in_step &&
        (next_has_its_tag || (ends_confirmed && held.csd.counters[DD_CALL_SEQS] >= 0x80))) {
        return BELIEVED;
    }
    return ends_confirmed || in_step || next == TAG_ONLY ? DOUBTED : REJECTED;
}

/* The records that decoding straight on passes on its way to where records resume. */
typedef struct {
    bool in_step; /* It leads exactly there. */
    uint64_t records[DD_KIND_COUNT];
    uint64_t total;
    uint64_t unlikely; /* How many of them do not look true. */
} straight_path;

static straight_path walk_to(recovery *r, size_t end)
{
    straight_path path = {0};
    dd_record record;
    size_t at = r->reader->offset;
    for (; at < end && dd_peek(&r->searcher, at, &record); at += record.place.size) {
        path.records[record.kind]++;
        path.total++;
        path.unlikely += !dd_looks_true(r->reading, &record);
    }
    path.in_step = at == end || (dd_is_end_token(r->reading->input, at) && end == at + 1);
    return path;
}

/* Notes how far the numbering of PDs or CSSs jumps across a gap, and how many bytes that is. */
static void measure_jump(const recovery *r, const dd_resumption *next, const straight_path *path,
                         dd_gap *gap)
{
    const dd_reading *reading = r->reading;
    const dd_kind kind = next->first[DD_PD] != 0 || reading->records[DD_PS] == 0 ? DD_PD : DD_CSS;
    const uint64_t due = dd_due_id(&r->reader->walker, kind) != 0
                             ? dd_due_id(&r->reader->walker, kind)
                             : r->reader->walker.next_new[kind];
    const bool rest_lost =
        kind == DD_PD && next->first[DD_PD] == 0 && next->first[DD_PS] + next->first[DD_CSS] != 0;
    const uint64_t found =
        rest_lost ? reading->profile->header.sizes[DD_PD] + 1 : next->first[kind];
    const uint64_t claimed = dd_min((size_t)reading->profile->header.sizes[kind], DD_MAX_RECORDS);
    if (reading->ordered && due != 0 && found > due + (path->in_step ? path->records[kind] : 0) &&
        found <= (claimed >= due ? claimed + 1 : DD_MAX_RECORDS)) {
        const uint64_t bytes =
            r->reader->offset - reading->first_offset[kind == DD_PD ? DD_PD : DD_PS];
        const uint64_t each =
            reading->records[kind] > FEW_RECORDS ? bytes / reading->records[kind] : 30;
        gap->lost_kind = kind;
        gap->first_lost = due;
        gap->lost = found - due;
        gap->missing_bytes = gap->lost * each;
    }
}

static bool find_zero_block(dd_bytes input, dd_gap *gap)
{
    for (size_t at = gap->symptom.offset; at < gap->end; at++) {
        const size_t zeros = dd_zeros_at(input, at, gap->end);
        if (zeros >= ZERO_BLOCK || (at == gap->symptom.offset && at + zeros == input.size)) {
            gap->symptom = (dd_place){at, zeros};
            return true;
        }
        at += zeros;
    }
    return false;
}

/* Whether the bytes after a bad tag are an id that is due, so that only the tag is wrong. */
static bool id_follows_tag(const recovery *r, size_t tag)
{
    dd_fault fault;
    dd_cursor c = dd_cursor_at(r->reading->input, tag + 1, &fault, NULL);
    const uint64_t id = dd_read_number(&c, FIELD_ID);
    bool is_due = !r->reading->ordered;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        is_due |= id != 0 && id == dd_due_id(&r->reader->walker, kind);
    }
    return is_due;
}

static dd_code name_cause(const recovery *r, const dd_resumption *next, dd_gap *gap)
{
    const dd_bytes input = dd_slice(r->reading->input, 0, r->searcher.limit);
    const size_t trouble = gap->symptom.offset;
    if (next->foreign.size > 0) {
        gap->symptom = next->foreign;
        return DD_MIXED_PROFILES;
    }
    if (gap->after_whole) {
        return input.data[trouble] == DD_END ? DD_DATA_AFTER_END : DD_GARBLED_BYTES;
    }
    if (gap->end == input.size && overruns(gap)) {
        gap->symptom = gap->fault.place;
        return DD_TRUNCATED;
    }
    if (find_zero_block(input, gap)) {
        return DD_ZEROED_BYTES;
    }
    if (gap->lost > 1 &&
        dd_min((size_t)(gap->missing_bytes / 2), (size_t)(gap->lost - 1) * BYTES_FOR_AN_ID) >
            gap->end - dd_min(trouble, gap->end)) {
        return DD_MISSING_BYTES;
    }
    if (input.data[trouble] == DD_END && gap->end == trouble + 1) {
        return DD_DATA_AFTER_END;
    }
    if (!gap->has_fault || gap->lost > 1 || gap->fault.code == DD_TRUNCATED ||
        (gap->fault.code == DD_BAD_TAG && !id_follows_tag(r, gap->fault.place.offset))) {
        return DD_GARBLED_BYTES;
    }
    gap->symptom = gap->fault.place;
    return gap->fault.code;
}

static void skip_gap(recovery *r, const dd_resumption *next, dd_gap *gap, beginning begun)
{
    const bool ends_pd = r->reader->held != 0 && r->reading->input.data[r->reader->held] == DD_PD;
    const belief held = r->reader->held == 0                                         ? BELIEVED
                        : gap->end < r->reader->offset                               ? REJECTED
                        : gap->end == r->reader->offset && ends_pd && begun == BEGUN ? DOUBTED
                        : begun == BEGUN                                             ? BELIEVED
                                         : belief_in_held(r, gap, begun);
    if (held == REJECTED) {
        dd_give_back_held(r->reader);
    } else if (r->reader->held != 0) {
        dd_mark_held(r->reader, held == DOUBTED ? DD_BEFORE_BREAK | DD_DOUBTED : DD_BEFORE_BREAK);
    }
    gap->start = dd_min(r->reader->offset, gap->end);
    gap->symptom.offset = gap->end < gap->symptom.offset ? gap->start : gap->symptom.offset;
    gap->is_unsearched = dd_has_given_up(&r->searcher);
    gap->cause = gap->is_unsearched ? DD_GARBLED_BYTES : name_cause(r, next, gap);
    dd_pass_gap(r->reader, gap);
    if (r->reader->offset < r->searcher.limit) {
        dd_take_record(r->reader, DD_AFTER_BREAK | DD_AFTER_GAP);
    }
}

/* How many bytes of another file follow its first line in the runtime's order. */
static size_t extent_of_second_file(dd_task *task, dd_bytes second)
{
    dd_header header;
    if (!dd_decode_header(second, &header, &(dd_fault){0}, NULL)) {
        return 1;
    }
    dd_decoder decoder = dd_decoder_for(task, second, &header);
    dd_order_walker walker = dd_walker_at_start(task);
    size_t at = header.size;
    for (dd_record record; dd_decode_record(&decoder, at, &record) && record.kind != DD_END &&
                           dd_is_sound(task, &header, &record) &&
                           dd_walk_past(&walker, &record, true);) {
        at += record.place.size;
    }
    dd_decoder_free(&decoder);
    dd_free(walker.frames);
    dd_spend(task, at);
    return at;
}

/* A stray sector can begin like a file too. It breaks off soon, and records resume after it. */
static bool is_stray(recovery *r)
{
    dd_searcher *s = &r->searcher;
    const dd_bytes input = r->reading->input;
    const dd_bytes second = dd_after(input, r->second_file);
    const dd_place piece = {r->second_file, extent_of_second_file(r->reading->task, second)};
    const bool was_mixed = s->mixed;
    s->limit = dd_min(input.size, piece.offset + piece.size + LONGEST_STRAY);
    const bool stray = piece.size < second.size / 2 &&
                       dd_find_resumption(s, piece.offset + piece.size, s->limit).offset < s->limit;
    s->mixed = was_mixed;
    s->stray = stray ? piece : s->stray;
    return stray;
}

/* Ends the search before a second file. A copy of this file's own header is only a repeated block.
 */
static void stop_at_second_file(recovery *r, const dd_gap *gap)
{
    const dd_bytes input = r->reading->input;
    const dd_header *header = &r->reading->profile->header;
    const size_t from = r->reader->held != 0 ? r->reader->held : dd_max(r->reader->offset, 1);
    if (r->second_file < from) {
        r->second_file = dd_find(input, from, DD_ANY_MAGIC);
        const dd_bytes second = dd_after(input, r->second_file);
        const size_t compared = dd_min(dd_min(second.size, header->size), LONGEST_COMPARED);
        const bool differs =
            dd_has_prefix(second, DD_PROCREP_MAGIC) ||
            (dd_has_prefix(input, DD_ANY_MAGIC) && memcmp(second.data, input.data, compared) != 0);
        r->is_joined = differs && !gap->after_whole && !is_stray(r);
    }
    r->searcher.limit = gap->after_whole || r->is_joined ? r->second_file : input.size;
}

static dd_resumption search(recovery *r, const dd_gap *gap, beginning begun)
{
    const size_t limit = r->searcher.limit;
    if (gap->after_whole && (gap->has_fault || gap->kind == DD_END)) {
        return (dd_resumption){.offset = limit};
    }
    if (begun == BEGUN && overruns(gap)) {
        return dd_find_resumption(&r->searcher, r->reader->offset + 1, limit);
    }
    /* A damaged length can make a record, or the header, swallow the true ones after it. So the
     * search starts inside the held record, unless that is short and the next one begins rightly.
     */
    const bool at_start =
        r->reader->offset == r->reading->profile->header.size && r->reading->gap_count == 0;
    const size_t inside = at_start               ? 1
                          : r->reader->held != 0 ? r->reader->held + 1
                                                 : r->reader->offset;
    const bool is_vouched = at_start || begun == BEGUN;
    return dd_find_resumption(&r->searcher,
                              is_vouched && r->reader->offset - inside < LONG_RECORD && !at_start
                                  ? r->reader->offset
                                  : inside,
                              is_vouched ? r->reader->offset : 0);
}

/* Takes the records of the straight path, which are out of order but may be true. */
static void take_path(recovery *r, const dd_gap *gap, beginning begun)
{
    if (gap->end == r->reader->offset && r->reader->held != 0 && begun != BEGUN &&
        (gap->lost > 0 ||
         (gap->kind == DD_CSD && dd_frame_of(&r->reader->walker, gap->id) != NULL))) {
        dd_mark_held(r->reader, DD_BEFORE_BREAK | DD_DOUBTED);
        dd_take_record(r->reader, DD_AFTER_BREAK);
        return;
    }
    if (gap->end == r->reader->offset && gap->kind == DD_CSD && gap->lost > 0 && begun == BEGUN) {
        dd_take_record(r->reader, DD_BEFORE_BREAK | DD_DOUBTED); /* The hole began after its id. */
        dd_take_record(r->reader, DD_AFTER_BREAK);
        return;
    }
    const bool is_misnumbered =
        gap->end == r->reader->offset && gap->kind == DD_PD && begun == BEGUN;
    while (r->reader->offset < gap->end && !dd_is_end_token(r->reading->input, r->reader->offset)) {
        dd_take_record(r->reader, DD_DOUBTED);
    }
    if (r->reader->offset < r->searcher.limit && r->reader->offset == gap->end) {
        dd_take_record(r->reader, is_misnumbered ? DD_DOUBTED : 0);
    }
}

/* Skips the records that a text conversion spoiled. The reading stays in step, so the records on
 * both sides are believed. */
static bool skip_spoiled_records(recovery *r, dd_gap *gap)
{
    dd_resumption next = {.offset = dd_pass_lost_bytes(&r->searcher, r->reader->offset)};
    dd_record record;
    if (next.offset == r->reader->offset) {
        return false;
    }
    if (!dd_peek(&r->searcher, next.offset, &record) || !dd_looks_true(r->reading, &record) ||
        dd_clashes(r->reading, &record)) {
        next = dd_find_resumption(&r->searcher, r->reader->offset + 1, 0);
    }
    gap->end = r->run_start = next.offset;
    skip_gap(r, &next, gap, BEGUN);
    return true;
}

/* Two runs that write one file at once leave the end of the longer one after the shorter. A copy of
 * the file's own end is only a repeated block. */
static bool skip_other_runs_tail(recovery *r, dd_gap *gap)
{
    const dd_bytes input = r->reading->input;
    const dd_place tail = {r->reader->offset, r->searcher.limit - r->reader->offset};
    const dd_bytes sample =
        dd_slice(input, tail.offset, tail.offset + dd_min(tail.size, LONGEST_COMPARED));
    if (!gap->after_whole || tail.size <= (size_t)FEW_RECORDS * LONG_RECORD ||
        (tail.size <= tail.offset && dd_repeats(input, tail.offset - tail.size, tail)) ||
        dd_bytes_in_runs(r->reading->task, sample, &r->reading->profile->header) <
            sample.size / 2) {
        return false;
    }
    gap->end = r->searcher.limit;
    gap->cause = DD_MIXED_PROFILES;
    gap->symptom = tail;
    dd_pass_gap(r->reader, gap);
    return true;
}

static void get_past_damage(recovery *r, dd_gap *gap)
{
    if (skip_other_runs_tail(r, gap) || skip_spoiled_records(r, gap)) {
        return;
    }
    beginning begun = next_record_begins(r, gap);
    const dd_resumption next = search(r, gap, begun == PART_OF_ID ? BEGUN : begun);
    if (begun == PART_OF_ID) { /* A true record that is not due shares that byte by its nature. */
        begun = next.offset == r->reader->offset ? TAG_ONLY : BEGUN;
    }
    const straight_path path = walk_to(r, next.offset);
    gap->end = r->run_start = next.offset;
    sample_order(r, next.offset);
    measure_jump(r, &next, &path, gap);
    const bool pss_left_out = gap->lost_kind == DD_CSS && path.total == 0;
    const bool path_is_true = path.unlikely == 0 ||
                              (path.unlikely == 1 && path.total <= FEW_RECORDS) ||
                              path.unlikely * 4 < path.total;
    /* One skipped id with no skipped bytes may be a wrong id, so it makes no gap. */
    const bool ids_continue = gap->lost <= (path.total == 0) || pss_left_out;
    if (path.in_step && path_is_true && next.foreign.size == 0 && ids_continue) {
        take_path(r, gap, begun);
        return;
    }
    skip_gap(r, &next, gap, begun);
}

static void get_past_trouble(recovery *r)
{
    dd_reader *reader = r->reader;
    r->reading->misfits++;
    dd_gap gap = describe_trouble(r);
    sample_order(r, reader->offset);
    stop_at_second_file(r, &gap);
    const size_t limit = r->searcher.limit;
    if (reader->offset > limit) {
        dd_give_back_held(reader);
    }
    if (reader->offset < limit) {
        gap = describe_trouble(r);
        get_past_damage(r, &gap);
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
static bool read_to_trouble(recovery *r)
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
    recovery r = {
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
