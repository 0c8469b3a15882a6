#include <stdlib.h>

#include "formats/findings.h"
#include "io/folders.h"
#include "io/output.h"

typedef struct {
    arguments args; /* Its files are the runs, so that the output replaces none. */
    size_t next;
    input in;
    dd_profile *run;
    exit_status status;
} source_of_runs;

static void let_go(source_of_runs *s)
{
    dd_profile_free(s->run);
    s->run = NULL;
    free_input(&s->in);
}

static bool next_run(void *context, const dd_profile **run)
{
    source_of_runs *s = context;
    let_go(s);
    if (s->next < s->args.file_count) {
        show_progress(NULL, "merging", s->next, s->args.file_count);
        const exit_status status = read_input(&s->args, s->args.files[s->next++], &s->in)
                                       ? load_profile(&s->args, &s->in, &s->run)
                                       : EXIT_NO_ANSWER;
        if (status != EXIT_FINE) {
            s->status = status;
            return false;
        }
        /* A wrap can show in a run and not in the sum, which then does not say all that is known.
         */
        s->status = complain_of_caveats(&s->in, s->run).wrap_remains ? EXIT_LOSSY : s->status;
    }
    *run = s->run;
    return true;
}

static exit_status conclude_merge(const source_of_runs *s, dd_status status,
                                  const dd_merge_report *report)
{
    if (status == DD_UNMERGEABLE && report->blames_run) {
        complain("%s cannot be merged with %s: %s", shown(s->in.name), shown(s->args.files[0]),
                 report->objection);
        return EXIT_INVALID;
    }
    if (status == DD_UNMERGEABLE) {
        return complain("merge: %s", report->objection);
    }
    return status == DD_OK || s->status == EXIT_INVALID
               ? s->status
               : exit_for(status, s->args.values[OPT_OUTPUT]);
}

static exit_status write_sum(source_of_runs *s)
{
    output out;
    if (!open_output(&s->args, &out)) {
        return EXIT_NO_ANSWER;
    }
    dd_options options = s->args.library;
    s->args.library.progress = options.progress =
        s->args.file_count > 1 ? (dd_progress){0} : options.progress;
    dd_merge_report report;
    const dd_status merged = dd_merge((dd_runs){next_run, s}, sink_for(&out), &report, &options);
    const exit_status status = close_output(&out, conclude_merge(s, merged, &report));
    let_go(s);
    if (status == EXIT_FINE || status == EXIT_LOSSY) {
        print_to(out.is_stdout ? standard_error : standard_output,
                 "wrote %s: the sum of %s file%s, with %s call_seqs in %s context%s\n",
                 shown(out.name), grouped(report.runs).text, plural(report.runs),
                 grouped(report.call_seqs).text, grouped(report.contexts).text,
                 plural(report.contexts));
    }
    return status;
}

/* The procreps in a folder lie beside its runs, and are passed over. */
static exit_status merge(const arguments *args)
{
    file_list list = list_files(args, true);
    source_of_runs s = {.args = *args};
    s.args.files = resized_array(NULL, list.count, sizeof *s.args.files);
    s.args.file_count = 0;
    exit_status status = EXIT_FINE;
    for (const listed_file *file = list.items; file < list.items + list.count; file++) {
        if (file->problem != NULL) {
            status = complain("%s: %s", shown(file->path), file->problem);
        } else if (file->is_named || file->role != ROLE_PROCREP) {
            s.args.files[s.args.file_count++] = file->path;
        }
    }
    status = status == EXIT_FINE ? write_sum(&s) : status;
    free(s.args.files);
    free_file_list(&list);
    return status;
}

const command merge_command = {
    .name = "merge",
    .run = merge,
    .operands = "FILE|FOLDER... -o OUT",
    .least_files = 1,
    .most_files = SIZE_MAX,
    .options = OPT(OUTPUT),
    .required = OPT(OUTPUT),
    .summary = "Add up runs of one executable into one profile.",
    .example = "deepdata merge runs/ -o all.data",
};
