/* A procrep's string table, and a reference into it. */
#include "procrep_unit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_procrep_part(PART_STRINGS, (dd_bytes){data, size});
    return 0;
}
