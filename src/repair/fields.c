/* Mends the faults that data/record_rules.h finds in the header and in single records. */
#include "data/goal_path.h"
#include "data/record_rules.h"
#include "data/writer.h"
#include "repair/salvage.h"

enum {
    FEW_ODD = 8,     /* More odd CSDs than this are a habit of the writer. */
    MOST_ROUNDS = 8, /* A static that still has an error then breaks a rule that has no mend. */
};

/* The stored record that is being mended. */
typedef struct {
    dd_salvage *salvage;
    uint32_t row;
    dd_record record;
    bool paths_renewed; /* Each made-up path of this PS was just made anew. */
    dd_rows odd_csds;   /* Those that draw a warning or a note. */
} target;

static void replace_nuls(dd_task *task, dd_bytes *string)
{
    uint8_t *copy = dd_alloc(task, string->size, 1);
    for (size_t i = 0; i < string->size; i++) {
        copy[i] = string->data[i] != 0 ? string->data[i] : '?';
    }
    string->data = copy;
}

static void mend_header(void *context, const dd_record_fault *fault)
{
    dd_salvage *s = context;
    dd_header *header = &s->profile->header;
    const dd_field field = fault->spot.field;
    const size_t offset = dd_min(dd_totals_offset(header), s->reading->input.size);
    if (fault->code == DD_NUL_IN_STRING) {
        replace_nuls(s->task, &header->program);
        dd_note_fix_at(s->journal, FIX_NUL, offset);
    } else if (fault->code == DD_BAD_FLAGS && dd_has_word_size(header)) {
        header->flags &= DD_KNOWN_FLAGS;
        dd_note_fix_at(s->journal, FIX_SPARE_FLAGS, header->flags_offset);
    } else if (fault->code == DD_BAD_FLAGS) {
        header->flags =
            (header->flags & DD_KNOWN_FLAGS & ~(uint64_t)DD_FLAGS_WORD_SIZE) | DD_USUAL_WORD_SIZE;
        dd_note_fix_at(s->journal, FIX_WORD_SIZE, header->flags_offset);
    } else if (fault->code == DD_COUNTER_RANGE && field == FIELD_TICKS) {
        header->ticks_per_second = DD_USUAL_TICKS;
        dd_note_fix_at(s->journal, FIX_TICKS, offset);
    } else if (fault->code == DD_COUNTER_RANGE) {
        *(field == FIELD_USER_QUANTA       ? &header->user_quanta
          : field == FIELD_TOTAL_CALL_SEQS ? &header->call_seqs
                                           : &header->instrument_quanta) = 0;
        s->reading->totals_lost |= field == FIELD_TOTAL_CALL_SEQS;
        dd_note_fix_at(s->journal, FIX_RANGE, offset);
    }
}

static dd_bytes *string_of(dd_ps_row *ps, dd_field field)
{
    return field == FIELD_FILE         ? &ps->file
           : field == FIELD_NAME       ? &ps->label.name
           : field == FIELD_MODULE     ? &ps->label.module
           : field == FIELD_DEF_MODULE ? &ps->label.def_module
                                       : &ps->label.type_name;
}

static void make_name_ordinary(dd_task *task, dd_label *label)
{
    dd_output name = {.task = task};
    dd_append(&name, dd_bytes_of("damaged "));
    dd_append(&name, label->name);
    if (label->kind == DD_COMPILER_MADE) {
        dd_append(&name, dd_bytes_of(" for "));
        dd_append(&name, label->type_name);
        label->kind = DD_PREDICATE;
    }
    label->name = dd_gathered(&name);
}

/* Paths by position all differ, so they end any clash, also one with a path that was made up. */
static void mend_duplicate_point(target *x, dd_point *points, size_t nth)
{
    const bool renew = !x->paths_renewed && dd_leads_nowhere(points[nth].goal_path);
    points[nth].goal_path = dd_path_to_nowhere(x->salvage, nth);
    for (size_t i = 0; renew && i < x->record.ps.point_count; i++) {
        if (dd_leads_nowhere(points[i].goal_path)) {
            points[i].goal_path = dd_path_to_nowhere(x->salvage, i);
        }
    }
    x->paths_renewed |= renew;
}

