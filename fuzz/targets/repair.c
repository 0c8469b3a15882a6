/* The contract of repair, on any input. */
#include "oracles/repair.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    free(repaired((dd_bytes){data, size}, NULL, 0).out.data);
    return 0;
}
