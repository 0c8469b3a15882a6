/* A module of a procrep, with its tables. */
#include "oracles/procrep_unit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_procrep_part(PART_MODULE, (dd_bytes){data, size});
    return 0;
}
