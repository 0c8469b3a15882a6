/* A small valid procrep, with what is known of it from making it. */
#ifndef FUZZ_GENERATORS_MADE_UP_PROCREP_H
#define FUZZ_GENERATORS_MADE_UP_PROCREP_H

#include "base/random.h"
#include "harness.h"

enum {
    MADE_UP_BODIES = 2, /* They are m.p/0-0 and x.m.p/0-0, each in a module of its own. */
    MOST_GOALS = 72,
    MOST_MENTIONS = 8
};

typedef struct {
    uint8_t tag;
    size_t offset;
    size_t end; /* The goals within this one follow it, up to this index. */
    char path[8 * MOST_GOALS];
    const char *file; /* Of an atomic goal, like `line`. It is the body's if the goal names none. */
    uint32_t line;
    const char *mentions[MOST_MENTIONS]; /* Names of its variables, functors and callee. */
    size_t mention_count;
} made_goal;

typedef struct {
    dd_label label;
    made_goal goals[MOST_GOALS];
    size_t goal_count;
} made_body;

typedef struct {
    buffer file;
    made_body bodies[MADE_UP_BODIES];
} made_procrep;

void make_up_procrep(made_procrep *made, dd_random *random);

#endif
