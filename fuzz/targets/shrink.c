/* A shrunk file has the same first finding, is no larger, and has no word that is not listed. */
#include "harness.h"

enum {
    /* A shrink validates hundreds of files, so only some inputs beyond the smallest get one. */
    SMALL_INPUT = 256,
    LARGEST_INPUT = 1200,
    ONE_IN = 16,
    SHORTEST_WORD = 3
};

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    if (size > LARGEST_INPUT || (size > SMALL_INPUT && seed_from(input) % ONE_IN != 0)) {
        return 0;
    }
    meter m;
    start_meter(&m, size);
    buffer out = {0};
    buffer listed = {0};
    const dd_code code = first_code(input);
    const dd_status status =
        dd_shrink(input, (dd_predicate){0}, sink_into(&out), sink_into(&listed), &m.options);
    stop_meter(&m);
    REQUIRE(status == (code != DD_CODE_COUNT ? DD_OK : DD_BAD_ARGUMENT));
    REQUIRE(out.size <= (status == DD_OK ? size : 0));
    if (status == DD_OK) {
        REQUIRE(first_code(out.size > 0 ? bytes_of(out) : dd_bytes_of("")) == code);
        require_words_listed(out, bytes_of(listed));
    }
    free(out.data);
    free(listed.data);
    return 0;
}
