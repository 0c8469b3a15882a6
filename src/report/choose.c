/* Chooses what to draw. No PD costs more than the one above it, so the costliest, with ties
 * going to the earlier, are always connected. The same holds of those that lead to damage. */
#include "base/sort.h"
#include "data/cliques.h"
#include "report/picture.h"

/* By PD. */
enum {
    DAMAGED = 1,
    ABOVE_DAMAGE = 2, /* It, or one below it, is damaged. */
    ABOVE_FAULT = 4,  /* The same, leaving aside those that only lack a name. */
    CHOSEN = 8,
    AT_START = 16,   /* It is where drawing starts, and ranks with the head of its clique. */
    UNDER_ROOT = 32, /* The query's root is on its stack. */
};

typedef struct {
    const dd_tree *tree;
    const dd_graph_query *query;
    const bool *at_fault;
    const bool *is_root; /* By PS; NULL for the program's root. */
    uint32_t limit;
    uint64_t costliest_start;
    uint64_t least_share; /* A PD that costs less is negligible. */
    uint8_t *marks;
    uint32_t *path; /* By depth: a PD, a level or a box, as the walk in hand needs. */

    uint32_t start_depth; /* Of the clique that the walk started drawing at; UINT32_MAX if none. */
    uint8_t required;     /* The mark that a candidate must have. */
    dd_rows candidates;
    uint64_t least;         /* A PD that costs less cannot become a candidate. */
    uint32_t *latest_arrow; /* By PD: the last that leads to it, from 1. */
    uint32_t costliest_box; /* Of those that drawing starts at. */
    dd_picture picture;
} chooser;

static void set_path(chooser *c, uint32_t depth, uint32_t value)
{
    c->path = dd_grow(c->tree->task, c->path, (size_t)depth + 1, sizeof *c->path);
    c->path[depth] = value;
}

static bool is_wanted(const chooser *c, uint32_t ps)
{
    const dd_profile *p = c->tree->profile;
    return c->is_root != NULL ? c->is_root[ps] : ps == p->pd[dd_root(p)].ps;
}

/* A member of a clique hangs below the head, but has the head's caller next on its stack. */
static dd_next measure_root(void *context, const dd_context *entered)
{
    chooser *c = context;
    const uint32_t levels_up = entered->id == entered->head ? 1 : 2;
    const uint32_t caller = entered->depth >= levels_up ? c->path[entered->depth - levels_up] : 0;
    set_path(c, entered->depth, entered->id);
    if (is_wanted(c, entered->proc) || (c->marks[caller] & UNDER_ROOT) != 0) {
        const uint64_t clique = c->tree->subtrees[entered->head].total.of[c->query->metric];
        c->marks[entered->id] |= UNDER_ROOT;
        c->picture.root_cost += entered->own.of[c->query->metric];
        c->costliest_start = clique > c->costliest_start ? clique : c->costliest_start;
    }
    return DD_GO_ON;
}

/* The costliest place to start is never negligible, so that there is something to draw. */
static void find_least_share(chooser *c)
{
    if (c->is_root != NULL) {
        dd_walk_tree(c->tree, &(dd_walker){.enter = measure_root, .context = c});
    } else {
        c->picture.root_cost = c->costliest_start = c->picture.whole;
    }
    const double exact = c->query->min_share * (double)c->picture.root_cost / 100;
    c->least_share = c->costliest_start;
    if (exact < (double)c->costliest_start) {
        const uint64_t rounded_down = (uint64_t)exact;
        c->least_share = rounded_down + ((double)rounded_down < exact);
    }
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
        holds |= is_wanted(c, entered->clique_procs[i]);
    }
    return holds;
}

/* Drawing starts at each outermost clique that holds the query's root. Returns whether the PD
 * is in or below one. */
static bool follow_start(chooser *c, const dd_context *entered)
{
    if (entered->depth <= c->start_depth) {
        c->start_depth = holds_wanted(c, entered) ? entered->depth : UINT32_MAX;
    }
    return c->start_depth != UINT32_MAX;
}

static uint64_t ranking_cost(const chooser *c, uint32_t pd)
{
    const dd_subtree *subtrees = c->tree->subtrees;
    const uint32_t ranks_as = (c->marks[pd] & AT_START) != 0 ? subtrees[pd].head : pd;
    return subtrees[ranks_as].total.of[c->query->metric];
}

static int compare_candidates(const void *context, uint32_t a, uint32_t b)
{
    return dd_compare_numbers(ranking_cost(context, b), ranking_cost(context, a));
}

/* Keeps the costliest. The sort is stable, so the earlier of two equals stays the earlier. */
static void trim_candidates(chooser *c)
{
    if (c->candidates.count > c->limit) {
        dd_sort(c->tree->task, c->candidates.items, c->candidates.count, compare_candidates, c);
        c->candidates.count = c->limit;
        c->least = ranking_cost(c, c->candidates.items[c->limit - 1]) + 1;
    }
}

