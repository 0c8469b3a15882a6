/* Folded stacks: for each PD with a cost of its own, the frames down to it and that cost. */
#include "deepdata/report.h"
#include "report/stacks.h"

typedef struct {
    size_t start;
    size_t end;
} span;

typedef struct {
    const dd_profile *profile;
    dd_metric metric;
    dd_output out;
    const char *const *names;
    dd_output spellings; /* Each frame that has been used, after a semicolon. */
    span *spans;         /* By function: its place in `spellings`. */
} exporter;

/* flamegraph.pl takes a number after a space, as in "... mode 1", for a second count. */
static void join_last_number(char *name)
{
    char *space = strrchr(name, ' ');
    if (space != NULL && space[1 + strspn(space + 1, "0123456789.")] == '\0') {
        *space = '_';
    }
}

static dd_bytes spelling_of(exporter *e, uint32_t function)
{
    span *place = &e->spans[function];
    if (place->end == 0) {
        dd_function_name name = dd_name_function(e->profile, e->names, function);
        join_last_number(name.text);
        place->start = e->spellings.size;
        dd_append_byte(&e->spellings, ';');
        dd_append_folded_name(&e->spellings, name.text);
        place->end = e->spellings.size;
    }
    return dd_slice(dd_gathered(&e->spellings), place->start, place->end);
}

static void append_stack(void *context, dd_stack stack)
{
    exporter *e = context;
    for (uint32_t i = 0; i < stack.count; i++) {
        dd_append(&e->out, dd_after(spelling_of(e, stack.frames[i].function), i == 0));
    }
    dd_append_text(&e->out, " %" PRIu64 "\n", stack.cost->of[e->metric]);
}

static dd_status fold(dd_task *task, const dd_profile *profile, dd_metric metric, uint32_t depth,
                      dd_sink sink)
{
    if (metric >= DD_METRIC_COUNT || depth == 0) {
        return DD_BAD_ARGUMENT;
    }
    exporter e = {.profile = profile,
                  .metric = metric,
                  .out = {.task = task, .sink = sink},
                  .names = dd_frame_names(task, profile),
                  .spellings = {.task = task},
                  .spans = dd_alloc(task, (size_t)dd_last_function(profile) + 1, sizeof *e.spans)};
    const dd_tree tree = dd_build_tree(task, profile);
    dd_visit_stacks(&tree, &(dd_stack_visitor){metric, depth, append_stack, &e});
    dd_flush(&e.out);
    return DD_OK;
}

dd_status dd_export_folded(const dd_profile *profile, dd_metric metric, uint32_t depth,
                           dd_sink sink, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, fold(task, profile, metric, depth, sink));
}
