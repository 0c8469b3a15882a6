/* Each step of shrinking, taken alone on a valid file, gives the bytes that editing the reference
 * model does, and so does the list of text. The search ends on the last file that its predicate
 * accepted, having tried every step on that. With no predicate, the result has the same first
 * finding, is no larger, and has no word that is not listed. */
#include "check/validate.h"
#include "lookalikes.h"
#include "respell.h"
#include "shrink_steps.h"

enum {
    /* A whole search tries hundreds of files, so few inputs get one. */
    SMALL_INPUT = 400,
    SMALL_ONE_IN = 24,
    LARGEST_INPUT = 1200,
    LARGE_ONE_IN = 200,
    MOST_ALLOCATIONS = 100000,

    /* Within these, a search does not reach its limits on rounds and on misses. */
    MOST_ACCEPTED = 10,
    MOST_ITEMS = 300,

    TURNS = STEP_COUNT + 1,
    SHORTEST_WORD = 3
};

static const dd_reduction *const steps[STEP_COUNT] = {
    &dd_drop_pds,    &dd_drop_callers,    &dd_drop_csds,       &dd_drop_pss,       &dd_drop_csss,
    &dd_drop_points, &dd_replace_strings, &dd_shorten_strings, &dd_overwrite_text, &dd_drop_bytes};

typedef void check(dd_specimen *specimen, void *context);

static dd_status read_and_check(dd_task *task, dd_bytes file, check *how, void *context)
{
    dd_specimen specimen = {.task = task, .bytes = file};
    specimen.reading =
        dd_check_file(&(dd_finding_log){.task = task}, file, DD_WITH_NUMBERS).reading;
    how(&specimen, context);
    return DD_OK;
}

static dd_status with_specimen(dd_bytes file, check *how, void *context)
{
    DD_RETURN_AS_TASK(NULL, NULL, read_and_check(task, file, how, context));
}

static dd_bytes candidate(const dd_specimen *specimen, shrink_step step, dd_range range)
{
    dd_output out = {.task = specimen->task};
    steps[step]->apply(specimen, range, &out);
    return out.size > 0 ? dd_gathered(&out) : dd_bytes_of("");
}

static dd_range any_range(dd_random *random, size_t count)
{
    const size_t start = dd_chance(random, 20) ? 0 : dd_below(random, (uint32_t)count);
    const size_t width = 1 + dd_below(random, (uint32_t)(count - start));
    return (dd_range){start, dd_chance(random, 30) ? count : start + width};
}

static void require_same_unpadded(dd_bytes file, bool is_padded, dd_bytes expected)
{
    ref_whole m = {0};
    if (is_padded) {
        m = model_of(file);
        file = bytes_in(ref_encode_like(&m, file.data, (ref_dropped){0}));
    }
    REQUIRE(dd_same_bytes(file, expected));
    reference_release(&m.p);
}

static void check_step(dd_specimen *specimen, shrink_step step, dd_random *random)
{
    ref_whole m = model_of(specimen->bytes);
    if (step < REPLACE_STRINGS || !m.p.has_padded_number) {
        const size_t count = steps[step]->count(specimen);
        const dd_range range = any_range(random, count);
        buffer expected = {0};
        REQUIRE(take_step(specimen->bytes, &m, step, range, &expected) == count);
        if (count > 0) {
            require_same_unpadded(candidate(specimen, step, range), m.p.has_padded_number,
                                  bytes_of(expected));
        }
        free(expected.data);
    }
    reference_release(&m.p);
}

static bool add_piece(void *list, dd_bytes piece)
{
    append(list, piece);
    append(list, (dd_bytes){(const uint8_t *)"", 1});
    return true;
}

static void check_list(dd_specimen *specimen)
{
    ref_whole m = model_of(specimen->bytes);
    buffer listed = {0};
    buffer expected = {0};
    dd_list_text(specimen, (dd_sink){add_piece, &listed});
    list_text(specimen->bytes, &m.p, &expected);
    REQUIRE(dd_same_bytes(bytes_of(listed), bytes_of(expected)));
    free(listed.data);
    free(expected.data);
    reference_release(&m.p);
}

static void check_steps(dd_specimen *specimen, void *context)
{
    const uint64_t seed = *(const uint64_t *)context;
    for (shrink_step step = 0; step < STEP_COUNT; step++) {
        if (has_turn(seed, step, TURNS)) {
            check_step(specimen, step, &(dd_random){~seed});
        }
    }
    if (has_turn(seed, STEP_COUNT, TURNS)) {
        check_list(specimen);
    }
}

static dd_code first_code(dd_bytes file)
{
    dd_findings findings;
    dd_validate(file, &findings, NULL);
    const dd_code code = findings.count > 0 ? findings.items[0].code : DD_CODE_COUNT;
    dd_findings_free(&findings);
    return code;
}

static bool contains(dd_bytes bytes, dd_bytes word)
{
    return bytes.size > 0 && memmem(bytes.data, bytes.size, word.data, word.size) != NULL;
}

/* What shrinking makes up has no letter but x. */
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

