/* A whole procrep. */
#include "oracles/procrep_unit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_procrep((dd_bytes){data, size});
    return 0;
}
