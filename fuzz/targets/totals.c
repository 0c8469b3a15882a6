/* What a reader prints for conformance --totals. A complaint about it is safe to show, and text
 * that draws none has each of the expected numbers. */
#include "formats/totals.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dd_bytes input = {data, size};
    const phrase difference = difference_in_totals(
        input, dd_bytes_of("2 11 0 0 0 0 13 0 0\n7 17 0 0 0 0 19 0 4294967296\n"));
    require_safe_text(dd_bytes_of(difference.text), false);
    static const char *const numbers[] = {"2", "11", "13", "7", "17", "19", "4294967296"};
    for (size_t i = 0; i < DD_COUNT_OF(numbers); i++) {
        REQUIRE(difference.text[0] != '\0' || dd_find(input, 0, numbers[i]) < size);
    }
    return 0;
}
