#include "procrep/model.h"

#define TAIL "slV"

const dd_goal_kind dd_goal_kinds[GOAL_LAST + 1] = {
    {NULL, NULL, NULL, 0},
    {"conjunction", "n", "c", 0},
    {"disjunction", "n", "d", 0},
    {"switch", "fvn", "s", 0},
    {"if-then-else", "", "?te", 3},
    {"negation", "", "~", 1},
    {"scope", "f", "q", 1},
    {"construct", "vsV" TAIL, "", 0},
    {"deconstruct", "vsV" TAIL, "", 0},
    {"partial construct", "vsO" TAIL, "", 0},
    {"partial deconstruct", "vsO" TAIL, "", 0},
    {"assign", "vv" TAIL, "", 0},
    {"cast", "vv" TAIL, "", 0},
    {"test", "vv" TAIL, "", 0},
    {"foreign code", "V" TAIL, "", 0},
    {"higher-order call", "vV" TAIL, "", 0},
    {"method call", "vmV" TAIL, "", 0},
    {"call", "ssV" TAIL, "", 0},
    {"builtin call", "ssV" TAIL, "", 0},
    {"event", "sV" TAIL, "", 0},
};

const char *dd_det_name(uint8_t det)
{
    static const char *const names[] = {
        [0] = "failure", [2] = "semidet", [3] = "nondet",     [4] = "erroneous",
        [6] = "det",     [7] = "multi",   [10] = "cc_nondet", [14] = "cc_multi"};
    return det < DD_COUNT_OF(names) ? names[det] : NULL;
}

const uint32_t *dd_tail_of(const dd_procrep *procrep, const dd_goal *goal)
{
    const uint32_t *words = procrep->words + goal->fields;
    /* Only the tail has a line. */
    for (const char *letter = dd_goal_kinds[goal->tag].fields; letter[1] != TAIL[1]; letter++) {
        words += dd_field_size(*letter, words);
    }
    return words;
}

static void print_step(dd_text *text, const dd_procrep *procrep, const dd_goal *goal)
{
    const dd_goal *parent = &procrep->goals[goal->parent];
    const dd_goal_kind *kind = &dd_goal_kinds[parent->tag];
    if (kind->children == 0) {
        dd_print(text, "%s%" PRIu32 "%s;", kind->steps, goal->nth + 1,
                 parent->tag == GOAL_SWITCH ? "-na" : "");
    } else {
        const bool cuts = parent->tag == GOAL_SCOPE && procrep->words[parent->fields] != 0;
        dd_print(text, "%c%s;", kind->steps[goal->nth], cuts ? "!" : "");
    }
}

dd_path_text dd_path_to(const dd_procrep *procrep, uint32_t goal)
{
    const dd_goal *goals = procrep->goals;
    uint32_t way[DD_MOST_SHOWN_STEPS];
    dd_path_text path = {.steps = 0};
    for (; goals[goal].parent != goal && path.steps < DD_MOST_SHOWN_STEPS;
         goal = goals[goal].parent) {
        way[path.steps++] = goal;
    }
    dd_text text = dd_text_in(path.text, sizeof path.text);
    dd_print(&text, "%s", goals[goal].parent != goal ? "...;" : "");
    for (uint32_t i = path.steps; i-- > 0;) {
        print_step(&text, procrep, &goals[way[i]]);
    }
    return path;
}

static void for_each_block(dd_procrep *procrep, void (*action)(void *))
{
    action(procrep->modules);
    action(procrep->bodies);
    action(procrep->goals);
    action(procrep->words);
}

void dd_keep_procrep(dd_procrep *procrep)
{
    for_each_block(procrep, dd_keep);
}

void dd_procrep_free(dd_procrep *procrep)
{
    for_each_block(procrep, dd_free);
}
