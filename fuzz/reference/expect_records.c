/* The findings under "Fields", "The numbers", "Warnings" and "Notes" in spec/rules.md. */
#include <string.h>

#include "expect.h"

typedef struct {
    bool repaired;
    bool sums_unknown;
    uint64_t call_seqs, quanta;
    uint64_t surplus; /* What call_seqs would gain if the port counts were right. */
} totals;

static void expect_of_string(ref_survey *s, const ref_node *node, const ref_field *field)
{
    const ref_string string = field->string;
    if (ref_is(field->name, "goal path")) {
        if (!ref_is_goal_path(string)) {
            REF_BLAME(s, "bad-goal-path", node, field, "\"%s\"", ref_string_excerpt(string).text);
        }
    } else if (ref_holds_nul(string) || (node->tag != TAG_END && !ref_is_utf8(string))) {
        REF_BLAME(s, ref_holds_nul(string) ? "nul-in-string" : "not-utf8", node, field,
                  "the %s \"%s\"", field->name, ref_string_excerpt(string).text);
    }
}

/* The rules that look at one field alone. */
static void expect_of_fields(ref_survey *s, const ref_node *node)
{
    size_t counts = 0;
    size_t types = 0;
    for (const ref_field *field = node->fields; field < node->fields_end; field++) {
        const uint64_t value = field->value;
        ref_finding *padded = ref_expect_if_padded(s->all, s->file.bytes, field);
        if (padded != NULL) {
            ref_name_node(padded, node)->group = NULL;
        }
        if (field->string.bytes != NULL) {
            expect_of_string(s, node, field);
        } else if (node->tag == TAG_END && field->number_size > 0 && value >= TWO_TO_THE_32 &&
                   !ref_is(field->name, "root")) {
            REF_BLAME(s, "counter-range", node, field, "%s is %" PRIu64, field->name, value);
        } else if (ref_is(field->name, "coverage count") && (counts++, value >= TWO_TO_THE_32) &&
                   s->p->flags % 256 == 4) {
            REF_BLAME(s, "counter-range", node, field, "count %zu is %" PRIu64, counts - 1, value);
        } else if (ref_is(field->name, "coverage point type") && (types++, value > 1)) {
            REF_BLAME(s, "bad-coverage-type", node, field, "point %zu has type %" PRIu64, types - 1,
                      value);
        } else if (value > 1 && ref_is(field->name, "interface flag")) {
            REF_BLAME(s, "bad-interface-flag", node, field, "is %" PRIu64, value);
        } else if ((value & ~UINT64_C(0x1fe)) != 0 && ref_is(field->name, "counter mask")) {
            REF_BLAME(s, "bad-mask", node, field, "is 0x%" PRIx64 "|0x1fe", value);
        }
    }
}

static void expect_of_header(ref_survey *s)
{
    const ref_field *flags = ref_field_of(&s->header, "flags word", 0);
    const uint64_t word_size = flags->value % 256;
    const uint64_t unknown = flags->value & ~UINT64_C(0x31ff);
    expect_of_fields(s, &s->header);
    if (word_size != 4 && word_size != 8) {
        ref_expect(s->all, "bad-flags", flags->place, "0x%" PRIx64 " give %" PRIu64 " bytes",
                   flags->value, word_size);
    } else if (unknown != 0) {
        ref_expect(s->all, "bad-flags", flags->place, "0x%" PRIx64 "|bits 0x%" PRIx64, flags->value,
                   unknown);
    }
    if (s->p->coverage == COVERAGE_STATIC) {
        ref_expect(s->all, "static-coverage", flags->place, "static coverage");
    }
    if (s->p->ticks_per_second == 0) {
        ref_expect(s->all, "zero-ticks", ref_field_of(&s->header, "ticks per second", 0)->place,
                   "0 ticks");
    }
    if (s->p->has_end_token) {
        ref_expect(s->all, "end-token", (ref_place){s->file.size - 1, 1}, "end token");
    }
}

static void expect_of_ps(ref_survey *s, const ref_node *node)
{
    const ref_ps *ps = node->ps;
    const bool compiler_made = ps->label.kind == LABEL_COMPILER_MADE;
    if (!ref_name_ok(&ps->label)) {
        REF_BLAME(s, "bad-name", node, ref_field_of(node, "name", 0), "\"%s\"; expected %s",
                  ref_string_excerpt(ps->label.name).text, compiler_made ? "__Unify__" : "pred__");
    } else if (compiler_made && ref_spells(ps->label.name, "__Initialise__")) {
        REF_BLAME(s, "initialise-label", node, ref_field_of(node, "name", 0), "__Initialise__");
    }
    for (size_t i = 0; i < ps->point_count; i++) {
        for (size_t j = i; j-- > 0;) {
            const ref_string path = ps->points[i].goal_path;
            if (ps->points[j].type == ps->points[i].type &&
                ref_same_string(ps->points[j].goal_path, path)) {
                ref_relate(REF_BLAME(s, "duplicate-coverage-point", node,
                                     ref_field_of(node, "goal path", i),
                                     "point %zu|\"%s\"|point %zu", i, ref_string_excerpt(path).text,
                                     j),
                           ref_field_of(node, "goal path", j)->place);
                break;
            }
        }
    }
}

