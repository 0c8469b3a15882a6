/* Giving a body other goals, and making a profile follow. Both mutate and shrink do this. */
#ifndef DD_SYNTH_REVISION_H
#define DD_SYNTH_REVISION_H

#include "pair/pair.h"

/* A body's new goals, each before those within it. That order and their numbers of children
 * decide the tree, so an edit copies stretches of the old goals and adds a few between them. */
typedef struct {
    dd_task *task;
    const dd_procrep *procrep;
    const dd_body *body;
    dd_goal *goals;
    uint32_t *origins; /* By new goal: the old one that it stands for, or DD_NO_GOAL. */
    uint32_t count;
} dd_revision;

/* revision.c */

/* The first goal after this one that is not within it. */
uint32_t dd_end_of_goal(const dd_procrep *procrep, uint32_t goal);

/* Whether a goal's parent can have any number of parts. */
bool dd_is_in_list(const dd_procrep *procrep, uint32_t goal);

void dd_add_goal(dd_revision *r, dd_goal goal, uint32_t origin);
void dd_copy_goals(dd_revision *r, uint32_t first, uint32_t end);

/* These two make a whole revision. The first leaves out the goals from `first` up to `end`, with
 * all that is within them, and puts "true" where a goal must stand. The second puts a goal in its
 * parent's place. */
void dd_drop_goals(dd_revision *r, uint32_t first, uint32_t end);
void dd_hoist_goal(dd_revision *r, uint32_t goal);

/* Appends the revised body's block. */
void dd_append_revision(dd_output *out, dd_revision *r);

/* The new goals as a procrep of their own, in which each knows its parent. */
dd_procrep dd_revised_goals(dd_revision *r);

/* refit.c: `revisions` has one for each body of the pair, whose `body` is NULL if nothing changed.
 * Appends the profile, with call sites and coverage points at their goals' new places. Those of a
 * goal that is gone go too, and so does all that it called. A goal's second copy never ran. */
void dd_append_refitted(dd_output *out, const dd_pair *pair, dd_revision *revisions);

#endif
