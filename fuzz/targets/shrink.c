/* Each step of shrinking, taken alone on a valid file, gives the bytes that editing the reference
 * model does, and so does the list of text. In a damaged file, each step keeps to its own part. The
 * search ends on the last file that its predicate accepted, having tried every step on that. With
 * no predicate, the result has the same first finding, is no larger, and has no unlisted word. */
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

    MOST_ACCEPTED = 10, /* With no more, a search does not reach its limit on rounds. */
    MOST_MISSES = 1000,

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

static bool is_in_gap(const dd_reading *reading, size_t offset)
{
    bool is = false;
    for (size_t i = 0; i < reading->gap_count; i++) {
        is |= offset >= reading->gaps[i].start && offset < reading->gaps[i].end;
    }
    return is;
}

/* The parts tile the file, and the fields tile each part that decodes. Those that do not are the
 * gaps, and a damaged header. Returns by byte whether it is in one of them. */
static const bool *check_parts(const dd_specimen *specimen)
{
    const dd_reading *reading = &specimen->reading;
    bool *is_undecoded = dd_alloc(specimen->task, specimen->bytes.size, sizeof(bool));
    size_t at = 0;
    for (dd_parts parts = dd_parts_of(specimen); dd_next_part(&parts);) {
        const size_t end = at + parts.place.size;
        const bool decodes = parts.field_count > 0;
        REQUIRE(parts.place.offset == at && end > at);
        REQUIRE(decodes || parts.record.kind == DD_END);
        REQUIRE(at > 0 || !decodes || !reading->start_damaged);
        /* A record that only a lenient reading accepts takes the rest of the file with it. */
        const bool is_rest = !decodes && !is_in_gap(reading, at) && end == specimen->bytes.size;
        for (size_t i = at; i < end && at > 0 && !is_rest; i++) {
            REQUIRE(decodes != is_in_gap(reading, i));
        }
        memset(is_undecoded + at, !decodes, end - at);
        at = !decodes ? end : at > 0 ? at : parts.fields[0].place.offset;
        for (size_t i = 0; i < parts.field_count; at += parts.fields[i++].place.size) {
            REQUIRE(parts.fields[i].place.offset == at);
        }
        REQUIRE(at == end);
    }
    REQUIRE(at == specimen->bytes.size);
    return is_undecoded;
}

/* Dropping bytes takes out those that it is asked to, and overwriting changes as many as it is
 * asked to. The other steps leave alone what does not decode. */
static void check_damaged_step(dd_specimen *specimen, shrink_step step, dd_random *random)
{
    const dd_bytes file = specimen->bytes;
    const bool *is_undecoded = check_parts(specimen);
    const size_t count = steps[step]->count(specimen);
    const dd_range range = count > 0 ? any_range(random, count) : (dd_range){0, 0};
    const dd_bytes out = count > 0 ? candidate(specimen, step, range) : file;
    size_t items = 0;
    size_t at = 0;
    for (size_t i = 0; i < file.size; i++) {
        if (step == OVERWRITE_TEXT) {
            REQUIRE(out.size == file.size && (out.data[i] == file.data[i] || out.data[i] == 'x'));
            items += out.data[i] != file.data[i];
        } else if (step == DROP_BYTES) {
            const bool goes = is_undecoded[i] && dd_in_range(range, items++);
            REQUIRE(goes || (at < out.size && out.data[at++] == file.data[i]));
        } else if (is_undecoded[i]) {
            while (at < out.size && out.data[at] != file.data[i]) {
                at++;
            }
            REQUIRE(at++ < out.size);
        }
    }
    REQUIRE(step != OVERWRITE_TEXT || items == range.end - range.start);
    REQUIRE(step != DROP_BYTES || (items == count && at == out.size));
    REQUIRE(count == 0 || step == DROP_CALLERS ||
            dd_same_bytes(candidate(specimen, step, (dd_range){range.start, range.start}), file));
}

