/* The modules of a procrep, its dialects, and the rules of spec/procrep.md. */
#include "procrep.h"

#include <string.h>

enum {
    SCOPE = 6
};

typedef struct {
    ref_procrep read;
    ref_reader in;
    bool ruled_out[3];
} reading;

static void check_body(ref_profile *p, const ref_body *body, const ref_module *module)
{
    for (size_t i = 0; i < body->named.count; i++) {
        for (size_t j = 0; j < i; j++) {
            ref_note(p, "duplicate-name", body->named.items[j] != body->named.items[i]);
        }
    }
    ref_note(p, "number-too-large",
             body->label.arity <= INT32_MAX && body->label.mode <= INT32_MAX);
    ref_note(p, "odd-procrep", ref_same_string(body->label.def_module, module->name));
    for (const ref_goal *g = body->goals; g < body->goals + body->goal_count; g++) {
        ref_note(p, "odd-procrep", g->tag != SCOPE || (g->flag == 1) == (g->det != g->last_det));
    }
}

/* Where a body does not fit its block, either of them may be at fault. */
static void read_block_of(reading *r, ref_body *body, const ref_module *module)
{
    ref_reader in = ref_read_block(&r->in);
    if (ref_failed(&r->in)) {
        return;
    }
    ref_read_body(&in, module, body);
    if (!ref_failed(&in) && in.at < in.end) {
        ref_fail(&in, "bad-block-size", in.at);
    }
    if (ref_failed(&in)) {
        ref_note(in.profile, "bad-block-size",
                 !ref_is(in.fault.code, "truncated") && !ref_is(in.fault.code, "count-too-large"));
        ref_fail(&r->in, in.fault.code, in.fault.place.offset);
    }
}

static bool read_marker(reading *r)
{
    return ref_read_u8(&r->in, "marker", 1, "bad-tag") == 1;
}

static void read_bodies(reading *r, const ref_module *module)
{
    ref_profile *p = r->in.profile;
    ref_procrep *read = &r->read;
    for (const size_t first = read->body_count; read_marker(r);) {
        ref_body body = {.offset = r->in.at};
        body.label = ref_read_label(&r->in);
        read_block_of(r, &body, module);
        if (ref_failed(&r->in)) {
            return;
        }
        check_body(p, &body, module);
        for (size_t i = first; i < read->body_count; i++) {
            ref_note(p, "duplicate-name", !ref_same_label(&read->bodies[i].label, &body.label));
        }
        read->bodies = reference_grow(p, read->bodies, read->body_count, sizeof body);
        read->bodies[read->body_count++] = body;
    }
}

static void read_strings(reading *r, ref_module *module)
{
    static const char start[] = "\0<too many variables>";
    const ref_string table = module->strings = ref_read_str(&r->in, "string table");
    if (table.size < sizeof start || memcmp(table.bytes, start, sizeof start) != 0 ||
        table.bytes[table.size - 1] != 0) {
        ref_fail(&r->in, "bad-string-table", r->in.at - table.size);
        return;
    }
    const char *strings = (const char *)table.bytes;
    for (const char *s = strings; s < strings + table.size; s += strlen(s) + 1) {
        const char *first = strings;
        while (!ref_is(first, s)) {
            first += strlen(first) + 1;
        }
        ref_note(r->in.profile, "odd-procrep", first == s);
    }
}

static void read_module(reading *r)
{
    ref_profile *p = r->in.profile;
    ref_procrep *read = &r->read;
    ref_module module = {.dialect = read->dialect, .name = ref_read_str(&r->in, "module name")};
    for (size_t i = 0; i < read->module_count; i++) {
        ref_note(p, "duplicate-name", !ref_same_string(read->modules[i].name, module.name));
    }
    read_strings(r, &module);
    if (read->dialect == DIALECT_6) {
        ref_read_tables(&r->in, &module, r->ruled_out);
    }
    read_bodies(r, &module);
    read->modules = reference_grow(p, read->modules, read->module_count, sizeof module);
    read->modules[read->module_count++] = module;
}

static void check_spelling(ref_profile *p, const uint8_t *file)
{
    for (size_t i = 0; i < p->field_count; i++) {
        const ref_field *f = &p->fields[i];
        ref_note(p, "padded-number", f->number_size == 0 || file[f->place.offset] != 0x80);
        ref_note(p, "nul-in-string", !ref_holds_nul(f->string) || ref_is(f->name, "string table"));
    }
}

static bool is_warning(const char *code)
{
    return ref_is(code, "padded-number") || ref_is(code, "odd-procrep") ||
           ref_is(code, "unreadable-table");
}

static ref_procrep read_as(ref_reader in, ref_dialect dialect)
{
    ref_profile *p = in.profile;
    const size_t noted_before = p->noted_count;
    reading r = {.read.dialect = dialect, .in = in};
    p->field_count = 0;
    while (read_marker(&r)) {
        read_module(&r);
    }
    ref_note(p, r.in.fault.code, !ref_failed(&r.in));
    ref_note(p, "data-after-end", r.in.at == r.in.end);
    check_spelling(p, in.data);
    r.read.valid = dialect != DIALECT_5A;
    for (size_t i = noted_before; i < p->noted_count; i++) {
        r.read.valid &= is_warning(p->noted[i].codes);
    }
    if (r.read.valid && noted_before > 0) {
        /* What other dialects made of the file no longer counts. */
        p->noted_count -= noted_before;
        memmove(p->noted, p->noted + noted_before, p->noted_count * sizeof *p->noted);
    }
    return r.read;
}

ref_procrep ref_check_procrep(ref_profile *p, ref_string file)
{
    ref_string rest = file;
    const bool is_6 = ref_take(&rest, "Mercury deep profiler procrep version 6\n");
    if (!is_6 && !ref_take(&rest, "Mercury deep profiler procrep version 5\n")) {
        return (ref_procrep){.valid = false};
    }
    const ref_reader in = {
        .profile = p, .data = file.bytes, .at = file.size - rest.size, .end = file.size};
    ref_procrep read = read_as(in, is_6 ? DIALECT_6 : DIALECT_5C);
    while (!is_6 && !read.valid && read.dialect > DIALECT_5A) {
        read = read_as(in, read.dialect - 1);
    }
    return read;
}
