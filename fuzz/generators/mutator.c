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
    const dd_status status = dd_mutate(file, seed, sink_into(&out), NULL, NULL);
    REQUIRE(status == DD_OK || status == DD_INVALID);
    return out;
}

buffer edited(dd_bytes file, dd_random *random)
{
    return changed(dd_mutate_graph, file, random);
}

buffer respelled(dd_bytes file, uint64_t seed)
{
    return changed(respell, file, &(dd_random){seed});
}
