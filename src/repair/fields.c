/* Mends the faults that data/record_rules.h finds. One table leads from a code to its mend. */
#include "data/goal_path.h"
#include "data/record_rules.h"
#include "data/writer.h"
#include "repair/salvage.h"

enum {
    FEW_ODD = 8,
    HAS_ZERO = DD_STEP_MARK,      /* This CSD spells out a counter of 0. */
    PATHS_RENEWED = DD_STEP_MARK, /* Each made-up path of this PS was just made anew. */
};

/* The stored record that is being mended. Its kind is DD_END for the header. */
typedef struct {
    dd_salvage *salvage;
    dd_kind kind;
    uint32_t row;
    const dd_record *record;
    dd_rows *odd_csds; /* Those that draw a warning or a note. */
} target;

static dd_bytes *string_of(const target *x, dd_field field)
{
    dd_profile *p = x->salvage->profile;
    if (x->kind != DD_PS) {
        return x->kind == DD_END     ? &p->header.program
               : field == FIELD_FILE ? &p->css[x->row].file
                                     : &p->css[x->row].type_subst;
    }
    dd_ps_row *ps = &p->ps[x->row];
    return field == FIELD_FILE         ? &ps->file
           : field == FIELD_NAME       ? &ps->label.name
           : field == FIELD_MODULE     ? &ps->label.module
           : field == FIELD_DEF_MODULE ? &ps->label.def_module
                                       : &ps->label.type_name;
}

static dd_point *point_of(const target *x, dd_spot spot)
{
    const dd_profile *p = x->salvage->profile;
    return &p->points[p->ps[x->row].points.first + spot.nth];
}

static dd_fix mend_nul(const target *x, dd_spot spot)
{
    dd_bytes *string = string_of(x, spot.field);
    uint8_t *copy = dd_alloc(x->salvage->task, string->size, 1);
    for (size_t i = 0; i < string->size; i++) {
        copy[i] = string->data[i] != 0 ? string->data[i] : '?';
    }
    string->data = copy;
    return FIX_NUL;
}

static dd_fix mend_name(const target *x, dd_spot spot)
{
    dd_label *label = &x->salvage->profile->ps[x->row].label;
    dd_output name = {.task = x->salvage->task};
    dd_append(&name, dd_bytes_of("damaged "));
    dd_append(&name, *string_of(x, spot.field));
    if (label->kind == DD_COMPILER_MADE) {
        dd_append(&name, dd_bytes_of(" for "));
        dd_append(&name, label->type_name);
        label->kind = DD_PREDICATE;
    }
    label->name = dd_gathered(&name);
    return FIX_NAME;
}

static dd_fix mend_goal_path(const target *x, dd_spot spot)
{
    dd_bytes *path = x->kind == DD_PS ? &point_of(x, spot)->goal_path
                                      : &x->salvage->profile->css[x->row].goal_path;
    *path = dd_path_to_nowhere(x->salvage, x->kind == DD_PS ? spot.nth : x->row);
    return FIX_GOAL_PATH;
}

static dd_fix mend_point_type(const target *x, dd_spot spot)
{
    mend_goal_path(x, spot);
    point_of(x, spot)->type = 0;
    return FIX_POINT_TYPE;
}

/* Paths by position all differ, so they end any clash, also one with a path that was made up. */
static dd_fix mend_duplicate_point(const target *x, dd_spot spot)
{
    const bool was_made_up = dd_leads_nowhere(point_of(x, spot)->goal_path);
    mend_goal_path(x, spot);
    for (size_t i = 0;
         was_made_up && !dd_is_marked(x->salvage->profile, DD_PS, x->row, PATHS_RENEWED) &&
         i < x->record->ps.point_count;
         i++) {
        if (dd_leads_nowhere(point_of(x, (dd_spot){.nth = i})->goal_path)) {
            mend_goal_path(x, (dd_spot){.nth = i});
        }
    }
    x->salvage->profile->marks[DD_PS][x->row] |= was_made_up ? PATHS_RENEWED : 0;
    return FIX_DUPLICATE_POINT;
}

static dd_fix mend_interface_flag(const target *x, dd_spot spot)
{
    (void)spot;
    x->salvage->profile->ps[x->row].in_interface = 1;
    return FIX_INTERFACE_FLAG;
}

static dd_fix mend_flags(const target *x, dd_spot spot)
{
    (void)spot;
    dd_header *header = &x->salvage->profile->header;
    const bool has_word_size = dd_has_word_size(header);
    header->flags &= DD_KNOWN_FLAGS;
    header->flags =
        has_word_size ? header->flags : (header->flags & ~(uint64_t)DD_FLAGS_WORD_SIZE) | 8;
    return has_word_size ? FIX_SPARE_FLAGS : FIX_WORD_SIZE;
}

/* The store keeps no mask, so this only has to be noted. */
static dd_fix mend_mask(const target *x, dd_spot spot)
{
    (void)spot;
    return (x->record->csd.mask & DD_STORED_CALLS_BIT) != 0 ? FIX_STORED_CALLS : FIX_MASK;
}

static dd_fix mend_ticks(const target *x, dd_spot spot)
{
    (void)spot;
    x->salvage->profile->header.ticks_per_second = DD_USUAL_TICKS;
    return FIX_TICKS;
}

