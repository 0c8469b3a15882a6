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
    allow_search(false);
    check_contract(input);
    if (has_turn(seed_from(input), 0, SEARCH_TURNS)) {
        allow_search(true);
        check_contract(input);
    }
    return 0;
}
