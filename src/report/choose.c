/* Chooses what to draw. No PD costs more than the one above it, so the costliest, with ties
 * going to the earlier, are always connected. The same holds of those that lead to damage. */
#include "base/sort.h"
#include "report/names.h"
#include "report/picture.h"

/* By PD. */
enum {
    DAMAGED = 1,
    ABOVE_DAMAGE = 2, /* It, or one below it, is damaged. */
    ABOVE_FAULT = 4,  /* The same, leaving aside those that only lack a name. */
    CHOSEN = 8,
};

typedef struct {
    uint32_t id;
    uint64_t cost;
} candidate;

typedef struct {
    const dd_tree *tree;
    const dd_graph_query *query;
    const bool *at_fault;
    bool *wanted; /* By PS: whether it is the query's root. */
    uint8_t *marks;
    uint32_t *path; /* By depth: a PD, a level or a box, as the walk in hand needs. */

    uint32_t start_depth; /* Of the clique that the walk started drawing at; UINT32_MAX if none. */
    uint64_t start_total;
    uint8_t required; /* The mark that a candidate must have. */
    candidate *candidates;
    size_t candidate_count;
    bool full; /* There are enough candidates of at least this cost: */
    uint64_t least;
    uint32_t *latest_arrow; /* By PD: the last that leads to it, from 1. */
    dd_picture picture;
} chooser;

static void set_path(chooser *c, uint32_t depth, uint32_t value)
{
    c->path = dd_grow(c->tree->task, c->path, (size_t)depth + 1, sizeof *c->path);
    c->path[depth] = value;
}

static bool *find_wanted(const dd_tree *tree, const char *root)
{
    const dd_profile *p = tree->profile;
    bool *wanted = dd_alloc(tree->task, (size_t)dd_last(p, DD_PS) + 1, sizeof *wanted);
    wanted[p->pd[dd_root(p)].ps] = root == NULL;
    for (uint32_t id = 1; root != NULL && id <= dd_last(p, DD_PS); id++) {
        wanted[id] = dd_answers_to(&p->ps[id].label, root);
    }
    return wanted;
}

static dd_next mark_damage(void *context, const dd_context *entered)
{
    chooser *c = context;
    const bool at_fault = c->at_fault != NULL && c->at_fault[entered->id];
    const uint8_t above = at_fault ? ABOVE_DAMAGE | ABOVE_FAULT : ABOVE_DAMAGE;
    set_path(c, entered->depth, entered->id);
    if (at_fault || dd_is_placeholder(entered->label)) {
        c->marks[entered->id] |= DAMAGED;
        for (uint32_t depth = entered->depth + 1;
             depth-- > 0 && (c->marks[c->path[depth]] & above) != above;) {
            c->marks[c->path[depth]] |= above;
        }
    }
    return DD_GO_ON;
}

static bool holds_wanted(const chooser *c, const dd_context *entered)
{
    bool holds = false;
    for (uint32_t i = 0; entered->id == entered->head && i < entered->clique_size; i++) {
        holds |= c->wanted[entered->clique_procs[i]];
    }
    return holds;
}

/* Drawing starts at each outermost clique that holds the query's root. Returns whether the PD
 * is in or below one. */
static bool follow_start(chooser *c, const dd_context *entered)
{
    if (entered->depth <= c->start_depth) {
        c->start_depth = holds_wanted(c, entered) ? entered->depth : UINT32_MAX;
        c->start_total = entered->total.of[c->query->metric];
    }
    return c->start_depth != UINT32_MAX;
}

static int compare_candidates(const void *context, uint32_t a, uint32_t b)
{
    const candidate *candidates = context;
    return dd_compare_numbers(candidates[b].cost, candidates[a].cost);
}

/* Keeps the costliest. The sort is stable, so the earlier of two equals stays the earlier. */
static void trim_candidates(chooser *c)
{
    dd_task *task = c->tree->task;
    if (c->candidate_count <= c->query->limit) {
        return;
    }
    uint32_t *order =
        dd_sorted_range(task, 0, c->candidate_count, compare_candidates, c->candidates);
    candidate *kept = dd_alloc(task, c->query->limit, sizeof *kept);
    for (c->candidate_count = 0; c->candidate_count < c->query->limit; c->candidate_count++) {
        kept[c->candidate_count] = c->candidates[order[c->candidate_count]];
        c->least = kept[c->candidate_count].cost;
    }
    dd_free(order);
    dd_free(c->candidates);
    c->candidates = kept;
    c->full = true;
}

