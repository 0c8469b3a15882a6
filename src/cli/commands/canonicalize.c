#include "formats/findings.h"
#include "io/output.h"

static exit_status check_file(const arguments *args, const input *in)
{
    dd_findings findings;
    dd_match match;
    const dd_status status = dd_check_canonical(in->bytes, &match, &findings, &args->library);
    if (status != DD_OK) {
        return conclude(args, in, status, &findings);
    }
    dd_findings_free(&findings);
    if (match.same) {
        print("%s: canonical\n", shown(in->name));
    } else {
        print_offset_note(standard_output, in);
        print("%s: not canonical; it first differs at 0x%zx\n", shown(in->name), match.offset);
    }
    return match.same ? EXIT_FINE : EXIT_INVALID;
}

static exit_status write_canonical(const arguments *args, const input *in)
{
    output out;
    if (!open_output(args, &out)) {
        return EXIT_NO_ANSWER;
    }
    dd_findings findings;
    const dd_status status = dd_canonicalize(in->bytes, sink_for(&out), &findings, &args->library);
    return close_output(&out, conclude(args, in, status, &findings));
}

static exit_status canonicalize(const arguments *args)
{
    const bool check = given(args, OPT_CHECK);
    if (check == given(args, OPT_OUTPUT) || (!check && args->file_count != 1)) {
        return complain_of_usage(&canonicalize_command,
                                 "give one file and -o OUT, or else --check");
    }
    return for_each_input(args, check ? check_file : write_canonical);
}

const command canonicalize_command = {
    .name = "canonicalize",
    .run = canonicalize,
    .operands = "FILE -o OUT | --check FILE...",
    .least_files = 1,
    .most_files = SIZE_MAX,
    .options = OPT(OUTPUT) | OPT(CHECK) | OPT(ALLOW),
    .summary = "Write the one byte sequence that stands for a profile's meaning.",
    .example = "deepdata canonicalize Deep.data -o canonical.data",
};