static void mend_ps(void *context, const dd_record_fault *fault)
{
    target *x = context;
    dd_salvage *s = x->salvage;
    dd_ps_row *ps = &s->profile->ps[x->row];
    dd_point *points = s->profile->points + ps->points.first;
    const size_t nth = fault->spot.nth;
    if (fault->code == DD_NUL_IN_STRING) {
        replace_nuls(s->task, string_of(ps, fault->spot.field));
        dd_note_fix(s, FIX_NUL, DD_PS, x->row);
    } else if (fault->code == DD_BAD_NAME) {
        make_name_ordinary(s->task, &ps->label);
        dd_note_fix(s, FIX_NAME, DD_PS, x->row);
    } else if (fault->code == DD_BAD_INTERFACE_FLAG) {
        ps->in_interface = 1;
        dd_note_fix(s, FIX_INTERFACE_FLAG, DD_PS, x->row);
    } else if (fault->code == DD_BAD_GOAL_PATH) {
        points[nth].goal_path = dd_path_to_nowhere(s, nth);
        dd_note_fix(s, FIX_GOAL_PATH, DD_PS, x->row);
    } else if (fault->code == DD_BAD_COVERAGE_TYPE) {
        points[nth].goal_path = dd_path_to_nowhere(s, nth);
        points[nth].type = 0;
        dd_note_fix(s, FIX_POINT_TYPE, DD_PS, x->row);
    } else if (fault->code == DD_DUPLICATE_COVERAGE_POINT) {
        mend_duplicate_point(x, points, nth);
        dd_note_fix(s, FIX_DUPLICATE_POINT, DD_PS, x->row);
    } else if (fault->code == DD_COUNTER_RANGE) {
        points[nth].count = 0;
        dd_note_fix(s, FIX_RANGE, DD_PS, x->row);
    }
}

static void mend_css(void *context, const dd_record_fault *fault)
{
    const target *x = context;
    dd_salvage *s = x->salvage;
    dd_css *css = &s->profile->css[x->row];
    if (fault->code == DD_NUL_IN_STRING) {
        replace_nuls(s->task, fault->spot.field == FIELD_FILE ? &css->file : &css->type_subst);
        dd_note_fix(s, FIX_NUL, DD_CSS, x->row);
    } else if (fault->code == DD_BAD_GOAL_PATH) {
        css->goal_path = dd_path_to_nowhere(s, x->row);
        dd_note_fix(s, FIX_GOAL_PATH, DD_CSS, x->row);
    }
}

/* A stored call count that is not the ports' shows that the mask's bit for it is damage, and then
 * each number was read as another counter. */
static void mend_mask(dd_salvage *s, uint32_t row, const dd_csd *csd)
{
    const bool has_calls = (csd->mask & DD_STORED_CALLS_BIT) != 0;
    if (has_calls &&
        (int64_t)csd->stored_calls != dd_port_sum(dd_counters_in(&s->profile->header, csd).of)) {
        dd_drop_counters(s, row);
    } else {
        dd_doubt_counters(s, row);
    }
    dd_note_fix(s, has_calls ? FIX_STORED_CALLS : FIX_MASK, DD_CSD, row);
}

/* The store keeps no mask and has set a CSD's impossible counter to 0, so those are only noted. */
static void mend_dynamic(void *context, const dd_record_fault *fault)
{
    target *x = context;
    dd_salvage *s = x->salvage;
    if (fault->code == DD_COUNTER_RANGE && x->record.kind == DD_PD) {
        s->profile->counts[s->profile->first_count[x->row] + fault->spot.nth] = 0;
        dd_note_fix(s, FIX_RANGE, DD_PD, x->row);
    } else if (fault->code == DD_COUNTER_RANGE) {
        dd_doubt_counters(s, x->row);
        dd_note_fix(s, FIX_RANGE, DD_CSD, x->row);
        s->calls_lost = true;
    } else if (fault->code == DD_BAD_MASK) {
        mend_mask(s, x->row, &x->record.csd);
    } else if (fault->code == DD_ZERO_COUNTER && x->record.csd.counters[DD_REDOS] == 0 &&
               !dd_ports_fit(dd_counters_in(&s->profile->header, &x->record.csd).of,
                             DD_COUNTED_ORDINARILY)) {
        dd_doubt_counters(s, x->row);
    } else if (dd_describe(fault->code)->severity != DD_ERROR) {
        dd_push_row(s->task, &x->odd_csds, x->row);
        s->profile->marks[DD_CSD][x->row] |= fault->code == DD_ZERO_COUNTER ? DD_HAS_ZERO : 0;
    }
}

