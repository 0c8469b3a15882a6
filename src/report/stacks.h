/* The stacks that the exports show, which are those of deepdata/walk.h with frames for cliques.
 *
 * If main calls even, and even and odd call each other, odd's stack is "main, odd", though main
 * never called odd. So the exports show "main, (clique of even), odd". */
#ifndef DD_REPORT_STACKS_H
#define DD_REPORT_STACKS_H

#include "report/names.h"
#include "report/tree.h"

/* A function is what a frame shows: a PS, under its own id, or the cliques that one PS heads. */
static inline uint32_t dd_clique_function(const dd_profile *profile, uint32_t ps)
{
    return dd_last(profile, DD_PS) + ps;
}

static inline uint32_t dd_last_function(const dd_profile *profile)
{
    return dd_clique_function(profile, dd_last(profile, DD_PS));
}

/* For a clique, this has an empty file and a line of 0. */
const dd_ps_row *dd_source_of(const dd_profile *profile, uint32_t function);

typedef struct {
    char text[sizeof(dd_name) + 32];
} dd_function_name;

/* `names` is from dd_frame_names. No two functions have the same name. */
dd_function_name dd_name_function(const dd_profile *profile, const char *const *names,
                                  uint32_t function);

typedef struct {
    uint32_t function;
    uint32_t site; /* The CSS that leads to the next frame; 0 in the last frame and in a clique. */
} dd_frame;

typedef struct {
    const dd_frame *frames; /* The root's is first. */
    uint32_t count;
    const dd_cost *cost;
} dd_stack;

typedef struct {
    dd_metric metric; /* Only stacks that cost some of it are visited; DD_METRIC_COUNT for any. */
    uint32_t most_frames; /* Not 0. Deeper cost is added to the last frame. */
    void (*visit)(void *context, dd_stack stack);
    void *context;
} dd_stack_visitor;

/* Returns whether some cost lay deeper than `most_frames`. */
bool dd_visit_stacks(const dd_tree *tree, const dd_stack_visitor *visitor);

#endif
