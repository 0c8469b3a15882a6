/* A goal of a procrep, and those within it. */
#include "oracles/procrep_unit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_procrep_part(PART_GOAL, (dd_bytes){data, size});
    return 0;
}
