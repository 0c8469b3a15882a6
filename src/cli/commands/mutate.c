#include "formats/findings.h"
#include "io/output.h"

static exit_status mutate_file(const arguments *args, const input *in)
{
    uint64_t seed = 1;
    output out;
    if (!number_option(args, OPT_MUTATION_SEED, 0, UINT64_MAX, &seed) || !open_output(args, &out)) {
        return EXIT_NO_ANSWER;
    }
    dd_findings findings;
    const dd_status status = dd_mutate(in->bytes, seed, sink_for(&out), &findings, &args->library);
    const exit_status result = conclude_despite_errors(in, status, &findings);
    if (status == DD_INVALID) {
        complain("%s: mutate needs a file that starts as a Deep.data does", shown(in->name));
    }
    return close_output(&out, result);
}

static exit_status mutate(const arguments *args)
{
    return for_each_input(args, mutate_file);
}

const command mutate_command = {
    .name = "mutate",
    .run = mutate,
    .operands = "[--seed N] FILE -o OUT",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(MUTATION_SEED) | OPT(OUTPUT),
    .required = OPT(OUTPUT),
    .summary = "Write a changed copy, valid or nearly so, to test a reader with.",
    .example = "deepdata mutate --seed 7 Deep.data -o test.data",
};