static dd_next consider(void *context, const dd_context *entered)
{
    chooser *c = context;
    const uint8_t marks = c->marks[entered->id];
    const uint64_t total = entered->total.of[c->query->metric];
    if (!follow_start(c, entered)) {
        return c->full && total <= c->least ? DD_SKIP : DD_GO_ON;
    }
    /* The query's root ranks with the head of its clique. */
    const bool at_start = entered->depth == c->start_depth ||
                          (entered->depth == c->start_depth + 1 && entered->id != entered->head &&
                           c->wanted[entered->proc]);
    const uint32_t level = at_start ? 0 : c->path[entered->depth - 1] + 1;
    const uint64_t cost = at_start ? c->start_total : total;
    if (level > c->query->depth || (marks & c->required) != c->required ||
        (c->full && cost <= c->least)) {
        return DD_SKIP;
    }
    set_path(c, entered->depth, level);
    if ((marks & CHOSEN) == 0) {
        c->candidates =
            dd_grow(c->tree->task, c->candidates, c->candidate_count + 1, sizeof *c->candidates);
        c->candidates[c->candidate_count++] = (candidate){entered->id, cost};
    }
    if (c->candidate_count / 2 >= c->query->limit) {
        trim_candidates(c);
    }
    return DD_GO_ON;
}

static void choose(chooser *c, uint8_t required)
{
    c->start_depth = UINT32_MAX;
    c->required = required;
    c->candidate_count = 0;
    c->full = false;
    dd_walk_tree(c->tree, &(dd_walker){.enter = consider, .context = c});
    trim_candidates(c);
    for (size_t i = 0; i < c->candidate_count; i++) {
        c->marks[c->candidates[i].id] |= CHOSEN;
    }
}

static void leave_out(dd_left_out *sum, const chooser *c, const dd_context *entered)
{
    sum->count += entered->size;
    sum->cost += entered->total.of[c->query->metric];
    sum->damaged |= (c->marks[entered->id] & ABOVE_DAMAGE) != 0;
}

static dd_next add_box(void *context, const dd_context *entered)
{
    chooser *c = context;
    dd_picture *p = &c->picture;
    if (!follow_start(c, entered)) {
        return DD_GO_ON;
    }
    const uint32_t level = entered->depth - c->start_depth;
    if ((c->marks[entered->id] & CHOSEN) == 0) {
        leave_out(&p->left_out, c, entered);
        if (level > 0) {
            leave_out(&p->boxes[c->path[entered->depth - 1]].below, c, entered);
        }
        return DD_SKIP;
    }
    set_path(c, entered->depth, p->box_count);
    p->boxes = dd_grow(c->tree->task, p->boxes, (size_t)p->box_count + 1, sizeof *p->boxes);
    p->boxes[p->box_count++] = (dd_box){.id = entered->id,
                                        .head = entered->head,
                                        .clique_size = entered->clique_size,
                                        .level = level,
                                        .damaged = (c->marks[entered->id] & DAMAGED) != 0,
                                        .calls = entered->calls,
                                        .own = entered->own.of[c->query->metric],
                                        .total = entered->total.of[c->query->metric],
                                        .arrows.first = p->arrow_count};
    return DD_GO_ON;
}

/* Calls from several CSSs to one PD share an arrow. */
static void add_arrow(void *context, const dd_context *caller, const dd_context_call *call)
{
    chooser *c = context;
    dd_picture *p = &c->picture;
    if ((c->marks[caller->id] & c->marks[call->callee] & CHOSEN) == 0) {
        return;
    }
    dd_run *arrows = &p->boxes[p->box_count - 1].arrows;
    uint32_t *latest = &c->latest_arrow[call->callee];
    if (*latest <= arrows->first) {
        *latest = ++p->arrow_count;
        p->arrows = dd_grow(c->tree->task, p->arrows, p->arrow_count, sizeof *p->arrows);
        p->arrows[*latest - 1] = (dd_arrow){.callee = call->callee, .enters = call->enters};
        arrows->count++;
    }
    p->arrows[*latest - 1].calls += call->calls;
    p->arrows[*latest - 1].cost += call->cost.of[c->query->metric];
}

dd_picture dd_choose_picture(const dd_tree *tree, const bool *at_fault, const dd_graph_query *query)
{
    const dd_profile *p = tree->profile;
    chooser c = {.tree = tree,
                 .query = query,
                 .at_fault = at_fault,
                 .wanted = find_wanted(tree, query->root),
                 .marks = dd_alloc(tree->task, (size_t)dd_last(p, DD_PD) + 1, 1),
                 .latest_arrow =
                     dd_alloc(tree->task, (size_t)dd_last(p, DD_PD) + 1, sizeof(uint32_t)),
                 .picture = {.profile = p,
                             .metric = dd_metric_name(query->metric),
                             .whole = tree->subtrees[dd_root(p)].total.of[query->metric],
                             .invalid = at_fault != NULL}};
    choose(&c, 0);
    if (at_fault != NULL || tree->repaired) {
        dd_walk_tree(tree, &(dd_walker){.enter = mark_damage, .context = &c});
        choose(&c, (c.marks[dd_root(p)] & ABOVE_FAULT) != 0 ? ABOVE_FAULT : ABOVE_DAMAGE);
    }
    c.start_depth = UINT32_MAX;
    dd_walk_tree(tree, &(dd_walker){.enter = add_box, .call = add_arrow, .context = &c});
    return c.picture;
}
