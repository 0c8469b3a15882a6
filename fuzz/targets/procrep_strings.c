/* A procrep's string table, and references into it: each names just what stands at its offset. */
#include "procrep/model.h"
#include "procrep_unit.h"

static void check_offsets(dd_bytes table)
{
    size_t start = 0;
    for (uint32_t offset = 0; offset <= table.size + 1; offset++) {
        const bool is_start = offset == start && offset < table.size;
        REQUIRE(dd_is_string_ref(DD_5B, table, offset) == is_start);
        REQUIRE(dd_is_string_ref(DD_6, table, 2 * offset) == is_start);
        REQUIRE(dd_is_string_ref(DD_6, table, offset << 16 | 1) == is_start);
        if (is_start) {
            const dd_bytes string = dd_bytes_of((const char *)table.data + offset);
            const dd_expansion expanded = dd_expand_string_ref(DD_6, table, 2 * offset);
            REQUIRE(dd_same_bytes(dd_bytes_of(expanded.text),
                                  dd_slice(string, 0, dd_min(string.size, DD_LONGEST_EXPANSION))));
            start += string.size + 1;
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_procrep_part(PART_STRINGS, (dd_bytes){data, size});
    if (size > 0 && size < INT16_MAX && data[size - 1] == 0) {
        check_offsets((dd_bytes){data, size});
    }
    return 0;
}
