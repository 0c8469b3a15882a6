#include "report/stacks.h"

#include "deepdata/report.h"

const dd_ps_row *dd_source_of(const dd_profile *profile, uint32_t function)
{
    static const dd_ps_row none;
    return function <= dd_last(profile, DD_PS) ? &profile->ps[function] : &none;
}

/* No procedure's name ends in a round bracket. */
dd_function_name dd_name_function(const dd_profile *profile, const char *const *names,
                                  uint32_t function)
{
    dd_function_name name;
    dd_text text = dd_text_in(name.text, sizeof name.text);
    if (function <= dd_last(profile, DD_PS)) {
        dd_print(&text, "%s", names[function]);
    } else {
        dd_print(&text, "(clique of %s)", names[function - dd_last(profile, DD_PS)]);
    }
    return name;
}

typedef struct {
    const dd_tree *tree;
    const dd_stack_visitor *visitor;
    dd_frame *frames;
    uint32_t *counts; /* By depth in the tree: the frames in that context's stack. */
    uint32_t *sites;  /* By PD: for a head, the CSS of the call into its clique. */
    bool cut;
} stacker;

static bool is_wanted(const stacker *s, const dd_cost *cost)
{
    bool wanted = false;
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        wanted |=
            cost->of[m] > 0 && (s->visitor->metric == m || s->visitor->metric == DD_METRIC_COUNT);
    }
    return wanted;
}

static void set_frame(stacker *s, uint32_t index, dd_frame frame)
{
    s->frames = dd_grow(s->tree->task, s->frames, (size_t)index + 1, sizeof *s->frames);
    s->frames[index] = frame;
}

static void visit(const stacker *s, uint32_t count, const dd_cost *cost)
{
    if (is_wanted(s, cost)) {
        s->visitor->visit(s->visitor->context, (dd_stack){s->frames, count, cost});
    }
}

static dd_next enter(void *context, const dd_context *entered)
{
    stacker *s = context;
    const dd_profile *p = s->tree->profile;
    const uint32_t most = s->visitor->most_frames;
    uint32_t count = entered->depth > 0 ? s->counts[entered->depth - 1] : 0;
    if (!is_wanted(s, &entered->clique_total)) {
        return DD_SKIP;
    }
    if (entered->id != entered->head) {
        count--; /* A member takes the place of its head. */
    } else if (count == most) {
        s->cut = true;
        return DD_SKIP;
    } else if (count > 0) {
        set_frame(s, count - 1, (dd_frame){p->pd[entered->parent].ps, s->sites[entered->id]});
    }
    if (entered->id == entered->head && entered->clique_size > 1) {
        set_frame(s, count++, (dd_frame){.function = dd_clique_function(p, entered->proc)});
    }
    if (count == most) {
        s->cut = true;
        visit(s, count, &entered->clique_total);
        return DD_SKIP;
    }
    set_frame(s, count++, (dd_frame){.function = entered->proc});
    visit(s, count, count == most ? &entered->total : &entered->own);
    s->counts = dd_grow(s->tree->task, s->counts, (size_t)entered->depth + 1, sizeof *s->counts);
    s->counts[entered->depth] = count;
    return DD_GO_ON;
}

static void note_site(void *context, const dd_context *caller, const dd_context_call *call)
{
    (void)caller;
    if (call->enters) {
        ((stacker *)context)->sites[call->callee] = call->site_id;
    }
}

bool dd_visit_stacks(const dd_tree *tree, const dd_stack_visitor *visitor)
{
    const size_t rows = (size_t)dd_last(tree->profile, DD_PD) + 1;
    stacker s = {
        .tree = tree, .visitor = visitor, .sites = dd_alloc(tree->task, rows, sizeof *s.sites)};
    dd_walk_tree(tree, &(dd_walker){.enter = enter, .call = note_site, .context = &s});
    dd_free(s.frames);
    dd_free(s.counts);
    dd_free(s.sites);
    return s.cut;
}

static void note_depth(void *context, dd_stack stack)
{
    uint32_t *frames = context;
    for (dd_metric m = 0; m < DD_METRIC_COUNT; m++) {
        if (stack.cost->of[m] > 0 && stack.count > frames[m]) {
            frames[m] = stack.count;
        }
    }
}

static dd_status find_deepest(dd_task *task, const dd_profile *profile, void *frames)
{
    const dd_tree tree = dd_build_tree(task, profile);
    dd_visit_stacks(&tree, &(dd_stack_visitor){DD_METRIC_COUNT, UINT32_MAX, note_depth, frames});
    return DD_OK;
}

dd_status dd_deepest_stacks(const dd_profile *profile, uint32_t frames[DD_METRIC_COUNT],
                            const dd_options *options)
{
    memset(frames, 0, DD_METRIC_COUNT * sizeof *frames);
    DD_RETURN_AS_TASK(options, NULL, find_deepest(task, profile, frames));
}
