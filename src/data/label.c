#include "data/label.h"

#include "data/format.h"
#include "data/twins.h"

void dd_append_label(dd_output *out, const dd_label *label)
{
    dd_append_byte(out, label->kind);
    if (label->kind == DD_COMPILER_MADE) {
        dd_append_string(out, label->type_name);
    }
    dd_append_string(out, label->module);
    dd_append_string(out, label->def_module);
    dd_append_string(out, label->name);
    dd_append_number(out, label->arity);
    dd_append_number(out, label->mode);
}

int dd_compare_labels(const dd_label *a, const dd_label *b)
{
    int order = dd_compare_bytes(a->def_module, b->def_module);
    order = order != 0 ? order : dd_compare_bytes(a->module, b->module);
    order = order != 0 ? order : dd_compare_bytes(a->name, b->name);
    order = order != 0 ? order : dd_compare_bytes(a->type_name, b->type_name);
    order = order != 0 ? order : dd_compare_numbers(a->kind, b->kind);
    order = order != 0 ? order : dd_compare_numbers(a->arity, b->arity);
    return order != 0 ? order : dd_compare_numbers(a->mode, b->mode);
}

uint64_t dd_hash_label(const dd_label *label)
{
    const uint64_t hash = dd_hash_number(label->arity, label->mode);
    return dd_hash_words(dd_hash_words(dd_hash_words(hash, label->def_module), label->type_name),
                         label->name);
}

dd_label dd_root_label(void)
{
    const dd_bytes name = dd_bytes_of(DD_ROOT_NAME);
    return (dd_label){.kind = DD_PREDICATE, .module = name, .def_module = name, .name = name};
}

bool dd_is_root_label(const dd_label *label)
{
    const dd_label root = dd_root_label();
    return dd_compare_labels(label, &root) == 0;
}

static bool is_special_name(dd_bytes name)
{
    return dd_is_text(name, "__Unify__") || dd_is_text(name, "__Compare__") ||
           dd_is_text(name, "__CompareRep__") || dd_is_text(name, "__Index__") ||
           dd_is_text(name, "__Initialise__");
}

static bool strip_pred_or_func(dd_bytes *name)
{
    return dd_strip_prefix(name, "pred__") || dd_strip_prefix(name, "func__");
}

static bool strip_specialisation(dd_bytes *name)
{
    return dd_strip_prefix(name, "TypeSpecOf__") &&
           (strip_pred_or_func(name) || dd_strip_prefix(name, "pred_or_func__"));
}

static bool strip_lambda(dd_bytes *name)
{
    return dd_strip_prefix(name, "IntroducedFrom__") && strip_pred_or_func(name);
}

bool dd_has_sound_name(const dd_label *label)
{
    dd_bytes name = label->name;
    if (label->kind == DD_COMPILER_MADE) {
        return is_special_name(name);
    }
    if (dd_has_prefix(name, "TypeSpecOf__")) {
        return strip_specialisation(&name);
    }
    return !dd_has_prefix(name, "IntroducedFrom__") || strip_lambda(&name);
}

static void print_arity(dd_text *text, const dd_label *label)
{
    dd_print(text, "/%" PRIu64 "%s", label->arity, label->kind == DD_FUNCTION ? "+1" : "");
}

static void print_plain(dd_text *text, const dd_label *label, dd_bytes name)
{
    dd_print_escaped(text, name);
    print_arity(text, label);
    dd_print(text, "-%" PRIu64, label->mode);
}

static bool print_specialised(dd_text *text, const dd_label *label)
{
    dd_bytes name = label->name;
    if (!strip_specialisation(&name)) {
        return false;
    }
    const size_t name_end = dd_find(name, 0, "__[");
    if (name_end == name.size) {
        return false;
    }
    const size_t spec = name_end + strlen("__[");
    print_plain(text, label, dd_slice(name, 0, name_end));
    dd_print(text, " [");
    dd_print_escaped(text, dd_slice(name, spec, dd_find(name, spec, "]")));
    dd_print(text, "]");
    return true;
}

/* Pieces are separated by "__" and, as in mdprof, are never empty. The line is the last but one. */
static bool split_lambda(const dd_label *label, dd_bytes *parent, dd_bytes *line)
{
    dd_bytes name = label->name;
    if (label->kind == DD_COMPILER_MADE || !strip_lambda(&name)) {
        return false;
    }
    size_t last_but_one = 0;
    size_t last = 0;
    for (size_t start = 0; start < name.size; start = dd_find(name, start + 1, "__") + 2) {
        last_but_one = last;
        last = start;
    }
    if (last == 0) {
        return false;
    }
    *parent = dd_slice(name, 0, last_but_one > 0 ? last_but_one - 2 : 0);
    *line = dd_slice(name, last_but_one, last - 2);
    return true;
}

static bool print_lambda(dd_text *text, const dd_label *label)
{
    dd_bytes parent;
    dd_bytes line;
    if (!split_lambda(label, &parent, &line)) {
        return false;
    }
    dd_print_escaped(text, parent);
    dd_print(text, " lambda line ");
    dd_print_escaped(text, line);
    print_arity(text, label);
    return true;
}

static void print_compiler_made(dd_text *text, const dd_label *label)
{
    const dd_bytes name = label->name;
    dd_print_escaped(text, is_special_name(name) ? dd_slice(name, 2, name.size - 2) : name);
    dd_print(text, " for ");
    dd_print_escaped(text, label->module);
    dd_print(text, ".");
    dd_print_escaped(text, label->type_name);
    print_arity(text, label);
    if (label->mode != 0) {
        dd_print(text, " mode %" PRIu64, label->mode);
    }
}

size_t dd_label_name(const dd_label *label, char *buffer, size_t capacity)
{
    dd_text text = dd_text_in(buffer, capacity);
    if (label->kind == DD_COMPILER_MADE) {
        print_compiler_made(&text, label);
        return text.length;
    }
    dd_print_escaped(&text, label->module);
    dd_print(&text, ".");
    if (!print_specialised(&text, label) && !print_lambda(&text, label)) {
        print_plain(&text, label, label->name);
    }
    return text.length;
}

dd_label dd_clipped_label(const dd_label *label)
{
    enum {
        LONGEST_STRING = 2048
    };
    dd_label clipped = *label;
    clipped.type_name.size = dd_min(clipped.type_name.size, LONGEST_STRING);
    clipped.module.size = dd_min(clipped.module.size, LONGEST_STRING);
    clipped.name.size = dd_min(clipped.name.size, LONGEST_STRING);
    return clipped;
}

dd_excerpt dd_label_excerpt(const dd_label *label)
{
    char name[2 * sizeof(dd_excerpt)];
    const dd_label clipped = dd_clipped_label(label);
    dd_label_name(&clipped, name, sizeof name);
    return dd_excerpt_of(dd_bytes_of(name));
}
