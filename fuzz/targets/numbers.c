/* The cursor's numbers and strings, against the plainest possible reading. */
#include "base/cursor.h"
#include "base/output.h"
#include "harness.h"

/* Returns the number's length, or 0 if it is cut off or too large. */
static size_t plain_number(dd_bytes bytes, uint64_t *value)
{
    size_t significant = 0;
    *value = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        significant += significant > 0 || bytes.data[i] != 0x80;
        *value = *value * 128 + bytes.data[i] % 128;
        if (bytes.data[i] < 128) {
            return significant <= 9 ? i + 1 : 0;
        }
    }
    return 0;
}

static void check_at(dd_bytes input, size_t offset)
{
    uint64_t expected = 0;
    const size_t length = plain_number(dd_after(input, offset), &expected);
    dd_fault fault;
    dd_cursor c = dd_cursor_at(input, offset, &fault, NULL);
    const uint64_t value = dd_read_number(&c, FIELD_ID);
    REQUIRE(c.failed == (length == 0));
    if (c.failed) {
        REQUIRE(value == 0 && dd_left(&c) == 0 && fault.place.offset == offset);
        return;
    }
    REQUIRE(value == expected && dd_offset(&c) == offset + length);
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t offset = 0; offset <= dd_min(size, 32); offset++) {
        check_at((dd_bytes){data, size}, offset);
    }
    return 0;
}
