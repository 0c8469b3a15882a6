#include <stdlib.h>

#include "formats/findings.h"
#include "formats/repair_report.h"
#include "io/output.h"
#include "witnesses.h"

static const char *const stream_actions[] = {
    [STREAM_CUT] = "used what came out of the cut stream, for which no checksum vouches",
    [STREAM_CORRUPT] =
        "used what came out of the stream; its checksum or coding shows that some byte is wrong",
    [STRAY_UNCHECKED] = "left out the bytes after the stream; it has no checksum to vouch for it",
    [STRAY_AFTER_PROOF] = "left out the bytes after the stream, whose checksum holds"};

static bool has_doubtful_stream(const input *in)
{
    return is_damaged(in) && !has_damage(in, STRAY_AFTER_PROOF);
}

/* A cut changes none of the bytes before it, but a wrong byte may be in any measurement. */
static uint64_t outcome_with_stream(const input *in, uint64_t outcome)
{
    if (outcome == DD_WAS_VALID || outcome == DD_RESTORED) {
        return has_doubtful_stream(in) ? DD_MEASUREMENTS_UNCONFIRMED : DD_RESTORED;
    }
    return outcome == DD_MEASUREMENTS_INTACT && has_doubtful_stream(in) &&
                   !has_damage(in, STREAM_CUT)
               ? DD_MEASUREMENTS_UNCONFIRMED
               : outcome;
}

/* The library saw only the contents, so a damaged stream is put before its actions here. */
static void print_success(channel *stream, const arguments *args, const input *in,
                          const dd_repair_report *of_contents)
{
    dd_repair_report r = *of_contents;
    r.actions = must(calloc(of_contents->action_count + 1, sizeof *r.actions));
    r.action_count = 0;
    if (is_damaged(in)) {
        r.lossy |= has_doubtful_stream(in);
        r.outcome = outcome_with_stream(in, r.outcome);
        r.actions[r.action_count++] = (dd_action){.code = DD_BAD_COMPRESSION,
                                                  .lossy = has_doubtful_stream(in),
                                                  .offset = in->damage.place.offset,
                                                  .count = 1,
                                                  .text = stream_actions[in->stream.damage]};
    }
    for (size_t i = 0; i < of_contents->action_count; i++) {
        r.actions[r.action_count++] = of_contents->actions[i];
    }
    print_repair_report(stream, args, in, &r);
    free(r.actions);
}

static void print_failure(channel *stream, const arguments *args, const input *in,
                          const dd_findings *findings)
{
    if (given(args, OPT_JSON)) {
        json_t *object = json_pack("{ss sb sb sb}", "file", shown(in->name), "repaired", false,
                                   "written", false, "lost", true);
        add_findings_json(object, in, findings);
        print_json_line(stream, object);
    } else {
        print_findings(standard_error, in, findings);
    }
    const bool is_damage = dd_describe(findings->items[0].code)->is_damage;
    complain("%s: %s, so nothing was written", shown(in->name),
             dd_is_procrep(in->bytes) ? "a procrep needs no repair, since every run of the same "
                                        "executable writes the same one"
             : is_damage              ? "nothing can be saved from this file"
                                      : "repair cannot read this kind of file");
}

static bool discard(void *context, dd_bytes bytes)
{
    (void)context, (void)bytes;
    return true;
}

static exit_status repair_with(const arguments *args, const input *in,
                               const dd_witnesses *witnesses)
{
    const bool writes = !given(args, OPT_DRY_RUN);
    output out = {0};
    if (writes && !open_output(args, &out)) {
        return EXIT_NO_ANSWER;
    }
    channel *stream = out.is_stdout ? standard_error : standard_output;
    dd_repair_report report;
    dd_findings findings;
    const dd_status status =
        dd_repair_with(in->bytes, witnesses, writes ? sink_for(&out) : (dd_sink){discard, NULL},
                       &report, &findings, &args->library);
    exit_status result =
        status == DD_WRONG_DONOR || status == DD_WRONG_COPY ? refuse_witness(args, status, &report)
        : status == DD_OK && (report.lossy || has_doubtful_stream(in)) ? EXIT_LOSSY
                                                                       : exit_for(status, in->name);
    result = writes ? close_output(&out, result) : result;
    if (result == EXIT_INVALID) {
        const dd_findings to_show = findings_for(in, &findings);
        print_failure(stream, args, in, &to_show);
    } else if (result != EXIT_NO_ANSWER) {
        print_success(stream, args, in, &report);
    }
    dd_findings_free(&findings);
    dd_repair_report_free(&report);
    return result;
}

static exit_status repair_file(const arguments *args, const input *in)
{
    witness_files *w = must(malloc(sizeof *w));
    const exit_status result =
        read_witnesses(args, w) ? repair_with(args, in, &w->all) : EXIT_NO_ANSWER;
    free_witnesses(w);
    free(w);
    return result;
}

static exit_status repair(const arguments *args)
{
    if (!given(args, OPT_OUTPUT) && !given(args, OPT_DRY_RUN)) {
        return complain_of_usage(&repair_command, "give -o OUT, or --dry-run");
    }
    return for_each_input_despite_damage(args, repair_file);
}

const command repair_command = {
    .name = "repair",
    .run = repair,
    .operands = "FILE -o OUT",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(OUTPUT) | OPT(DONOR) | OPT(COPY) | OPT(DRY_RUN) | OPT(JSON) | OPT(ALLOW),
    .summary = "Make a valid profile from a damaged one, keeping all that survived.",
    .example = "deepdata repair --donor yesterday.data Deep.data -o rescued.data",
};
