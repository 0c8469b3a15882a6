/* Records are accepted for as long as each fits those before it. At one that does not, the prober
 * looks for where records resume. If decoding straight on leads there and no ids were skipped, the
 * records between are merely wrong, which is for the rules to say. Otherwise they are a gap. */
#include "data/gaps.h"

#include "base/bytes.h"
#include "data/probe.h"

enum {
    ZERO_BLOCK = 16,      /* This many zeros in a row are no accident. */
    BYTES_FOR_AN_ID = 16, /* A low estimate of the bytes from one PD, or one CSS, to the next. */
    CREDIT_FACTOR = 4,    /* How often a true record may be decoded. */
    FEW_RECORDS = 8,
    CREDIBLE_LENGTH = 1 << 24, /* A cut explains a list or string that claims up to this. */
};

/* The last accepted record. Damage that began inside it may have left it decodable. */
typedef struct {
    dd_place place; /* Empty if there is none. */
    dd_kind kind;
    uint64_t id;
    bool is_new;
} held_record;

typedef struct {
    dd_task *task;
    const dd_header *header;
    dd_prober prober;
    dd_sequence sequence;
    size_t offset;
    held_record held;
    uint64_t accepted;
    bool surveyed;
    dd_id_set ahead[DD_KIND_COUNT]; /* The ids that decoding straight on would find. */
    size_t next_magic;
    dd_gaps gaps;
} scanner;

/* The sequence must have moved past the record. */
DD_INLINE void accept(scanner *s, const dd_record *record)
{
    const bool is_new = dd_witness(&s->prober.evidence, record);
    s->held = (held_record){record->place, record->kind, record->id, is_new};
    s->offset += record->place.size;
    s->prober.credit += (uint64_t)CREDIT_FACTOR * record->place.size;
    s->accepted++;
}

/* Accepts the record at a place that the prober has already decoded. */
static void accept_next(scanner *s)
{
    dd_record record;
    s->prober.decoder.input = s->prober.input;
    dd_decode_record(&s->prober.decoder, s->offset, &record);
    dd_advance(&s->sequence, &record);
    accept(s, &record);
}

static void release_held(scanner *s)
{
    if (s->held.is_new) {
        dd_retract(&s->prober.evidence, s->held.kind, s->held.id);
    }
    s->offset -= s->held.place.size;
    const uint64_t earned = (uint64_t)CREDIT_FACTOR * s->held.place.size;
    s->prober.credit -= earned < s->prober.credit ? earned : s->prober.credit;
    s->held = (held_record){0};
}

/* Decodes straight on, once, to learn whether the file is in the runtime's order at all. */
static void survey(scanner *s)
{
    dd_prober *p = &s->prober;
    uint64_t total = s->accepted;
    uint64_t misfits = 0;
    bool all_new = true;
    dd_record record;
    dd_rejoin(&p->trial);
    p->decoder.input = p->input;
    p->decoder.fault.code = DD_DATA_AFTER_END;
    for (size_t at = s->offset; dd_decode_record(&p->decoder, at, &record) && record.kind != DD_END;
         at += record.place.size) {
        const bool is_new = dd_looks_new(&p->evidence, &record);
        all_new &= is_new;
        misfits += is_new && !dd_follows(&p->trial, &record);
        dd_advance(&p->trial, &record);
        dd_set_add(&p->evidence, &s->ahead[record.kind], &record);
        total++;
    }
    /* A few misfits prove little, unless nothing else is odd up to the very end. */
    const bool clean = all_new && p->decoder.fault.code == DD_TRUNCATED;
    p->ordered = misfits < (clean ? 1 : 4) || misfits * 8 < total;
    s->surveyed = true;
}

/* Notes how far the numbering of PDs or CSSs jumps on the way to where records resume. */
static void measure_jump(const scanner *s, const dd_resumption *next, dd_gap *gap)
{
    static const dd_kind numbered[] = {DD_CSS, DD_PD};
    for (size_t i = 0; i < DD_COUNT_OF(numbered) && s->prober.ordered; i++) {
        const dd_kind kind = numbered[i];
        const uint64_t due = s->sequence.unmentioned[kind];
        const bool section_lost =
            kind == DD_PD && next->first[DD_PD] == 0 && next->first[DD_PS] != 0;
        const uint64_t found = section_lost ? s->header->sizes[DD_PD] + 1 : next->first[kind];
        if (due != 0 && found > due + next->passed[kind] + 1 && found - due > gap->lost &&
            found <= s->prober.evidence.most_id && !dd_set_has(&s->ahead[kind], due + 1)) {
            gap->lost_kind = kind;
            gap->lost = found - due;
        }
    }
}

static bool overruns(const dd_gap *gap)
{
    return gap->has_fault &&
           (gap->fault.code == DD_TRUNCATED ||
            (gap->fault.code == DD_COUNT_TOO_LARGE && gap->fault.value <= CREDIBLE_LENGTH));
}

