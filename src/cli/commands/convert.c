#include "formats/findings.h"
#include "io/output.h"

/* Prints the warnings that the conversion does not remove, since they will matter to mdprof. */
static void pass_on_warnings(const arguments *args, const input *in, const dd_findings *findings)
{
    uint64_t warnings = dd_count_findings(findings, DD_WARNING);
    for (size_t i = 0; i < findings->count && given(args, OPT_DROP_COVERAGE); i++) {
        const dd_finding *finding = &findings->items[i];
        warnings -= finding->code == DD_STATIC_COVERAGE && finding->severity == DD_WARNING;
    }
    if (warnings > 0) {
        print_findings(standard_error, in, findings);
    }
}

static exit_status report_losses(const output *out, dd_dropped dropped)
{
    if (dropped.file_names > 0) {
        complain("%s: written, but %" PRIu64
                 " call site file name%s lost, since version 8 has none; "
                 "mdprof will show each such line in its procedure's own file",
                 shown(out->name), dropped.file_names, dropped.file_names == 1 ? " was" : "s were");
    }
    if (dropped.coverage_points > 0) {
        complain("%s: written without the counts of its %" PRIu64 " coverage point%s",
                 shown(out->name), dropped.coverage_points, plural(dropped.coverage_points));
    }
    return dropped.file_names > 0 || dropped.coverage_points > 0 ? EXIT_LOSSY : EXIT_FINE;
}

static exit_status convert_file(const arguments *args, const input *in)
{
    static const char *const modes[] = {"none", NULL};
    uint64_t version = 0;
    output out;
    if (!number_option(args, OPT_TO, DD_OLDEST_FORMAT, DD_NEWEST_FORMAT, &version) ||
        !choice_option(args, OPT_DROP_COVERAGE, modes, &(size_t){0}) || !open_output(args, &out)) {
        return EXIT_NO_ANSWER;
    }
    dd_findings findings;
    dd_dropped dropped = {0};
    const dd_status status = given(args, OPT_DROP_COVERAGE)
                                 ? dd_drop_coverage(in->bytes, (uint32_t)version, sink_for(&out),
                                                    &dropped, &findings, &args->library)
                                 : dd_convert(in->bytes, (uint32_t)version, sink_for(&out),
                                              &dropped.file_names, &findings, &args->library);
    if (status == DD_OK) {
        pass_on_warnings(args, in, &findings);
    }
    const exit_status result = close_output(&out, conclude(args, in, status, &findings));
    return result == EXIT_FINE ? report_losses(&out, dropped) : result;
}

static exit_status convert(const arguments *args)
{
    if (!given(args, OPT_TO) && !given(args, OPT_DROP_COVERAGE)) {
        return complain_of_usage(&convert_command, "give --to, --coverage or both");
    }
    return for_each_input(args, convert_file);
}

const command convert_command = {
    .name = "convert",
    .run = convert,
    .operands = "[--to " DD_FORMAT_CHOICES "] [--coverage none] FILE -o OUT",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(TO) | OPT(DROP_COVERAGE) | OPT(OUTPUT) | OPT(ALLOW),
    .required = OPT(OUTPUT),
    .summary = "Change the format version, or drop coverage, to suit mdprof.",
    .example = "deepdata convert --to 8 Deep.data -o for-22.01.data",
};