static void require_words_listed(buffer file, dd_bytes listed)
{
    blank_out(file, "Mercury deep profiler data version");
    blank_out(file, "Mercury runtime");
    for (size_t end = 1, letters = 0; end <= file.size; end++) {
        letters = is_telling_letter(file.data[end - 1]) ? letters + 1 : 0;
        REQUIRE(letters < SHORTEST_WORD ||
                contains(listed, dd_slice(bytes_of(file), end - SHORTEST_WORD, end)));
    }
}

static void check_words(dd_specimen *specimen)
{
    buffer listed = {0};
    buffer copy = {0};
    dd_list_text(specimen, sink_into(&listed));
    append(&copy, specimen->bytes);
    require_words_listed(copy, bytes_of(listed));
    free(copy.data);
    free(listed.data);
}

/* In any file, dropping bytes takes out as many as it is asked to. Overwriting changes as many. */
static void check_damaged(dd_specimen *specimen, void *context)
{
    dd_random random = {~*(const uint64_t *)context};
    const dd_bytes file = specimen->bytes;
    const shrink_step step = dd_chance(&random, 50) ? DROP_BYTES : OVERWRITE_TEXT;
    const size_t count = steps[step]->count(specimen);
    const dd_range range = any_range(&random, count);
    const dd_bytes out = count > 0 ? candidate(specimen, step, range) : file;
    size_t kept = 0;
    for (size_t i = 0; i < file.size; i++) {
        const size_t at = step == DROP_BYTES ? kept : i;
        kept += at < out.size && out.data[at] == file.data[i];
    }
    REQUIRE(out.size == (step == DROP_BYTES ? kept : file.size));
    REQUIRE(file.size - kept == (count > 0 ? range.end - range.start : 0));
    check_words(specimen);
}

/* A predicate that accepts the input, and then a few candidates at random. */
typedef struct {
    dd_bytes input;
    dd_random random;
    size_t accepted;
    buffer best;
    buffer refused; /* The hashes of the candidates since the last that it accepted. */
} referee;

static bool judge_candidate(void *context, dd_bytes file)
{
    referee *r = context;
    REQUIRE(r->accepted == 0 ? dd_same_bytes(file, r->input)
                             : !dd_same_bytes(file, bytes_of(r->best)));
    REQUIRE(file.size <= r->input.size);
    if (r->accepted > MOST_ACCEPTED || (r->accepted > 0 && dd_chance(&r->random, 70))) {
        append(&r->refused, (dd_bytes){(const uint8_t *)&(uint64_t){seed_from(file)}, 8});
        return false;
    }
    r->accepted++;
    r->best.size = r->refused.size = 0;
    append(&r->best, file);
    return true;
}

static void require_tried(const referee *r, dd_bytes file)
{
    const dd_bytes hash = {(const uint8_t *)&(uint64_t){seed_from(file)}, 8};
    REQUIRE(file.size > r->input.size || dd_same_bytes(file, bytes_of(r->best)) ||
            contains(bytes_of(r->refused), hash));
}

/* Each step was tried on all its items, on their last half, and on the first, the last and another
 * one alone. */
static void check_minimal(dd_specimen *specimen, void *context)
{
    referee *r = context;
    for (shrink_step step = 0; step < STEP_COUNT; step++) {
        const size_t n = steps[step]->count(specimen);
        const size_t any = dd_below(&r->random, (uint32_t)n);
        const dd_range ranges[] = {{0, n}, {n / 2, n}, {0, 1}, {n - 1, n}, {any, any + 1}};
        for (size_t i = 0; n > 0 && n <= MOST_ITEMS && i < DD_COUNT_OF(ranges); i++) {
            require_tried(r, candidate(specimen, step, ranges[i]));
        }
    }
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
    buffer out = {0};
    buffer listed = {0};
    REQUIRE(dd_shrink(input, (dd_predicate){judge_candidate, &r}, sink_into(&out),
                      sink_into(&listed), NULL) == DD_OK);
    REQUIRE(dd_same_bytes(bytes_of(out), bytes_of(r.best)));
    REQUIRE(out.size == 0 || with_specimen(bytes_of(out), check_minimal, &r) == DD_OK);
    require_words_listed(out, bytes_of(listed));
    free(out.data);
    free(listed.data);
    free(r.best.data);
    free(r.refused.data);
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
        require_words_listed(out, bytes_of(listed));
    }
    free(out.data);
    free(listed.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    uint64_t seed = seed_from(input);
    const uint32_t roll =
        dd_below(&(dd_random){seed + 1}, size <= SMALL_INPUT ? SMALL_ONE_IN : LARGE_ONE_IN);
    if (size <= LARGEST_INPUT && roll == 0) {
        check_first_finding(input);
    } else if (size <= LARGEST_INPUT && roll == 1) {
        check_search(input, seed);
    }
    if (reference_check(data, size).valid) {
        REQUIRE(with_specimen(input, check_steps, &seed) == DD_OK);
    } else if (seed % 2 == 0) {
        REQUIRE(with_specimen(input, check_damaged, &seed) == DD_OK);
    } else {
        const buffer made = lookalikes(seed, 0);
        const buffer other = seed % 8 == 1 ? respelled(bytes_of(made), seed) : (buffer){0};
        REQUIRE(with_specimen(bytes_of(other.size > 0 ? other : made), check_steps, &seed) ==
                DD_OK);
        free(other.data);
        free(made.data);
    }
    return 0;
}