/* Whether the bytes after the held record start as the next record should. */
static bool next_record_begins(scanner *s, const dd_gap *gap)
{
    if (overruns(gap) && gap->fault.field == FIELD_ID) {
        return true;
    }
    if (!s->prober.ordered) {
        return gap->kind != DD_END && !dd_set_has(&s->prober.evidence.defined[gap->kind], gap->id);
    }
    if (gap->kind != DD_END) {
        return dd_expects(&s->sequence, gap->kind, gap->id);
    }
    dd_fault fault; /* The tag is bad, but the id after it may be the one that is due. */
    dd_cursor c = dd_cursor_at(s->prober.input, s->offset + 1, &fault, NULL);
    const uint64_t id = dd_read_number(&c, FIELD_ID);
    return id != 0 &&
           (dd_expects(&s->sequence, DD_PD, id) || dd_expects(&s->sequence, DD_CSS, id) ||
            (s->sequence.depth > 0 && dd_expects(&s->sequence, DD_CSD, id)));
}

/* Whether a record ends in a field that other bytes could hardly have got right. */
static bool vouches_for_itself(const dd_record *record)
{
    const dd_pd *pd = &record->pd;
    switch (record->kind) {
    case DD_CSD:
        return record->csd.counters[DD_CALL_SEQS] != 0 && record->csd.counters[DD_WORDS] == 0 &&
               record->csd.counters[DD_ALLOCS] == 0;
    case DD_PD:
        return pd->entry_count > 0 && pd->entries[pd->entry_count - 1].slot + 1 == pd->slot_count;
    case DD_PS:
        return record->ps.site_count > 0;
    default:
        return false;
    }
}

