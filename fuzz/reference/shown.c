#include "shown.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "rules.h"

static void put_string(ref_shown *out, ref_string string)
{
    for (size_t i = 0; i < string.size && out->length < sizeof out->text - 1; i++) {
        out->text[out->length++] = (char)string.bytes[i];
    }
}

static void put(ref_shown *out, const char *text)
{
    put_string(out, (ref_string){(const uint8_t *)text, strlen(text)});
}

static void put_number(ref_shown *out, const char *before, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    put(out, before);
    put(out, digits);
}

static ref_string part(ref_string string, size_t start, size_t end)
{
    return (ref_string){start < end ? string.bytes + start : NULL, end - start};
}

static void put_then(ref_shown *out, ref_string string, const char *text)
{
    put_string(out, string);
    put(out, text);
}

static void put_arity(ref_shown *out, const ref_label *label)
{
    put_number(out, "/", label->arity);
    put(out, label->kind == 1 ? "+1" : "");
}

static size_t find(ref_string string, size_t start, const char *text)
{
    for (size_t at = start; at < string.size; at++) {
        ref_string rest = part(string, at, string.size);
        if (ref_take(&rest, text)) {
            return at;
        }
    }
    return string.size;
}

static bool put_specialised(ref_shown *out, const ref_label *label)
{
    ref_string name = label->name;
    if (!(ref_take(&name, "TypeSpecOf__pred__") || ref_take(&name, "TypeSpecOf__func__") ||
          ref_take(&name, "TypeSpecOf__pred_or_func__")) ||
        find(name, 0, "__[") == name.size) {
        return false;
    }
    const size_t end = find(name, 0, "__[");
    put_then(out, part(name, 0, end), "");
    put_arity(out, label);
    put_number(out, "-", label->mode);
    put(out, " [");
    put_then(out, part(name, end + 3, find(name, end, "]")), "]");
    return true;
}

static bool put_lambda(ref_shown *out, const ref_label *label)
{
    ref_string name = label->name;
    if (!ref_take(&name, "IntroducedFrom__pred__") && !ref_take(&name, "IntroducedFrom__func__")) {
        return false;
    }
    ref_string parent = {NULL, 0};
    ref_string line = {NULL, 0};
    for (size_t start = 0, end = find(name, 1, "__"); end + 2 < name.size;
         start = end + 2, end = find(name, start + 1, "__")) {
        parent = part(name, 0, start > 0 ? start - 2 : 0);
        line = part(name, start, end);
    }
    if (line.size > 0) {
        put_then(out, parent, " lambda line ");
        put_then(out, line, "");
        put_arity(out, label);
    }
    return line.size > 0;
}

ref_shown ref_show_label(const ref_label *label)
{
    ref_shown out = {{0}, 0};
    if (label->kind == LABEL_COMPILER_MADE) {
        const size_t margin = ref_name_ok(label) ? 2 : 0;
        put_then(&out, part(label->name, margin, label->name.size - margin), " for ");
        put_then(&out, label->module, ".");
        put_then(&out, label->type_name, "");
        put_arity(&out, label);
        if (label->mode != 0) {
            put_number(&out, " mode ", label->mode);
        }
        return out;
    }
    put_then(&out, label->module, ".");
    if (!put_specialised(&out, label) && !put_lambda(&out, label)) {
        put_then(&out, label->name, "");
        put_arity(&out, label);
        put_number(&out, "-", label->mode);
    }
    return out;
}
