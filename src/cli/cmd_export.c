#include "input.h"
#include "output.h"

enum {
    MOST_FRAMES = 128
};

static exit_status export_file(const arguments *args, const input *in)
{
    static const char *const formats[] = {"folded", "callgrind", NULL};
    size_t format = 0;
    uint64_t depth = MOST_FRAMES;
    dd_metric metric;
    if (!choice_option(args, OPT_EXPORT_FORMAT, formats, &format) ||
        !metric_option(args, &metric) ||
        !number_option(args, OPT_STACK_DEPTH, 1, UINT32_MAX, &depth)) {
        return EXIT_NO_ANSWER;
    }
    dd_profile *profile = NULL;
    exit_status result = load_profile(args, in, &profile);
    if (result == EXIT_FINE) {
        const dd_options *options = &args->library;
        result = exit_for(
            format == 0 ? dd_export_folded(profile, metric, (uint32_t)depth, stdout_sink(), options)
                        : dd_export_callgrind(profile, metric, stdout_sink(), options),
            in->name);
    }
    dd_profile_free(profile);
    return result;
}

static exit_status export(const arguments *args)
{
    return for_each_input(args, export_file);
}

const command export_command = {
    .name = "export",
    .run = export,
    .operands = "--format folded|callgrind FILE",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(EXPORT_FORMAT) | OPT(BY) | OPT(STACK_DEPTH) | OPT(ALLOW),
    .required = OPT(EXPORT_FORMAT),
    .summary = "Write a profile for flame graphs, speedscope or KCachegrind.",
    .example = "deepdata export --format callgrind Deep.data > callgrind.out",
};
