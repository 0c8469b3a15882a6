/* Copies may have holes and differ in length, so they are aligned by record and not by byte. The
 * walker says which record comes next, each copy offers its version, and the best is written.
 *
 * For example, CSD 41 is due. One copy has a hole there. A second has it with 5 exits, just before
 * a stretch of noise, and a third with 7. The third wins, since the noise may have begun inside the
 * record. Two versions that are as good are tried in the whole file, which may decide between them.
 */
#include "witness/copies.h"

#include "base/bytes.h"
#include "base/output.h"
#include "check/validate.h"
#include "data/placeholders.h"
#include "data/record_rules.h"
#include "read/walker.h"

enum {
    WRITTEN = DD_FIRST_FREE_MARK, /* A record with this id is in the result. */
    AT_EDGE = DD_DOUBTED | DD_AFTER_BREAK | DD_BEFORE_BREAK | DD_SPARE,
    MOST_TRIALS = 16, /* Each costs a check of the whole file, and so many ties are flipped bits. */
    SMALL_GAP = 256,  /* Less garbage than this is a few changed bytes, which seldom come alone. */
    LEAST_SIGNS = 2,  /* Damage can give one sign of another run. */
    FITS = 1 << 20,   /* A version that fits beats any number of votes. */
};

/* One copy's version of a record, or of the header. */
typedef struct {
    dd_bytes bytes; /* Empty if the copy has none. */
    uint32_t votes; /* 2, or 1 at the edge of damage. */
    uint32_t fit;   /* FITS for following the walker, and again for having no error. */
} version;

typedef struct {
    dd_reading *reading;
    dd_decoder decoder;
    dd_scan scan; /* It stands at the first record that may still be needed. */
    size_t end;   /* Of the record that was last written, if this copy has it so; otherwise 0. */
    size_t
        flips; /* How often single bytes are seen to have changed. Others then may have, unseen. */
    size_t alone_at; /* Where this copy was first the only witness, or SIZE_MAX. */
} copy;

typedef struct {
    size_t offset;
    size_t size;
    dd_bytes rival;
} dispute;

typedef struct {
    dd_task *task;
    copy *copies;
    version *versions; /* By copy, for the record in hand. */
    size_t count;
    dd_order_walker walker;
    uint64_t written[DD_KIND_COUNT];
    dd_output out;
    dispute *disputes;
    size_t dispute_count;
    size_t doubted_at;
    bool is_first_copys_run; /* The first copy has the header, or a call, as it is written. */
} merger;

static uint32_t row_with(const copy *c, dd_kind kind, uint64_t id)
{
    const uint32_t row = dd_find_row(&c->reading->ids[kind], id);
    return dd_is_defined(c->reading->profile, kind, row) ? row : 0;
}

/* Whether no one flipped bit explains a difference. */
static bool differ_widely(uint64_t a, uint64_t b)
{
    return ((a ^ b) & ((a ^ b) - 1)) != 0;
}

/* Two calls differ as runs do if each confirms its own call_seqs, or if no one bit explains their
 * quanta. */
static bool is_sign_of_other_run(dd_counters a, dd_counters b)
{
    return (a.of[DD_CALL_SEQS] != b.of[DD_CALL_SEQS] && dd_confirms_itself(a) &&
            dd_confirms_itself(b)) ||
           (a.of[DD_QUANTA] == 0) != (b.of[DD_QUANTA] == 0) ||
           differ_widely(a.of[DD_QUANTA], b.of[DD_QUANTA]);
}

/* The root's id ends the header, and so vouches for it. */
static bool has_header(const dd_reading *r)
{
    return r->stated.version != 0 && r->stated.root == 1 && dd_is_usual_header(&r->stated);
}

static bool are_other_runs(const copy *a, const copy *b)
{
    const dd_profile *p = a->reading->profile;
    const dd_profile *q = b->reading->profile;
    const dd_header *x = &a->reading->stated;
    const dd_header *y = &b->reading->stated;
    size_t signs = 0;
    size_t flips =
        a->flips + b->flips; /* Where bytes are seen to be damaged, others may imitate a sign. */
    if (has_header(a->reading) && has_header(b->reading) &&
        x->ticks_per_second == y->ticks_per_second) {
        if (p->header.version != q->header.version ||
            dd_coverage_of(&p->header) != dd_coverage_of(&q->header)) {
            return true;
        }
        signs = (size_t)differ_widely(x->call_seqs, y->call_seqs) +
                differ_widely(x->user_quanta, y->user_quanta) +
                differ_widely(x->instrument_quanta, y->instrument_quanta);
        signs += signs == 0 &&
                 (x->user_quanta != y->user_quanta || x->instrument_quanta != y->instrument_quanta);
    }
    for (uint32_t csd = 1; csd <= dd_last(p, DD_CSD); csd++) {
        const uint32_t other = row_with(b, DD_CSD, dd_id_of(a->reading, DD_CSD, csd));
        if (other != 0 && (p->marks[DD_CSD][csd] & (DD_DEFINED | AT_EDGE)) == DD_DEFINED &&
            !dd_is_marked(q, DD_CSD, other, AT_EDGE)) {
            signs += is_sign_of_other_run(dd_counters_of(p, csd), dd_counters_of(q, other));
            flips += !dd_ports_fit(dd_counters_of(p, csd).of, DD_COUNTED_EITHER_WAY) ||
                     !dd_ports_fit(dd_counters_of(q, other).of, DD_COUNTED_EITHER_WAY);
        }
    }
    return signs >= LEAST_SIGNS + flips;
}

