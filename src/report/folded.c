/* Folded stacks: for each context with a cost of its own, the frames down to it and that cost. */
#include "deepdata/report.h"
#include "report/names.h"
#include "report/tree.h"

typedef struct {
    const dd_profile *profile;
    dd_metric metric;
    uint32_t most_frames;
    dd_output out;
    dd_output names;   /* Each procedure's frame, after a semicolon. */
    size_t *name_ends; /* By procedure. */
    dd_output path;
    size_t *path_ends; /* By depth. */
} folder;

/* flamegraph.pl takes a number after a space, as in "... mode 1", for a second count. */
static void join_last_number(char *name)
{
    char *space = strrchr(name, ' ');
    if (space != NULL && space[1 + strspn(space + 1, "0123456789.")] == '\0') {
        *space = '_';
    }
}

static void spell_frames(folder *f)
{
    static const char *const replacements[] = {"\\x3b"};
    for (uint32_t id = 1; id <= dd_last(f->profile, DD_PS); id++) {
        dd_name name = dd_name_of(&f->profile->ps[id].label);
        join_last_number(name.text);
        dd_append_byte(&f->names, ';');
        dd_append_replacing(&f->names, name.text, ";", replacements);
        f->name_ends[id] = f->names.size;
    }
}

static dd_next enter(void *context, const dd_context *entered)
{
    folder *f = context;
    const uint32_t depth = entered->depth;
    if (entered->total.of[f->metric] == 0) {
        return DD_SKIP;
    }
    f->path.size = depth > 0 ? f->path_ends[depth - 1] : 0;
    dd_append(&f->path, dd_slice(dd_gathered(&f->names), f->name_ends[entered->proc - 1],
                                 f->name_ends[entered->proc]));
    f->path_ends = dd_grow(f->out.task, f->path_ends, (size_t)depth + 1, sizeof *f->path_ends);
    f->path_ends[depth] = f->path.size;
    const bool at_cap = depth + 1 == f->most_frames;
    const uint64_t cost = (at_cap ? entered->total : entered->own).of[f->metric];
    if (cost > 0) {
        dd_append(&f->out, dd_after(dd_gathered(&f->path), 1));
        dd_append_text(&f->out, " %" PRIu64 "\n", cost);
    }
    return at_cap ? DD_SKIP : DD_GO_ON;
}

static dd_status fold(dd_task *task, folder *f, dd_sink sink)
{
    if (f->metric >= DD_METRIC_COUNT || f->most_frames == 0) {
        return DD_BAD_ARGUMENT;
    }
    f->out = (dd_output){.task = task, .sink = sink};
    f->names = f->path = (dd_output){.task = task};
    f->name_ends = dd_alloc(task, (size_t)dd_last(f->profile, DD_PS) + 1, sizeof *f->name_ends);
    spell_frames(f);
    const dd_tree tree = dd_grow_tree(task, f->profile);
    dd_walk_tree(&tree, &(dd_walker){.enter = enter, .context = f});
    dd_flush(&f->out);
    return DD_OK;
}

dd_status dd_export_folded(const dd_profile *profile, dd_metric metric, uint32_t depth,
                           dd_sink sink, const dd_options *options)
{
    folder f = {.profile = profile, .metric = metric, .most_frames = depth};
    DD_RETURN_AS_TASK(options, NULL, fold(task, &f, sink));
}
