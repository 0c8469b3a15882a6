#include "candidates.h"

exit_status complain_of_name(const input *in, const char *name, const dd_candidates *candidates)
{
    if (candidates->naming == DD_NAMES_NOTHING) {
        return complain(
            "%s: no procedure named '%s' ran; 'deepdata top --limit 0' lists those that did",
            shown(in->name), shown(name));
    }
    if (candidates->naming == DD_NAMES_UNUSED) {
        complain("%s: '%s' is linked into the program, but never ran:", shown(in->name),
                 shown(name));
    } else {
        complain("%s: '%s' stands for %s procedures that ran; name one of them:", shown(in->name),
                 shown(name), grouped(candidates->count).text);
    }
    for (size_t i = 0; i < candidates->count; i++) {
        const dd_candidate *c = &candidates->items[i];
        fprintf(stderr, "  %-40s  %s:%" PRIu64 "\n", c->name, c->file, c->line);
    }
    return EXIT_NO_ANSWER;
}
