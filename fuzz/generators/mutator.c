#include "generators/mutator.h"

#include "check/validate.h"
#include "generators/respell.h"
#include "synth/mutate.h"

typedef void change(dd_output *out, dd_bytes file, dd_random *random);

static dd_status gather(dd_task *task, change *how, dd_bytes file, dd_random *random,
                        buffer *result)
{
    dd_output out = {.task = task};
    how(&out, file, random);
    append(result, dd_gathered(&out));
    return DD_OK;
}

static dd_status gather_as_task(change *how, dd_bytes file, dd_random *random, buffer *result)
{
    DD_RETURN_AS_TASK(NULL, NULL, gather(task, how, file, random, result));
}

static buffer changed(change *how, dd_bytes file, dd_random *random)
{
    buffer result = {0};
    REQUIRE(gather_as_task(how, file, random, &result) == DD_OK);
    return result;
}

static void respell(dd_output *out, dd_bytes file, dd_random *random)
{
    dd_profile *profile = dd_check_and_load(&(dd_finding_log){.task = out->task}, file);
    REQUIRE(profile != NULL);
    dd_append_spelled(out, profile, (dd_spelling){.scrambled = true}, random);
}

buffer mutated(dd_bytes file, uint64_t seed)
{
    buffer out = {0};
    const size_t split = dd_find(file, 1, DD_PROCREP_MAGIC);
    const dd_bytes pair[] = {dd_slice(file, 0, split), dd_after(file, split)};
    const bool is_pair =
        split < file.size &&
        dd_mutate_pair(pair, seed, (dd_sink[]){sink_into(&out), sink_into(&out)}, NULL) == DD_OK;
    const dd_status status = is_pair ? DD_OK : dd_mutate(file, seed, sink_into(&out), NULL, NULL);
    REQUIRE(status == DD_OK || status == DD_INVALID);
    return out;
}

buffer edited(dd_bytes file, dd_random *random)
{
    return changed(dd_mutate_graph, file, random);
}

buffer with_goal_edited(dd_bytes file, dd_random *random)
{
    return changed(dd_mutate_goal, file, random);
}

void generate_pair(uint64_t seed, buffer files[DD_PAIR_FILES])
{
    const dd_recipe recipe = {seed,
                              seed,
                              DD_FEWEST_PROCS,
                              .csds = 20,
                              .version = DD_NEWEST_FORMAT,
                              .coverage = (dd_coverage)(seed % 3),
                              .procrep = DD_PROCREP_5B + seed / 3 % 3};
    REQUIRE(dd_generate(&recipe, sink_into(&files[DD_PROFILE_FILE]), NULL) == DD_OK);
    REQUIRE(dd_generate_procrep(&recipe, sink_into(&files[DD_PROCREP_FILE]), NULL) == DD_OK);
}

buffer respelled(dd_bytes file, uint64_t seed)
{
    return changed(respell, file, &(dd_random){seed});
}