/* Returns whether there are placeholders. */
static bool expect_of_labels(ref_survey *s)
{
    const ref_table *pss = &s->tables[TAG_PS];
    const ref_node *first = NULL;
    size_t placeholders = 0;
    for (size_t i = 0; i < pss->count; i++) {
        const ref_node *ps = &pss->items[i];
        if (ref_spells(ps->ps->label.module, "lost+found") && placeholders++ == 0) {
            first = ps;
        }
        for (size_t j = ps->is_spare ? 0 : i; j-- > 0;) {
            const ref_node *twin = &pss->items[j];
            if (ref_same_label(&ps->ps->label, &twin->ps->label)) {
                ref_relate(REF_BLAME(s, "duplicate-label", ps, ref_field_of(ps, "kind of label", 0),
                                     "of proc static %" PRIu64, twin->id),
                           ref_field_of(twin, "kind of label", 0)->place);
                break;
            }
        }
    }
    if (first != NULL) {
        REF_BLAME(s, "placeholders", first, ref_field_of(first, "module name", 0),
                  "has %zu placeholder%s", placeholders, ref_plural(placeholders));
    }
    if (s->has_stray_id && placeholders > 1) {
        ref_leave_open(s, "placeholders");
    }
    if ((s->has_stray_id || pss->distinct != pss->highest) &&
        ref_has_expected(s, "duplicate-label")) {
        ref_leave_open(s, "duplicate-label");
    }
    return first != NULL;
}

/* The first counter from `first` to `last` that is written, or else the mask. */
static const ref_field *counter_field(const ref_node *node, size_t first, size_t last)
{
    size_t nth = 0;
    for (size_t i = 0; i <= last; i++) {
        const bool written = (node->csd->mask & ref_counter_bits[i]) != 0;
        if (written && i >= first) {
            return ref_field_of(node, "counter", nth);
        }
        nth += written;
    }
    return ref_field_of(node, "counter mask", 0);
}

static bool counters_are_in_range(ref_survey *s, const ref_node *node)
{
    static const char *const names[] = {"exits",  "fails",     "redos",  "excps",
                                        "quanta", "call_seqs", "allocs", "words"};
    bool in_range = true;
    for (size_t i = 0; i < COUNTERS; i++) {
        const uint64_t value = node->csd->counters[i];
        if (value >= TWO_TO_THE_32) {
            REF_BLAME(s, "counter-range", node, counter_field(node, i, i), "%s is %" PRIu64,
                      names[i], value);
            in_range = false;
        } else if (value == 0 && (node->csd->mask & ref_counter_bits[i]) != 0) {
            REF_BLAME(s, "zero-counter", node, counter_field(node, i, i), "%s is written as 0",
                      names[i]);
        }
    }
    return in_range;
}

/* A callee whose name is lost, or a slot that is, gets the benefit of the doubt. */
static void expect_of_calls(ref_survey *s, const ref_node *node, totals *t)
{
    static const ref_label lost = {.module = {(const uint8_t *)"lost+found", 10}};
    static const uint64_t blank[COUNTERS];
    const ref_csd *csd = node->csd;
    const uint64_t *c = csd->counters;
    const ref_label *callee = ref_procedure_of(node) != NULL ? ref_procedure_of(node) : &lost;
    const int64_t sum = ref_port_sum(csd);
    const bool is_catch = !ref_ports_match(csd) && ref_is_exempt_catch(callee, csd);
    const bool is_closure =
        (node->in_higher_order || node->owner == NULL) && ref_is_exempt_closure(callee, csd);
    const ref_field *ports = counter_field(node, EXITS, EXCPS);
    const ref_field *call_seqs = counter_field(node, CALL_SEQS, CALL_SEQS);
    if (!ref_ports_match(csd) && !is_catch && !is_closure) {
        ref_relate(REF_BLAME(s, "calls-mismatch", node, call_seqs,
                             "call_seqs is %" PRIu64 "|make %" PRId64 " calls", c[CALL_SEQS], sum),
                   ports->place);
        t->surplus += (uint64_t)sum - c[CALL_SEQS];
    } else if (sum >= (int64_t)TWO_TO_THE_32 && (uint64_t)sum % TWO_TO_THE_32 == c[CALL_SEQS]) {
        ref_relate(REF_BLAME(s, "counter-wrapped", node, call_seqs, "truly %" PRId64, sum),
                   ports->place);
    } else if (sum >= 1 || is_catch || (t->repaired && memcmp(c, blank, sizeof blank) == 0)) {
        return;
    } else if (sum == 0 && c[QUANTA] + c[ALLOCS] + c[WORDS] > 0) {
        REF_BLAME(s, "zero-calls", node, ports, "0 calls");
    } else if (csd->mask == 0) {
        REF_BLAME(s, "counter-wrapped", node, ports, "no calls");
    } else {
        REF_BLAME(s, "counter-wrapped", node, ports, "make %" PRId64 " calls", sum);
    }
}