/* The store has already set a CSD's impossible counter to 0. */
static dd_fix mend_range(const target *x, dd_spot spot)
{
    dd_salvage *s = x->salvage;
    dd_header *header = &s->profile->header;
    if (spot.field == FIELD_TICKS) {
        return mend_ticks(x, spot);
    }
    if (x->kind == DD_END) {
        *(spot.field == FIELD_USER_QUANTA       ? &header->user_quanta
          : spot.field == FIELD_TOTAL_CALL_SEQS ? &header->call_seqs
                                                : &header->instrument_quanta) = 0;
        s->reading->totals_lost |= spot.field == FIELD_TOTAL_CALL_SEQS;
    } else if (x->kind == DD_PS) {
        point_of(x, spot)->count = 0;
    } else if (x->kind == DD_PD) {
        s->profile->counts[s->profile->first_count[x->row] + spot.nth] = 0;
    }
    s->calls_lost |= x->kind == DD_CSD;
    return FIX_RANGE;
}

static dd_fix (*const mends[DD_CODE_COUNT])(const target *, dd_spot) = {
    [DD_NUL_IN_STRING] = mend_nul,
    [DD_BAD_NAME] = mend_name,
    [DD_BAD_GOAL_PATH] = mend_goal_path,
    [DD_BAD_COVERAGE_TYPE] = mend_point_type,
    [DD_DUPLICATE_COVERAGE_POINT] = mend_duplicate_point,
    [DD_BAD_INTERFACE_FLAG] = mend_interface_flag,
    [DD_BAD_FLAGS] = mend_flags,
    [DD_BAD_MASK] = mend_mask,
    [DD_ZERO_TICKS] = mend_ticks,
    [DD_COUNTER_RANGE] = mend_range,
};

static void mend(void *context, const dd_record_fault *fault)
{
    const target *x = context;
    if (x->kind == DD_CSD && dd_describe(fault->code)->severity != DD_ERROR) {
        dd_push_row(x->salvage->task, x->odd_csds, x->row);
        x->salvage->profile->marks[DD_CSD][x->row] |= fault->code == DD_ZERO_COUNTER ? HAS_ZERO : 0;
    }
    if (mends[fault->code] == NULL) {
        return;
    }
    const dd_fix fix = mends[fault->code](x, fault->spot);
    const dd_header *header = &x->salvage->profile->header;
    if (x->kind == DD_CSD) {
        dd_doubt_counters(x->salvage, x->row);
    }
    if (x->kind != DD_END) {
        dd_note_fix(x->salvage, fix, x->kind, x->row);
    } else {
        dd_note_fix_at(x->salvage->journal, fix,
                       fault->spot.field == FIELD_FLAGS
                           ? header->flags_offset
                           : dd_min(dd_totals_offset(header), x->salvage->reading->input.size));
    }
}

/* One mend can bring another fault to light, so the rules are asked until they find no error. */
void dd_mend_static(dd_salvage *s, dd_kind kind, uint32_t row)
{
    dd_fetcher fetcher = {.task = s->task, .profile = s->profile};
    dd_record record;
    target x = {s, kind, row, &record, NULL};
    dd_judge judge = {s->task, &s->profile->header, mend, &x, true, true};
    while (judge.error) {
        judge.error = false;
        dd_fetch(&fetcher, dd_ref_to(kind, row), &record);
        dd_judge_record(&judge, &record, DD_COUNTED_ORDINARILY);
        s->profile->marks[kind][row] &= (uint16_t)~PATHS_RENEWED;
    }
    dd_free(fetcher.numbers);
}

/* Odd counters can be true, and another writer may spell out zeros throughout. But where the sum is
 * wrong, a few of them are damage if no missing call explains that, or if they show other signs. */
static void doubt_odd_csds(dd_salvage *s, dd_rows csds)
{
    const dd_profile *p = s->profile;
    const unsigned signs = DD_AFTER_BREAK | DD_DOUBTED | HAS_ZERO;
    const bool sum_is_wrong = (uint32_t)s->reading->call_seqs != p->header.call_seqs;
    for (uint32_t i = 0; sum_is_wrong && csds.count <= FEW_ODD && i < csds.count; i++) {
        if (dd_has_every_csd(s->reading) || dd_is_marked(p, DD_CSD, csds.items[i], signs)) {
            dd_doubt_counters(s, csds.items[i]);
        }
    }
}

void dd_mend_fields(dd_salvage *s)
{
    dd_record record;
    dd_rows odd_csds = {0};
    target x = {.salvage = s, .record = &record, .odd_csds = &odd_csds};
    dd_judge judge = {s->task, &s->profile->header, mend, &x, false, false};
    dd_decoder decoder = dd_decoder_for(s->task, s->reading->input, &s->profile->header);
    dd_judge_header(&judge);
    if (s->reading->totals_lost && s->reading->start_damaged) {
        dd_note_fix_at(s->journal, FIX_TICKS, 0);
    }
    for (size_t i = 0; i < s->reading->faulty.count; i++) {
        const dd_located at = s->reading->faulty.items[i];
        x.kind = dd_ref_kind(at.ref);
        x.row = dd_ref_row(at.ref);
        if (x.kind == DD_PS || x.kind == DD_CSS) {
            dd_mend_static(s, x.kind, x.row);
        } else {
            dd_decode_record(&decoder, at.offset, &record);
            dd_judge_record(&judge, &record, DD_COUNTED_EITHER_WAY);
        }
    }
    dd_decoder_free(&decoder);
    doubt_odd_csds(s, odd_csds);
}
