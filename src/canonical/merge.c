/* Adds up the headers of runs, and writes their sum. */
#include "canonical/merge.h"

#include "check/validate.h"
#include "data/writer.h"

void dd_object(const dd_sum *sum, bool blames_run, const char *format, ...)
{
    dd_text text = dd_text_in(sum->report->objection, sizeof sum->report->objection);
    va_list arguments;
    va_start(arguments, format);
    dd_print_list(&text, format, arguments);
    va_end(arguments);
    sum->report->blames_run = blames_run;
    dd_abandon(sum->task, DD_UNMERGEABLE);
}

void dd_add_number(dd_sum *sum, uint64_t *total, uint64_t part, uint64_t most)
{
    *total += part;
    sum->widest |= *total;
    if (*total > most) {
        dd_object(sum, false,
                  "a count would reach 2^%d, which no profile can hold; merge fewer runs",
                  __builtin_popcountll(most));
    }
}

void dd_add_coverage(dd_sum *sum, uint64_t *total, uint64_t part)
{
    const uint64_t widest = sum->widest;
    dd_add_number(sum, total, part, DD_MAX_NUMBER);
    sum->widest = dd_word_size(&sum->profile->header) == 4 ? sum->widest : widest;
}

static void require_same(const dd_sum *sum, const char *what, uint64_t first, uint64_t here)
{
    if (first != here) {
        dd_object(sum, true, "its %s is %" PRIu64 ", and the first run's is %" PRIu64, what, here,
                  first);
    }
}

/* The name is how the program was started, so it may differ. The least is the same in any order. */
static void add_header(dd_sum *sum, const dd_header *run)
{
    dd_header *header = &sum->profile->header;
    require_same(sum, "version", header->version, run->version);
    require_same(sum, "word size", dd_word_size(header), dd_word_size(run));
    require_same(sum, "coverage mode", dd_coverage_of(header), dd_coverage_of(run));
    require_same(sum, "number of ticks per second", header->ticks_per_second,
                 run->ticks_per_second);
    if (sum->report->runs == 0 || dd_compare_bytes(run->program, header->program) < 0) {
        header->program = dd_keep_text(sum, run->program);
    }
    header->flags &= run->flags;
    dd_add_number(sum, &header->instrument_quanta, run->instrument_quanta, DD_MAX_NUMBER);
    dd_add_number(sum, &header->user_quanta, run->user_quanta, DD_MAX_NUMBER);
    dd_add_number(sum, &header->call_seqs, run->call_seqs, DD_MAX_NUMBER);
}

static void add_run(dd_sum *sum, const dd_profile *run)
{
    if (sum->profile == NULL) {
        const dd_header header = {.version = run->header.version,
                                  .flags = run->header.flags,
                                  .ticks_per_second = run->header.ticks_per_second};
        sum->profile = dd_new_profile(sum->task, &header, DD_EVERYTHING);
    }
    dd_profile *p = sum->profile;
    add_header(sum, &run->header);
    uint32_t *pss = dd_add_statics(sum, run);
    dd_add_graph(sum, run, pss);
    dd_free(pss);
    /* One run leaves only one chain of open calls. */
    p->header.flags &=
        p->has_open_calls && run->has_open_calls ? ~(uint64_t)DD_FLAG_ONE_RUN : UINT64_MAX;
    p->has_open_calls |= run->has_open_calls;
    sum->report->runs++;
}

static void write_sum(dd_sum *sum, dd_sink sink)
{
    dd_profile *p = sum->profile;
    dd_store_graph(sum);
    p->header.flags &= sum->widest > UINT32_MAX ? ~(uint64_t)DD_FLAG_ONE_RUN : UINT64_MAX;
    if (!dd_model_is_valid(sum->task, p)) {
        dd_object(sum, false,
                  "the runs count one call in different ways, or disagree on which of two "
                  "procedures with one name it leads to, so their sum would not be valid");
    }
    uint32_t *pss = dd_alloc(sum->task, dd_last(p, DD_PS), sizeof *pss);
    for (uint32_t ps = 1; ps <= dd_last(p, DD_PS); ps++) {
        pss[ps - 1] = ps;
    }
    dd_output out = {.task = sum->task, .sink = sink};
    dd_append_in_runtime_order(&out, p, pss, dd_last(p, DD_PS));
    dd_flush(&out);
}

static dd_status merge(dd_task *task, dd_runs runs, dd_sink sink, dd_merge_report *report)
{
    dd_sum sum = {.task = task, .report = report};
    for (const dd_profile *run = NULL; runs.next(runs.context, &run);) {
        if (run != NULL) {
            add_run(&sum, run);
        } else if (sum.profile == NULL) {
            return DD_BAD_ARGUMENT;
        } else {
            write_sum(&sum, sink);
            return DD_OK;
        }
    }
    return DD_STOPPED;
}

dd_status dd_merge(dd_runs runs, dd_sink sink, dd_merge_report *report, const dd_options *options)
{
    *report = (dd_merge_report){0};
    DD_RETURN_AS_TASK(options, NULL, merge(task, runs, sink, report));
}
