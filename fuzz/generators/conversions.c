#include "generators/conversions.h"

static unsigned character_for(uint8_t byte, code_page page)
{
    static const uint16_t windows[] = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
    if (byte < 0x80) {
        return byte;
    }
    return page == REPLACED                                     ? 0xfffd
           : page == BOX_DRAWING && byte >= 0xb0 && byte < 0xe0 ? 0x2500U + byte - 0xb0
           : page == WINDOWS_1252 && byte < 0xa0                ? windows[byte - 0x80]
                                                                : byte;
}

static uint8_t *put_character(uint8_t *at, unsigned character, conversion kind)
{
    if (kind >= UTF16_LITTLE) {
        at[kind == UTF16_BIG] = (uint8_t)character;
        at[kind != UTF16_BIG] = (uint8_t)(character >> 8);
        return at + 2;
    }
    if (kind == CRLF && character == '\n') {
        *at++ = '\r';
    } else if (kind == UTF8 && character >= 0x800) {
        *at++ = (uint8_t)(0xe0 | character >> 12);
        *at++ = (uint8_t)(0x80 | (character >> 6 & 0x3f));
    } else if (kind == UTF8 && character >= 0x80) {
        *at++ = (uint8_t)(0xc0 | character >> 6);
    }
    *at = (uint8_t)(kind == UTF8 && character >= 0x80 ? 0x80 | (character & 0x3f) : character);
    return at + 1;
}

void convert_file(buffer *file, conversion kind, code_page page, bool marked)
{
    uint8_t *text = malloc(3 * (file->size + 1));
    REQUIRE(text != NULL);
    uint8_t *end = marked && kind != CRLF ? put_character(text, 0xfeff, kind) : text;
    for (size_t i = 0; i < file->size; i++) {
        end = put_character(end, character_for(file->data[i], kind == CRLF ? LATIN_1 : page), kind);
    }
    file->size = 0;
    append(file, (dd_bytes){text, (size_t)(end - text)});
    free(text);
}