static dd_next consider(void *context, const dd_context *entered)
{
    chooser *c = context;
    uint8_t *marks = &c->marks[entered->id];
    if (!follow_start(c, entered)) {
        return ranking_cost(c, entered->id) < c->least ? DD_SKIP : DD_GO_ON;
    }
    const bool at_start = entered->depth == c->start_depth ||
                          (entered->depth == c->start_depth + 1 && entered->id != entered->head &&
                           is_wanted(c, entered->proc));
    *marks |= at_start ? AT_START : 0;
    const uint32_t level = at_start ? 0 : c->path[entered->depth - 1] + 1;
    if (level > c->query->depth || (*marks & c->required) != c->required ||
        ranking_cost(c, entered->id) < c->least) {
        return DD_SKIP;
    }
    set_path(c, entered->depth, level);
    if ((*marks & CHOSEN) == 0) {
        dd_push_row(c->tree->task, &c->candidates, entered->id);
    }
    if (c->candidates.count / 2 >= c->limit) {
        trim_candidates(c);
    }
    return DD_GO_ON;
}

static void choose(chooser *c, uint8_t required, uint64_t least)
{
    c->start_depth = UINT32_MAX;
    c->required = required;
    c->candidates.count = 0;
    c->least = least;
    dd_walk_tree(c->tree, &(dd_walker){.enter = consider, .context = c});
    trim_candidates(c);
    for (uint32_t i = 0; i < c->candidates.count; i++) {
        c->marks[c->candidates.items[i]] |= CHOSEN;
    }
}

static void leave_out(dd_left_out *sum, const chooser *c, const dd_context *entered)
{
    sum->count += entered->size;
    sum->cost += entered->clique_total.of[c->query->metric];
    sum->damaged |= (c->marks[entered->id] & ABOVE_DAMAGE) != 0;
    sum->any_negligible |= entered->clique_total.of[c->query->metric] < c->least_share;
}

static uint64_t subtree_cost(const chooser *c, uint32_t box)
{
    return c->tree->subtrees[c->picture.boxes[box].id].total.of[c->query->metric];
}

static void compare_with_siblings(chooser *c, uint32_t box, uint32_t depth)
{
    dd_box *boxes = c->picture.boxes;
    const bool has_parent = boxes[box].level > 0;
    uint32_t *best = has_parent ? &boxes[c->path[depth - 1]].costliest_below : &c->costliest_box;
    if ((has_parent && *best == 0) || subtree_cost(c, box) > subtree_cost(c, *best)) {
        *best = box;
    }
}

/* A negligible box, which is drawn only to show damage, is not on the path. */
static void mark_hot_path(chooser *c)
{
    uint32_t box = c->costliest_box;
    do {
        dd_box *hot = &c->picture.boxes[box];
        hot->is_hot = subtree_cost(c, box) > 0 && subtree_cost(c, box) >= c->least_share;
        box = hot->costliest_below;
    } while (box != 0);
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
    p->boxes[p->box_count++] =
        (dd_box){.id = entered->id,
                 .head = entered->head,
                 .clique_size = entered->clique_size,
                 .level = level,
                 .damaged = (c->marks[entered->id] & DAMAGED) != 0,
                 .calls = entered->calls,
                 .own = entered->own.of[c->query->metric],
                 .total = entered->total.of[c->query->metric],
                 .at_most = c->tree->subtrees[entered->head].total.of[c->query->metric],
                 .arrows.first = p->arrow_count};
    compare_with_siblings(c, p->box_count - 1, entered->depth);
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

dd_picture dd_choose_picture(const dd_tree *tree, const bool *is_root, const bool *at_fault,
                             const dd_graph_query *query)
{
    const dd_profile *p = tree->profile;
    const size_t rows = (size_t)dd_last(p, DD_PD) + 1;
    chooser c = {.tree = tree,
                 .query = query,
                 .at_fault = at_fault,
                 .is_root = is_root,
                 .limit = query->limit > 0 ? query->limit : UINT32_MAX,
                 .marks = dd_alloc(tree->task, rows, sizeof *c.marks),
                 .latest_arrow = dd_alloc(tree->task, rows, sizeof *c.latest_arrow),
                 .picture = {.profile = p,
                             .query = query,
                             .whole = tree->subtrees[dd_root(p)].total.of[query->metric],
                             .invalid = at_fault != NULL}};
    find_least_share(&c);
    choose(&c, 0, c.least_share);
    c.picture.limit_reached = c.least > c.least_share;
    if (at_fault != NULL || tree->repaired) {
        dd_walk_tree(tree, &(dd_walker){.enter = mark_damage, .context = &c});
        choose(&c, (c.marks[dd_root(p)] & ABOVE_FAULT) != 0 ? ABOVE_FAULT : ABOVE_DAMAGE, 0);
    }
    c.start_depth = UINT32_MAX;
    dd_walk_tree(tree, &(dd_walker){.enter = add_box, .call = add_arrow, .context = &c});
    mark_hot_path(&c);
    return c.picture;
}
