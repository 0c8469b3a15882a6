/* The library and the reference checker say the same of every input. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    require_agreement((dd_bytes){data, size});
    return 0;
}
