#include "harness.h"

#include <stdio.h>

#include "base/random.h"
#include "base/text.h"

void property_failed(const char *property, const char *file, int line)
{
    fprintf(stderr, "%s:%d: property failed: %s\n", file, line, property);
    abort();
}

void append(buffer *b, dd_bytes bytes)
{
    if (bytes.size > 0) {
        uint8_t *data = realloc(b->data, b->size + bytes.size);
        REQUIRE(data != NULL);
        memcpy(data + b->size, bytes.data, bytes.size);
        *b = (buffer){data, b->size + bytes.size};
    }
}

void say(buffer *out, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    append(out, dd_bytes_of(line));
}

static bool write_into(void *context, dd_bytes bytes)
{
    append(context, bytes);
    return true;
}

dd_sink sink_into(buffer *b)
{
    return (dd_sink){write_into, b};
}

uint64_t seed_from(dd_bytes input)
{
    uint64_t seed = input.size;
    for (size_t i = 0; i < input.size; i++) {
        seed = seed * 31 + input.data[i];
    }
    return seed;
}

bool every_turn;

bool has_turn(uint64_t seed, unsigned turn, unsigned turns)
{
    return every_turn || dd_below(&(dd_random){seed}, turns) == turn;
}

static void *counting_resize(void *context, void *block, size_t old_size, size_t new_size)
{
    meter *m = context;
    REQUIRE(old_size <= m->held);
    m->held -= old_size;
    REQUIRE(new_size <= m->most - m->held);
    m->held += new_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, new_size);
}

void start_meter(meter *m, size_t input_size)
{
    *m = (meter){.options = {.allocator = {counting_resize, m}}, .most = MOST_MEMORY(input_size)};
}

void stop_meter(const meter *m)
{
    REQUIRE(m->held == 0);
}

void require_safe_text(dd_bytes text, bool lines)
{
    for (size_t at = 0; at < text.size;) {
        uint32_t c = 0;
        const size_t size = dd_decode_utf8(dd_after(text, at), &c);
        REQUIRE(size > 0 && (c >= ' ' || (lines && c == '\n')) && (c < 0x7f || c > 0x9f));
        REQUIRE((c < 0x2028 || c > 0x202e) && (c < 0x2066 || c > 0x2069));
        at += size;
    }
    REQUIRE(dd_find(text, 0, "##[") == text.size && dd_find(text, 0, "##vso[") == text.size);
}

bool is_whole_or_cut(dd_bytes shown, dd_bytes whole)
{
    const size_t kept = common_start(shown, whole);
    return dd_same_bytes(shown, whole) ||
           (kept >= LEAST_KEPT && kept + strlen("...") >= shown.size);
}

static bool lies_within(dd_place place, size_t size)
{
    return place.offset <= size && place.size <= size - place.offset;
}

void require_sound_findings(dd_findings *findings, dd_status status, size_t input_size)
{
    bool shown[DD_CODE_COUNT] = {false};
    for (size_t i = 0; i < findings->count; i++) {
        const dd_finding *finding = &findings->items[i];
        REQUIRE(lies_within(finding->place, input_size));
        REQUIRE(lies_within(finding->other, input_size));
        REQUIRE(i == 0 || finding->severity <= finding[-1].severity);
        REQUIRE(finding->message[0] != '\0');
        require_safe_text(dd_bytes_of(finding->message), false);
        require_safe_text(dd_bytes_of(finding->procedure), false);
        shown[finding->code] = true;
    }
    for (dd_code code = 0; code < DD_CODE_COUNT; code++) {
        REQUIRE(shown[code] || findings->omitted[code] == 0);
    }
    REQUIRE(status == DD_OK || status == DD_INVALID || status == DD_AMBIGUOUS ||
            status == DD_TOO_LARGE);
    REQUIRE((status == DD_OK) == (dd_count_findings(findings, DD_ERROR) == 0));
    dd_findings_free(findings);
}
