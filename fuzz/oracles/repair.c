#include "oracles/repair.h"

#include "reference/model.h"

/* The report's sums are those of the output, which its header repeats. */
static void require_true_sums(const dd_repair_report *report, const reference_verdict *output)
{
    REQUIRE(report->call_seqs_total == output->counter_sums[CALL_SEQS]);
    REQUIRE(
        report->call_seqs_kept == report->call_seqs_total ||
        (report->call_seqs_kept < report->call_seqs_total && report->outcome >= DD_SHARE_MISSING));
    REQUIRE(report->pds <= output->records[TAG_PD] && report->csds <= output->records[TAG_CSD]);
    REQUIRE(report->names_kept + report->names_lost <= report->pds);
    REQUIRE((report->outcome == DD_WAS_VALID) == (report->action_count == 0));
    REQUIRE(report->lossy == (report->outcome > DD_RESTORED));
    for (size_t i = 0; i < report->action_count; i++) {
        REQUIRE(report->actions[i].count > 0 && (report->lossy || !report->actions[i].lossy));
    }
}

repair_result repaired(dd_bytes input, const dd_witnesses *witnesses, size_t their_size)
{
    meter m;
    start_meter(&m, 4 * (input.size + their_size));
    repair_result r = {0};
    dd_repair_report report;
    dd_findings findings;
    r.status = dd_repair_with(input, witnesses, sink_into(&r.out), &report, &findings, &m.options);
    r.outcome = (dd_outcome)report.outcome;
    const reference_verdict after = reference_check(r.out.data, r.out.size);
    REQUIRE(after.valid == (r.status == DD_OK) && (after.valid || r.out.size == 0));
    const bool is_unchanged = after.valid && dd_same_bytes(bytes_of(r.out), input);
    REQUIRE(is_unchanged || their_size > 0 || !reference_check(input.data, input.size).valid);
    for (size_t i = 0; i < report.action_count; i++) {
        REQUIRE(report.actions[i].offset <= input.size && report.actions[i].text != NULL);
    }
    if (after.valid) {
        REQUIRE(r.outcome == DD_WAS_VALID ? is_unchanged : !is_unchanged || their_size > 0);
        require_true_sums(&report, &after);
    }
    require_sound_findings(
        &findings, r.status == DD_WRONG_DONOR || r.status == DD_WRONG_COPY ? DD_OK : r.status,
        input.size);
    dd_repair_report_free(&report);
    stop_meter(&m);
    return r;
}
