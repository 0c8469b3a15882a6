/* Each export, read back, has the right names, lines and costs. */
#include "report_judges.h"

static void judge(const report_trial *t)
{
    judge_folded(t);
    judge_pprof(t);
    judge_callgrind(t);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    judge_reports((dd_bytes){data, size}, judge);
    return 0;
}
