/* The contract of repair, on any input. */
#include "hook_search.h"
#include "repair_judge.h"

static void check_contract(dd_bytes input)
{
    repair_outcome o = repaired(input, NULL, 0);
    const bool valid = dd_validate(input, NULL, NULL) == DD_OK;
    REQUIRE(valid == (o.status == DD_OK && dd_same_bytes(bytes_of(o.out), input)));
    free_repair_outcome(&o);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    allow_search(false);
    allow_layout_search(has_turn(seed + 1, 0, LAYOUT_TURNS));
    check_contract(input);
    if (has_turn(seed, 0, SEARCH_TURNS)) {
        allow_search(true);
        check_contract(input);
    }
    return 0;
}
