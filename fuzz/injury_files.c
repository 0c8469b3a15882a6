/* Injuries to a file's bytes that cost no record. */
#include "conversions.h"
#include "hook_search.h"
#include "injury_case.h"

static void clear_sizes(injury_case *c)
{
    memset(c->injured.data + c->truth.sizes, 0, c->truth.totals - c->truth.sizes);
    examine(c, NULL);
    require_error(c, DD_WRITER_INTERRUPTED, c->truth.sizes);
    REQUIRE(says(c, "are whole, and so is every procedure"));
    require_due(c, DD_RESTORED, DD_WRITER_INTERRUPTED, c->truth.sizes);
}

/* Zeros or garbage run from the table sizes into the ticks per second. The number of calls is
 * spared, since it vouches for the other totals. */
static void damage_ticks(injury_case *c)
{
    const size_t size = 9 + draw(c, 17);
    memset(c->injured.data + c->truth.totals + 1 - size, 0x55 * (int)draw(c, 2), size);
    examine(c, NULL);
    require_due_bytes(c, DD_MEASUREMENTS_INTACT);
    REQUIRE(action_with(c, "ticks").offset == c->truth.totals);
}

/* Any order is valid, so swapped blocks are an injury only together with another. */
static void swap_blocks(injury_case *c)
{
    const record *records = c->truth.records;
    const size_t count = (size_t)(c->truth.end - records);
    const size_t first = 2 + draw(c, count - 4);
    const size_t second = first + 1 + draw(c, count - first - 2);
    const size_t end = records[second + draw(c, count - second)].end;
    const dd_bytes moved = dd_slice(c->truth.bytes, records[second].start, end);
    splice(&c->injured, records[second].start, end, dd_bytes_of(""));
    splice(&c->injured, records[first].start, records[first].start, moved);
    memcpy(c->due.data, c->injured.data, c->due.size);
    clear_sizes(c);
}

/* Salvage writes the runtime's order, whatever it was given. */
static void reverse_records(injury_case *c)
{
    const linked_file *f = &c->truth;
    if (3 * (f->statics - f->records) < f->end - f->records) {
        return; /* So few misplaced records are taken for damage. */
    }
    for (const record *r = f->records; r < f->statics; r++) {
        memcpy(c->injured.data + f->records->start + (f->statics->start - r->end),
               f->bytes.data + r->start, r->end - r->start);
    }
    c->injured.data[f->flags + 2] = 1;
    examine(c, NULL);
    require_due(c, DD_RESTORED, DD_BAD_FLAGS, f->flags);
}

static void change_size(injury_case *c)
{
    const ref_profile *p = &c->truth.model;
    const size_t sizes[] = {p->csd_count, p->css_count, p->pd_count, p->ps_count};
    const size_t nth = draw(c, 4);
    const size_t at = c->truth.sizes + 8 * nth;
    const size_t claimed = draw(c, 2) == 0 ? sizes[nth] + 1 + draw(c, 300) : draw(c, sizes[nth]);
    c->injured.data[at] = (uint8_t)claimed;
    c->injured.data[at + 1] = (uint8_t)(claimed >> 8);
    examine(c, NULL);
    require_error(c, DD_TABLE_SIZE, at);
    REQUIRE(says(c, "claims %zu ", claimed) && says(c, "has %zu", sizes[nth]));
    require_due(c, DD_RESTORED, DD_TABLE_SIZE, c->truth.sizes);
}

static void change_layout(injury_case *c)
{
    const ref_profile *p = &c->truth.model;
    const bool in_version = draw(c, 2) == 0;
    const size_t mode = (p->coverage + 1 + draw(c, 3)) % 4;
    const size_t at = in_version ? VERSION_OFFSET : c->truth.flags;
    if (in_version) {
        c->injured.data[at] ^= 1;
    } else {
        c->injured.data[at + 1] = (uint8_t)(mode << 4 | 1);
    }
    examine(c, NULL);
    require_error(c, !in_version && mode == 3 ? DD_BAD_FLAGS : DD_WRONG_LAYOUT, at);
    REQUIRE(in_version ? says(c, "version %u, but the records are in version %u", p->version ^ 1,
                              p->version)
                       : says(c, "mode %zu, but the records are in mode %u", mode, p->coverage));
    require_due(c, DD_RESTORED, DD_WRONG_LAYOUT, at);
}

static void require_tail_dropped(injury_case *c, dd_code code, dd_outcome outcome)
{
    const size_t size = c->truth.bytes.size;
    const dd_repair_report *report = &c->repair.report;
    examine(c, NULL);
    require_error(c, code, size);
    require_due(c, outcome, code, size);
    REQUIRE(report->skipped_count == 1 && report->skipped->offset == size);
    REQUIRE(report->skipped->size == c->injured.size - size && !says(c, "measurements"));
}

