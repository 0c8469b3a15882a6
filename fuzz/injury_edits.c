/* Any one byte of any field is damaged, and the search for one edit is told that only the original
 * is whole. No other edit can then be a rival, so it is known what the search must find. */
#include "check/validate.h"
#include "hook_search.h"
#include "injury_case.h"

enum {
    REACH = 3 /* See "One wrong byte" in docs/repair.md. */
};

typedef struct {
    dd_edit_kind kind; /* Of the edit that undoes it. */
    size_t offset;
    uint8_t change; /* The bits that are flipped, or the byte that is added. */
} damage;

static const injury_case *in_hand; /* The search's test has no context. */

static bool is_named(const ref_field *field, const char *name)
{
    return strcmp(field->name, name) == 0;
}

static record *record_at(const linked_file *file, size_t offset)
{
    record *found = NULL;
    for (record *r = file->records; r < file->end && r->start <= offset; r++) {
        found = r;
    }
    return found;
}

static const ref_field *field_at(const linked_file *file, size_t offset)
{
    const ref_field *field = file->model.fields + file->model.field_count - 1;
    while (field > file->model.fields && field->place.offset > offset) {
        field--;
    }
    return field;
}

/* Whether a byte is in a count that no rule checks, or in a mask that says what those are. */
static bool is_unvouched(const linked_file *file, size_t offset)
{
    const ref_field *field = field_at(file, offset);
    if (!is_named(field, "counter")) {
        return strstr(field->name, "quanta") != NULL || is_named(field, "ticks per second") ||
               is_named(field, "coverage count") || is_named(field, "counter mask") ||
               (is_named(field, "number of coverage points") &&
                file->model.coverage == COVERAGE_STATIC);
    }
    const uint64_t *n = record_at(file, offset)->csd->counters;
    size_t counter = 0;
    while (n[counter] == 0 || is_named(--field, "counter")) {
        counter++;
    }
    const int ports = (n[EXITS] != 0) + (n[FAILS] != 0) + (n[REDOS] != 0) + (n[EXCPS] != 0);
    return counter == CALL_SEQS ? n[REDOS] != 0
                                : counter >= QUANTA || ports != 1 || n[CALL_SEQS] == 0;
}

/* Near a record's start, the search may not have seen the end of the record before it. */
static void require_exactness(const injury_case *c, dd_correction edit, size_t reach)
{
    const uint8_t *bytes = c->injured.data;
    const record *r = record_at(&c->truth, edit.offset);
    size_t first = edit.offset;
    size_t last = edit.offset;
    while (first > 0 && (bytes[first] | bytes[first - 1]) == 0) {
        first--;
    }
    while (last + 1 < c->injured.size && (bytes[last] | bytes[last + 1]) == 0) {
        last++;
    }
    /* A total that is too high by a mask's bit could hide the loss of that mask. */
    const int excess = edit.offset + 1 == skip_numbers(c->truth.bytes, c->truth.totals, AT_ROOT)
                           ? bytes[edit.offset] - edit.byte
                           : 0;
    bool is_vouched = excess != 2 && excess != 4;
    for (size_t at = dd_min(first, edit.offset - dd_min(edit.offset, reach));
         at <= dd_max(last, edit.offset + reach); at++) {
        is_vouched &= !is_unvouched(&c->truth, at);
    }
    REQUIRE(edit.exact == is_vouched ||
            (!edit.exact && edit.offset - (r != NULL ? r->start : 0) < reach));
}

/* A test of the whole file is costly, so none is spent on a value that its own record refutes. */
static void require_plausible(const linked_file *file, size_t offset, uint8_t value)
{
    const record *r = record_at(file, offset);
    const ref_field *field = field_at(file, offset);
    const ref_profile *p = &file->model;
    if (r == NULL || r >= file->statics || field->place.size > 1 || value >= 0x80) {
        return;
    }
    const bool is_id = is_named(field, "id");
    const size_t most = is_named(field, "procedure") ? p->ps_count
                        : is_id && is_call(r)        ? p->csd_count
                                                     : p->pd_count;
    REQUIRE(!(is_id || is_named(field, "callee") || is_named(field, "procedure")) ||
            (value > 0 && value <= most));
    REQUIRE(!is_named(field, "kind of call"));
    REQUIRE(!is_named(field, "counter") || is_unvouched(file, offset) || !is_confirmed_call(r));
}

static bool is_original(dd_task *task, dd_bytes edited)
{
    (void)task;
    const dd_bytes truth = in_hand->truth.bytes;
    const size_t at = common_start(edited, truth);
    if (edited.size == truth.size && in_hand->injured.size == truth.size && at < truth.size &&
        dd_same_bytes(dd_after(edited, at + 1), dd_after(truth, at + 1))) {
        require_plausible(&in_hand->truth, at, edited.data[at]);
    }
    return dd_same_bytes(edited, truth);
}

static dd_status search(dd_task *task, dd_bytes file, dd_correction *edit)
{
    const dd_checked checked = dd_check_file(&(dd_finding_log){.task = task}, file, 0);
    if (checked.verdict == DD_INVALID && checked.reading.profile != NULL) {
        *edit = dd_find_correction(&checked.reading, &checked.suspects, is_original);
    }
    return checked.verdict;
}

