/* Seeded damage of every kind that real files meet, at any place in a file. */
#ifndef FUZZ_GENERATORS_INJURIES_H
#define FUZZ_GENERATORS_INJURIES_H

#include "base/random.h"
#include "harness.h"

typedef struct {
    buffer bytes;
    buffer plain;    /* The bytes before any conversion as text. */
    bool has_repeat; /* A block was written twice. */
    bool is_prefix;  /* It was at most cut, or damaged as a whole in ways that show and have an
                        inverse. */
} injured_file;

/* `original` must be a valid profile. */
injured_file injure(dd_bytes original, dd_random *random);
void free_injured_file(injured_file *file);

/* Where the table sizes of a profile stand. The place is empty if its header does not reach them.
 */
dd_place table_sizes_of(dd_bytes file);

#endif
