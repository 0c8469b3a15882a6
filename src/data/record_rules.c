#include "data/record_rules.h"

#include "data/goal_path.h"
#include "data/label.h"
#include "data/locate.h"
#include "data/twins.h"

void dd_note_fault(dd_inspector *j, dd_code code, dd_spot spot, const dd_spot *other,
                   const char *format, ...)
{
    j->any = true;
    j->error |= dd_describe(code)->severity == DD_ERROR;
    if (j->found == NULL) {
        return;
    }
    char message[400];
    dd_text text = dd_text_in(message, sizeof message);
    va_list arguments;
    va_start(arguments, format);
    dd_print_list(&text, format, arguments);
    va_end(arguments);
    j->found(j->context,
             &(dd_record_fault){code, spot, other != NULL, other != NULL ? *other : spot, message});
}

/* The search for true records inspects much noise and reads no message, so it gets no excerpt. */
static dd_excerpt quoted(const dd_inspector *j, dd_bytes string)
{
    return dd_excerpt_of(dd_slice(string, 0, j->found != NULL ? string.size : 0));
}

/* Whether every byte is from 1 to 127, as in nearly all strings. Taking 1 from any other byte, or
 * leaving it as it is, sets its top bit. This does that to 8 bytes at once. */
DD_INLINE bool is_ascii(dd_bytes string)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t seen = 0;
    for (size_t at = 0; string.size < 8 && at < string.size; at++) {
        seen |= string.data[at] | (string.data[at] - 1U);
    }
    for (size_t at = 0; string.size >= 8 && at < string.size; at += 8) {
        const uint64_t word = dd_little_endian(string.data + dd_min(at, string.size - 8));
        seen |= word | (word - ones);
    }
    return (seen & ones << 7) == 0;
}

DD_COLD static void inspect_odd_string(dd_inspector *j, dd_field field, dd_bytes string)
{
    if (dd_holds_nul(string)) {
        dd_note_fault(j, DD_NUL_IN_STRING, (dd_spot){field, 0}, NULL,
                      "the %s \"%s\" holds a NUL byte", dd_field_name(field),
                      quoted(j, string).text);
    } else if (field != FIELD_PROGRAM && !dd_is_utf8(string)) {
        dd_note_fault(j, DD_NOT_UTF8, (dd_spot){field, 0}, NULL, "the %s \"%s\" is not UTF-8",
                      dd_field_name(field), quoted(j, string).text);
    }
}

DD_INLINE void inspect_string(dd_inspector *j, dd_field field, dd_bytes string)
{
    if (!is_ascii(string)) {
        inspect_odd_string(j, field, string);
    }
}

static void inspect_flags(dd_inspector *j)
{
    const uint64_t flags = j->header->flags;
    const uint64_t unknown = flags & ~(uint64_t)DD_KNOWN_FLAGS;
    const dd_spot spot = {FIELD_FLAGS, 0};
    if (!dd_has_word_size(j->header)) {
        dd_note_fault(j, DD_BAD_FLAGS, spot, NULL,
                      "the flags give %" PRIu64 " bytes a word; expected 4 or 8",
                      dd_word_size(j->header));
    } else if (unknown != 0) {
        dd_note_fault(j, DD_BAD_FLAGS, spot, NULL,
                      "the flags 0x%" PRIx64 " have the unknown bits 0x%" PRIx64 "; expected none",
                      flags, unknown);
    }
    if (dd_coverage_of(j->header) == DD_COVERAGE_BY_PS) {
        dd_note_fault(
            j, DD_STATIC_COVERAGE, spot, NULL,
            "the profile has static coverage, which is healthy but which mdprof cannot load");
    }
}

static void inspect_total(dd_inspector *j, dd_field field, uint64_t total)
{
    if (total > (field == FIELD_TICKS ? UINT32_MAX : dd_most_total(j->header))) {
        dd_note_fault(j, DD_COUNTER_RANGE, (dd_spot){field, 0}, NULL,
                      "the header's %s is %" PRIu64 "; expected less than 2^32",
                      dd_field_name(field), total);
    }
}

void dd_inspect_header(dd_inspector *inspector)
{
    const dd_header *header = inspector->header;
    inspect_string(inspector, FIELD_PROGRAM, header->program);
    inspect_flags(inspector);
    if (header->ticks_per_second == 0) {
        dd_note_fault(inspector, DD_ZERO_TICKS, (dd_spot){FIELD_TICKS, 0}, NULL,
                      "the header gives 0 ticks per second, so quanta cannot be turned into time");
    }
    inspect_total(inspector, FIELD_TICKS, header->ticks_per_second);
    inspect_total(inspector, FIELD_INSTRUMENT_QUANTA, header->instrument_quanta);
    inspect_total(inspector, FIELD_USER_QUANTA, header->user_quanta);
    inspect_total(inspector, FIELD_TOTAL_CALL_SEQS, header->call_seqs);
}

