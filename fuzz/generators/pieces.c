#include "generators/pieces.h"

void append_piece(buffer *b, const char *pieces, dd_random *random)
{
    uint32_t count = 1;
    for (const char *c = pieces; *c != '\0'; c++) {
        count += *c == '|';
    }
    for (uint32_t skipped = dd_below(random, count); skipped > 0; pieces++) {
        skipped -= *pieces == '|';
    }
    append(b, (dd_bytes){(const uint8_t *)pieces, strcspn(pieces, "|")});
}

void append_pieces(buffer *b, const char *pieces, uint32_t most, dd_random *random)
{
    for (uint32_t left = dd_below(random, most + 1); left > 0; left--) {
        append_piece(b, pieces, random);
    }
}
