/* A proc dynamic. Its slots, of any kinds, are the input's. */
#include "oracles/unit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint8_t prefix[] = {DD_PD, 2, 2};
    check_unit((dd_bytes){prefix, sizeof prefix}, input);
    return 0;
}
