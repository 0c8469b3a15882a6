/* Shrinking ends on the last file that its predicate accepted. With no predicate, the result has
 * the same first finding. It is no larger than the input, and each word of the input that it still
 * holds is listed. */
#include "synth/shrink.h"
#include "base/random.h"
#include "generators/lookalikes.h"
#include "generators/mutator.h"

enum {
    /* A whole search tries hundreds of files, so few inputs get one. */
    SMALL_INPUT = 400,
    SMALL_ONE_IN = 12,
    LARGEST_INPUT = 1200,
    LARGE_ONE_IN = 100,
    MOST_ALLOCATIONS = 100000,
    MOST_ACCEPTED = 10,
    SHORTEST_WORD = 3
};

static dd_code first_code(dd_bytes file)
{
    dd_findings findings;
    (dd_is_procrep(file) ? dd_validate_procrep : dd_validate)(file, &findings, NULL);
    const dd_code code = findings.count > 0 ? findings.items[0].code : DD_CODE_COUNT;
    dd_findings_free(&findings);
    return code;
}

static bool contains(dd_bytes bytes, dd_bytes word)
{
    return bytes.size > 0 && memmem(bytes.data, bytes.size, word.data, word.size) != NULL;
}

/* Text is overwritten with x, so that letter tells nothing. */
static bool is_telling_letter(uint8_t byte)
{
    return (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z' && byte != 'x');
}

static void blank_out(buffer file, const char *fixed)
{
    for (size_t at = dd_find(bytes_of(file), 0, fixed); at < file.size;
         at = dd_find(bytes_of(file), at, fixed)) {
        memset(file.data + at, 0, strlen(fixed));
    }
}

static void require_words_listed(dd_bytes input, buffer file, dd_bytes listed)
{
    blank_out(file, "Mercury deep profiler data version");
    blank_out(file, "Mercury deep profiler procrep version");
    blank_out(file, "Mercury runtime");
    blank_out(file, "<too many variables>");
    for (size_t end = 1, letters = 0; end <= file.size; end++) {
        letters = is_telling_letter(file.data[end - 1]) ? letters + 1 : 0;
        const dd_bytes word = dd_slice(bytes_of(file), end - dd_min(end, SHORTEST_WORD), end);
        REQUIRE(letters < SHORTEST_WORD || !contains(input, word) || contains(listed, word));
    }
}

/* Any file may be where a search ends, so the list must be whole for each. */
static dd_status check_list(dd_task *task, dd_bytes file)
{
    dd_specimen specimen = {.task = task, .is_procrep = dd_is_procrep(file)};
    dd_adopt(&specimen, file);
    buffer listed = {0};
    buffer copy = {0};
    dd_list_text(&specimen, sink_into(&listed));
    append(&copy, file);
    require_words_listed(file, copy, bytes_of(listed));
    free(copy.data);
    free(listed.data);
    return DD_OK;
}

static dd_status check_list_as_task(dd_bytes file)
{
    DD_RETURN_AS_TASK(NULL, NULL, check_list(task, file));
}

/* A predicate that accepts the input, and then a few candidates at random. */
typedef struct {
    dd_bytes input;
    dd_random random;
    size_t accepted, most_accepted;
    buffer best;
} referee;

static bool check_candidate(void *context, dd_bytes file)
{
    referee *r = context;
    REQUIRE(r->accepted == 0 ? dd_same_bytes(file, r->input)
                             : !dd_same_bytes(file, bytes_of(r->best)));
    REQUIRE(file.size <= r->input.size);
    if (r->accepted > r->most_accepted || (r->accepted > 0 && dd_chance(&r->random, 70))) {
        return false;
    }
    r->accepted++;
    r->best.size = 0;
    append(&r->best, file);
    return true;
}

static bool refuse(void *context, dd_bytes file)
{
    (void)context, (void)file;
    return false;
}

static void check_search(dd_bytes input, uint64_t seed)
{
    const dd_sink none = {0};
    REQUIRE(dd_shrink(input, (dd_predicate){refuse, NULL}, none, none, NULL) == DD_BAD_ARGUMENT);
    referee r = {.input = input, .random = {seed}};
    r.most_accepted = dd_chance(&r.random, 25) ? 0 : MOST_ACCEPTED;
    buffer out = {0};
    buffer listed = {0};
    REQUIRE(dd_shrink(input, (dd_predicate){check_candidate, &r}, sink_into(&out),
                      sink_into(&listed), NULL) == DD_OK);
    REQUIRE(dd_same_bytes(bytes_of(out), bytes_of(r.best)));
    require_words_listed(input, out, bytes_of(listed));
    free(out.data);
    free(listed.data);
    free(r.best.data);
}

/* The same predicate, on a pair's two files as one. It cancels the search once it accepts no more.
 */
typedef struct {
    referee referee;
    bool is_over;
} pair_referee;

static bool check_pair_candidate(void *context, const dd_bytes *files)
{
    pair_referee *r = context;
    buffer both = {0};
    append(&both, files[DD_PROFILE_FILE]);
    append(&both, files[DD_PROCREP_FILE]);
    const bool accepts = check_candidate(&r->referee, bytes_of(both));
    r->is_over = r->referee.accepted > r->referee.most_accepted;
    free(both.data);
    return accepts;
}

static void check_pair_search(uint64_t seed)
{
    buffer made[DD_PAIR_FILES] = {{0}};
    generate_pair(seed, made);
    const size_t split = made->size;
    append(made, bytes_of(made[DD_PROCREP_FILE]));
    const dd_bytes both = bytes_of(*made);
    pair_referee r = {.referee = {both, {seed}, .most_accepted = seed % 64}};
    buffer out = {0};
    buffer listed = {0};
    const dd_status status =
        dd_shrink_pair((dd_bytes[]){dd_slice(both, 0, split), dd_after(both, split)},
                       (dd_pair_predicate){check_pair_candidate, &r},
                       (dd_sink[]){sink_into(&out), sink_into(&out)}, sink_into(&listed),
                       &(dd_options){.cancel = &r.is_over});
    REQUIRE(status == (r.is_over ? DD_CANCELLED : DD_OK));
    REQUIRE(dd_same_bytes(bytes_of(out), bytes_of(r.referee.best)));
    require_words_listed(both, out, bytes_of(listed));
    free(out.data);
    free(listed.data);
    free(r.referee.best.data);
    free(made[0].data);
    free(made[1].data);
}

/* A few searches validate thousands of badly damaged files. Refusing memory ends those early. */
typedef struct {
    meter meter;
    size_t calls;
} ration;

static void *rationed_resize(void *context, void *block, size_t old_size, size_t new_size)
{
    ration *r = context;
    const dd_allocator inner = r->meter.options.allocator;
    return new_size > old_size && ++r->calls > MOST_ALLOCATIONS
               ? NULL
               : inner.resize(inner.context, block, old_size, new_size);
}

static void check_first_finding(dd_bytes input)
{
    ration r = {0};
    start_meter(&r.meter, input.size);
    const dd_options options = {.allocator = {rationed_resize, &r}};
    buffer out = {0};
    buffer listed = {0};
    const dd_code code = first_code(input);
    const dd_status status =
        dd_shrink(input, (dd_predicate){0}, sink_into(&out), sink_into(&listed), &options);
    stop_meter(&r.meter);
    const dd_status expected = code != DD_CODE_COUNT ? DD_OK : DD_BAD_ARGUMENT;
    REQUIRE(status == (r.calls > MOST_ALLOCATIONS ? DD_NO_MEMORY : expected));
    REQUIRE(out.size <= (status == DD_OK ? input.size : 0));
    if (status == DD_OK) {
        REQUIRE(first_code(out.size > 0 ? bytes_of(out) : dd_bytes_of("")) == code);
        require_words_listed(input, out, bytes_of(listed));
    }
    free(out.data);
    free(listed.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const uint64_t seed = seed_from(input);
    const uint32_t roll =
        dd_below(&(dd_random){seed + 1}, size <= SMALL_INPUT ? SMALL_ONE_IN : LARGE_ONE_IN);
    const bool is_small =
        size <= LARGEST_INPUT || dd_is_procrep(input); /* A procrep is quick to check. */
    if (is_small && roll == 0) {
        check_first_finding(input);
    } else if (is_small && roll == 1) {
        check_search(input, seed);
    } else if (roll == 2) {
        const buffer made = lookalikes(seed, 0);
        check_search(bytes_of(made), seed);
        free(made.data);
    } else if (roll == 3) {
        check_pair_search(seed);
    }
    REQUIRE(check_list_as_task(input) == DD_OK);
    return 0;
}
