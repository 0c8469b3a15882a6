#include "synth/revision.h"

uint32_t dd_end_of_goal(const dd_procrep *procrep, uint32_t goal)
{
    for (uint32_t due = 1; due > 0; due--) {
        due += procrep->goals[goal++].children;
    }
    return goal;
}

bool dd_is_in_list(const dd_procrep *procrep, uint32_t goal)
{
    const uint32_t parent = procrep->goals[goal].parent;
    return parent != goal && dd_goal_kinds[procrep->goals[parent].tag].children == 0;
}

void dd_add_goal(dd_revision *r, dd_goal goal, uint32_t origin)
{
    const uint32_t index = dd_take_run(r->task, &r->count, 1).first;
    r->goals = dd_grow(r->task, r->goals, r->count, sizeof *r->goals);
    r->origins = dd_grow(r->task, r->origins, r->count, sizeof *r->origins);
    r->goals[index] = goal;
    r->origins[index] = origin;
}

void dd_copy_goals(dd_revision *r, uint32_t first, uint32_t end)
{
    for (uint32_t goal = first; goal < end; goal++) {
        dd_add_goal(r, r->procrep->goals[goal], goal);
    }
}

void dd_drop_goals(dd_revision *r, uint32_t first, uint32_t end)
{
    const dd_run old = r->body->goals;
    uint32_t *new_index = dd_alloc(r->task, old.count, sizeof *new_index);
    for (uint32_t i = old.first; i < dd_run_end(old);) {
        dd_goal goal = r->procrep->goals[i];
        new_index[i - old.first] = r->count;
        if (i < first || i >= end) {
            dd_add_goal(r, goal, i++);
            continue;
        }
        if (dd_is_in_list(r->procrep, i)) {
            r->goals[new_index[goal.parent - old.first]].children--;
        } else {
            goal.tag = GOAL_CONJUNCTION;
            goal.children = 0;
            dd_add_goal(r, goal, i);
        }
        i = dd_end_of_goal(r->procrep, i);
    }
    dd_free(new_index);
}

void dd_hoist_goal(dd_revision *r, uint32_t goal)
{
    const dd_run old = r->body->goals;
    const uint32_t parent = r->procrep->goals[goal].parent;
    dd_copy_goals(r, old.first, parent);
    dd_copy_goals(r, goal, dd_end_of_goal(r->procrep, goal));
    r->goals[parent - old.first].functors = r->procrep->goals[parent].functors;
    dd_copy_goals(r, dd_end_of_goal(r->procrep, parent), dd_run_end(old));
}

dd_procrep dd_revised_goals(dd_revision *r)
{
    dd_procrep revised = *r->procrep;
    revised.goals = r->goals;
    r->goals[0].parent = r->goals[0].nth = 0;
    for (uint32_t i = 1; i < r->count; i++) {
        const bool is_first = r->goals[i - 1].children > 0;
        uint32_t elder = i - 1;
        while (!is_first && dd_is_last_part(&revised, elder)) {
            elder = r->goals[elder].parent;
        }
        r->goals[i].parent = is_first ? elder : r->goals[elder].parent;
        r->goals[i].nth = is_first ? 0 : r->goals[elder].nth + 1;
    }
    return revised;
}

void dd_append_revision(dd_output *out, dd_revision *r)
{
    const dd_procrep revised = dd_revised_goals(r);
    dd_body body = *r->body;
    body.goals = (dd_run){0, r->count};
    dd_append_block_of(out, &revised, &body);
}
