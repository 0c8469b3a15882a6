/* Reading a file whose first line or header may be damaged.
 *
 * The records are found without the header: resume.c needs only their layout, which is the version
 * and the coverage mode. If reading leaves gaps, samples of them are searched in each layout, and a
 * layout that finds more is taken instead. What is left of the header is then read backwards from
 * the root's record. */
#include "base/bytes.h"
#include "recover/recover.h"
#include "recover/recovery.h"

enum {
    WINDOW = 2048, /* The bytes of one sample. */
    WINDOWS = 6,
    LONGEST_CUT_RECORD = 16,
    USUAL_FLAGS = DD_COVERAGE_BY_PD << DD_COVERAGE_SHIFT | DD_USUAL_WORD_SIZE,
    LIMIT_FLAGS = DD_FLAG_ONE_RUN | DD_FLAGS_WORD_SIZE, /* These say how large a count can be. */
    TOTALS = 5,               /* The variable-length numbers that end a header. */
    FIXED_FIELDS = 5 * 8,     /* The flags and the table sizes, in bytes. */
    MOST_TICKS = 1000 * 1000, /* No clock that the runtime uses is faster. */
};

static size_t gap_bytes(const dd_reading *r)
{
    size_t bytes = 0;
    for (size_t i = 0; i < r->gap_count; i++) {
        bytes += r->gaps[i].end - r->gaps[i].start;
    }
    return bytes;
}

/* How much of some windows, spread over the gaps, lies in runs of records with this layout. */
static size_t score_layout(const dd_reading *r, const dd_header *layout)
{
    size_t score = 0;
    size_t sampled = 0;
    for (size_t i = 0; i < WINDOWS; i++) {
        const dd_gap *gap = &r->gaps[(r->gap_count - 1) * i / (WINDOWS - 1)];
        const size_t spread = gap->end - gap->start - dd_min(gap->end - gap->start, WINDOW);
        const size_t start = dd_max(sampled, gap->start + spread / (WINDOWS - 1) * i);
        sampled =
            dd_max(start, dd_min(gap->start + spread / (WINDOWS - 1) * i + WINDOW, r->input.size));
        score += dd_bytes_in_runs(r->task, dd_slice(r->input, start, sampled), layout);
    }
    return score;
}

/* Changes `header` to the layout that scores best, if that is another one than it has. */
static bool choose_layout(const dd_reading *r, dd_header *header)
{
    const dd_header given = *header;
    size_t best = score_layout(r, &given);
    bool changed = false;
    for (size_t i = 0; i < DD_LAYOUT_COUNT; i++) {
        const dd_header guess = dd_with_layout(given, i);
        const bool is_rival = guess.flags != given.flags || guess.version != given.version;
        const size_t score = is_rival ? score_layout(r, &guess) : 0;
        if (score > best || (changed && score == best && guess.version == given.version)) {
            best = score;
            *header = guess;
            changed = true;
        }
    }
    return changed;
}

/* A short last gap is what any cut leaves, and says nothing of the layout. */
static bool layout_is_in_doubt(const dd_reading *r)
{
    const dd_gap *first = r->gaps;
    return r->gap_count > 0 && !first->after_whole &&
           !(first->cause == DD_TRUNCATED && first->end - first->start < LONGEST_CUT_RECORD);
}

/* The first of two runs that contradict each other was believed. If it is a block that began after
 * trouble and is the shorter, it may be the foreign one instead. */
static dd_place rival_block(const dd_reading *r)
{
    for (const dd_gap *gap = r->gaps; gap < r->gaps + r->gap_count; gap++) {
        if (gap->cause == DD_MIXED_PROFILES && !gap->after_whole && gap->run_start != 0 &&
            gap->start - gap->run_start < gap->symptom.size) {
            return (dd_place){gap->run_start, gap->start - gap->run_start};
        }
    }
    return (dd_place){0};
}

/* A record that is cut short can end exactly where the file does in a layout with fewer fields. So
 * another layout explains a cut only if it fails no sooner, and finds more than that one record. */
static bool explains_cut(const dd_reading *r, const dd_reading *cut, size_t cut_at)
{
    uint64_t found = 0;
    uint64_t had = 0;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        found += r->records[kind];
        had += cut->records[kind];
    }
    const bool is_whole = memcmp(r->records, r->profile->header.sizes, sizeof r->records) == 0;
    return (found > had + 1 || is_whole) && (r->gap_count == 0 || r->gaps->end >= cut_at);
}

static dd_reading read_records(dd_task *task, dd_bytes input, const dd_header *header,
                               dd_detail detail, dd_place foreign)
{
    dd_reader reader;
    dd_begin_reading(&reader, task, input, header, detail);
    return dd_read_on(&reader) || dd_read_if_complete(&reader)
               ? dd_end_reading(&reader)
               : dd_read_past_damage(&reader, foreign);
}

/* Reads the file in another way, and returns whether that skips less and fails no sooner than a
 * cut. If not, the reading is as it was. To save memory, only one reading exists at a time. */
