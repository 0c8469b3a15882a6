#include "shown.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "rules.h"

static void put(ref_shown *out, const char *text)
{
    for (; *text != '\0'; text++, out->length++) {
        if (out->length < sizeof out->text - 1) {
            out->text[out->length] = *text;
        }
    }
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

/* UTF-8 keeps the order of the characters, so their spellings can be compared. */
static bool acts_on_terminal(const char *character)
{
    static const char ranges[][2][4] = {{"", "\x1f"},
                                        {"\x7f", "\xc2\x9f"},
                                        {"\xe2\x80\xa8", {'\xe2', '\x80', '\xae'}},
                                        {{'\xe2', '\x81', '\xa6'}, {'\xe2', '\x81', '\xa9'}}};
    bool acts = false;
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        acts |= strcmp(ranges[i][0], character) <= 0 && strcmp(character, ranges[i][1]) <= 0;
    }
    return acts;
}

/* Spells the character or the byte at `at`, and returns its size. */
static size_t spell(ref_string string, size_t at, char *piece, size_t capacity)
{
    for (size_t size = 1; size <= 4 && at + size <= string.size; size++) {
        if (ref_is_utf8(part(string, at, at + size))) {
            memcpy(piece, string.bytes + at, size);
            piece[size] = '\0';
            if (acts_on_terminal(piece)) {
                break;
            }
            return size;
        }
    }
    snprintf(piece, capacity, "\\x%02x", string.bytes[at]);
    return 1;
}

static void put_string(ref_shown *out, ref_string string, size_t room)
{
    for (size_t at = 0; at < string.size;) {
        char piece[5];
        at += spell(string, at, piece, sizeof piece);
        if (out->length + strlen(piece) <= room) {
            put(out, piece);
        } else {
            out->length += strlen(piece);
        }
    }
}

ref_shown ref_show_string(ref_string string, size_t room)
{
    ref_shown out = {{0}, 0};
    put_string(&out, string, room);
    return out;
}

static void put_then(ref_shown *out, ref_string string, const char *text)
{
    put_string(out, string, SIZE_MAX);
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

ref_shown ref_string_excerpt(ref_string string)
{
    enum {
        ROOM = 116
    };
    ref_shown out = ref_show_string(string, ROOM);
    const bool is_cut = out.length > ROOM;
    out.length = strlen(out.text);
    put(&out, is_cut ? "..." : "");
    return out;
}

ref_shown ref_label_excerpt(const ref_label *label)
{
    enum {
        LONGEST_NAME = 2048
    };
    ref_label clipped = *label;
    clipped.name.size = label->name.size < LONGEST_NAME ? label->name.size : LONGEST_NAME;
    const ref_shown whole = ref_show_label(&clipped);
    return ref_string_excerpt((ref_string){(const uint8_t *)whole.text, strlen(whole.text)});
}
