#include "formats/candidates.h"

#include <string.h>

const char not_source_note[] =
    "* is a line of a file that the compiler wrote, and not a line of the source.";

bool is_source(dd_bytes file)
{
    static const char *const endings[] = {".opt", ".trans_opt", ".int", ".int0", ".int2", ".int3"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        const size_t size = strlen(endings[i]);
        if (file.size >= size && memcmp(file.data + file.size - size, endings[i], size) == 0) {
            return false;
        }
    }
    return true;
}

void mention_rest(channel *stream, size_t limit, size_t count)
{
    if (limit < count) {
        print_to(stream, "  %zu of %s shown; --limit 0 lists all\n", limit, grouped(count).text);
    }
}

exit_status complain_of_name(const input *in, const char *name, const dd_candidates *candidates,
                             size_t limit)
{
    if (candidates->count == 0) {
        return complain(
            "%s: no procedure named '%s' ran; 'deepdata top --limit 0' lists those that did",
            shown(in->name), shown(name));
    }
    if (candidates->naming == DD_NAMES_NOTHING) {
        complain("%s: no procedure named '%s' ran, but that is part of the name of %s that did:",
                 shown(in->name), shown(name), grouped(candidates->count).text);
    } else if (candidates->naming == DD_NAMES_UNUSED) {
        complain("%s: '%s' is linked into the program, but never ran:", shown(in->name),
                 shown(name));
    } else {
        complain("%s: '%s' stands for %s procedures that ran; name one of them:", shown(in->name),
                 shown(name), grouped(candidates->count).text);
    }
    bool marked = false;
    for (size_t i = 0; i < candidates->count && i < limit; i++) {
        const dd_candidate *c = &candidates->items[i];
        const bool in_source = is_source((dd_bytes){(const uint8_t *)c->file, strlen(c->file)});
        print_to(standard_error, "  %-40s  %s:%" PRIu64 "%s\n", c->name, c->file, c->line,
                 in_source ? "" : "*");
        marked |= !in_source;
    }
    mention_rest(standard_error, limit, candidates->count);
    if (marked) {
        print_to(standard_error, "%s\n", not_source_note);
    }
    return EXIT_NO_ANSWER;
}
