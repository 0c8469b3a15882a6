/* A typed name finds the right procedures, and the view of one has the right figures. */
#include "report_judges.h"

static void judge(const report_trial *t)
{
    for (int i = 0; i < 2; i++) {
        judge_finding(t);
        judge_finding(t);
        judge_procedure(t);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    judge_reports((dd_bytes){data, size}, judge);
    return 0;
}
