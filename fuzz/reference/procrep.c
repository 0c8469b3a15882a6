/* The modules of a procrep, its dialects, and the rules of spec/procrep.md. */
#include "procrep.h"

#include <stdio.h>
#include <string.h>

#include "rules.h"

enum {
    FIRST_LINE_SIZE = 40,
    SCOPE = 6,
    ZERO_RUN = 32
};

typedef struct {
    ref_findings faults; /* They decide the dialect. */
    ref_findings breaches;
    ref_listing listing;
    ref_reader in;
    ref_dialect dialect;
    ref_module *modules;
    size_t module_count, body_count;
    bool ruled_out[3];
    bool has_overrun;
    bool has_twin_modules;
} reading;

static ref_line *add_line(reading *r, size_t offset)
{
    ref_listing *l = &r->listing;
    l->lines = reference_grow(r->in.profile, l->lines, l->count, sizeof *l->lines);
    l->lines[l->count].offset = offset;
    return &l->lines[l->count++];
}

static ref_finding *name_body(ref_finding *finding, const ref_body *body)
{
    ref_set_procedure(finding, &body->label);
    ref_lead_words(finding, "%s: ", finding->procedure);
    return finding;
}

/* Of the things that stand twice in one list, any one is shown. */
static void count_once(ref_finding *finding, bool *drawn)
{
    finding->certainty = *drawn ? REF_INSTEAD : REF_SURE;
    *drawn = true;
}

static size_t zeros_from(const reading *r, size_t start, size_t end)
{
    size_t at = start;
    while (at < end && at < r->in.end && r->in.data[at] == 0) {
        at++;
    }
    return at - start;
}

static ref_finding *expect_if_zeroed(reading *r, size_t offset)
{
    size_t start = offset;
    while (start + ZERO_RUN > offset && r->in.data[start - 1] == 0) {
        start--;
    }
    const ref_place run = {start, zeros_from(r, start, offset + ZERO_RUN)};
    return run.size >= ZERO_RUN ? ref_expect(&r->faults, "zeroed-bytes", run, "zero bytes") : NULL;
}

static ref_finding *expect_fault(reading *r, ref_fault fault)
{
    ref_finding *zeroed = expect_if_zeroed(r, fault.place.offset);
    return zeroed != NULL ? zeroed : ref_expect_fault(&r->faults, fault);
}

/* For the fault that ends the reading. A plausible length means that the file was cut. */
static void expect_last_fault(reading *r, const ref_module *module, const ref_body *body)
{
    ref_fault fault = r->in.fault;
    if (ref_is(fault.code, "count-too-large") && fault.value < 1 << 24) {
        fault.code = "truncated";
    }
    ref_finding *finding = expect_fault(r, fault);
    if (body != NULL) {
        name_body(finding, body);
    } else if (module != NULL && module->name.size > 0) {
        ref_lead_words(finding, "module %s: ", ref_string_excerpt(module->name).text);
    }
}

static void expect_of_names(reading *r, const ref_body *body, const ref_module *module)
{
    const ref_place place = {body->offset, 1};
    bool drawn = false;
    for (size_t i = 0; i < body->named.count; i++) {
        size_t first = 0;
        while (body->named.items[first] != body->named.items[i]) {
            first++;
        }
        if (first < i) {
            count_once(name_body(ref_expect(&r->breaches, "duplicate-name", place,
                                            "variable %" PRIu64 " twice", body->named.items[i]),
                                 body),
                       &drawn);
        }
    }
    if (body->label.arity >= UINT64_C(1) << 31 || body->label.mode >= UINT64_C(1) << 31) {
        name_body(ref_expect(&r->breaches, "number-too-large", place, "31 bits"), body);
    }
    if (!ref_same_string(body->label.def_module, module->name)) {
        name_body(ref_expect(&r->breaches, "odd-procrep", place, "defined in %s|module %s",
                             ref_string_excerpt(body->label.def_module).text,
                             ref_string_excerpt(module->name).text),
                  body);
    }
}

static void expect_of_goals(reading *r, const ref_body *body)
{
    ref_line *line = add_line(r, body->offset);
    snprintf(line->words, sizeof line->words, "is %s, file", ref_det_names[body->det]);
    for (const ref_goal *g = body->goals; g < body->goals + body->goal_count; g++) {
        line = add_line(r, g->offset);
        char number[32] = "";
        if (g->tag > SCOPE) {
            snprintf(number, sizeof number, ", line %" PRIu64, g->line);
        }
        snprintf(line->words, sizeof line->words, " %s|%s|, %s  [", ref_goal_names[g->tag], number,
                 ref_det_names[g->det]);
        if (g->tag == SCOPE && (g->flag == 1) != (g->det != g->last_det)) {
            name_body(ref_expect(&r->breaches, "odd-procrep", (ref_place){g->offset + 1, 1},
                                 "cut %" PRIu64 "|makes %s %s", g->flag, ref_det_names[g->last_det],
                                 ref_det_names[g->det]),
                      body);
        }
    }
}

