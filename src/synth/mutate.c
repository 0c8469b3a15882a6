/* Chooses how to change a profile. Random bytes nearly all fail the rules on ids and sums, and so
 * never reach the graph rules, or the code of a reader that comes after its checks. */
#include "synth/mutate.h"

#include "check/identify.h"
#include "deepdata/edit.h"
#include "deepdata/mutate.h"
#include "synth/generate.h"

/* A new profile brings the versions and coverage modes that the input lacks. */
static void append_new_profile(dd_output *out, dd_random *random)
{
    if (dd_chance(random, 60)) {
        dd_append_tied_profile(out, random);
        return;
    }
    dd_recipe recipe = {.program_seed = dd_random_bits(random), .procs = DD_FEWEST_PROCS};
    recipe.csds = dd_below(random, 40);
    recipe.version = DD_OLDEST_FORMAT + dd_below(random, DD_VERSION_COUNT);
    recipe.coverage = dd_below(random, DD_COVERAGE_BY_PD + 1);
    dd_append_generated(out, &recipe);
}

/* Returns false if the way that it chose does not apply to this file. */
static bool try_a_change(dd_output *out, dd_bytes file, dd_random *random)
{
    const uint32_t roll = dd_below(random, 100);
    if (roll < 45) {
        dd_mutate_graph(out, file, random);
    } else if (roll < 77) {
        dd_mutate_field(out, file, random);
    } else if (roll < 87) {
        dd_mutate_record(out, file, random);
    } else if (roll < 97) {
        dd_mutate_bytes(out, file, random);
    } else {
        append_new_profile(out, random);
    }
    return out->size > 0 && !dd_same_bytes(dd_gathered(out), file);
}

static dd_status mutate(dd_task *task, dd_bytes input, uint64_t seed, dd_sink sink,
                        dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    if (!dd_identify(&log, input, &dd_data_file)) {
        return dd_hand_over(&log, findings);
    }
    dd_random random = {seed};
    dd_output out = {.task = task};
    while (!try_a_change(&out, input, &random)) {
        out.size = 0;
    }
    out.sink = sink;
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_mutate(dd_bytes input, uint64_t seed, dd_sink sink, dd_findings *findings,
                    const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, mutate(task, input, seed, sink, findings));
}
