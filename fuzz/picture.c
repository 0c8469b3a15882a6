#include "picture.h"

/* Ties go by the order of the library's walk, which the target `reports` judges. */
static dd_next note_order(void *context, const dd_context *entered)
{
    plan *p = context;
    p->order[p->ordered++] = entered->id;
    return DD_GO_ON;
}

static void find_starts(plan *p)
{
    const figures *f = p->f;
    bool holds_root[MOST_IDS] = {false}; /* By head. */
    for (size_t id = 1; id <= f->context_count; id++) {
        holds_root[f->contexts[id].head] |= p->is_root[f->contexts[id].proc];
    }
    for (size_t id = 1; id <= f->context_count; id++) {
        bool under_root = false;
        for (size_t above = id; above != 0; above = f->contexts[above].parent) {
            under_root |=
                f->contexts[id].has_on_stack[above] && p->is_root[f->contexts[above].proc];
            p->boxes[id].start = holds_root[above] ? above : p->boxes[id].start;
            p->boxes[above].leads_to_damage |=
                is_made_by_repair(&f->procs[f->contexts[id].proc].label);
        }
        p->root_total += under_root ? f->contexts[id].own.of[p->query.metric] : 0;
        if (holds_root[id] && subtree_cost(p, id) > p->costliest_start) {
            p->costliest_start = subtree_cost(p, id);
        }
    }
}

static bool is_negligible(const plan *p, uint64_t cost)
{
    return 200 * cost < p->half_percents * p->root_total && cost < p->costliest_start;
}

/* The root's own contexts in a first clique count as its head does. */
static bool is_at_start(const plan *p, size_t id)
{
    const context_figures *c = &p->f->contexts[id];
    return c->head == p->boxes[id].start && (id == c->head || p->is_root[c->proc]);
}

static uint64_t rank_of(const plan *p, size_t id)
{
    return subtree_cost(p, is_at_start(p, id) ? p->boxes[id].start : id);
}

static bool may_be_added(const plan *p, size_t id, bool for_damage)
{
    const planned_box *box = &p->boxes[id];
    if (box->start == 0 || box->drawn) {
        return false;
    }
    size_t levels = 0;
    for (size_t above = id; !is_at_start(p, above); above = p->f->contexts[above].parent) {
        levels++;
    }
    return levels <= p->query.depth &&
           (for_damage ? box->leads_to_damage : !is_negligible(p, rank_of(p, id)));
}

/* Returns whether the limit kept any out. */
static bool add_costliest(plan *p, bool for_damage)
{
    bool is_candidate[MOST_IDS] = {false};
    for (size_t id = 1; id <= p->f->context_count; id++) {
        is_candidate[id] = may_be_added(p, id, for_damage);
    }
    for (uint32_t added = 0;; added++) {
        size_t best = 0;
        for (const size_t *id = p->order; id < p->order + p->ordered; id++) {
            if (is_candidate[*id] && (best == 0 || rank_of(p, *id) > rank_of(p, best))) {
                best = *id;
            }
        }
        if (best == 0 || (added > 0 && added == p->query.limit)) {
            return best != 0;
        }
        is_candidate[best] = false;
        p->boxes[best].drawn = true;
        p->box_count++;
    }
}

static void leave_out(left_out *sum, const plan *p, size_t id)
{
    sum->count += p->f->contexts[id].size;
    sum->cost += subtree_cost(p, id);
    sum->damaged |= p->boxes[id].leads_to_damage;
    sum->any_negligible |= is_negligible(p, subtree_cost(p, id));
}

/* With `parent` 0, this is among the boxes at which drawing starts. */
static size_t costliest_box_below(const plan *p, size_t parent)
{
    size_t best = 0;
    for (const size_t *id = p->order; id < p->order + p->ordered; id++) {
        const planned_box *box = &p->boxes[*id];
        if (box->drawn && (box->start == *id ? 0 : p->f->contexts[*id].parent) == parent &&
            (best == 0 || subtree_cost(p, *id) > subtree_cost(p, best))) {
            best = *id;
        }
    }
    return best;
}

void plan_picture(plan *p, const report_trial *t)
{
    REQUIRE(dd_walk(t->profile, &(dd_walker){.enter = note_order, .context = p}, NULL) == DD_OK);
    find_starts(p);
    p->limit_reached = add_costliest(p, false);
    add_costliest(p, true);
    for (size_t id = 1; id <= p->f->context_count; id++) {
        planned_box *parent = &p->boxes[p->f->contexts[id].parent];
        if (!p->boxes[id].drawn && (parent->drawn || p->boxes[id].start == id)) {
            leave_out(&p->all_left_out, p, id);
            leave_out(&parent->below, p, id);
        }
    }
    for (size_t id = 0; (id = costliest_box_below(p, id)) != 0;) {
        p->boxes[id].hot = subtree_cost(p, id) > 0 && !is_negligible(p, subtree_cost(p, id));
    }
}