/* Once in a file, a body with too long a list is read on past its block. Returns its end, or 0. */
static size_t overrun(reading *r, size_t start, const ref_module *module)
{
    const size_t field_count = r->in.profile->field_count;
    ref_reader in = {.profile = r->in.profile, .data = r->in.data, .at = start, .end = r->in.end};
    ref_read_body(&in, module, &(ref_body){0});
    in.profile->field_count = field_count;
    r->has_overrun = true;
    return ref_failed(&in) ? 0 : in.at;
}

/* Returns whether the body decodes. A block of the wrong size ends the reading. */
static bool read_block_of(reading *r, ref_body *body, const ref_module *module)
{
    const size_t start = r->in.at;
    ref_reader in = ref_read_block(&r->in);
    if (ref_failed(&r->in)) {
        return false;
    }
    ref_read_body(&in, module, body);
    size_t end = ref_failed(&in) ? 0 : in.at;
    if (end == in.end) {
        return true;
    }
    if (end == 0 && ref_is(in.fault.code, "count-too-large") && !r->has_overrun) {
        end = overrun(r, start + 4, module);
    }
    if (end == 0 && !ref_is(in.fault.code, "truncated")) {
        name_body(expect_fault(r, in.fault), body);
    } else {
        r->in.at = start + 4;
        ref_fail(&r->in, "bad-block-size", "block", start, in.end - start,
                 end > 0 ? end - start : 0);
    }
    return false;
}

static bool read_marker(reading *r)
{
    return ref_read_u8(&r->in, "marker of a module or procedure", 1, "bad-tag") == 1;
}

static void expect_if_twin(reading *r, const ref_body *bodies, size_t last, bool *drawn)
{
    for (size_t i = last; i-- > 0;) {
        if (ref_same_label(&bodies[i].label, &bodies[last].label)) {
            ref_finding *f = ref_expect(&r->breaches, "duplicate-name",
                                        (ref_place){bodies[last].offset, 1}, "earlier body");
            ref_relate(name_body(f, &bodies[last]), (ref_place){bodies[i].offset, 1});
            count_once(f, drawn);
            return;
        }
    }
}

/* Returns how many bodies decode. A fault or zeros just after a faulty body end the reading
 * silently. */
static size_t read_bodies(reading *r, const ref_module *module)
{
    ref_body *bodies = NULL;
    size_t count = 0;
    bool after_fault = false;
    bool has_twins = false;
    while (read_marker(r)) {
        ref_body body = {.offset = r->in.at};
        body.label = ref_read_label(&r->in);
        const bool has_label = !ref_failed(&r->in);
        const bool decodes = read_block_of(r, &body, module);
        if (ref_failed(&r->in)) {
            if (!after_fault) {
                expect_last_fault(r, module, has_label ? &body : NULL);
            }
            return count;
        }
        after_fault = !decodes;
        if (decodes) {
            bodies = reference_grow(r->in.profile, bodies, count, sizeof body);
            bodies[count] = body;
            expect_if_twin(r, bodies, count++, &has_twins);
            expect_of_names(r, &body, module);
            expect_of_goals(r, &body);
        }
    }
    if (ref_failed(&r->in) && !after_fault) {
        expect_last_fault(r, module, NULL);
    } else if (after_fault && zeros_from(r, r->in.at, r->in.end) >= 2) {
        ref_fail(&r->in, "zeroed-bytes", "", r->in.at, 0, 0);
    }
    return count;
}

static void expect_of_strings(reading *r, const ref_module *module)
{
    const char *table = (const char *)module->strings.bytes;
    bool drawn = false;
    for (const char *s = table; s < table + module->strings.size; s += strlen(s) + 1) {
        const char *first = table;
        while (!ref_is(first, s)) {
            first += strlen(first) + 1;
        }
        if (first < s) {
            const ref_string string = {(const uint8_t *)s, strlen(s)};
            count_once(ref_expect(&r->breaches, "odd-procrep",
                                  (ref_place){(size_t)(string.bytes - r->in.data), string.size + 1},
                                  "module %s: |\"%s\" twice", ref_string_excerpt(module->name).text,
                                  ref_string_excerpt(string).text),
                       &drawn);
        }
    }
}

static void read_strings(reading *r, ref_module *module)
{
    static const char start[] = "\0<too many variables>";
    const ref_string table = module->strings = ref_read_str(&r->in, "string table");
    size_t good = 0;
    while (good < table.size && good < sizeof start && table.bytes[good] == (uint8_t)start[good]) {
        good++;
    }
    if (good == sizeof start && table.bytes[table.size - 1] == 0) {
        expect_of_strings(r, module);
        return;
    }
    const size_t flaw = r->in.at - table.size + (good == sizeof start ? table.size - 1 : good);
    r->in.at = flaw < r->in.at ? flaw + 1 : flaw;
    ref_fail(&r->in, "bad-string-table", "string table", flaw, 0, 0);
}