/* One mend can bring another fault to light, so the rules are asked until they find no error. */
void dd_mend_static(dd_salvage *s, dd_kind kind, uint32_t row)
{
    dd_fetcher fetcher = {.task = s->task, .profile = s->profile};
    target x = {.salvage = s, .row = row};
    dd_inspector inspector = {
        s->task, &s->profile->header, kind == DD_PS ? mend_ps : mend_css, &x, false, false};
    int rounds = 0;
    do {
        DD_ASSERT(s->task, rounds++ < MOST_ROUNDS);
        inspector.error = x.paths_renewed = false;
        dd_fetch(&fetcher, dd_ref_to(kind, row), &x.record);
        dd_inspect_record(&inspector, &x.record, DD_COUNTED_ORDINARILY);
    } while (inspector.error);
    dd_free(fetcher.numbers);
}

/* Odd counters can be true, since they wrap, and another writer may spell out zeros throughout. But
 * where the sum is wrong, a few of them are damage if no missing call explains that, or if they
 * show other signs. */
static void doubt_odd_csds(dd_salvage *s, dd_rows csds)
{
    const dd_profile *p = s->profile;
    const unsigned signs = DD_AFTER_BREAK | DD_DOUBTED | DD_HAS_ZERO;
    const bool sum_is_wrong = !dd_total_fits(&p->header, s->reading->call_seqs);
    for (uint32_t i = 0; sum_is_wrong && csds.count <= FEW_ODD && i < csds.count; i++) {
        if (dd_has_every_csd(s->reading) || dd_is_marked(p, DD_CSD, csds.items[i], signs)) {
            dd_doubt_counters(s, csds.items[i]);
        }
    }
}

/* A file that has lost its flags is a sum of runs only if one run could not hold its numbers. */
static void settle_lost_flags(dd_profile *p)
{
    const dd_header *h = &p->header;
    if (p->high_halves == NULL &&
        (h->instrument_quanta | h->user_quanta | h->call_seqs) <= UINT32_MAX) {
        p->header.flags |= DD_FLAG_ONE_RUN;
    }
}

void dd_mend_fields(dd_salvage *s)
{
    const dd_header *header = &s->profile->header;
    target x = {.salvage = s};
    dd_inspector inspector = {s->task, header, mend_dynamic, &x, false, false};
    dd_decoder decoder = dd_decoder_for(s->task, s->reading->input, header);
    const bool ticks_are_assumed = s->reading->totals_lost;
    if (s->reading->flags_lost) {
        settle_lost_flags(s->profile);
    }
    dd_inspect_header(&(dd_inspector){s->task, header, mend_header, s, false, false});
    if (ticks_are_assumed) {
        dd_note_fix_at(s->journal, FIX_TICKS, 0);
    }
    for (size_t i = 0; i < s->reading->faulty.count; i++) {
        const dd_located at = s->reading->faulty.items[i];
        const dd_kind kind = dd_ref_kind(at.ref);
        x.row = dd_ref_row(at.ref);
        if (!dd_is_defined(s->profile, kind, x.row)) {
            continue;
        }
        if (kind == DD_PS || kind == DD_CSS) {
            dd_mend_static(s, kind, x.row);
        } else {
            dd_decode_record(&decoder, at.offset, &x.record);
            dd_inspect_record(&inspector, &x.record, DD_COUNTED_EITHER_WAY);
        }
    }
    dd_decoder_free(&decoder);
    doubt_odd_csds(s, x.odd_csds);
}
