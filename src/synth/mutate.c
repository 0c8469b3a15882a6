/* Chooses how to change a file. Random bytes nearly all fail the rules on ids and sums, and so
 * never reach the graph rules, or the code of a reader that comes after its checks. */
#include "synth/mutate.h"

#include "check/identify.h"
#include "deepdata/edit.h"
#include "deepdata/mutate.h"
#include "pair/pair.h"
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

static void change_profile(dd_output *out, dd_bytes file, dd_random *random)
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
}

static void change_procrep(dd_output *out, dd_bytes file, dd_random *random)
{
    const uint32_t roll = dd_below(random, 100);
    if (roll < 30) {
        dd_mutate_goal(out, file, random);
    } else if (roll < 82) {
        dd_mutate_field(out, file, random);
    } else if (roll < 88) {
        dd_mutate_body(out, file, random);
    } else {
        dd_mutate_bytes(out, file, random);
    }
}

/* A way of changing may not apply to a file, or may happen to leave it as it is. */
static bool has_changed(const dd_output *out, dd_bytes file)
{
    return out->size > 0 && !dd_same_bytes(dd_gathered(out), file);
}

/* The output exists before any try, so that all that a try allocates can be freed. */
static dd_output new_output(dd_task *task)
{
    return (dd_output){.task = task, .data = dd_alloc(task, 0, 1)};
}

static dd_status mutate(dd_task *task, dd_bytes input, uint64_t seed, dd_sink sink,
                        dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    const bool is_procrep = dd_is_procrep(input);
    if (!dd_identify(&log, input, is_procrep ? &dd_procrep_file : &dd_data_file)) {
        return dd_hand_over(&log, findings);
    }
    dd_random random = {seed};
    dd_output out = new_output(task);
    while (!has_changed(&out, input)) {
        out.size = 0;
        (is_procrep ? change_procrep : change_profile)(&out, input, &random);
        dd_free_since(task, out.data);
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

/* Returns false if nothing changed, or if the two now seem to be of different builds. */
static bool try_changing_pair(dd_output out[DD_PAIR_FILES], const dd_bytes files[DD_PAIR_FILES],
                              dd_random *random)
{
    const uint32_t roll = dd_below(random, 100);
    if (roll < 45) {
        dd_mutate_goal_of_pair(out, files, random);
    } else if (roll < 75) {
        change_profile(&out[DD_PROFILE_FILE], files[DD_PROFILE_FILE], random);
    } else {
        change_procrep(&out[DD_PROCREP_FILE], files[DD_PROCREP_FILE], random);
    }
    bool changed = false;
    for (size_t i = 0; i < DD_PAIR_FILES; i++) {
        changed |= has_changed(&out[i], files[i]);
        if (out[i].size == 0) {
            dd_append(&out[i], files[i]);
        }
    }
    return changed &&
           dd_open_pair(out->task, dd_gathered(&out[DD_PROFILE_FILE]),
                        dd_gathered(&out[DD_PROCREP_FILE]), &(dd_pair){0}) != DD_PAIR_DIFFERS;
}

static dd_status mutate_pair(dd_task *task, const dd_bytes files[DD_PAIR_FILES], uint64_t seed,
                             const dd_sink sinks[DD_PAIR_FILES])
{
    dd_output out[DD_PAIR_FILES] = {new_output(task)};
    out[DD_PROCREP_FILE] = new_output(task);
    if (dd_open_pair(task, files[DD_PROFILE_FILE], files[DD_PROCREP_FILE], &(dd_pair){0}) !=
        DD_PAIR_MATCHES) {
        return DD_INVALID;
    }
    dd_random random = {seed};
    do {
        dd_free_since(task, out[DD_PROCREP_FILE].data);
        out[DD_PROFILE_FILE].size = out[DD_PROCREP_FILE].size = 0;
    } while (!try_changing_pair(out, files, &random));
    for (size_t i = 0; i < DD_PAIR_FILES; i++) {
        out[i].sink = sinks[i];
        dd_flush(&out[i]);
    }
    return DD_OK;
}

dd_status dd_mutate_pair(const dd_bytes files[DD_PAIR_FILES], uint64_t seed,
                         const dd_sink sinks[DD_PAIR_FILES], const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, mutate_pair(task, files, seed, sinks));
}
