/* What every operation rests on: sorting, output in chunks, progress and cancelling. */
#include "base/output.h"
#include "base/random.h"
#include "base/sort.h"
#include "harness.h"

static int compare_keys(const void *context, uint32_t a, uint32_t b)
{
    const uint8_t *keys = context;
    return keys[a] - keys[b];
}

/* With the indices in range, a strict order by key and index makes them a stable permutation. */
static dd_status check_sort(dd_task *task, dd_random *random)
{
    uint8_t keys[100];
    const uint32_t first = dd_below(random, 3);
    const uint32_t count = dd_below(random, sizeof keys - 2);
    const uint32_t variety = 1 + dd_below(random, 40);
    for (size_t i = 0; i < sizeof keys; i++) {
        keys[i] = (uint8_t)dd_below(random, variety);
    }
    const uint32_t *order = dd_sorted_range(task, first, count, compare_keys, keys);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(order[i] >= first && order[i] < first + count);
        REQUIRE(i == 0 ||
                keys[order[i - 1]] * 256U + order[i - 1] < keys[order[i]] * 256U + order[i]);
    }
    return DD_OK;
}

static bool write_chunk(void *context, dd_bytes bytes)
{
    REQUIRE(bytes.size > 0 && bytes.size < (size_t)2 * DD_OUTPUT_CHUNK);
    append(context, bytes);
    return true;
}

static dd_status check_output(dd_task *task, dd_random *random)
{
    static uint8_t source[3 * DD_OUTPUT_CHUNK];
    for (size_t i = 0; i < sizeof source; i += 1021) {
        source[i] = (uint8_t)dd_random_bits(random);
    }
    buffer written = {0};
    dd_output out = {.task = task, .sink = {write_chunk, &written}};
    const dd_bytes whole = {source, dd_below(random, 3) * DD_OUTPUT_CHUNK + dd_below(random, 3)};
    const size_t middle = dd_below(random, (uint32_t)whole.size);
    dd_append(&out, dd_slice(whole, 0, middle));
    dd_append(&out, dd_after(whole, middle));
    dd_flush(&out);
    dd_flush(&out);
    REQUIRE(dd_same_bytes(bytes_of(written), whole));
    free(written.data);
    return DD_OK;
}

typedef struct {
    uint32_t steps, cancel_at;
    uint32_t shown, ends;
    bool cancel;
} watcher;

static void watch(void *context, const char *stage, uint64_t done, uint64_t total)
{
    watcher *w = context;
    REQUIRE(w->ends == 0 && (stage == NULL || !w->cancel));
    w->ends += stage == NULL;
    w->shown += stage != NULL;
    w->cancel = w->shown == w->cancel_at;
    REQUIRE(stage == NULL ? done == 0 && total == 0
                          : done == (uint64_t)w->shown * DD_STEPS_A_TICK && total == w->steps);
}

static dd_status take_steps(dd_task *task, dd_random *random)
{
    const watcher *w = task->options.progress.context;
    dd_alloc(task, dd_below(random, 100), 1);
    for (uint32_t done = 1; done <= w->steps; done++) {
        dd_tick(task, "counting", done, w->steps);
    }
    return DD_OK;
}

static dd_status as_task(dd_status (*work)(dd_task *, dd_random *), dd_random *random,
                         const dd_options *options)
{
    DD_RETURN_AS_TASK(options, NULL, work(task, random));
}

static void check_progress(dd_options options, dd_random *random)
{
    watcher w = {.steps = (1 + dd_below(random, 2)) * DD_STEPS_A_TICK - dd_below(random, 2),
                 .cancel_at = 1 + dd_below(random, 3)};
    options.progress = (dd_progress){watch, &w};
    options.cancel = &w.cancel;
    const uint32_t ticks = w.steps / DD_STEPS_A_TICK;
    REQUIRE(as_task(take_steps, random, &options) == (ticks >= w.cancel_at ? DD_CANCELLED : DD_OK));
    REQUIRE(w.shown == (ticks < w.cancel_at ? ticks : w.cancel_at) && w.ends == (ticks > 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint64_t seed = seed_from((dd_bytes){data, size});
    dd_random random = {~seed};
    meter m;
    start_meter(&m, size);
    REQUIRE(as_task(check_sort, &random, &m.options) == DD_OK);
    if (has_turn(seed, 0, 8)) {
        REQUIRE(as_task(check_output, &random, &m.options) == DD_OK);
    }
    if (has_turn(seed, 1, 8)) {
        check_progress(m.options, &random);
    }
    stop_meter(&m);
    return 0;
}