unsigned dd_csd_faults(const dd_header *header, const dd_csd *csd, dd_counting counting)
{
    unsigned faults = dd_usual_csd_faults(csd, counting);
    faults |= dd_wrap_is_proved(csd->counters) ? DD_CSD_CALL_SEQS_WRAPPED : 0U;
    for (size_t i = 0; i < DD_COUNTER_COUNT; i++) {
        faults |= csd->counters[i] > dd_most_counter(header) ? DD_CSD_OUT_OF_RANGE : 0U;
    }
    return faults |
           ((csd->mask & DD_KNOWN_MASK) != dd_mask_for(csd->counters) ? DD_CSD_ZERO_COUNTER : 0U);
}

dd_spot dd_spot_of(const dd_csd *csd, dd_counter counter)
{
    const bool written = (csd->mask & dd_counter_bits[counter]) != 0;
    return written ? (dd_spot){FIELD_COUNTER, dd_counter_position(csd->mask, counter)}
                   : (dd_spot){FIELD_MASK, 0};
}

static void describe_spelling(dd_inspector *j, const dd_csd *csd, unsigned faults)
{
    if ((faults & DD_CSD_BAD_MASK) != 0) {
        dd_note_fault(j, DD_BAD_MASK, (dd_spot){FIELD_MASK, 0}, NULL,
                      "the counter mask is 0x%" PRIx64 "; expected only bits within 0x%x",
                      csd->mask, DD_KNOWN_MASK);
    }
    for (dd_counter i = 0; i < DD_COUNTER_COUNT; i++) {
        if ((faults & DD_CSD_ZERO_COUNTER) != 0 && csd->counters[i] == 0 &&
            dd_spot_of(csd, i).field != FIELD_MASK) {
            dd_note_fault(j, DD_ZERO_COUNTER, dd_spot_of(csd, i), NULL,
                          "%s is written as 0; the runtime leaves such a counter out",
                          dd_counter_name(i));
        } else if (csd->counters[i] > dd_most_counter(j->header)) {
            dd_note_fault(j, DD_COUNTER_RANGE, dd_spot_of(csd, i), NULL,
                          "%s is %" PRIu64 "; expected less than 2^%d", dd_counter_name(i),
                          csd->counters[i], __builtin_popcountll(dd_most_counter(j->header)));
        }
    }
}

static void describe_calls(dd_inspector *j, const dd_csd *csd, unsigned faults)
{
    const uint64_t *c = csd->counters;
    const int64_t calls = dd_port_sum(c);
    const dd_spot ports = {
        dd_counter_position(csd->mask, DD_QUANTA) > 0 ? FIELD_COUNTER : FIELD_MASK, 0};
    if ((faults & DD_CSD_PORTS_MISFIT) != 0) {
        dd_note_fault(j, DD_CALLS_MISMATCH, dd_spot_of(csd, DD_CALL_SEQS), &ports,
                      "call_seqs is %" PRIu64 ", but the port counts make %" PRId64 " calls",
                      c[DD_CALL_SEQS], calls);
    } else if ((faults & DD_CSD_CALL_SEQS_WRAPPED) != 0) {
        dd_note_fault(j, DD_COUNTER_WRAPPED, dd_spot_of(csd, DD_CALL_SEQS), &ports,
                      "call_seqs has wrapped at 2^32, and is truly %" PRId64 " by the port counts",
                      calls);
    } else if ((faults & DD_CSD_TOO_FEW_CALLS) == 0) {
        return;
    } else if (calls == 0 && (c[DD_QUANTA] | c[DD_ALLOCS] | c[DD_WORDS]) != 0) {
        dd_note_fault(j, DD_ZERO_CALLS, ports, NULL,
                      "it has a cost, but its port counts make 0 calls");
    } else if (csd->mask == 0) {
        dd_note_fault(
            j, DD_COUNTER_WRAPPED, ports, NULL,
            "it has no calls and no other count, so they have wrapped at 2^32 or are damaged");
    } else {
        dd_note_fault(j, DD_COUNTER_WRAPPED, ports, NULL,
                      "the port counts make %" PRId64
                      " calls, so one of them has wrapped at 2^32 or is damaged",
                      calls);
    }
}

static void inspect_csd(dd_inspector *j, const dd_csd *csd, dd_counting counting)
{
    const unsigned faults = dd_csd_faults(j->header, csd, counting);
    describe_spelling(j, csd, faults);
    if ((faults & DD_CSD_OUT_OF_RANGE) != 0) {
        return;
    }
    describe_calls(j, csd, faults);
    if ((faults & DD_CSD_TOO_FEW_WORDS) != 0) {
        dd_note_fault(j, DD_COUNTER_WRAPPED, dd_spot_of(csd, DD_WORDS), NULL,
                      "words is %" PRIu64 " and allocs is %" PRIu64
                      ", so words has wrapped at 2^32 or one of them is damaged",
                      csd->counters[DD_WORDS], csd->counters[DD_ALLOCS]);
    } else if ((faults & DD_CSD_NO_ALLOCS) != 0) {
        dd_note_fault(j, DD_WORDS_WITHOUT_ALLOCS, dd_spot_of(csd, DD_WORDS), NULL,
                      "words is %" PRIu64 ", but allocs is 0; expected both or neither",
                      csd->counters[DD_WORDS]);
    }
}

