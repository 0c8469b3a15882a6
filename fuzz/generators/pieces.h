/* Strings made of pieces that matter, which changes to single bytes would seldom spell. */
#ifndef FUZZ_GENERATORS_PIECES_H
#define FUZZ_GENERATORS_PIECES_H

#include "base/random.h"
#include "harness.h"

/* Appends up to `most` of `pieces`, which has '|' between them. */
void append_pieces(buffer *b, const char *pieces, uint32_t most, dd_random *random);

/* Appends exactly one. */
void append_piece(buffer *b, const char *pieces, dd_random *random);

#endif
