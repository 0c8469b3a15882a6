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

const char *dd_item_of(char letter)
{
    /* The last three are a case's further functors, a body's table, and its head. */
    static const char *const items[128] = {
        ['V'] = "v", ['O'] = "o", ['F'] = "sa", ['T'] = "vst", ['H'] = "vii"};
    return items[(size_t)letter] != NULL ? items[(size_t)letter] : "";
}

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
    for (const char *letter = dd_goal_kinds[goal->tag].fields; strcmp(letter, TAIL) != 0;
         letter++) {
        words += dd_field_size(*letter, words);
    }
    return words;
}

void dd_procrep_free(dd_procrep *procrep)
{
    dd_free(procrep->modules);
    dd_free(procrep->bodies);
    dd_free(procrep->goals);
    dd_free(procrep->words);
}
