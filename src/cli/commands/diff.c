#include <string.h>

#include "formats/findings.h"
#include "io/output.h"

static exit_status read_and_load(const arguments *args, const char *path, input *in,
                                 dd_profile **profile)
{
    return read_input(args, path, in) ? load_profile(args, in, profile) : EXIT_NO_ANSWER;
}

static exit_status diff(const arguments *args)
{
    if (strcmp(args->files[0], "-") == 0 && strcmp(args->files[1], "-") == 0) {
        return complain("diff: only one of the files can be standard input");
    }
    input inputs[2];
    dd_profile *profiles[2] = {NULL, NULL};
    exit_status result = EXIT_FINE;
    for (size_t i = 0; i < 2; i++) {
        result = worse(result, read_and_load(args, args->files[i], &inputs[i], &profiles[i]));
    }
    if (result == EXIT_FINE) {
        bool same = false;
        const dd_status status = dd_diff_ignoring(profiles[0], profiles[1], args->ignored, &same,
                                                  stdout_sink(), &args->library);
        result = status != DD_OK ? exit_for(status, args->files[0])
                 : same          ? EXIT_FINE
                                 : EXIT_INVALID;
        complain_of_caveats(&inputs[0], profiles[0]);
        complain_of_caveats(&inputs[1], profiles[1]);
    }
    for (size_t i = 0; i < 2; i++) {
        dd_profile_free(profiles[i]);
        free_input(&inputs[i]);
    }
    return result;
}

const command diff_command = {
    .name = "diff",
    .run = diff,
    .operands = "A B",
    .least_files = 2,
    .most_files = 2,
    .options = OPT(IGNORE) | OPT(ALLOW),
    .summary = "Compare the meaning of two profiles, whatever their order and numbering.",
    .example = "deepdata diff --ignore quanta,program first.data second.data",
};
