#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool append(void *context, dd_bytes bytes)
{
    buffer *b = context;
    if (bytes.size > 0) {
        uint8_t *data = realloc(b->data, b->size + bytes.size);
        if (data == NULL) {
            abort();
        }
        memcpy(data + b->size, bytes.data, bytes.size);
        *b = (buffer){data, b->size + bytes.size};
    }
    return true;
}

dd_sink sink_into(buffer *b)
{
    return (dd_sink){append, b};
}

buffer copy_of(const uint8_t *data, size_t size)
{
    buffer b = {0};
    append(&b, (dd_bytes){data, size});
    return b;
}

buffer read_file(const char *path)
{
    static uint8_t piece[1 << 20];
    FILE *file = fopen(path, "rb");
    buffer b = {0};
    if (file == NULL) {
        fail_msg("cannot open %s", path);
        return b;
    }
    for (size_t size = 0; (size = fread(piece, 1, sizeof piece, file)) > 0;) {
        append(&b, (dd_bytes){piece, size});
    }
    fclose(file);
    return b;
}

static const char *path_under(const char *variable, const char *name)
{
    static char path[4096];
    const char *folder = getenv(variable);
    if (folder == NULL) {
        print_message("%s is not set\n", variable);
        skip();
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

buffer read_shared(const char *name)
{
    return read_file(path_under("DEEPDATA_PROFILES", name));
}

const char *real_path(const char *name)
{
    return path_under("DEEPDATA_REAL", name);
}

dd_bytes bytes_of(buffer b)
{
    return (dd_bytes){b.data, b.size};
}

dd_bytes text_bytes(const char *text)
{
    return (dd_bytes){(const uint8_t *)text, strlen(text)};
}

void assert_same_bytes(buffer a, buffer b)
{
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}

dd_profile *load(buffer b)
{
    dd_profile *profile = NULL;
    assert_int_equal(dd_load(bytes_of(b), &profile, NULL, NULL), DD_OK);
    return profile;
}

bool passes_strictly(dd_bytes bytes)
{
    dd_findings findings;
    const dd_status status = dd_validate(bytes, &findings, NULL);
    const bool passes = status == DD_OK && dd_count_findings(&findings, DD_WARNING) == 0;
    assert_true(status == DD_OK || status == DD_INVALID);
    dd_findings_free(&findings);
    return passes;
}

size_t stride(size_t count)
{
    return getenv("DEEPDATA_EXHAUSTIVE") != NULL ? 1 : count;
}

buffer generated(uint64_t seed, uint32_t csds)
{
    const dd_recipe recipe = {.program_seed = seed,
                              .run_seed = seed,
                              .csds = csds,
                              .version = 9,
                              .coverage = DD_COVERAGE_BY_PD};
    buffer b = {0};
    assert_int_equal(dd_generate(&recipe, sink_into(&b), NULL), DD_OK);
    return b;
}
