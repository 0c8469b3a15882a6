/* The contract of repair, on any input. */
#include "oracles/repair.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const dd_bytes copy = dd_after(input, size / 3);
    const bool has_copy = has_turn(seed_from(input), 0, 8);
    free(repaired(input, &(dd_witnesses){0}, 0).out.data);
    if (has_copy) {
        free(repaired(input, &(dd_witnesses){.copies = &copy, .copy_count = 1}, size).out.data);
    }
    return 0;
}