static void expect_of_csd(ref_survey *s, const ref_node *node, totals *t)
{
    const uint64_t *c = node->csd->counters;
    if (!counters_are_in_range(s, node)) {
        t->sums_unknown = true;
        return;
    }
    t->call_seqs += c[CALL_SEQS];
    t->quanta += c[QUANTA];
    expect_of_calls(s, node, t);
    if (c[WORDS] < c[ALLOCS]) {
        REF_BLAME(s, "counter-wrapped", node, counter_field(node, WORDS, WORDS),
                  "words is %" PRIu64 "|allocs is %" PRIu64, c[WORDS], c[ALLOCS]);
    } else if (c[WORDS] > 0 && c[ALLOCS] == 0) {
        REF_BLAME(s, "words-without-allocs", node, counter_field(node, WORDS, WORDS),
                  "words is %" PRIu64, c[WORDS]);
    }
}

/* The header's sum tells which side of each calls-mismatch is wrong, and that side is its place. */
static void take_sides(const ref_survey *s, bool ports_are_wrong)
{
    for (ref_finding *f = s->all->first; f != NULL; f = f->next) {
        if (ref_is(f->code, "calls-mismatch")) {
            const ref_place call_seqs = f->place;
            f->place = ports_are_wrong ? f->other : call_seqs;
            f->other = ports_are_wrong ? call_seqs : f->other;
            ref_add_words(f, "|%s is wrong", ports_are_wrong ? "port count" : "call_seqs");
        }
    }
}

static void expect_of_sums(ref_survey *s, const totals *t)
{
    const ref_field *total = ref_field_of(&s->header, "total of call_seqs", 0);
    const bool agrees = t->call_seqs % TWO_TO_THE_32 == total->value;
    if (!agrees && (t->call_seqs + t->surplus) % TWO_TO_THE_32 != total->value) {
        ref_expect(s->all, "call-seqs-sum", total->place, "has %" PRIu64 "|up to %" PRIu64,
                   total->value, t->call_seqs);
    } else if (t->surplus % TWO_TO_THE_32 != 0) {
        take_sides(s, agrees);
    }
    if (agrees && t->call_seqs >= TWO_TO_THE_32) {
        ref_expect(s->all, "counter-wrapped", total->place, "up to %" PRIu64 "|header's %" PRIu64,
                   t->call_seqs, total->value);
    }
    if (t->quanta > s->p->user_quanta) {
        ref_expect(s->all, "quanta-sum", ref_field_of(&s->header, "user quanta", 0)->place,
                   "has %" PRIu64 "|up to %" PRIu64, s->p->user_quanta, t->quanta);
    }
}

static bool is_whole(const ref_table *table)
{
    return table->missing.count == 0 && table->distinct == table->highest;
}

void ref_expect_of_records(ref_survey *s)
{
    totals t = {.repaired = expect_of_labels(s)};
    expect_of_header(s);
    for (uint8_t tag = TAG_CSS; tag <= (uint8_t)TAG_PD; tag++) {
        for (size_t i = 0; i < s->tables[tag].count; i++) {
            const ref_node *node = &s->tables[tag].items[i];
            expect_of_fields(s, node);
            if (tag == TAG_PS) {
                expect_of_ps(s, node);
            } else if (tag == TAG_CSD) {
                expect_of_csd(s, node, &t);
            }
        }
    }
    const ref_table *csds = &s->tables[TAG_CSD];
    if (!t.sums_unknown && s->p->call_seqs < TWO_TO_THE_32 && is_whole(csds) &&
        csds->distinct == csds->count && is_whole(&s->tables[TAG_PD]) &&
        s->tables[TAG_PD].distinct > 0) {
        expect_of_sums(s, &t);
    }
}
