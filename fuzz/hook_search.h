/* The search for one wrong byte tries thousands of edits on a damaged file, and most inputs are
 * damaged. So a target can make it give up at once, as it does on a file that is too large. */
#ifndef FUZZ_HOOK_SEARCH_H
#define FUZZ_HOOK_SEARCH_H

#include <stdbool.h>

enum {
    SEARCH_TURNS = 64, /* One input in this many pays for the search. */
    LAYOUT_TURNS = 16
};

void allow_search(bool allowed);

/* The same for the search for another layout, which samples a damaged file six times. This returns
 * the setting that it replaces. */
bool allow_layout_search(bool allowed);

#endif
