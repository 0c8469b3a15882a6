/* The census and the graph of a damaged file are of what repair would make of it. */
#include "report/any_file.h"

#include "deepdata/graph_notes.h"
#include "repair/repair.h"
#include "repair/salvage.h"

/* A PD is at fault if it, its PS, a call to it or that call's CSS was mended or made up. */
static bool *find_faults(dd_task *task, const dd_profile *p)
{
    const unsigned changed = DD_MENDED | DD_MADE_UP;
    bool *at_fault = dd_alloc(task, (size_t)dd_last(p, DD_PD) + 1, sizeof *at_fault);
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        const bool named = !dd_is_marked(p, DD_PS, p->pd[pd].ps, DD_MADE_UP);
        at_fault[pd] |=
            dd_is_marked(p, DD_PD, pd, changed) || dd_is_marked(p, DD_PS, p->pd[pd].ps, DD_MENDED);
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            const uint32_t css = p->css_ids[dd_ps_of(p, pd)->csss.first + p->entries[i].slot];
            at_fault[dd_callee_at(p, i)] |= dd_is_marked(p, DD_CSD, p->entries[i].csd, changed) ||
                                            (named && dd_is_marked(p, DD_CSS, css, changed));
        }
    }
    return at_fault;
}

static dd_any_file load_or_salvage(dd_finding_log *log, dd_bytes input)
{
    dd_journal journal = {.task = log->task};
    const dd_checked checked = dd_check_file(log, input, DD_WITH_NUMBERS);
    const bool valid = checked.verdict == DD_OK;
    dd_any_file file = {.reading = dd_read_unconverted(&journal, log, input, checked),
                        .has_graph = valid};
    if (file.reading.profile == NULL) {
        return file;
    }
    file.header = file.reading.profile->header;
    file.header.root = file.reading.stated.root;
    if (!valid && dd_salvage_profile(&journal, &file.reading, NULL) == DD_OK) {
        file.has_graph = true;
        file.at_fault = find_faults(log->task, file.reading.profile);
        dd_confirm_salvage(log->task, file.reading.profile);
    }
    return file;
}

static dd_status take_census(dd_task *task, dd_bytes input, dd_census *census,
                             dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    const dd_any_file file = load_or_salvage(&log, input);
    return dd_count_file(&log, &file, census, findings);
}

dd_status dd_take_census(dd_bytes input, dd_census *census, dd_findings *findings,
                         const dd_options *options)
{
    *census = (dd_census){0};
    DD_RETURN_AS_TASK(options, findings, take_census(task, input, census, findings));
}

static dd_status draw_graph(dd_task *task, dd_bytes input, const dd_graph_query *query,
                            dd_sink sink, dd_findings *findings)
{
    if (query->metric >= DD_METRIC_COUNT || !(query->min_share >= 0)) {
        return DD_BAD_ARGUMENT;
    }
    dd_finding_log log = {.task = task};
    const dd_any_file file = load_or_salvage(&log, input);
    return dd_draw_file(&log, &file, query, sink, findings);
}

dd_status dd_draw_graph(dd_bytes input, const dd_graph_query *query, dd_sink sink,
                        dd_findings *findings, const dd_options *options)
{
    if (query->notes != NULL) {
        *query->notes = (dd_graph_notes){0};
    }
    DD_RETURN_AS_TASK(options, findings, draw_graph(task, input, query, sink, findings));
}
