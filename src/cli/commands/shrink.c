#include <stdlib.h>

#include "io/input.h"
#include "io/output.h"
#include "io/test_program.h"

static bool print_left(void *context, dd_bytes text)
{
    (void)context;
    char *safe = escaped(text);
    clear_progress();
    /* A file whose text could not be listed must not be written. */
    const bool printed = print_to(standard_error, "text left: %s\n", safe) > 0;
    free(safe);
    return printed;
}

static exit_status complain_of_input(const input *in, const test_program *program)
{
    if (program->name == NULL) {
        return complain("%s has no finding to keep; say what to keep with --test PROGRAM",
                        shown(in->name));
    }
    return complain("%s does not exit 0 on %s, so there is nothing to keep", shown(program->name),
                    shown(in->name));
}

static exit_status shrink_file(const arguments *args, const input *in)
{
    if (dd_is_procrep(in->bytes)) {
        return complain("%s is a Deep.procrep, and only a Deep.data can be shrunk",
                        shown(in->name));
    }
    output out;
    if (!open_output(args, &out)) {
        return EXIT_NO_ANSWER;
    }
    test_program program = {.name = args->values[OPT_TEST]};
    const dd_predicate trouble = {program.name != NULL ? program_accepts : NULL, &program};
    const dd_status status =
        dd_shrink(in->bytes, trouble, sink_for(&out), (dd_sink){print_left, NULL}, &args->library);
    if (program.stopped > 0) {
        complain("%s was stopped %" PRIu64 " time%s for taking too long", shown(program.name),
                 program.stopped, plural(program.stopped));
    }
    return close_output(&out, status == DD_BAD_ARGUMENT ? complain_of_input(in, &program)
                                                        : exit_for(status, in->name));
}

static exit_status shrink(const arguments *args)
{
    return for_each_input(args, shrink_file);
}

const command shrink_command = {
    .name = "shrink",
    .run = shrink,
    .operands = "FILE -o OUT",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(OUTPUT) | OPT(TEST),
    .required = OPT(OUTPUT),
    .summary = "Cut a troublesome profile down to a small one without its names.",
    .example = "deepdata shrink Deep.data -o report.data",
};
