/* A proc static with each kind of label. */
#include "oracles/unit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint8_t prefix[] = {DD_PS, 2, kind_picked_by(input, DD_COMPILER_MADE + 1)};
    check_unit((dd_bytes){prefix, sizeof prefix}, input);
    return 0;
}