static void read_module(reading *r)
{
    static const char *const dialects[] = {"5a", "5b", "5c", "6"};
    ref_module module = {.dialect = r->dialect, .offset = r->in.at};
    const size_t line = r->listing.count;
    add_line(r, module.offset);
    module.name = ref_read_str(&r->in, "module name");
    read_strings(r, &module);
    if (r->dialect == DIALECT_6) {
        ref_read_tables(&r->in, &module, &r->faults, r->ruled_out);
    }
    if (ref_failed(&r->in)) {
        expect_last_fault(r, &module, NULL);
    }
    const size_t bodies = ref_failed(&r->in) ? 0 : read_bodies(r, &module);
    snprintf(r->listing.lines[line].words, sizeof r->listing.lines->words,
             "dialect %s, %zu procedures, %zu bytes of strings, %" PRIu64 " types",
             dialects[r->dialect], bodies, module.strings.size, module.type_count);
    r->body_count += bodies;
    for (size_t i = r->module_count; i-- > 0;) {
        if (ref_same_string(r->modules[i].name, module.name)) {
            ref_finding *f =
                ref_expect(&r->breaches, "duplicate-name", (ref_place){module.offset, 1},
                           "named %s", ref_string_excerpt(module.name).text);
            ref_relate(f, (ref_place){r->modules[i].offset, 1});
            count_once(f, &r->has_twin_modules);
            break;
        }
    }
    r->modules = reference_grow(r->in.profile, r->modules, r->module_count, sizeof module);
    r->modules[r->module_count++] = module;
}

static void expect_of_rest(reading *r)
{
    const size_t left = r->in.end - r->in.at;
    if (ref_take(&(ref_string){r->in.data + r->in.at, left}, "Mercury deep profiler ")) {
        ref_expect(&r->faults, "joined-files",
                   (ref_place){r->in.at, strlen("Mercury deep profiler")}, "has %zu bytes", left);
    } else if (left > 0 && expect_if_zeroed(r, r->in.at) == NULL) {
        ref_expect(&r->faults, "data-after-end", (ref_place){r->in.at - 1, 1},
                   "has %zu more byte%s", left, ref_plural(left));
    }
}

static void expect_of_spelling(reading *r)
{
    const ref_profile *p = r->in.profile;
    for (size_t i = 0; i < p->field_count; i++) {
        const ref_field *field = &p->fields[i];
        ref_expect_if_padded(&r->faults, r->in.data, field);
        if (ref_holds_nul(field->string) && !ref_is(field->name, "string table")) {
            ref_expect(&r->faults, "nul-in-string", field->place, "the %s holds", field->name);
        }
    }
}

static reading read_as(ref_profile *p, ref_string file, ref_dialect dialect)
{
    reading r = {.faults.profile = p,
                 .breaches.profile = p,
                 .dialect = dialect,
                 .in = {.profile = p, .data = file.bytes, .at = FIRST_LINE_SIZE, .end = file.size}};
    p->field_count = 0;
    while (!ref_failed(&r.in)) {
        if (read_marker(&r)) {
            read_module(&r);
        } else if (ref_failed(&r.in)) {
            expect_last_fault(&r, NULL, NULL);
        } else {
            expect_of_rest(&r);
            break;
        }
    }
    expect_of_spelling(&r);
    return r;
}

static bool is_invalid(const ref_findings *faults)
{
    bool has_error = false;
    bool is_over_limit = false;
    for (const ref_finding *f = faults->first; f != NULL; f = f->next) {
        has_error |= ref_severity(f->code, false) == 2;
        is_over_limit |= ref_is(f->code, "over-limit");
    }
    return has_error && !is_over_limit;
}

ref_listing ref_expect_of_procrep(ref_findings *all, ref_string file)
{
    if (!ref_expect_of_first_line(all, file, true)) {
        return (ref_listing){NULL, 0};
    }
    const bool is_6 = file.bytes[FIRST_LINE_SIZE - 2] == '6';
    reading best = read_as(all->profile, file, is_6 ? DIALECT_6 : DIALECT_5C);
    for (ref_dialect d = DIALECT_5C; !is_6 && d-- > DIALECT_5A && is_invalid(&best.faults);) {
        const reading other = read_as(all->profile, file, d);
        best = other.body_count > best.body_count ? other : best;
    }
    if (best.dialect == DIALECT_5A) {
        ref_expect(all, "old-version", (ref_place){FIRST_LINE_SIZE - 2, 1}, "dialect 5a");
        return (ref_listing){NULL, 0};
    }
    ref_finding **end = &all->first;
    for (*end = best.faults.first; *end != NULL;) {
        end = &(*end)->next;
    }
    *end = best.breaches.first;
    return best.listing;
}