static uint32_t score_of(const merger *m, size_t nth)
{
    uint32_t score = m->versions[nth].fit;
    for (size_t i = 0; i < m->count; i++) {
        score +=
            dd_same_bytes(m->versions[i].bytes, m->versions[nth].bytes) ? m->versions[i].votes : 0;
    }
    return score;
}

/* Writes the best of the versions, and returns which copy's that is. */
static size_t write_best_version(merger *m)
{
    size_t best = 0;
    for (size_t i = 1; i < m->count; i++) {
        best = score_of(m, i) > score_of(m, best) ? i : best;
    }
    const version *chosen = &m->versions[best];
    const uint32_t score = score_of(m, best);
    const size_t offset = dd_gathered(&m->out).size;
    for (size_t i = 0; i < m->count; i++) {
        copy *c = &m->copies[i];
        const version *v = &m->versions[i];
        const bool agrees = dd_same_bytes(v->bytes, chosen->bytes);
        c->end = agrees ? (size_t)(v->bytes.data - c->reading->input.data) + v->bytes.size : 0;
        c->flips += !agrees && v->votes == 2;
        c->alone_at =
            agrees && score % FITS == v->votes ? dd_min(c->alone_at, offset) : c->alone_at;
        if (!agrees && score_of(m, i) == score) {
            m->disputes = dd_grow(m->task, m->disputes, m->dispute_count + 1, sizeof *m->disputes);
            m->disputes[m->dispute_count++] = (dispute){offset, chosen->bytes.size, v->bytes};
        }
    }
    m->doubted_at = score % FITS == 1 ? dd_min(m->doubted_at, offset) : m->doubted_at;
    dd_append(&m->out, chosen->bytes);
    return best;
}

/* Returns the header's size, or 0 if no copy has one. */
static size_t write_header(merger *m, dd_header *header)
{
    bool any = false;
    for (size_t i = 0; i < m->count; i++) {
        const dd_reading *r = m->copies[i].reading;
        const bool decodes = dd_decode_header(r->input, header, &(dd_fault){0}, NULL);
        const bool has_layout = header->version == r->profile->header.version &&
                                dd_coverage_of(header) == dd_coverage_of(&r->profile->header);
        m->versions[i] = decodes
                             ? (version){dd_slice(r->input, 0, header->size), has_header(r) ? 2 : 1,
                                         FITS * (uint32_t)(has_layout + dd_is_usual_header(header))}
                             : (version){0};
        any |= decodes;
    }
    if (any) {
        *header = m->copies[write_best_version(m)].reading->stated;
        m->is_first_copys_run = m->copies->end != 0;
    }
    return dd_gathered(&m->out).size;
}

/* Decodes the first record of a copy whose id is not in the result. Returns false if none is left.
 */
static bool peek_head(copy *c, dd_record *record)
{
    for (; dd_scan_has_record(&c->scan) && dd_decode_record(&c->decoder, c->scan.offset, record) &&
           record->kind != DD_END;
         c->scan.offset += record->place.size) {
        if (record->id != 0 && !dd_is_marked(c->reading->profile, record->kind,
                                             row_with(c, record->kind, record->id), WRITTEN)) {
            return true;
        }
    }
    return false;
}

/* A record that skips a number of a PS has a false id, or comes after a loss. */
static bool fits_next(const merger *m, const dd_record *record)
{
    dd_order_walker numbering = m->walker;
    return dd_follows(&m->walker, record->kind, record) &&
           dd_mention_ps(&numbering, record->kind, record);
}

