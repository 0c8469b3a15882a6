/* Seeded injuries to a file that remember where each surviving byte came from. */
#ifndef FUZZ_INJURIES_H
#define FUZZ_INJURIES_H

#include "base/random.h"
#include "harness.h"

typedef enum {
    INJURY_FLIP,
    INJURY_OVERWRITE,
    INJURY_INSERT,
    INJURY_HOLE, /* Any number of bytes are dropped. */
    INJURY_ZEROS,
    INJURY_SWAP,
    INJURY_REPEAT,
    INJURY_CUT,
    INJURY_SEVERAL /* This follows the kinds of a single injury, so it is also their number. */
} injury_kind;

/* The origin of a byte that an injury wrote. */
#define NO_ORIGIN UINT32_MAX

typedef struct {
    buffer bytes;
    uint32_t *origins; /* By byte: its offset in the original. */
    injury_kind kind;
} injured_file;

injured_file with_injury(dd_bytes file, injury_kind kind, dd_random *random);

/* Applies one to three injuries of any kind. */
injured_file with_random_injuries(dd_bytes file, dd_random *random);

void free_injured_file(injured_file *file);

#endif
