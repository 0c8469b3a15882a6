#include "base/text.h"

#include <stdio.h>

#include "base/bytes.h"

size_t dd_decode_utf8(dd_bytes bytes, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t first = bytes.data[0];
    if (first < 0x80) {
        *character = first;
        return 1;
    }
    const size_t size = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc0 || first > 0xf4 || size > bytes.size) {
        return 0;
    }
    uint32_t value = first & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes.data[i] & 0xc0) != 0x80) {
            return 0;
        }
        value = value << 6 | (bytes.data[i] & 0x3fU);
    }
    *character = value;
    const bool surrogate = value >= 0xd800 && value <= 0xdfff;
    return value >= least[size] && value <= 0x10ffff && !surrogate ? size : 0;
}

bool dd_is_utf8(dd_bytes bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        uint32_t character = 0;
        const size_t size = dd_decode_utf8(dd_after(bytes, at), &character);
        if (size == 0) {
            return false;
        }
        at += size;
    }
    return true;
}

/* Controls, line separators and direction overrides act on a terminal instead of showing. */
static bool acts_on_terminal(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

dd_text dd_text_in(char *buffer, size_t capacity)
{
    if (capacity > 0) {
        buffer[0] = '\0';
    }
    return (dd_text){buffer, capacity, 0};
}

dd_text dd_text_after(char *buffer, size_t capacity)
{
    return (dd_text){buffer, capacity, strlen(buffer)};
}

/* Removes the part of a character that was left where the text was cut. */
static void drop_partial_character(dd_text *text)
{
    size_t start = text->capacity - 1;
    while (start > 0 && ((uint8_t)text->buffer[start - 1] & 0xc0) == 0x80) {
        start--;
    }
    if (start > 0 && !dd_is_utf8(dd_bytes_of(text->buffer + start - 1))) {
        text->buffer[start - 1] = '\0';
    }
}

void dd_print_list(dd_text *text, const char *format, va_list arguments)
{
    const size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
    char *end = room > 0 ? text->buffer + text->length : NULL;
    text->length += (size_t)vsnprintf(end, room, format, arguments);
    if (room > 0 && text->length >= text->capacity) {
        drop_partial_character(text);
    }
}

void dd_print(dd_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    dd_print_list(text, format, arguments);
    va_end(arguments);
}

static void append_whole(dd_text *text, const void *piece, size_t size)
{
    if (text->length + size < text->capacity) {
        memcpy(text->buffer + text->length, piece, size);
        text->buffer[text->length + size] = '\0';
    }
    text->length += size;
}

/* XML forbids these two, so Graphviz would make a broken SVG of them. */
static bool is_noncharacter(uint32_t c)
{
    return c == 0xfffe || c == 0xffff;
}

/* A CI runner obeys "##[" or "##vso[" anywhere in a line, and "::name" after the white space that
 * starts one. A bare "::" names no command, and is a Mercury operator. */
static bool starts_command(dd_bytes rest, bool may_start_line)
{
    if (rest.data[0] == ':') {
        return may_start_line && rest.size > 2 && rest.data[1] == ':';
    }
    return rest.data[0] == '#' && (dd_has_prefix(rest, "##[") || dd_has_prefix(rest, "##vso["));
}

void dd_print_escaped(dd_text *text, dd_bytes bytes)
{
    static const char digits[] = "0123456789abcdef";
    bool may_start_line = text->length == 0;
    for (size_t at = 0; at < bytes.size;) {
        uint32_t character = 0;
        const size_t size = dd_decode_utf8(dd_after(bytes, at), &character);
        const bool is_safe = size > 0 && !acts_on_terminal(character) &&
                             !is_noncharacter(character) &&
                             !starts_command(dd_after(bytes, at), may_start_line);
        /* Unicode has many spaces, so any character beyond ASCII counts as one. */
        may_start_line &= is_safe && (character == ' ' || size > 1);
        if (is_safe) {
            append_whole(text, bytes.data + at, size);
            at += size;
        } else {
            const uint8_t byte = bytes.data[at++];
            const char escape[] = {'\\', 'x', digits[byte >> 4], digits[byte & 15]};
            append_whole(text, escape, sizeof escape);
        }
    }
}

size_t dd_escape(dd_bytes bytes, char *buffer, size_t capacity)
{
    dd_text text = dd_text_in(buffer, capacity);
    dd_print_escaped(&text, bytes);
    return text.length;
}

dd_excerpt dd_excerpt_of(dd_bytes bytes)
{
    dd_excerpt excerpt;
    const size_t room = sizeof excerpt.text - strlen("...");
    if (dd_escape(dd_slice(bytes, 0, dd_min(bytes.size, room + 4)), excerpt.text, room) >= room) {
        dd_text text = dd_text_after(excerpt.text, sizeof excerpt.text);
        dd_print(&text, "...");
    }
    return excerpt;
}