/* Fills in each copy's version of a record. Returns whether any fits. */
static bool collect_versions(merger *m, dd_kind kind, uint64_t id)
{
    bool any_fits = false;
    for (size_t i = 0; i < m->count; i++) {
        copy *c = &m->copies[i];
        const uint32_t row = dd_is_marked(c->reading->profile, kind, row_with(c, kind, id), WRITTEN)
                                 ? 0
                                 : row_with(c, kind, id);
        dd_record record;
        const bool is_head = peek_head(c, &record) && record.kind == kind && record.id == id;
        m->versions[i] = (version){0};
        if (is_head ||
            (row != 0 &&
             dd_decode_record(&c->decoder, dd_offset_of(c->reading, kind, row), &record))) {
            const dd_profile *p = c->reading->profile;
            const bool fits = fits_next(m, &record);
            m->versions[i] =
                (version){{c->reading->input.data + record.place.offset, record.place.size},
                          dd_is_marked(p, kind, row, AT_EDGE) ? 1 : 2,
                          FITS * (uint32_t)(2 * fits + dd_is_sound(m->task, &p->header, &record))};
            any_fits |= fits;
        }
    }
    return any_fits;
}

/* The walker does not know the id of the next PS, or of any record after a loss. Then a copy's next
 * record is best if it fits, if no copy that is in step has it further on, and if its own copy is
 * in step. */
static uint32_t rank_head(merger *m, size_t nth, const dd_record *head)
{
    uint32_t rank = fits_next(m, head) ? 16 : 0;
    bool comes_later = false;
    for (size_t i = 0; i < m->count; i++) {
        copy *c = &m->copies[i];
        const size_t offset =
            dd_offset_of(c->reading, head->kind, row_with(c, head->kind, head->id));
        comes_later |=
            i != nth && offset > c->scan.offset && (rank == 0 || c->end == c->scan.offset);
        rank += offset == c->scan.offset && rank % 4 < 3;
    }
    return rank + (comes_later ? 0 : 8) +
           (m->copies[nth].end == m->copies[nth].scan.offset ? 4 : 0);
}

/* Finds the record that comes next, and collects its versions. Returns false if none is left. */
static bool choose_next(merger *m, dd_kind *kind, uint64_t *id)
{
    for (*kind = DD_CSS; *kind < DD_KIND_COUNT; (*kind)++) {
        *id = dd_due_id(&m->walker, *kind);
        if (*id != 0 && collect_versions(m, *kind, *id)) {
            return true;
        }
    }
    dd_record head;
    for (size_t i = 0; i < m->count; i++) {
        peek_head(&m->copies[i], &head);
    }
    uint32_t best = 0;
    for (size_t i = 0; i < m->count; i++) {
        const uint32_t rank = peek_head(&m->copies[i], &head) ? 1 + rank_head(m, i, &head) : 0;
        if (rank > best) {
            best = rank;
            *kind = head.kind;
            *id = head.id;
        }
    }
    if (best > 0) {
        collect_versions(m, *kind, *id);
    }
    return best > 0;
}

/* Where every copy is damaged, the shortest stretch of damage is kept, for salvage to judge. */
static void write_damage(merger *m, bool to_the_end)
{
    dd_bytes shortest = {NULL, SIZE_MAX};
    for (const copy *c = m->copies; c < m->copies + m->count; c++) {
        const size_t next =
            to_the_end ? c->reading->input.size : dd_min(c->scan.offset, c->reading->input.size);
        if (c->end != 0 && next >= c->end && next - c->end < shortest.size) {
            shortest = dd_slice(c->reading->input, c->end, next);
        }
    }
    dd_append(&m->out, shortest.data != NULL ? shortest : dd_bytes_of(""));
}

static void write_record(merger *m, dd_kind kind, uint64_t id)
{
    bool follows_last = false;
    for (size_t i = 0; i < m->count; i++) {
        const copy *c = &m->copies[i];
        follows_last |= m->versions[i].fit >= 2 * FITS ||
                        m->versions[i].bytes.data == c->reading->input.data + c->end;
    }
    if (!follows_last) {
        m->doubted_at = dd_min(m->doubted_at, dd_gathered(&m->out).size);
        write_damage(m, false);
    }
    const size_t best = write_best_version(m);
    dd_record record;
    dd_decode_record(&m->copies[best].decoder, m->copies[best].end - m->versions[best].bytes.size,
                     &record);
    dd_walk_past(&m->walker, &record, false);
    dd_mention_ps(&m->walker, kind, &record);
    m->written[kind]++;
    m->is_first_copys_run |= kind == DD_CSD && m->copies->end != 0;
    for (copy *c = m->copies; c < m->copies + m->count; c++) {
        c->reading->profile->marks[kind][row_with(c, kind, id)] |=
            row_with(c, kind, id) != 0 ? WRITTEN : 0;
        c->scan.offset = dd_max(c->scan.offset, c->end);
    }
}

