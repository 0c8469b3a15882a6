#include <deepdata.h>
#include <inttypes.h>
#include <stdio.h>

static dd_next print_if_hot(void *context, const dd_context *entered)
{
    uint64_t *whole = (uint64_t *)context;
    const uint64_t cost = entered->total.of[DD_COST_CALL_SEQS];
    *whole = entered->depth == 0 ? cost : *whole;
    if (cost <= *whole / 2) {
        return DD_SKIP;
    }
    char name[200];
    dd_label_name(entered->label, name, sizeof name);
    printf("%s %" PRIu64 "\n", name, cost);
    return DD_GO_ON;
}

int main(void)
{
    static uint8_t buffer[1 << 26]; /* A larger file would be reported as cut short. */
    const dd_bytes input = {buffer, fread(buffer, 1, sizeof buffer, stdin)};

    dd_profile *profile;
    dd_findings findings;
    dd_status status = dd_load(input, &profile, &findings, NULL);
    for (size_t i = 0; i < findings.count; i++) {
        const dd_finding *f = &findings.items[i];
        fprintf(stderr, "0x%zx: %s: %s\n", f->place.offset, dd_describe(f->code)->name, f->message);
    }
    dd_findings_free(&findings);

    if (status == DD_OK) {
        uint64_t whole = 0;
        const dd_walker walker = {print_if_hot, NULL, NULL, &whole};
        status = dd_walk(profile, &walker, NULL);
    }
    dd_profile_free(profile);
    return status != DD_OK;
}
