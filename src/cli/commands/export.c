#include "formats/findings.h"
#include "io/gzip.h"
#include "io/output.h"

enum {
    MOST_FRAMES = 128
};

enum {
    PPROF,
    FOLDED,
    CALLGRIND
};

typedef struct {
    size_t format;
    dd_metric metric;
    uint32_t depth;
} request;

static bool read_request(const arguments *args, request *r)
{
    static const char *const formats[] = {"pprof", "folded", "callgrind", NULL};
    uint64_t depth = MOST_FRAMES;
    *r = (request){0};
    const bool fine = choice_option(args, OPT_EXPORT_FORMAT, formats, &r->format) &&
                      metric_option(args, &r->metric) &&
                      number_option(args, OPT_STACK_DEPTH, 1, UINT32_MAX, &depth);
    r->depth = (uint32_t)depth;
    if (fine && r->format == CALLGRIND && given(args, OPT_STACK_DEPTH)) {
        complain_of_usage(&export_command, "callgrind has no stacks for --depth to cut");
        return false;
    }
    return fine;
}

static dd_status write_export(const dd_profile *profile, request r, dd_sink sink,
                              const dd_options *options)
{
    gzip_writer gzip;
    switch (r.format) {
    case PPROF:
        return end_gzip(
            &gzip, dd_export_pprof(profile, r.metric, r.depth, begin_gzip(&gzip, sink), options));
    case FOLDED:
        return dd_export_folded(profile, r.metric, r.depth, sink, options);
    default:
        return dd_export_callgrind(profile, r.metric, sink, options);
    }
}

static void mention_if_cut(const input *in, request r, const uint32_t *frames)
{
    uint32_t deepest = frames[r.metric];
    for (dd_metric m = 0; r.format == PPROF && m < DD_METRIC_COUNT; m++) {
        deepest = frames[m] > deepest ? frames[m] : deepest;
    }
    if (r.format != CALLGRIND && deepest > r.depth) {
        complain("%s: stacks are cut at depth %" PRIu32 ", and deeper cost counts as the last "
                 "frame's own; --depth %" PRIu32 " cuts none",
                 shown(in->name), r.depth, deepest);
    }
}

/* Says what would otherwise make the export's figures mislead. */
static dd_status mention_doubts(const input *in, const dd_profile *profile, request r,
                                const dd_options *options)
{
    uint32_t frames[DD_METRIC_COUNT];
    const dd_status status = dd_deepest_stacks(profile, frames, options);
    if (status == DD_OK) {
        dd_caveats caveats;
        dd_find_caveats(profile, &caveats);
        print_caveats(standard_error, &caveats, r.format == FOLDED ? r.metric : DD_METRIC_COUNT);
        mention_if_zero(in, r.metric, frames[r.metric]);
        mention_if_cut(in, r, frames);
    }
    return status;
}

static exit_status export_file(const arguments *args, const input *in)
{
    request r;
    output out;
    if (!read_request(args, &r) ||
        !(r.format == PPROF ? open_output(args, &out) : open_text_output(args, &out))) {
        return EXIT_NO_ANSWER;
    }
    dd_profile *profile = NULL;
    exit_status result = load_profile(args, in, &profile);
    if (result == EXIT_FINE) {
        result = exit_for(mention_doubts(in, profile, r, &args->library), in->name);
    }
    if (result == EXIT_FINE) {
        result = exit_for(write_export(profile, r, sink_for(&out), &args->library), in->name);
    }
    dd_profile_free(profile);
    return close_output(&out, result);
}

static exit_status export(const arguments *args)
{
    return for_each_input(args, export_file);
}

const command export_command = {
    .name = "export",
    .run = export,
    .operands = "--format pprof|folded|callgrind FILE",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(OUTPUT) | OPT(EXPORT_FORMAT) | OPT(BY) | OPT(STACK_DEPTH) | OPT(ALLOW),
    .required = OPT(EXPORT_FORMAT),
    .summary = "Write a profile for pprof, flame graphs, speedscope or KCachegrind.",
    .example =
        "deepdata export --format pprof Deep.data -o run.pb.gz && go tool pprof -top run.pb.gz",
};