static bool try_reading(dd_reading *r, const dd_header *given, const dd_header *other,
                        dd_place foreign)
{
    const dd_reading old = *r;
    r->was_walked &=
        r->profile->has_dynamics; /* Without a store, check/rules.c starts again with one. */
    if (!r->profile->has_dynamics || !dd_afford(r->task, r->input.size)) {
        return false;
    }
    const dd_detail detail = r->profile->has_numbers ? DD_EVERYTHING : DD_REFERENCES;
    const size_t lost = gap_bytes(r);
    const size_t cut_at =
        r->gaps->cause == DD_TRUNCATED && r->records[DD_PD] > 0 ? r->gaps->start : 0;
    dd_reading_free(r);
    *r = read_records(old.task, old.input, other, detail, foreign);
    if (gap_bytes(r) < lost && (cut_at == 0 || explains_cut(r, &old, cut_at))) {
        return true;
    }
    dd_reading_free(r);
    const uint64_t left = old.task->budget;
    old.task->budget = old.budget; /* Only the same budget gives the same reading. */
    *r = read_records(old.task, old.input, given, detail, (dd_place){0});
    old.task->budget = left / 2; /* That reading was not paid for, and so the retries end. */
    return false;
}

/* The coverage mode shows in the PDs and the version in the CSSs, so it can take two rounds to find
 * both. */
static dd_reading read_in_best_way(dd_reading reading, dd_header header)
{
    dd_header other = header;
    for (int round = 0;
         round < 2 && layout_is_in_doubt(&reading) && choose_layout(&reading, &other) &&
         try_reading(&reading, &header, &other, (dd_place){0});
         round++) {
        header = other;
    }
    const dd_place rival = reading.gap_count > 0 ? rival_block(&reading) : (dd_place){0};
    if (rival.size > 0) {
        try_reading(&reading, &header, &header, rival);
    }
    return reading;
}

/* Reads the numbers that end at `end`. Each ends in its only byte below 0x80, and before them stand
 * the high bytes of a table size, which are 0. Returns where they start, or 0 if they are not
 * there. */
static size_t read_totals_backwards(dd_bytes input, size_t end, dd_header *header)
{
    size_t start = end;
    for (size_t found = 0; found < TOTALS && start > 0; found++) {
        for (start--; start > 0 && input.data[start - 1] >= 0x80;) {
            start--;
        }
    }
    dd_fault fault;
    dd_cursor c = dd_cursor_at(dd_slice(input, 0, end), start, &fault, NULL);
    uint64_t *const totals[TOTALS] = {&header->ticks_per_second, &header->instrument_quanta,
                                      &header->user_quanta, &header->call_seqs, &header->root};
    for (size_t i = 0; i < TOTALS; i++) {
        *totals[i] = dd_read_number(&c, FIELD_TICKS);
    }
    const bool after_size = start >= 2 && dd_zeros_at(input, start - 2, start) == 2;
    return !c.failed && after_size && header->root == 1 && header->ticks_per_second - 1 < MOST_TICKS
               ? start
               : 0;
}

/* Takes the flags and the program's name from before the table sizes, if they are still there. */
static void read_flags_backwards(dd_reading *r, size_t totals)
{
    const dd_bytes input = r->input;
    dd_header *header = &r->profile->header;
    dd_fault fault;
    dd_header found = {.flags_offset = totals - dd_min(totals, FIXED_FIELDS)};
    dd_cursor c = dd_cursor_at(input, found.flags_offset, &fault, NULL);
    found.flags = dd_read_u64(&c, FIELD_FLAGS);
    if (totals < FIXED_FIELDS || !dd_has_sound_flags(&found)) {
        return;
    }
    header->flags = dd_flags_with_coverage(found.flags, dd_coverage_of(header));
    r->flags_lost = false;
    for (size_t size = 0; size < 0x80 && size < found.flags_offset; size++) {
        const size_t start = found.flags_offset - size;
        if (input.data[start - 1] == size && size > 0) {
            header->program = dd_slice(input, start, found.flags_offset);
            return;
        }
    }
}

static void forget_totals(dd_reading *r)
{
    dd_header *header = &r->profile->header;
    header->ticks_per_second = DD_USUAL_TICKS;
    header->instrument_quanta = header->user_quanta = header->call_seqs = 0;
    r->totals_lost = true;
}

/* Replaces a header that does not end where the first record starts. */
static void rebuild_header(dd_reading *r)
{
    dd_header *header = &r->profile->header;
    const uint32_t root = dd_find_row(&r->ids[DD_PD], 1);
    const bool starts_at_root =
        dd_is_defined(r->profile, DD_PD, root) && r->first_offset[DD_PD] == r->gaps[0].end;
    if (!dd_has_sound_flags(header)) {
        header->flags = dd_flags_with_coverage(USUAL_FLAGS, dd_coverage_of(header));
        header->program = dd_bytes_of("");
        r->flags_lost = true;
    }
    memset(header->sizes, 0, sizeof header->sizes);
    const size_t totals =
        starts_at_root ? read_totals_backwards(r->input, r->gaps[0].end, header) : 0;
    if (totals != 0) {
        read_flags_backwards(r, totals);
    } else {
        forget_totals(r);
    }
    header->root = root;
    header->size = r->gaps[0].start = 0;
    r->gaps[0].cause = DD_DAMAGED_START;
    r->start_damaged = true;
}

