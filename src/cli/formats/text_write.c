#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "formats/text_form.h"

typedef struct {
    dd_sink sink;
    dd_header header;
} dumper;

static bool put_text(const dumper *d, const char *text, size_t size)
{
    return d->sink.write(d->sink.context, (dd_bytes){(const uint8_t *)text, size});
}

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

/* Jansson's integers are signed, so the header's 64-bit fields may need a string. */
static json_t *number(uint64_t value)
{
    return value <= DD_MAX_NUMBER ? json_integer((json_int_t)value)
                                  : json_sprintf("0x%" PRIx64, value);
}

static json_t *string(dd_bytes bytes)
{
    json_t *text = json_stringn(bytes.size > 0 ? (const char *)bytes.data : "", bytes.size);
    if (text != NULL) {
        return text;
    }
    char *digits = must(malloc(2 * bytes.size + 1));
    for (size_t i = 0; i < bytes.size; i++) {
        snprintf(digits + 2 * i, 3, "%02x", bytes.data[i]);
    }
    text = json_pack("{ss%}", "hex", digits, 2 * bytes.size);
    free(digits);
    return text;
}

static json_t *numbers(const uint64_t *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, number(values[i]));
    }
    return array;
}

static bool write_line(const dumper *d, json_t *object, dd_padding padding)
{
    if (padding.count > 0) {
        set(object, "padding", numbers(padding.numbers, padding.count));
    }
    char *line = must(json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII));
    const char *rest = line;
    /* A CI runner would obey "##[" in a string. JSON's escape keeps the string's value. */
    for (const char *mark = NULL; (mark = strstr(rest, "##")) != NULL; rest = mark + 1) {
        put_text(d, rest, (size_t)(mark - rest));
        put_text(d, "\\u0023", strlen("\\u0023"));
    }
    const bool written = put_text(d, rest, strlen(rest)) && put_text(d, "\n", 1);
    free(line);
    json_decref(object);
    return written;
}

static bool write_header(void *context, const dd_header *header, dd_padding padding)
{
    dumper *d = context;
    d->header = *header;
    json_t *object = json_pack("{ss si si}", "record", "header", "text_version", TEXT_FORM_VERSION,
                               "version", (int)header->version);
    json_t *sizes = json_object();
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        set(sizes, record_names[kind], number(header->sizes[kind]));
    }
    set(object, "program", string(header->program));
    set(object, "flags", number(header->flags));
    set(object, "sizes", sizes);
    set(object, "ticks_per_second", number(header->ticks_per_second));
    set(object, "instrument_quanta", number(header->instrument_quanta));
    set(object, "user_quanta", number(header->user_quanta));
    set(object, "call_seqs", number(header->call_seqs));
    set(object, "root", number(header->root));
    return write_line(d, object, padding);
}

static void add_css(json_t *object, const dd_header *header, const dd_css *css)
{
    set(object, "kind", json_string(dd_call_kind_name(css->kind)));
    if (css->kind == DD_NORMAL) {
        set(object, "callee", number(css->callee));
        set(object, "type_subst", string(css->type_subst));
    }
#define ADD(member, NAME, type, since, words)                                                      \
    if (header->version >= (since)) {                                                              \
        set(object, #member, type(css->member));                                                   \
    }
    DD_CSS_FIELDS(ADD)
#undef ADD
}

static void add_csd(json_t *object, const dd_csd *csd)
{
    uint64_t high_mask = csd->mask & ~DD_STORED_CALLS_BIT;
    set(object, "callee", number(csd->callee));
    if ((csd->mask & DD_STORED_CALLS_BIT) != 0) {
        set(object, "calls", number(csd->stored_calls));
    }
    for (dd_counter i = 0; i < DD_COUNTER_COUNT; i++) {
        if ((csd->mask & dd_counter_bit(i)) != 0) {
            set(object, dd_counter_name(i), number(csd->counters[i]));
        }
        high_mask &= ~dd_counter_bit(i);
    }
    if (high_mask != 0) {
        set(object, "high_mask", number(high_mask));
    }
}

static json_t *label_json(const dd_label *label)
{
    json_t *object = json_pack("{ss}", "kind", label_kind_names[label->kind]);
    if (label->kind == DD_COMPILER_MADE) {
        set(object, "type_name", string(label->type_name));
    }
    set(object, "module", string(label->module));
    set(object, "def_module", string(label->def_module));
    set(object, "name", string(label->name));
    set(object, "arity", number(label->arity));
    set(object, "mode", number(label->mode));
    return object;
}

static void add_ps(json_t *object, dd_coverage coverage, const dd_ps *ps)
{
    set(object, "label", label_json(&ps->label));
    set(object, "file", string(ps->file));
    set(object, "line", number(ps->line));
    set(object, "in_interface", number(ps->in_interface));
    set(object, "sites", numbers(ps->sites, ps->site_count));
    if (coverage == DD_NO_COVERAGE) {
        return;
    }
    json_t *points = json_array();
    for (size_t i = 0; i < ps->point_count; i++) {
        const dd_point *p = &ps->points[i];
        json_array_append_new(points,
                              json_pack("{so so so*}", "goal_path", string(p->goal_path), "type",
                                        number(p->type), "count",
                                        coverage == DD_COVERAGE_BY_PS ? number(p->count) : NULL));
    }
    set(object, "points", points);
}

static void add_pd(json_t *object, dd_coverage coverage, const dd_pd *pd)
{
    set(object, "ps", number(pd->ps));
    if (coverage == DD_COVERAGE_BY_PD) {
        set(object, "coverage", numbers(pd->counts, pd->point_count));
    }
    json_t *slots = json_array();
    size_t next = 0;
    for (size_t slot = 0; slot < pd->slot_count; slot++) {
        json_t *csds = json_array();
        for (; next < pd->entry_count && pd->entries[next].slot == slot; next++) {
            json_array_append_new(csds, number(pd->entries[next].csd));
        }
        json_array_append_new(
            slots, json_pack("{ss so}", "kind", dd_call_kind_name(pd->slots[slot]), "csds", csds));
    }
    set(object, "slots", slots);
}

static bool write_record(void *context, const dd_record *record, dd_padding padding)
{
    const dumper *d = context;
    json_t *object = json_pack("{ss}", "record", record_names[record->kind]);
    if (record->kind != DD_END) {
        set(object, "id", number(record->id));
    }
    if (record->kind == DD_CSS) {
        add_css(object, &d->header, &record->css);
    } else if (record->kind == DD_CSD) {
        add_csd(object, &record->csd);
    } else if (record->kind == DD_PS) {
        add_ps(object, dd_coverage_of(&d->header), &record->ps);
    } else if (record->kind == DD_PD) {
        add_pd(object, dd_coverage_of(&d->header), &record->pd);
    }
    return write_line(d, object, padding);
}

dd_status write_text_form(dd_sink sink, dd_bytes profile, const dd_options *options)
{
    dumper d = {.sink = sink};
    return dd_decode(profile, &(dd_visitor){write_header, write_record, &d}, options);
}
