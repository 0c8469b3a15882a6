#include "findings.h"
#include "output.h"

static exit_status convert_file(const arguments *args, const input *in)
{
    uint64_t version = 0;
    output out;
    if (!number_option(args, OPT_TO, 8, 9, &version) || !open_output(args, &out)) {
        return EXIT_NO_ANSWER;
    }
    dd_findings findings;
    uint64_t lost = 0;
    const dd_status status =
        dd_convert(in->bytes, (uint32_t)version, sink_for(&out), &lost, &findings, &args->library);
    if (status == DD_OK && dd_count_findings(&findings, DD_WARNING) > 0) {
        print_findings(stderr, in, &findings); /* Whoever gets the file will meet them in mdprof. */
    }
    const exit_status result = close_output(&out, conclude(args, in, status, &findings));
    if (result != EXIT_FINE || lost == 0) {
        return result;
    }
    complain("%s: written, but %" PRIu64 " call site file name%s lost, since version 8 has none; "
             "mdprof will show each such line in its procedure's own file",
             shown(out.name), lost, lost == 1 ? " was" : "s were");
    return EXIT_LOSSY;
}

static exit_status convert(const arguments *args)
{
    return for_each_input(args, convert_file);
}

const command convert_command = {
    .name = "convert",
    .run = convert,
    .operands = "--to 8|9 FILE -o OUT",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(TO) | OPT(OUTPUT) | OPT(ALLOW),
    .required = OPT(TO) | OPT(OUTPUT),
    .summary = "Change the format version. Mercury up to 22.01.8 reads only version 8.",
    .example = "deepdata convert --to 8 Deep.data -o for-22.01.data",
};
