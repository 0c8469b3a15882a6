/* Tries, in order: the file as it is, an exact restoration, and salvage. Whatever is written has
 * passed validation first. */
#include "check/validate.h"
#include "repair/remains.h"

/* The summary for a file that has lost nothing. */
static void sum_up_whole(dd_journal *journal, dd_bytes file)
{
    dd_header header;
    dd_fault fault;
    dd_decode_header(file, &header, &fault, NULL);
    dd_repair_report *report = &journal->report;
    dd_reader reader = dd_reader_for(journal->task, file, &header, (dd_gaps){0});
    enum {
        RAN = 1,
        PLACEHOLDER = 2
    };
    uint8_t *procs = dd_alloc(journal->task, (size_t)header.sizes[DD_PS] + 1, 1);
    dd_record record;
    while (dd_next_record(&reader, &record)) {
        if (record.kind == DD_CSD) {
            report->call_seqs_kept += record.csd.counters[DD_CALL_SEQS];
        } else if (record.kind == DD_PD) {
            procs[record.pd.ps] |= RAN;
        } else if (record.kind == DD_PS && dd_is_placeholder(&record.ps.label)) {
            procs[record.id] |= PLACEHOLDER;
        }
    }
    for (size_t id = 1; id <= header.sizes[DD_PS]; id++) {
        report->names_kept += procs[id] == RAN;
        report->names_lost += procs[id] == (RAN | PLACEHOLDER);
    }
    report->pds = header.sizes[DD_PD];
    report->csds = header.sizes[DD_CSD];
    report->call_seqs_total = report->call_seqs_kept;
}

static dd_status mend(dd_journal *journal, dd_bytes input, const dd_profile *donor,
                      dd_bytes *result)
{
    dd_task *task = journal->task;
    dd_remains remains;
    if (!dd_find_remains(journal, input, &remains)) {
        return DD_INVALID;
    }
    if (journal->report.action_count == 0 && dd_is_valid(task, input)) {
        *result = input;
        sum_up_whole(journal, *result);
        return DD_OK;
    }
    const dd_journal before = *journal;
    dd_output out = {.task = task};
    if (dd_restore(journal, &remains, &out) && dd_is_valid(task, dd_gathered(&out))) {
        *result = dd_gathered(&out);
        sum_up_whole(journal, *result);
        return DD_OK;
    }
    dd_action *actions = journal->report.actions; /* It may have moved. */
    *journal = before;
    journal->report.actions = actions;
    dd_free(out.data);
    out = (dd_output){.task = task};
    const dd_status status = dd_salvage(journal, &remains, donor, &out);
    *result = dd_gathered(&out);
    return status == DD_OK && !dd_is_valid(task, *result) ? DD_INVALID : status;
}

static void for_each_array(dd_repair_report *report, void (*action)(void *))
{
    action(report->actions);
    action(report->skipped);
    action(report->inferred);
}

static dd_status repair(dd_task *task, dd_bytes input, const dd_profile *donor, dd_sink sink,
                        dd_repair_report *report, dd_findings *findings)
{
    dd_journal journal = {.task = task};
    dd_bytes result = {0};
    const dd_status status =
        input.size <= task->options.max_input ? mend(&journal, input, donor, &result) : DD_INVALID;
    if (status == DD_INVALID) {
        dd_finding_log log = {.task = task};
        dd_check_data(&log, input, NULL);
        return dd_hand_over(&log, findings);
    }
    for_each_array(&journal.report, dd_keep);
    *report = journal.report;
    return status != DD_OK || sink.write(sink.context, result) ? status : DD_STOPPED;
}

dd_status dd_repair(dd_bytes input, const dd_profile *donor, dd_sink sink, dd_repair_report *report,
                    dd_findings *findings, const dd_options *options)
{
    *report = (dd_repair_report){0};
    DD_RETURN_AS_TASK(options, findings, repair(task, input, donor, sink, report, findings));
}

void dd_repair_report_free(dd_repair_report *report)
{
    for_each_array(report, dd_free);
    *report = (dd_repair_report){0};
}