static bool held_is_whole(scanner *s, const dd_gap *gap)
{
    const dd_bytes input = s->prober.input;
    if (s->held.place.size == 0 || gap->after_whole || next_record_begins(s, gap)) {
        return true;
    }
    const size_t zeros = dd_zeros_at(input, s->offset, gap->end);
    if (zeros >= ZERO_BLOCK || s->offset + zeros == input.size) {
        return input.data[s->offset - 1] != 0;
    }
    dd_record record;
    return dd_peek(&s->prober, s->held.place.offset, &record) &&
           dd_looks_true(&s->prober.evidence, &record) && vouches_for_itself(&record);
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

static dd_code name_cause(const scanner *s, const dd_resumption *next, dd_gap *gap)
{
    const dd_bytes input = s->prober.input;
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
    if (gap->lost * BYTES_FOR_AN_ID > gap->end - trouble) {
        return DD_MISSING_BYTES;
    }
    if (input.data[trouble] == DD_END && next->offset == trouble + 1) {
        return DD_DATA_AFTER_END;
    }
    if (!gap->has_fault || gap->lost > 0 || gap->fault.code == DD_TRUNCATED) {
        return DD_GARBLED_BYTES;
    }
    gap->symptom = gap->fault.place;
    return gap->fault.code;
}

static void add_gap(scanner *s, const dd_gap *gap)
{
    s->gaps.items = dd_grow(s->task, s->gaps.items, s->gaps.count + 1, sizeof *s->gaps.items);
    s->gaps.items[s->gaps.count++] = *gap;
}

static void skip_gap(scanner *s, const dd_resumption *next, dd_gap *gap)
{
    dd_record record;
    gap->has_fault = !dd_peek(&s->prober, s->offset, &record);
    gap->fault = s->prober.decoder.fault;
    gap->kind = record.kind;
    gap->id = record.id;
    gap->symptom = (dd_place){s->offset, 1};
    gap->end = next->offset;
    gap->after_whole = dd_nothing_missing(&s->prober.evidence);
    if (!held_is_whole(s, gap)) {
        release_held(s);
    }
    gap->start = s->offset;
    gap->cause = name_cause(s, next, gap);
    add_gap(s, gap);
    s->offset = gap->end;
    s->held = (held_record){0};
}

/* Too few records may be left before a cut to make a run. They are kept if each looks true. */
static void accept_up_to_cut(scanner *s)
{
    dd_record record;
    size_t at = s->offset;
    for (; dd_peek(&s->prober, at, &record); at += record.place.size) {
        if (!dd_looks_new(&s->prober.evidence, &record)) {
            return;
        }
    }
    const dd_gap rest = {.has_fault = true, .fault = s->prober.decoder.fault};
    while (overruns(&rest) && at < s->prober.input.size && s->offset < at) {
        accept_next(s);
    }
}

static size_t find_second_file(scanner *s)
{
    const size_t from = s->offset - s->held.place.size;
    if (s->next_magic < from) {
        s->next_magic = dd_find(s->prober.input, from, DD_ANY_MAGIC);
    }
    return s->next_magic;
}

/* Whether the record that is due starts here and runs past the end of the file. */
static bool looks_cut(scanner *s)
{
    dd_record record;
    const bool has_fault = !dd_peek(&s->prober, s->offset, &record);
    const dd_gap gap = {.has_fault = has_fault, .fault = s->prober.decoder.fault};
    return overruns(&gap) && s->prober.ordered && dd_expects(&s->sequence, record.kind, record.id);
}

static dd_resumption search(scanner *s)
{
    const size_t limit = dd_max(find_second_file(s), s->offset);
    const bool inside = looks_cut(s);
    dd_resumption next = dd_find_resumption(&s->prober, s->offset, limit, inside);
    if (next.offset == limit && s->prober.ordered && s->accepted < FEW_RECORDS && !inside) {
        s->prober.ordered = false; /* The damage came too early for the order to show. */
        next = dd_find_resumption(&s->prober, s->offset, limit, false);
    }
    return next;
}

/* Decoding can fall out of step and back in by luck, making a few false records on the way. One
 * wrong id does not come with a second oddity. */
static bool slipped_briefly(scanner *s, const dd_resumption *next)
{
    dd_record held;
    const bool held_unlikely = s->held.place.size > 0 &&
                               dd_peek(&s->prober, s->held.place.offset, &held) &&
                               !dd_looks_true(&s->prober.evidence, &held);
    const uint64_t passed =
        next->passed[DD_CSD] + next->passed[DD_PD] + next->passed[DD_CSS] + next->passed[DD_PS];
    return next->misnumbered > 0 && next->misnumbered + next->unlikely + held_unlikely > 1 &&
           passed <= FEW_RECORDS;
}

/* A damaged length can make a record swallow true ones. If the held one did, it is the trouble. */
static bool resume_inside_held(scanner *s)
{
    const size_t inside = s->offset - s->held.place.size + 1;
    const dd_resumption next = dd_find_resumption(&s->prober, inside, s->offset, true);
    if (next.offset >= s->offset) {
        return false;
    }
    dd_gap gap = {0};
    release_held(s);
    measure_jump(s, &next, &gap);
    skip_gap(s, &next, &gap);
    dd_rejoin(&s->sequence);
    accept_next(s);
    return true;
}

static void overcome_trouble(scanner *s)
{
    if (!s->surveyed) {
        survey(s);
    }
    if (resume_inside_held(s)) {
        return;
    }
    const dd_resumption next = search(s);
    const bool resumes = next.offset < s->next_magic;
    if (!resumes && s->next_magic < s->prober.input.size) {
        s->prober.input.size = s->next_magic; /* From here on, the first file is all there is. */
        if (s->offset > s->next_magic) {
            release_held(s);
        }
        return;
    }
    dd_gap gap = {0};
    measure_jump(s, &next, &gap);
    const bool procedures_left_out = gap.lost_kind == DD_CSS && next.offset == s->offset;
    if (next.in_step && next.foreign.size == 0 && (gap.lost == 0 || procedures_left_out) &&
        !slipped_briefly(s, &next)) {
        while (s->offset < next.offset) {
            accept_next(s);
        }
    } else {
        if (!resumes) {
            accept_up_to_cut(s);
        }
        skip_gap(s, &next, &gap);
    }
    dd_rejoin(&s->sequence);
    if (resumes) {
        accept_next(s);
    }
}

static bool at_end(const scanner *s, dd_bytes whole)
{
    const bool end_token = s->offset + 1 == whole.size && whole.data[s->offset] == DD_END;
    return s->offset >= s->prober.input.size || end_token;
}

static dd_gaps scan(dd_task *task, dd_bytes input, const dd_header *header, bool wary)
{
    scanner s = {.task = task,
                 .header = header,
                 .prober = {.input = input,
                            .decoder = dd_decoder_for(task, input, header),
                            .evidence = dd_new_evidence(task, header, input.size),
                            .trial = dd_sequence_from_start(task),
                            .ordered = true,
                            .wary = wary,
                            .credit = (uint64_t)CREDIT_FACTOR * input.size},
                 .sequence = dd_sequence_from_start(task),
                 .offset = header->size};
    while (!at_end(&s, input)) {
        dd_record record;
        dd_tick(task, "looking for damage", s.offset, input.size);
        if (dd_peek(&s.prober, s.offset, &record) &&
            dd_advance_if_fits(&s.prober, &s.sequence, &record)) {
            accept(&s, &record);
        } else {
            overcome_trouble(&s);
        }
    }
    const size_t second = s.prober.input.size;
    if (second < input.size) {
        add_gap(&s, &(dd_gap){.start = second,
                              .end = input.size,
                              .cause = DD_JOINED_FILES,
                              .symptom = {second, strlen(DD_ANY_MAGIC) - 1}});
    }
    dd_evidence_free(&s.prober.evidence);
    return s.gaps;
}

dd_gaps dd_find_gaps(dd_task *task, dd_bytes input, const dd_header *header)
{
    const dd_gaps gaps = scan(task, input, header, false);
    for (size_t i = 0; i < gaps.count; i++) {
        if (gaps.items[i].cause == DD_MIXED_PROFILES) {
            return scan(task, input, header, true);
        }
    }
    return gaps;
}
