/* The linker's --wrap puts this between the library and its own searches. */
#include "hook_search.h"

#include "recover/correct.h"
#include "recover/resume.h"

__typeof__(dd_find_correction) real_search __asm__("__real_dd_find_correction");
__typeof__(dd_find_correction) search_if_allowed __asm__("__wrap_dd_find_correction");
__typeof__(dd_bytes_in_runs) real_score __asm__("__real_dd_bytes_in_runs");
__typeof__(dd_bytes_in_runs) score_if_allowed __asm__("__wrap_dd_bytes_in_runs");

static bool search_allowed = true;
static bool layout_search_allowed = true;

void allow_search(bool allowed)
{
    search_allowed = allowed;
}

dd_correction search_if_allowed(const dd_reading *reading, const dd_suspects *suspects,
                                dd_whole_test *is_whole)
{
    return search_allowed ? real_search(reading, suspects, is_whole)
                          : (dd_correction){.kind = DD_NO_EDIT};
}

bool allow_layout_search(bool allowed)
{
    const bool before = layout_search_allowed;
    layout_search_allowed = allowed;
    return before;
}

size_t score_if_allowed(dd_task *task, dd_bytes window, const dd_header *header)
{
    return layout_search_allowed ? real_score(task, window, header) : 0;
}
