/* The library and the reference checker say the same of every input. */
#include "harness.h"
#include "hook_search.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    allow_search(false);
    require_agreement(input);
    if (has_turn(seed_from(input), 0, SEARCH_TURNS)) {
        allow_search(true);
        require_agreement(input);
    }
    return 0;
}