/* A file that starts with a record has lost its header just as one that starts with noise has. */
static void add_empty_first_gap(dd_reading *r)
{
    r->gaps = dd_grow(r->task, r->gaps, r->gap_count + 1, sizeof *r->gaps);
    memmove(r->gaps + 1, r->gaps, r->gap_count++ * sizeof *r->gaps);
    r->gaps[0] = (dd_gap){0};
}

/* Whether the first gap reaches into the header, or leaves nothing to vouch for the header's end.
 */
static bool header_end_is_lost(const dd_reading *r)
{
    const dd_gap *first = r->gaps;
    const dd_header *header = &r->profile->header;
    if (r->gap_count == 0 || first->start > header->size) {
        return false;
    }
    const dd_bytes body = dd_after(r->input, header->size);
    const bool root_begins =
        dd_has_prefix(body, "\4\1") || (first->kind == DD_PD && first->cause == DD_TRUNCATED);
    return header->size == 0 || first->end < header->size ||
           (r->ordered && (!root_begins || r->stated.root != 1));
}

/* `limits` replaces the header's LIMIT_FLAGS unless it is 0, and is then set to those that the
 * records were checked against. Without flags, the file may be a sum of runs. */
static dd_reading read_with_limits(dd_task *task, dd_bytes input, dd_detail detail,
                                   dd_reader *begun, uint64_t *limits)
{
    dd_header stated;
    dd_fault fault;
    const bool decodes = dd_decode_header_fields(input, &stated, &fault, NULL);
    const bool is_header =
        decodes && (dd_has_sound_flags(&stated) || stated.root == 1 ||
                    (stated.version != 0 && stated.ticks_per_second == DD_USUAL_TICKS));
    dd_header header = is_header ? stated
                       : dd_has_sound_flags(&stated)
                           ? (dd_header){.flags = stated.flags, .program = stated.program}
                           : (dd_header){.flags = USUAL_FLAGS, .program = dd_bytes_of("")};
    header.version = stated.version != 0 ? stated.version : DD_NEWEST_FORMAT;
    if (dd_coverage_of(&header) > DD_COVERAGE_BY_PD) {
        header.flags = dd_flags_with_coverage(header.flags, DD_COVERAGE_BY_PD);
    }
    const bool flags_lost =
        !dd_has_word_size(&stated) || (!is_header && !dd_has_sound_flags(&stated));
    header.flags &= flags_lost ? ~(uint64_t)DD_FLAG_ONE_RUN : UINT64_MAX;
    *limits = *limits != 0 ? *limits : header.flags & LIMIT_FLAGS;
    header.flags = (header.flags & ~(uint64_t)LIMIT_FLAGS) | *limits;
    dd_reading reading =
        read_in_best_way(begun != NULL ? dd_read_past_damage(begun, (dd_place){0})
                                       : read_records(task, input, &header, detail, (dd_place){0}),
                         header);
    reading.stated = stated;
    reading.flags_lost = flags_lost;
    /* Bad flags and a small, wrong first size show that the header has shifted by a byte. */
    reading.start_damaged =
        stated.version == 0 || !decodes ||
        (!dd_has_sound_flags(&stated) && stated.sizes[DD_CSD] != reading.records[DD_CSD] &&
         stated.sizes[DD_CSD] >> 8 == 0);
    if (!is_header && (reading.gap_count == 0 || reading.gaps->start > 0)) {
        add_empty_first_gap(&reading);
    }
    if (header_end_is_lost(&reading)) {
        rebuild_header(&reading);
    } else if (stated.sizes[DD_PS] >> 56 != 0 && !dd_has_every_csd(&reading) &&
               !dd_total_fits(&stated, reading.call_seqs)) {
        forget_totals(&reading); /* The byte before them is damaged, and no sum can check them. */
    }
    dd_review_gaps(&reading);
    return reading;
}

/* If other limits turn up when the header is read backwards, the records must be checked again. */
dd_reading dd_read_damaged_file(dd_task *task, dd_bytes input, dd_detail detail, dd_reader *begun)
{
    const uint64_t budget = task->budget;
    uint64_t limits = 0;
    dd_reading reading = read_with_limits(task, input, detail, begun, &limits);
    uint64_t found = reading.profile->header.flags & LIMIT_FLAGS;
    if (found != limits) {
        dd_reading_free(&reading);
        task->budget = budget;
        reading = read_with_limits(task, input, dd_with_references(detail), NULL, &found);
    }
    return reading;
}