static void check_steps(dd_specimen *specimen, void *context)
{
    const uint64_t seed = *(const uint64_t *)context;
    const bool is_valid = reference_check(specimen->bytes.data, specimen->bytes.size).valid;
    for (shrink_step step = 0; step < STEP_COUNT; step++) {
        if (has_turn(seed, step, TURNS)) {
            (is_valid ? check_step : check_damaged_step)(specimen, step, &(dd_random){~seed});
        }
    }
    if (!is_valid) {
        check_words(specimen);
    } else if (has_turn(seed, STEP_COUNT, TURNS)) {
        check_list(specimen);
    }
}

/* A predicate that accepts the input, and then a few candidates at random. */
typedef struct {
    dd_bytes input;
    dd_random random;
    size_t accepted, most_accepted;
    buffer best;
    buffer refused; /* The hashes of the candidates since the last that it accepted. */
} referee;

static bool judge_candidate(void *context, dd_bytes file)
{
    referee *r = context;
    REQUIRE(r->accepted == 0 ? dd_same_bytes(file, r->input)
                             : !dd_same_bytes(file, bytes_of(r->best)));
    REQUIRE(file.size <= r->input.size);
    if (r->accepted > r->most_accepted || (r->accepted > 0 && dd_chance(&r->random, 70))) {
        append(&r->refused, (dd_bytes){(const uint8_t *)&(uint64_t){seed_from(file)}, 8});
        return false;
    }
    r->accepted++;
    r->best.size = r->refused.size = 0;
    append(&r->best, file);
    return true;
}

/* Lists the hashes of a step's candidates: all its items, their halves and so on, from the end. */
static void list_trials(dd_specimen *specimen, shrink_step step, size_t largest, buffer *hashes)
{
    const size_t count = steps[step]->count(specimen);
    size_t trials = 0;
    for (size_t width = count; width > 0; width = width > 1 ? width - width / 2 : 0) {
        for (size_t done = 0; done < count && trials++ <= MOST_MISSES; done += width) {
            const dd_range range = {count - dd_min(done + width, count), count - done};
            const dd_bytes file = candidate(specimen, step, range);
            if (file.size <= largest && !dd_same_bytes(file, specimen->bytes)) {
                append(hashes, (dd_bytes){(const uint8_t *)&(uint64_t){seed_from(file)}, 8});
            }
        }
    }
}

/* The search ends with one whole round that does not help. It makes no other if none helps. */
static void check_last_round(dd_specimen *specimen, void *context)
{
    static const shrink_step order[STEP_COUNT] = {
        DROP_PDS,     DROP_PSS,   DROP_CSDS,       DROP_CSSS,       DROP_POINTS,
        DROP_CALLERS, DROP_BYTES, REPLACE_STRINGS, SHORTEN_STRINGS, OVERWRITE_TEXT};
    const referee *r = context;
    buffer round = {0};
    for (size_t i = 0; i < STEP_COUNT; i++) {
        list_trials(specimen, order[i], r->input.size, &round);
    }
    REQUIRE(r->accepted > 1 ? r->refused.size >= round.size : r->refused.size == round.size);
    REQUIRE(round.size == 0 ||
            dd_same_bytes(dd_after(bytes_of(r->refused), r->refused.size - round.size),
                          bytes_of(round)));
    free(round.data);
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
    REQUIRE(dd_shrink(input, (dd_predicate){judge_candidate, &r}, sink_into(&out),
                      sink_into(&listed), NULL) == DD_OK);
    REQUIRE(dd_same_bytes(bytes_of(out), bytes_of(r.best)));
    REQUIRE(out.size == 0 || with_specimen(bytes_of(out), check_last_round, &r) == DD_OK);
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
    if (seed % 2 == 0 || reference_check(data, size).valid) {
        REQUIRE(with_specimen(input, check_steps, &seed) == DD_OK);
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
