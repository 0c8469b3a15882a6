/* What the rules ask of a string. */
#include "rules.h"

#include <string.h>

bool ref_same_string(ref_string a, ref_string b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

bool ref_spells(ref_string string, const char *text)
{
    return ref_same_string(string, (ref_string){(const uint8_t *)text, strlen(text)});
}

bool ref_take(ref_string *rest, const char *prefix)
{
    size_t size = strlen(prefix);
    if (size > rest->size || !ref_spells((ref_string){rest->bytes, size}, prefix)) {
        return false;
    }
    rest->bytes += size;
    rest->size -= size;
    return true;
}

/* Drops the first byte, if there is one and it is in the range. */
static bool take_between(ref_string *rest, uint8_t low, uint8_t high)
{
    if (rest->size == 0 || rest->bytes[0] < low || rest->bytes[0] > high) {
        return false;
    }
    rest->bytes++;
    rest->size--;
    return true;
}

static bool take_decimal(ref_string *rest)
{
    if (ref_take(rest, "0")) {
        return true; /* A digit after this fails as the step's missing punctuation. */
    }
    size_t digits = 0;
    while (take_between(rest, '0', '9')) {
        digits++;
    }
    return digits >= 1 && digits <= 18;
}

static bool take_step(ref_string *rest)
{
    if (ref_take(rest, "c") || ref_take(rest, "d") || ref_take(rest, "o")) {
        return take_decimal(rest);
    }
    if (ref_take(rest, "s")) {
        return take_decimal(rest) && ref_take(rest, "-") &&
               (ref_take(rest, "na") || take_decimal(rest));
    }
    return ref_take(rest, "?") || ref_take(rest, "t") || ref_take(rest, "e") ||
           ref_take(rest, "~") || ref_take(rest, "q!") || ref_take(rest, "q") ||
           ref_take(rest, "r") || ref_take(rest, "=") || ref_take(rest, "a");
}

bool ref_is_goal_path(ref_string rest)
{
    while (rest.size > 0) {
        if (!take_step(&rest) || !ref_take(&rest, ";")) {
            return false;
        }
    }
    return true;
}

static bool take_continuations(ref_string *rest, unsigned count)
{
    while (count > 0 && take_between(rest, 0x80, 0xbf)) {
        count--;
    }
    return count == 0;
}

/* The table of well-formed sequences in RFC 3629, section 4. */
static bool take_character(ref_string *rest)
{
    if (take_between(rest, 0xc2, 0xdf)) {
        return take_continuations(rest, 1);
    }
    if (ref_take(rest, "\xe0")) {
        return take_between(rest, 0xa0, 0xbf) && take_continuations(rest, 1);
    }
    if (ref_take(rest, "\xed")) {
        return take_between(rest, 0x80, 0x9f) && take_continuations(rest, 1);
    }
    if (take_between(rest, 0xe1, 0xef)) {
        return take_continuations(rest, 2);
    }
    if (ref_take(rest, "\xf0")) {
        return take_between(rest, 0x90, 0xbf) && take_continuations(rest, 2);
    }
    if (ref_take(rest, "\xf4")) {
        return take_between(rest, 0x80, 0x8f) && take_continuations(rest, 2);
    }
    return take_between(rest, 0xf1, 0xf3) && take_continuations(rest, 3);
}

bool ref_is_utf8(ref_string rest)
{
    while (rest.size > 0) {
        if (!take_between(&rest, 0x00, 0x7f) && !take_character(&rest)) {
            return false;
        }
    }
    return true;
}

bool ref_holds_nul(ref_string string)
{
    return string.size > 0 && memchr(string.bytes, 0, string.size) != NULL;
}

bool ref_same_label(const ref_label *a, const ref_label *b)
{
    return a->kind == b->kind && a->arity == b->arity && a->mode == b->mode &&
           ref_same_string(a->name, b->name) && ref_same_string(a->type_name, b->type_name) &&
           ref_same_string(a->module, b->module) && ref_same_string(a->def_module, b->def_module);
}
