/* The cursor's numbers and strings, against the plainest possible reading. */
#include "base/cursor.h"
#include "base/output.h"
#include "base/random.h"
#include "harness.h"

/* Returns the number's length, or 0 if it is cut off. Only a `lenient` reading accepts one that is
 * too large. */
static size_t plain_number(dd_bytes bytes, bool lenient, uint64_t *value)
{
    size_t significant = 0;
    *value = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        significant += significant > 0 || bytes.data[i] != 0x80;
        *value = significant <= 9 ? *value * 128 + bytes.data[i] % 128 : 256U + bytes.data[i];
        if (bytes.data[i] < 128) {
            return significant <= 9 || lenient ? i + 1 : 0;
        }
    }
    return 0;
}

static void check_at(dd_bytes input, size_t offset, bool lenient)
{
    uint64_t expected = 0;
    const size_t length = plain_number(dd_after(input, offset), lenient, &expected);
    dd_fault fault;
    dd_cursor c = dd_cursor_at(input, offset, &fault, NULL);
    c.passes_overlong = lenient;
    const uint64_t value = dd_read_number(&c, FIELD_ID);
    REQUIRE(c.failed == (length == 0));
    if (c.failed) {
        REQUIRE(value == 0 && dd_left(&c) == 0 && fault.place.offset == offset);
        return;
    }
    REQUIRE(value == expected && dd_offset(&c) == offset + length);
    if (lenient) {
        return;
    }
    uint8_t written[DD_LONGEST_NUMBER];
    const size_t shortest = (size_t)(dd_put_number(written, value) - written);
    REQUIRE(c.padded == (shortest < length));
    REQUIRE(memcmp(written, input.data + offset + length - shortest, shortest) == 0);

    c = dd_cursor_at(input, offset, &fault, NULL);
    const dd_bytes string = dd_read_string(&c, FIELD_NAME);
    REQUIRE(c.failed == (value > input.size - offset - length));
    REQUIRE(c.failed ? string.size == 0
                     : string.size == value && string.data == input.data + offset + length);
}

/* A quick cursor reads just the usual numbers, and skips just the short runs of them. */
static void check_quickly(dd_bytes input, size_t count)
{
    dd_cursor c = dd_cursor_at(input, 0, NULL, NULL);
    uint64_t value = 0;
    size_t length = plain_number(input, false, &value);
    const bool is_usual = input.size >= 4 && length >= 1 && length <= 4 && input.data[0] != 0x80;
    REQUIRE(dd_read_counter(&c) == (is_usual ? value : 0) && c.failed == (!is_usual || value == 0));
    size_t size = 0;
    bool can_skip = input.size >= 8;
    for (size_t i = 0; i < count && can_skip; i++, size += length) {
        length = plain_number(dd_after(input, size), false, &value);
        can_skip = length > 0 && memchr(input.data + size, 0x80, length) == NULL;
    }
    can_skip &= size <= 8 && size <= count + 3;
    c = dd_cursor_at(input, 0, NULL, NULL);
    REQUIRE(dd_skip_numbers(&c, count) == can_skip && dd_offset(&c) == (can_skip ? size : 0));
}

static void check_u64(dd_bytes input)
{
    dd_fault fault;
    dd_cursor c = dd_cursor_at(input, 0, &fault, NULL);
    const uint64_t value = dd_read_u64(&c, FIELD_FLAGS);
    uint8_t written[8];
    REQUIRE(c.failed == (input.size < 8) && dd_put_u64(written, value) == written + 8);
    for (size_t i = 0; i < 8 && !c.failed; i++) {
        REQUIRE((uint8_t)(value >> 8 * i) == input.data[i] && written[i] == input.data[i]);
    }
}

static void check_all(dd_bytes input, dd_random *random)
{
    check_u64(input);
    for (size_t offset = 0; offset <= dd_min(input.size, 32); offset++) {
        check_at(input, offset, dd_chance(random, 30));
        check_quickly(dd_after(input, offset), dd_below(random, 10));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0x81, 0xff};
    dd_random random = {seed_from((dd_bytes){data, size})};
    check_all((dd_bytes){data, size}, &random);
    uint8_t made_up[24];
    const uint32_t percent_continued = dd_below(&random, 100);
    for (size_t i = 0; i < sizeof made_up; i++) {
        made_up[i] = edges[dd_below(&random, 3) + (dd_chance(&random, percent_continued) ? 3 : 0)];
    }
    check_all((dd_bytes){made_up, sizeof made_up}, &random);
    return 0;
}
