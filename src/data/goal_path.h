/* Goal paths: the steps from a procedure's body to one of its goals. */
#ifndef DD_DATA_GOAL_PATH_H
#define DD_DATA_GOAL_PATH_H

#include "deepdata/records.h"

/* Starts the paths that repair makes up. The compiler numbers no alternative 0. */
#define DD_NOWHERE "o0;"

typedef struct {
    uint8_t letter;    /* The step's first byte. */
    uint64_t number;   /* The N of cN, dN, oN and sN-M; 1 for "q!"; else 0. */
    uint64_t functors; /* The M of sN-M; UINT64_MAX for "na". */
} dd_step;

/* Removes one step and its ';' from the front of `path`, if a well-formed one stands there. */
bool dd_take_step(dd_bytes *path, dd_step *step);

bool dd_is_goal_path(dd_bytes path);
bool dd_leads_nowhere(dd_bytes path);

/* An order and a hash under which two paths to one goal are equal. Their steps sN-M may differ in
 * M.
 */
int dd_compare_goals(dd_bytes a, dd_bytes b);
uint64_t dd_hash_goal(dd_bytes path);

/* A dd_comparison by path and type, whose context is an array of dd_point. */
int dd_compare_points(const void *context, uint32_t a, uint32_t b);

/* The types of coverage point: one counts a goal's successes, and the other its starts. */
enum {
    DD_AFTER_GOAL,
    DD_BEFORE_GOAL
};

#endif
