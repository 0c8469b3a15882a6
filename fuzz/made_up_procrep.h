/* A small valid procrep, with what is known of it from making it. */
#ifndef FUZZ_MADE_UP_PROCREP_H
#define FUZZ_MADE_UP_PROCREP_H

#include "base/random.h"
#include "harness.h"

enum {
    MADE_UP_BODIES = 2, /* They are m.p/0-0 and x.m.p/0-0, each in a module of its own. */
    MOST_GOALS = 72
};

typedef struct {
    uint8_t tag;
    size_t end; /* The goals within this one follow it, up to this index. */
    char path[8 * MOST_GOALS];
    const char *file; /* Of an atomic goal, like `line`. It is the body's if the goal names none. */
    uint32_t line;
} made_goal;

typedef struct {
    dd_label label;
    made_goal goals[MOST_GOALS];
    size_t goal_count;
    buffer module_line, listing; /* As dd_list_procrep must give them. */
} made_body;

typedef struct {
    buffer file;
    made_body bodies[MADE_UP_BODIES];
} made_procrep;

void make_up_procrep(made_procrep *made, dd_random *random);
void free_made_procrep(made_procrep *made);

#endif
