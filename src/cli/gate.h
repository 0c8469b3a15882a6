/* The verdict of `compare`. It passes only on evidence, and otherwise says why it has none. */
#ifndef CLI_GATE_H
#define CLI_GATE_H

#include "changes.h"
#include "input.h"

typedef struct {
    input in;
    dd_profile *profile;
    dd_caveats caveats;
} side;

typedef struct {
    side sides[SIDES];
    changes changes;
} comparison;

static inline uint64_t whole_of(const comparison *c, size_t s)
{
    return c->changes.rows.whole[s].of[c->changes.metric];
}

double seconds_of(const comparison *c, size_t s);

/* Why the two runs cannot be compared by the metric in hand, or NULL. The caller frees it. */
char *find_doubt(const comparison *c);

#endif
