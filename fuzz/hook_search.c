/* The linker's --wrap puts this between the library and its own dd_find_correction. */
#include "hook_search.h"

#include "recover/correct.h"

__typeof__(dd_find_correction) real_search __asm__("__real_dd_find_correction");
__typeof__(dd_find_correction) search_if_allowed __asm__("__wrap_dd_find_correction");

static bool search_allowed = true;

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
