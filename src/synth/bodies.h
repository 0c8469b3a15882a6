/* An imaginary executable whose procedures have bodies, so that it can be run goal by goal.
 *
 * After a few fixed procedures, the rest stand in rows, and a procedure's column decides its
 * determinism. A run ends because it can be told to hurry: every test then fails, and every switch
 * takes its first case. A goal that a hurried run cannot reach is *guarded*. Only procedures in odd
 * rows have calls that are not guarded, and those lead to even rows. */
#ifndef DD_SYNTH_BODIES_H
#define DD_SYNTH_BODIES_H

#include "base/random.h"
#include "data/store.h"
#include "deepdata/edit.h"
#include "procrep/model.h"

enum {
    DD_BUILTIN_UNIFY = 2, /* It belongs to the runtime, and is in no procrep. */
    DD_MAIN_BODY,
    DD_EMPTY_BODY, /* It calls nothing. */
    DD_FIRST_IN_ROWS,
    DD_ROW_LENGTH = 7,
};

/* What running a goal needs beyond the procrep. */
typedef struct {
    uint32_t end;       /* The first goal that is not inside it. */
    uint32_t points[2]; /* By type: its coverage point, from 1; or 0. */
    uint32_t slot;
    uint32_t callees[2]; /* A call picks one of these. Foreign code with none has no slot. */
    uint8_t kind;        /* Of the slot. */
    uint8_t odds;        /* A test's percentage of success, or how many cases a switch may take. */
} dd_behaviour;

typedef struct {
    dd_profile *profile; /* It has the statics. */
    dd_procrep procrep;  /* The body of PS n has the index n. */
    dd_behaviour *behaviours;
    uint32_t rows;
} dd_executable;

/* bodies.c: the goals and their behaviour depend only on `proc_count` and the program's seed. */
dd_executable dd_invent_executable(dd_task *task, dd_profile *profile, uint32_t proc_count,
                                   const dd_recipe *recipe);

/* interpret.c: runs it until it has made `csds` CSDs. Returns those that the root lists. */
dd_entry *dd_interpret(dd_task *task, const dd_executable *executable, const dd_recipe *recipe,
                       size_t *count);

#endif