static uint64_t faults_of(dd_task *task, dd_bytes bytes)
{
    dd_finding_log log = {.task = task};
    dd_checked checked = dd_check_file(&log, bytes, 0);
    uint64_t faults = checked.reading.misfits;
    for (dd_code code = 0; code < dd_known_code_count(); code++) {
        faults += dd_describe(code)->severity == DD_ERROR ? log.kept[code] + log.omitted[code] : 0;
    }
    dd_free(log.items);
    dd_reading_free(&checked.reading);
    return faults;
}

/* Tries each rival in the whole file, from the last, so that the offsets of the others hold. */
static void settle_disputes(const merger *m, dd_merged *merged)
{
    uint64_t faults = m->dispute_count > 0 ? faults_of(m->task, merged->bytes) : 0;
    for (size_t i = m->dispute_count; i-- > 0;) {
        const dispute d = m->disputes[i];
        const bool has_second_rival =
            i + 1 < m->dispute_count && m->disputes[i + 1].offset == d.offset;
        if (i >= MOST_TRIALS || has_second_rival) {
            merged->disputed_at = d.offset;
            continue;
        }
        dd_output trial = {.task = m->task};
        dd_append(&trial, dd_slice(merged->bytes, 0, d.offset));
        dd_append(&trial, d.rival);
        dd_append(&trial, dd_after(merged->bytes, d.offset + d.size));
        const uint64_t trials_faults = faults_of(m->task, dd_gathered(&trial));
        merged->disputed_at = trials_faults == faults ? d.offset : merged->disputed_at;
        dd_free((void *)(trials_faults < faults ? merged->bytes : dd_gathered(&trial)).data);
        merged->bytes = trials_faults < faults ? dd_gathered(&trial) : merged->bytes;
        faults = trials_faults < faults ? trials_faults : faults;
    }
}

static copy begin_copy(dd_reading *r)
{
    dd_profile *p = r->profile;
    copy c = {r, dd_decoder_for(r->task, r->input, &p->header), dd_scan_from(r, p->header.size),
              .alone_at = SIZE_MAX};
    for (size_t i = 0; i < r->gap_count; i++) {
        const dd_gap *gap = &r->gaps[i];
        c.flips += gap->cause != DD_TRUNCATED && gap->cause != DD_MISSING_BYTES &&
                   gap->cause != DD_ZEROED_BYTES && gap->cause != DD_DAMAGED_START &&
                   gap->end - gap->start < SMALL_GAP;
    }
    dd_keep_marks(p, DD_FIRST_FREE_MARK - 1);
    return c;
}

/* Returns false if it is no copy of the same file as those before it. */
static bool add_copy(merger *m, dd_reading *r)
{
    copy *added = &m->copies[m->count++];
    *added = begin_copy(r);
    bool belongs = true;
    for (const copy *c = m->copies; belongs && c < added; c++) {
        belongs = !are_other_runs(c, added) &&
                  dd_has_placeholders(c->reading->profile) == dd_has_placeholders(r->profile);
    }
    return belongs;
}

dd_merged dd_merge_copies(dd_task *task, dd_reading *readings, size_t count)
{
    merger m = {task,
                dd_alloc(task, count, sizeof(copy)),
                dd_alloc(task, count, sizeof(version)),
                .walker = dd_walker_at_start(task),
                .out.task = task,
                .doubted_at = SIZE_MAX};
    dd_merged merged = {.disputed_at = SIZE_MAX, .doubted_at = SIZE_MAX};
    for (size_t i = 0; i < count; i++) {
        if (readings[i].profile != NULL && !add_copy(&m, &readings[i])) {
            return (dd_merged){.refused = i};
        }
    }
    dd_header header = {0};
    if (write_header(&m, &header) == 0) {
        header = (dd_header){0};
    }
    dd_kind kind = DD_END;
    for (uint64_t id = 0;
         (dd_sizes_unwritten(&header) || memcmp(m.written, header.sizes, sizeof m.written) != 0) &&
         choose_next(&m, &kind, &id);) {
        write_record(&m, kind, id);
        dd_tick(task, "merging", m.copies->scan.offset, m.copies->reading->input.size);
    }
    write_damage(&m, true);
    merged.bytes = dd_gathered(&m.out);
    merged.doubted_at = m.is_first_copys_run && readings->profile != NULL ? m.doubted_at : 0;
    for (const copy *c = m.copies; c < m.copies + m.count; c++) {
        merged.doubted_at =
            c->flips > 0 ? dd_min(merged.doubted_at, c->alone_at) : merged.doubted_at;
    }
    settle_disputes(&m, &merged);
    return merged;
}