static void add_tail(injury_case *c)
{
    uint8_t tail[40] = {0};
    const size_t size = 2 + draw(c, 1 + draw(c, sizeof tail - 2));
    const size_t zeros = draw(c, 2) == 0 ? size : draw(c, 2);
    memset(tail + zeros, 'x', size - zeros);
    append(&c->injured, (dd_bytes){tail, size});
    require_tail_dropped(c, zeros > 0 ? DD_DATA_AFTER_END : DD_GARBLED_BYTES,
                         zeros == size ? DD_RESTORED : DD_MEASUREMENTS_INTACT);
    REQUIRE(zeros == size ? says(c, "%zu zero bytes", size)
            : zeros > 0   ? says(c, "has %zu more", size - 1)
                          : says(c, "the %zu bytes from here follow", size));
}

static void join_second_file(injury_case *c)
{
    const size_t size = c->truth.bytes.size;
    dd_recipe recipe = c->recipe;
    recipe.run_seed++;
    recipe.csds = 10;
    REQUIRE(dd_generate(&recipe, sink_into(&c->injured), NULL) == DD_OK);
    require_tail_dropped(c, DD_JOINED_FILES, DD_MEASUREMENTS_INTACT);
    REQUIRE(says(c, "has %zu bytes (tail -c +%zu ", c->injured.size - size, size + 1));
}

static void repeat_block(injury_case *c)
{
    const record *first = c->truth.records + 1;
    first += draw(c, (size_t)(c->truth.end - first) - 8);
    const size_t end = first[3 + draw(c, 4)].end;
    splice(&c->injured, end, end, dd_slice(c->truth.bytes, first->start, end));
    examine(c, NULL);
    require_due_bytes(c, DD_RESTORED);
    const dd_action action = action_with(c, "written twice");
    REQUIRE(c->repair.report.action_count == 1 && action.count == 1);
    REQUIRE(action.offset <= end && action.offset > first->start);
}

static void repeat_call_later(injury_case *c)
{
    const record *r = draw_record(c, is_confirmed_call);
    const size_t at = c->truth.statics->start;
    if (r->end < at && !may_hold_record(c, c->truth.statics - 1)) {
        splice(&c->injured, at, at, dd_slice(c->truth.bytes, r->start, r->end));
        examine(c, NULL);
        require_due(c, DD_RESTORED, DD_DUPLICATE_ID, at);
    }
}

/* Sets the due header to what is left from `end` on. The totals need two zeros before them. */
static void expect_header_from(injury_case *c, size_t end, bool totals_stay)
{
    const linked_file *f = &c->truth;
    uint64_t quanta = 0;
    for (size_t i = 0; i < f->model.csd_count; i++) {
        quanta += f->model.csds[i].counters[QUANTA];
    }
    if (!totals_stay) {
        set_number(&c->due, f->totals, AT_USER_QUANTA, quanta);
        set_number(&c->due, f->totals, AT_INSTRUMENT_QUANTA, 0);
        set_number(&c->due, f->totals, AT_TICKS, 100);
    }
    if (end > f->flags) {
        c->due.data[f->flags] = 8;
    }
    if (end > FIRST_LINE_SIZE) {
        splice(&c->due, FIRST_LINE_SIZE, f->flags, (dd_bytes){(const uint8_t *)"", 1});
    }
}

/* The start is zeroed or garbled, often just up to a field. All after it is kept. */
static void damage_start(injury_case *c)
{
    const linked_file *f = &c->truth;
    const size_t size = f->records->start;
    const size_t fields[] = {FIRST_LINE_SIZE, f->flags, f->totals - 2, f->totals, size - 1};
    const size_t end = draw(c, 2) == 0 ? fields[draw(c, 5)] + draw(c, 2) : 2 + draw(c, size - 1);
    const bool zeroed = draw(c, 2) == 0;
    const bool totals_stay = end + (zeroed ? 0 : 2) <= f->totals;
    c->injured.data[f->flags] = c->due.data[f->flags] = draw(c, 2) == 0 ? 4 : 8;
    c->injured.data[f->totals] = c->due.data[f->totals] = (uint8_t)(1 + draw_edge(c, 127));
    expect_header_from(c, end, totals_stay);
    memset(c->injured.data, zeroed ? 0 : 0xaa, end);
    if (memchr(c->injured.data + f->totals, TAG_PD, size - f->totals) != NULL) {
        return; /* The totals can pass for a context. */
    }
    examine(c, NULL);
    require_error(c, DD_DAMAGED_START, 0);
    REQUIRE(c->findings.items->place.size == size && c->findings.items->other.offset == size);
    REQUIRE(c->findings.items->other.size == 1 && says(c, "measurements are whole"));
    require_due_bytes(c, DD_MEASUREMENTS_INTACT);
    REQUIRE(action_with(c, "new header").count == 1 &&
            action_with(c, "ticks").count == !totals_stay);
    REQUIRE(c->repair.report.skipped_count == 0 ? end <= FIRST_LINE_SIZE
                                                : c->repair.report.skipped->size == size);
}

static void convert(injury_case *c, conversion kind)
{
    const bool as_windows = kind != CRLF && draw(c, 2) == 0;
    const bool marked = kind == UTF16_BIG || (kind != CRLF && draw(c, 2) == 0);
    convert_file(&c->injured, kind, as_windows ? WINDOWS_1252 : LATIN_1, marked);
    if (kind >= UTF16_LITTLE && draw(c, 4) == 0) {
        append(&c->injured, dd_bytes_of("\n")); /* Half a character is dropped. */
    }
}

