/* Each export, read back, has the right names, lines and costs. */
#include "oracles/reports.h"

static void oracle(const report_trial *t)
{
    check_folded(t);
    check_pprof(t);
    check_callgrind(t);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_reports((dd_bytes){data, size}, oracle);
    return 0;
}