static void inspect_goal_path(dd_inspector *j, size_t nth, dd_bytes path)
{
    if (!dd_is_goal_path(path)) {
        dd_note_fault(j, DD_BAD_GOAL_PATH, (dd_spot){FIELD_GOAL_PATH, nth}, NULL,
                      "the goal path is \"%s\"; expected steps such as \"c2;s1-3;t;\"",
                      quoted(j, path).text);
    }
}

static void inspect_label(dd_inspector *j, const dd_label *label)
{
    const bool compiler_made = label->kind == DD_COMPILER_MADE;
    inspect_string(j, FIELD_TYPE_NAME, label->type_name);
    inspect_string(j, FIELD_MODULE, label->module);
    inspect_string(j, FIELD_DEF_MODULE, label->def_module);
    inspect_string(j, FIELD_NAME, label->name);
    if (!dd_has_sound_name(label)) {
        dd_note_fault(j, DD_BAD_NAME, (dd_spot){FIELD_NAME, 0}, NULL,
                      "the name is \"%s\"; expected %s", quoted(j, label->name).text,
                      compiler_made
                          ? "__Unify__, __Compare__, __CompareRep__, __Index__ or __Initialise__"
                          : "pred__ or func__ after its prefix");
    } else if (compiler_made && dd_is_text(label->name, "__Initialise__")) {
        dd_note_fault(j, DD_INITIALISE_LABEL, (dd_spot){FIELD_NAME, 0}, NULL,
                      "the name __Initialise__ is healthy, but mdprof does not know it");
    }
}

static uint64_t hash_point(const void *context, uint32_t nth)
{
    const dd_point *point = (const dd_point *)context + nth;
    return dd_hash_words(point->type, point->goal_path);
}

static void inspect_points_differ(dd_inspector *j, const dd_ps *ps)
{
    dd_twins *twins = dd_find_twins(
        j->task, &(dd_items){ps->points, ps->point_count, hash_point, dd_compare_points});
    for (const dd_twins *t = twins; t != NULL && t->second != 0; t++) {
        dd_note_fault(j, DD_DUPLICATE_COVERAGE_POINT, (dd_spot){FIELD_GOAL_PATH, t->second},
                      &(dd_spot){FIELD_GOAL_PATH, t->first},
                      "coverage point %" PRIu32
                      " has the path \"%s\" and the type of point %" PRIu32,
                      t->second, quoted(j, ps->points[t->second].goal_path).text, t->first);
    }
    dd_free(twins);
}

static void inspect_ps(dd_inspector *j, const dd_ps *ps)
{
    inspect_label(j, &ps->label);
    inspect_string(j, FIELD_FILE, ps->file);
    if (ps->in_interface > 1) {
        dd_note_fault(j, DD_BAD_INTERFACE_FLAG, (dd_spot){FIELD_IN_INTERFACE, 0}, NULL,
                      "the interface flag is %d; expected 0 or 1", ps->in_interface);
    }
    for (size_t i = 0; i < ps->point_count; i++) {
        inspect_goal_path(j, i, ps->points[i].goal_path);
        if (ps->points[i].type > 1) {
            dd_note_fault(j, DD_BAD_COVERAGE_TYPE, (dd_spot){FIELD_POINT_TYPE, i}, NULL,
                          "coverage point %zu has type %" PRIu64 "; expected 0 or 1", i,
                          ps->points[i].type);
        }
        dd_inspect_coverage_count(j, i, ps->points[i].count);
    }
    inspect_points_differ(j, ps);
}

void dd_inspect_record(dd_inspector *inspector, const dd_record *record, dd_counting counting)
{
    if (record->kind == DD_CSD) {
        inspect_csd(inspector, &record->csd, counting);
    } else if (record->kind == DD_PS) {
        inspect_ps(inspector, &record->ps);
    } else if (record->kind == DD_CSS) {
        inspect_string(inspector, FIELD_TYPE_SUBST, record->css.type_subst);
        inspect_string(inspector, FIELD_FILE, record->css.file);
        inspect_goal_path(inspector, 0, record->css.goal_path);
    } else if (record->kind == DD_PD) {
        dd_inspect_pd(inspector, &record->pd);
    }
}

bool dd_is_sound(dd_task *task, const dd_header *header, const dd_record *record)
{
    dd_inspector inspector = {.task = task, .header = header};
    dd_inspect_record(&inspector, record, DD_COUNTED_EITHER_WAY);
    return !inspector.error;
}

bool dd_has_faults(dd_task *task, const dd_header *header, const dd_record *record)
{
    dd_inspector inspector = {.task = task, .header = header};
    dd_inspect_record(&inspector, record, DD_COUNTED_ORDINARILY);
    return inspector.any || record->padded;
}
