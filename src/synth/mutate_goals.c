/* Edits the goals of one body. The body is written anew, so its block has the right size.
 *
 * The kind of goal is chosen first, and then one goal of that kind. So a real procrep's seven
 * partial constructions are edited as often as its many thousand calls. */
#include "synth/mutate.h"
#include "synth/revision.h"

typedef enum {
    DROP,
    HOIST,
    REPEAT,
    SWAP,
    WRAP,
    REPLACE,
    CHANGE_DET,
    EDIT_COUNT
} edit;

enum {
    MOST_DEPTH_BITS = 13 /* Thousands of levels can overflow the stack of a reader that recurses. */
};

typedef struct {
    dd_revision r;
    dd_procrep *procrep;
    dd_random *random;
    uint32_t goal;
    uint32_t end; /* Of that goal. */
} editor;

/* Chooses among the goals with this tag, or all for 0, in the bodies that are `wanted`, or in all
 * for NULL. */
static bool choose_goal(editor *e, const bool *wanted, uint32_t tag)
{
    size_t seen = 0;
    for (uint32_t body = 0; body < e->procrep->used.bodies; body++) {
        const dd_run goals = e->procrep->bodies[body].goals;
        for (uint32_t i = goals.first; i < dd_run_end(goals) && (wanted == NULL || wanted[body]);
             i++) {
            if ((tag == 0 || e->procrep->goals[i].tag == tag) &&
                dd_any_index(e->random, ++seen) == 0) {
                e->r.body = &e->procrep->bodies[body];
                e->goal = i;
            }
        }
    }
    return seen > 0;
}

static void push_word(const editor *e, uint32_t word)
{
    dd_procrep *p = e->procrep;
    const uint32_t index = dd_take_run(e->r.task, &p->used.words, 1).first;
    p->words = dd_grow(e->r.task, p->words, p->used.words, sizeof *p->words);
    p->words[index] = word;
}

static uint32_t any_word(const editor *e, char letter)
{
    return letter == 's'   ? e->r.body->file
           : letter == 'v' ? 1 + dd_below(e->random, 9)
                           : dd_below(e->random, letter == 'f' ? 2 : 4);
}

/* Returns the index of their first word. */
static uint32_t make_up_fields(const editor *e, const char *letters)
{
    const uint32_t first = e->procrep->used.words;
    for (; *letters != '\0'; letters++) {
        const uint32_t word = any_word(e, *letters);
        push_word(e, word);
        for (uint32_t i = 0; i < word; i++) {
            for (const char *item = dd_item_of(*letters); *item != '\0'; item++) {
                push_word(e, any_word(e, *item));
            }
        }
    }
    return first;
}

/* Adds a new goal that could stand in the chosen one's place. */
static void add_new_goal(editor *e, uint32_t tag, uint32_t children)
{
    dd_goal goal = e->procrep->goals[e->goal];
    goal.tag = (uint8_t)tag;
    goal.children = children;
    goal.fields = make_up_fields(e, dd_goal_kinds[tag].fields);
    dd_add_goal(&e->r, goal, DD_NO_GOAL);
}

static void wrap(editor *e)
{
    const uint32_t tag = GOAL_CONJUNCTION + dd_below(e->random, GOAL_SCOPE);
    const bool is_deep = tag != GOAL_IF_THEN_ELSE && dd_chance(e->random, 15);
    const uint32_t levels = is_deep ? 2U << dd_below(e->random, MOST_DEPTH_BITS) : 1;
    const uint32_t parts = tag == GOAL_IF_THEN_ELSE ? 3 : 1;
    const uint32_t place = dd_below(e->random, parts);
    const uint32_t first = e->r.count;
    for (uint32_t i = 0; i < levels; i++) {
        add_new_goal(e, tag, parts);
    }
    for (uint32_t i = 0; i < parts; i++) {
        i == place ? dd_copy_goals(&e->r, e->goal, e->end) : add_new_goal(e, GOAL_CONJUNCTION, 0);
    }
    for (uint32_t i = 1; i <= levels && tag == GOAL_SWITCH; i++) {
        e->r.goals[first + i].functors = make_up_fields(e, DD_CASE_FIELDS);
    }
}

static uint8_t any_det(dd_random *random)
{
    uint8_t det = 0;
    do {
        det = (uint8_t)dd_below(random, 2 * DD_COMMITS);
    } while (dd_det_name(det) == NULL);
    return det;
}

/* Adds what takes the chosen goal's place, and returns the first old goal that follows that. An
 * edit that does not suit the goal gives way to a wrapping. */
