/* Folded stacks: for each PD with a cost of its own, the frames down to it and that cost. */
#include "deepdata/report.h"
#include "report/names.h"
#include "report/tree.h"

typedef struct {
    const dd_profile *profile;
    dd_metric metric;
    uint32_t most_frames;
    dd_output out;
    dd_output names;   /* Each PS's frame, after a semicolon. */
    size_t *name_ends; /* By PS. */
    dd_output path;
    size_t *path_ends; /* By depth. */
} exporter;

/* flamegraph.pl takes a number after a space, as in "... mode 1", for a second count. */
static void join_last_number(char *name)
{
    char *space = strrchr(name, ' ');
    if (space != NULL && space[1 + strspn(space + 1, "0123456789.")] == '\0') {
        *space = '_';
    }
}

static void format_frames(exporter *e)
{
    static const char *const replacements[] = {"\\x3b"};
    for (uint32_t id = 1; id <= dd_last(e->profile, DD_PS); id++) {
        dd_name name = dd_name_of(&e->profile->ps[id].label);
        join_last_number(name.text);
        dd_append_byte(&e->names, ';');
        dd_append_replacing(&e->names, name.text, ";", replacements);
        e->name_ends[id] = e->names.size;
    }
}

static dd_next enter(void *context, const dd_context *entered)
{
    exporter *e = context;
    const uint32_t depth = entered->depth;
    if (entered->clique_total.of[e->metric] == 0) {
        return DD_SKIP;
    }
    e->path.size = depth > 0 ? e->path_ends[depth - 1] : 0;
    dd_append(&e->path, dd_slice(dd_gathered(&e->names), e->name_ends[entered->proc - 1],
                                 e->name_ends[entered->proc]));
    e->path_ends = dd_grow(e->out.task, e->path_ends, (size_t)depth + 1, sizeof *e->path_ends);
    e->path_ends[depth] = e->path.size;
    const bool at_cap = depth + 1 == e->most_frames;
    const uint64_t cost = (at_cap ? entered->clique_total : entered->own).of[e->metric];
    if (cost > 0) {
        dd_append(&e->out, dd_after(dd_gathered(&e->path), 1));
        dd_append_text(&e->out, " %" PRIu64 "\n", cost);
    }
    return at_cap ? DD_SKIP : DD_GO_ON;
}

static dd_status fold(dd_task *task, exporter *e, dd_sink sink)
{
    if (e->metric >= DD_METRIC_COUNT || e->most_frames == 0) {
        return DD_BAD_ARGUMENT;
    }
    e->out = (dd_output){.task = task, .sink = sink};
    e->names = e->path = (dd_output){.task = task};
    e->name_ends = dd_alloc(task, (size_t)dd_last(e->profile, DD_PS) + 1, sizeof *e->name_ends);
    format_frames(e);
    const dd_tree tree = dd_build_tree(task, e->profile);
    dd_walk_tree(&tree, &(dd_walker){.enter = enter, .context = e});
    dd_flush(&e->out);
    return DD_OK;
}

dd_status dd_export_folded(const dd_profile *profile, dd_metric metric, uint32_t depth,
                           dd_sink sink, const dd_options *options)
{
    exporter e = {.profile = profile, .metric = metric, .most_frames = depth};
    DD_RETURN_AS_TASK(options, NULL, fold(task, &e, sink));
}