static dd_status search_as_task(dd_bytes file, dd_correction *edit)
{
    DD_RETURN_AS_TASK(NULL, NULL, search(task, file, edit));
}

static bool is_flip(damage d)
{
    return d.kind == DD_REPLACE_BYTE && (d.change & (d.change - 1)) == 0;
}

/* Whether the search must find an edit here. It leaves counts that no rule checks, and it takes
 * those of a catch or a closure for a fault. Other bytes lie too far from where their damage shows.
 */
static bool is_within_search(const linked_file *file, damage d)
{
    const record *r = record_at(file, d.offset);
    const ref_field *field = field_at(file, d.offset);
    if (r == NULL) {
        return d.offset < FIRST_LINE_SIZE + (d.kind != DD_DELETE_BYTE) ||
               (is_flip(d) && is_named(field, "root"));
    }
    if (r >= file->statics) {
        const bool in_label =
            r->ps != NULL &&
            (field->string.bytes != NULL || is_named(field, "arity") || is_named(field, "mode"));
        return is_flip(d) ? !in_label : d.offset == r->start;
    }
    return (r->pd != NULL || r->csd->counters[CALL_SEQS] == 0 || is_confirmed_call(r)) &&
           (is_flip(d) ? !is_unvouched(file, d.offset) || is_named(field, "counter mask")
                       : !is_unvouched(file, d.offset) && strstr(field->name, "number of") == NULL);
}

/* Returns false if the damage breaks a rule, and the search misses the edit. */
static bool is_undone(injury_case *c, damage d)
{
    const uint8_t byte = d.change ^ (d.kind == DD_REPLACE_BYTE ? c->truth.bytes.data[d.offset] : 0);
    splice(&c->injured, 0, c->injured.size, c->truth.bytes);
    splice(&c->injured, d.offset, d.offset + (d.kind != DD_DELETE_BYTE),
           (dd_bytes){&byte, d.kind != DD_INSERT_BYTE});
    dd_correction edit = {0};
    const dd_status verdict = search_as_task(bytes_of(c->injured), &edit);
    if (edit.kind != DD_NO_EDIT) {
        const size_t reach = is_flip(d) ? d.change == 0x80 : REACH;
        const ref_field *field = field_at(&c->truth, edit.offset);
        REQUIRE(edit.kind == d.kind && edit.offset <= d.offset);
        REQUIRE(reach == 0 || !is_named(field, "counter") || !is_unvouched(&c->truth, edit.offset));
        REQUIRE(is_flip(d) || !is_named(field, "counter mask"));
        require_exactness(c, edit, reach);
    }
    return verdict == DD_OK || edit.kind != DD_NO_EDIT;
}

/* The first and the last record of a kind are drawn often, and so is the header. */
static size_t draw_offset(injury_case *c)
{
    const ref_profile *p = &c->truth.model;
    const size_t counts[] = {1, p->css_count, p->csd_count, p->ps_count, p->pd_count};
    const uint8_t tags[] = {TAG_END, TAG_CSS, TAG_PS, TAG_CSD, TAG_CSD, TAG_CSD, TAG_PD, TAG_PD};
    const uint8_t tag = tags[draw(c, sizeof tags)];
    const size_t index = draw_edge(c, counts[tag]);
    const ref_record *r = p->records;
    while (r->tag != tag || r->index != index) {
        r++;
    }
    const ref_place field =
        p->fields[r->first_field + draw(c, r->end_field - r->first_field)].place;
    return tag == TAG_END && draw(c, 2) == 0
               ? FIRST_LINE_SIZE - draw(c, 1 + draw(c, FIRST_LINE_SIZE + 1))
               : field.offset + draw_edge(c, field.size);
}

/* Chance can disguise one damaged byte. It does not hide a change in every field of one name, nor
 * every flip in one byte. */
static void damage_byte(injury_case *c, dd_edit_kind kind, bool one_bit)
{
    const linked_file *f = &c->truth;
    const damage d = {kind, draw_offset(c),
                      (uint8_t)(one_bit ? 1U << draw(c, 8) : draw_edge(c, 256))};
    const bool is_due = is_within_search(f, d);
    in_hand = c;
    allow_layout_search(d.offset < f->records->start);
    allow_search(true);
    if ((!is_due && d.offset < f->totals) || is_undone(c, d) || !is_due) {
        return;
    }
    bool with_other_bit = !one_bit;
    bool at_other_place = false;
    for (unsigned i = 0; i < 8; i++) {
        damage moved = d;
        do {
            moved.offset = draw_offset(c);
        } while (!is_within_search(f, moved) ||
                 !is_named(field_at(f, moved.offset), field_at(f, d.offset)->name));
        at_other_place = at_other_place || is_undone(c, moved);
        with_other_bit =
            with_other_bit || is_undone(c, (damage){kind, d.offset, (uint8_t)(1U << i)});
    }
    REQUIRE(with_other_bit && at_other_place);
}

void flip_any_bit(injury_case *c)
{
    damage_byte(c, DD_REPLACE_BYTE, true);
}

void change_any_byte(injury_case *c)
{
    damage_byte(c, (dd_edit_kind)(DD_REPLACE_BYTE + draw(c, 3)), false);
}