static uint32_t add_changed(editor *e, edit way)
{
    const dd_goal *goal = &e->procrep->goals[e->goal];
    const uint32_t first = e->r.body->goals.first;
    if (way == SWAP && e->goal != first && !dd_is_last_part(e->procrep, e->goal)) {
        const uint32_t end = dd_end_of_goal(e->procrep, e->end);
        dd_copy_goals(&e->r, e->end, end);
        dd_copy_goals(&e->r, e->goal, e->end);
        return end;
    }
    if (way == REPEAT && dd_is_in_list(e->procrep, e->goal)) {
        e->r.goals[goal->parent - first].children++;
        dd_copy_goals(&e->r, e->goal, e->end);
        return e->goal;
    }
    if (way == CHANGE_DET) {
        dd_copy_goals(&e->r, e->goal, e->end);
        e->r.goals[e->goal - first].det = any_det(e->random);
    } else if (way == REPLACE) {
        add_new_goal(e, GOAL_SCOPE + 1 + dd_below(e->random, GOAL_LAST - GOAL_SCOPE), 0);
    } else {
        wrap(e);
    }
    return e->end;
}

static void revise(editor *e)
{
    const dd_run old = e->r.body->goals;
    const edit way = dd_below(e->random, EDIT_COUNT);
    e->end = dd_end_of_goal(e->procrep, e->goal);
    if (way == DROP) {
        dd_drop_goals(&e->r, e->goal, e->goal + 1);
    } else if (way == HOIST) {
        dd_hoist_goal(&e->r, e->goal);
    } else {
        dd_copy_goals(&e->r, old.first, e->goal);
        dd_copy_goals(&e->r, add_changed(e, way), dd_run_end(old));
    }
}

/* Returns the revision, whose `body` is NULL if there was no goal to edit. */
static dd_revision edit_a_goal(dd_output *out, dd_bytes file, dd_procrep *procrep,
                               const bool *wanted, dd_random *random)
{
    editor e = {{out->task, .procrep = procrep}, procrep, .random = random};
    if (choose_goal(&e, wanted, 1 + dd_below(random, GOAL_LAST)) || choose_goal(&e, wanted, 0)) {
        revise(&e);
        dd_append(out, dd_slice(file, 0, e.r.body->block));
        dd_append_revision(out, &e.r);
        dd_append(out, dd_after(file, e.r.body->end));
    }
    return e.r;
}

void dd_mutate_goal(dd_output *out, dd_bytes file, dd_random *random)
{
    dd_procrep procrep = dd_check_procrep(&(dd_finding_log){.task = out->task}, file);
    edit_a_goal(out, file, &procrep, NULL, random);
}

/* A reader does more with a body that ran, and hardly one in a hundred did. */
static bool *bodies_that_ran(dd_task *task, const dd_pair *pair)
{
    bool *ran = dd_alloc(task, pair->procrep.used.bodies, sizeof *ran);
    for (uint32_t pd = 1; pd <= dd_last(pair->profile, DD_PD); pd++) {
        const dd_body *body = dd_body_of(pair->matcher, pair->profile->pd[pd].ps);
        if (body != NULL) {
            ran[body - pair->procrep.bodies] = true;
        }
    }
    return ran;
}

void dd_mutate_goal_of_pair(dd_output out[DD_PAIR_FILES], const dd_bytes files[DD_PAIR_FILES],
                            dd_random *random)
{
    dd_task *task = out->task;
    dd_pair pair;
    DD_ASSERT(task, dd_open_pair(task, files[DD_PROFILE_FILE], files[DD_PROCREP_FILE], &pair) ==
                        DD_PAIR_MATCHES);
    const bool *wanted = dd_chance(random, 80) ? bodies_that_ran(task, &pair) : NULL;
    const dd_revision r =
        edit_a_goal(&out[DD_PROCREP_FILE], files[DD_PROCREP_FILE], &pair.procrep, wanted, random);
    if (r.body != NULL) {
        dd_revision *all = dd_alloc(task, pair.procrep.used.bodies, sizeof *all);
        all[r.body - pair.procrep.bodies] = r;
        dd_append_refitted(&out[DD_PROFILE_FILE], &pair, all);
    }
}

void dd_mutate_body(dd_output *out, dd_bytes file, dd_random *random)
{
    const dd_procrep procrep = dd_check_procrep(&(dd_finding_log){.task = out->task}, file);
    if (procrep.used.bodies > 0) {
        const dd_body *body = &procrep.bodies[dd_below(random, procrep.used.bodies)];
        const dd_module *module = dd_chance(random, 30) ? &procrep.modules[body->module] : NULL;
        const size_t start = (module != NULL ? module->offset : body->offset) - 1;
        const size_t end = module != NULL ? module->end : body->end;
        const bool repeats = dd_chance(random, 50);
        dd_append(out, dd_slice(file, 0, repeats ? end : start));
        dd_append(out, dd_after(file, repeats ? start : end));
    }
}
