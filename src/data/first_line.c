#include "data/first_line.h"

#include "base/bytes.h"

/* This does without printf, since a search decodes the header once for each edit that it tries. */
dd_line_ending dd_line_ending_for(uint32_t version)
{
    dd_line_ending ending = {.size = 2};
    for (uint32_t rest = version; rest > 9; rest /= 10) {
        ending.size++;
    }
    ending.text[ending.size - 1] = '\n';
    for (size_t at = ending.size - 1; at-- > 0; version /= 10) {
        ending.text[at] = (char)('0' + version % 10);
    }
    return ending;
}

static dd_bytes from_version_on(dd_bytes input)
{
    return dd_after(input, dd_min(input.size, DD_VERSION_OFFSET));
}

/* The known version whose digits and line feed agree with the most bytes. The oldest wins a tie. */
static uint32_t nearest_version(dd_bytes input)
{
    const dd_bytes rest = from_version_on(input);
    uint32_t nearest = DD_OLDEST_FORMAT;
    size_t most = 0;
    for (uint32_t version = DD_OLDEST_FORMAT; version <= DD_NEWEST_FORMAT; version++) {
        const dd_line_ending ending = dd_line_ending_for(version);
        size_t agreed = 0;
        for (size_t at = 0; at < dd_min(rest.size, ending.size); at++) {
            agreed += rest.data[at] == (uint8_t)ending.text[at];
        }
        nearest = agreed > most ? version : nearest;
        most = dd_max(most, agreed);
    }
    return nearest;
}

uint32_t dd_stated_version(dd_bytes input)
{
    const uint32_t version = nearest_version(input);
    return dd_strip_prefix(&input, DD_DATA_MAGIC) &&
                   dd_has_prefix(input, dd_line_ending_for(version).text)
               ? version
               : 0;
}

size_t dd_first_line_size(dd_bytes input)
{
    return DD_VERSION_OFFSET + dd_line_ending_for(nearest_version(input)).size;
}

uint8_t *dd_restate_version(dd_task *task, uint8_t *file, size_t *size, uint32_t version)
{
    const dd_line_ending ending = dd_line_ending_for(version);
    const size_t old_size = dd_first_line_size((dd_bytes){file, *size});
    const size_t rest = *size - old_size;
    *size = DD_VERSION_OFFSET + ending.size + rest;
    file = dd_grow(task, file, *size, 1);
    memmove(file + DD_VERSION_OFFSET + ending.size, file + old_size, rest);
    memcpy(file + DD_VERSION_OFFSET, ending.text, ending.size);
    return file;
}

static bool is_one_slip_from(dd_bytes found, dd_line_ending ending)
{
    const size_t at = dd_common_prefix(found, ending.text);
    if (at == ending.size || at == found.size) {
        return false;
    }
    const dd_bytes rest = dd_after(found, at + 1);
    const unsigned flipped = found.data[at] ^ (uint8_t)ending.text[at];
    return ((flipped & (flipped - 1)) == 0 && dd_has_prefix(rest, ending.text + at + 1)) ||
           (at > 0 && found.data[at] == found.data[at - 1] &&
            dd_has_prefix(rest, ending.text + at));
}

/* A flipped bit also makes 10 into 11, but a version that Mercury may soon reach is believed. */
bool dd_may_be_damaged_version(dd_bytes input)
{
    const dd_bytes found = from_version_on(input);
    bool may_be = false;
    for (uint32_t version = DD_OLDEST_FORMAT; version <= DD_NEWEST_FORMAT; version++) {
        may_be |= is_one_slip_from(found, dd_line_ending_for(version));
    }
    for (uint32_t version = DD_NEWEST_FORMAT + 1; version <= 2 * DD_NEWEST_FORMAT; version++) {
        may_be &= !dd_has_prefix(found, dd_line_ending_for(version).text);
    }
    return may_be;
}