static void convert_as_text(injury_case *c)
{
    const conversion kind = (conversion)draw(c, CONVERSION_COUNT);
    const dd_code code = kind == CRLF ? DD_CRLF : DD_TEXT_CONVERSION;
    size_t sign = kind == CRLF ? FIRST_LINE_SIZE - 1 : 0;
    while (kind == UTF8 && c->injured.data[sign] < 0x80) {
        sign++;
    }
    convert(c, kind);
    sign += kind == UTF8 && c->injured.data[0] != 'M' ? strlen("\ufeff") : 0;
    const bool twice = kind == CRLF && draw(c, 2) == 0;
    if (twice) {
        convert(c, UTF16_LITTLE);
    }
    examine(c, NULL);
    if (twice) {
        require_due_bytes(c, DD_RESTORED);
        REQUIRE(c->repair.report.action_count == 2);
    } else {
        require_error(c, code, sign);
        require_due(c, DD_RESTORED, code, sign);
    }
}

/* PowerShell ends what it redirects with CR LF, and has then turned each CR into a line end. */
static void convert_as_lines(injury_case *c)
{
    append(&c->injured, dd_bytes_of("\r\n"));
    convert(c, draw(c, 2) == 0 ? UTF16_LITTLE : UTF16_BIG);
    examine(c, NULL);
    require_error(c, DD_TEXT_CONVERSION, 0);
    const dd_action *first = c->repair.report.actions;
    REQUIRE(c->repair.status == DD_OK && first->code == DD_TEXT_CONVERSION && first->lossy);
}

static void require_edit_at(const injury_case *c, size_t at)
{
    const dd_finding *finding = c->findings.items;
    const dd_outcome outcome = c->repair.report.lossy ? DD_MEASUREMENTS_UNCONFIRMED : DD_RESTORED;
    require_error(c, finding->code, finding->place.offset);
    REQUIRE(at - finding->place.offset < finding->place.size);
    require_due(c, outcome, finding->code, at);
}

/* The search takes the counts of a catch or a closure for a fault. */
static bool is_regular_record(const record *r)
{
    return r->tag == TAG_PS || r->tag == TAG_CSS || is_context(r) || is_confirmed_call(r);
}

static void require_flip_undone(injury_case *c, const record *r, size_t at, size_t bit)
{
    c->injured.data[at] ^= (uint8_t)(1U << bit);
    allow_search(true);
    examine(c, NULL);
    if (!says(c, "one edit")) {
        REQUIRE(count_mending_flips(c, r) > 1);
        return;
    }
    REQUIRE(says(c, "byte %zu (0x%zx) should be %02x, not %02x", at, at, c->due.data[at],
                 c->injured.data[at]));
    require_edit_at(c, at);
    const bool may_be_catch = is_call(r) && r->csd->counters[REDOS] != 0;
    REQUIRE(!c->repair.report.lossy || c->injured.data[at] == 0 || bit == 7 || may_be_catch);
}

static void flip_bit(injury_case *c)
{
    const record *r = draw_record(c, is_regular_record);
    const size_t at = draw(c, 8) == 0 ? draw(c, VERSION_OFFSET)
                                      : skip_numbers(c->truth.bytes, r->start, 1 + draw(c, 2)) - 1;
    /* Of two procedures with one id, the search does not always look at the right one. */
    require_flip_undone(c, r, at, r->ps != NULL ? 5 + draw(c, 2) : draw(c, 7));
}

/* The first block of the file stands before it, with one table size changed. */
static void repeat_start(injury_case *c)
{
    const size_t size = c->truth.statics[1].start;
    splice(&c->injured, 0, 0, dd_slice(c->truth.bytes, 0, size));
    c->injured.data[c->truth.sizes] ^= 1;
    examine(c, NULL);
    require_due(c, DD_MEASUREMENTS_UNCONFIRMED, DD_JOINED_FILES, 0);
}

static void flip_bit_of_totals(injury_case *c)
{
    const size_t at = skip_numbers(c->truth.bytes, c->truth.totals, AT_ROOT + draw(c, 2)) - 1;
    c->injured.data[at] ^= (uint8_t)(1U << draw(c, 7));
    allow_search(true);
    examine(c, NULL);
    bool is_pinned =
        true; /* Otherwise the call_seqs of a catch or a closure may be the wrong one. */
    for (const record *r = c->truth.records; r < c->truth.statics; r++) {
        is_pinned &= !is_call(r) || r->csd->counters[CALL_SEQS] == 0 || is_confirmed_call(r);
    }
    if (is_pinned) {
        require_edit_at(c, at);
    }
}

injury *const file_injuries[] = {damage_start, convert_as_text,   change_layout,
                                 damage_start, damage_start,      flip_bit_of_totals,
                                 clear_sizes,  damage_ticks,      swap_blocks,
                                 change_size,  add_tail,          join_second_file,
                                 repeat_block, repeat_call_later, convert_as_text,
                                 flip_bit,     flip_bit,          reverse_records,
                                 repeat_start, convert_as_lines,  NULL};
