/* A typed name finds the right procedures, and the view of one has the right figures. */
#include "oracles/reports.h"

static void oracle(const report_trial *t)
{
    for (int i = 0; i < 2; i++) {
        check_finding(t);
        check_finding(t);
        check_procedure(t);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_reports((dd_bytes){data, size}, oracle);
    return 0;
}
