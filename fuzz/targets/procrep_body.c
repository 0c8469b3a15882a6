/* The body of a procedure in a procrep. */
#include "oracles/procrep_unit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_procrep_part(PART_BODY, (dd_bytes){data, size});
    return 0;
}
