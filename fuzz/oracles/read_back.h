/* Reading a report's text back. Each function takes what it names from the front of `rest`, and
 * requires it to be there. */
#ifndef FUZZ_ORACLES_READ_BACK_H
#define FUZZ_ORACLES_READ_BACK_H

#include "harness.h"

#define TAKE(rest, words) REQUIRE(dd_strip_prefix(rest, words))

/* Returns what stands before `end`, and drops both. */
static inline dd_bytes take_until(dd_bytes *rest, const char *end)
{
    const dd_bytes taken = dd_slice(*rest, 0, dd_find(*rest, 0, end));
    *rest = dd_after(*rest, taken.size);
    TAKE(rest, end);
    return taken;
}

static inline bool has_digit_at(dd_bytes text, size_t at)
{
    return at < text.size && text.data[at] >= '0' && text.data[at] <= '9';
}

static inline uint64_t take_number(dd_bytes *rest)
{
    uint64_t number = 0;
    REQUIRE(has_digit_at(*rest, 0));
    for (; has_digit_at(*rest, 0); *rest = dd_after(*rest, 1)) {
        number = 10 * number + (uint64_t)(rest->data[0] - '0');
    }
    return number;
}

/* Whether a number stands anywhere in the text, perhaps with commas between its digits. */
static inline bool has_number(dd_bytes text, uint64_t wanted)
{
    uint64_t number = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (has_digit_at(text, i)) {
            number = 10 * number + (uint64_t)(text.data[i] - '0');
            const bool has_comma = i + 1 < text.size && text.data[i + 1] == ',';
            if (!has_digit_at(text, i + 1 + has_comma)) {
                if (number == wanted) {
                    return true;
                }
                number = 0;
            }
        }
    }
    return false;
}

#endif
