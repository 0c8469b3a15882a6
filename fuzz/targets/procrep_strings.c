/* A procrep's string table, and references into it: each names just what stands at its offset. */
#include <stdio.h>

#include "base/random.h"
#include "oracles/procrep_unit.h"
#include "procrep/model.h"

/* The templates of spec/procrep.md, with the string at `offset` where they have one. */
static void check_template(dd_bytes table, uint32_t offset, dd_random *random)
{
    static const struct {
        const char *prefix;
        bool has_string;
    } kinds[] = {{"STATE_VARIABLE_", true},    {"TypeCtorInfo_", false},
                 {"TypeInfo_", false},         {"BaseTypeClassInfo_for_", true},
                 {"TypeClassInfo_for_", true}, {"PolyConst", false}};
    const uint32_t kind = dd_below(random, dd_chance(random, 80) ? 6 : 32);
    const uint32_t n = dd_below(random, dd_chance(random, 50) ? 3 : 1024);
    const uint32_t ref = 1 + 2 * kind + 64 * n + 65536 * offset;
    const bool is_sound = kind < 6 && (kinds[kind].has_string || offset == 0);
    REQUIRE(dd_is_string_ref(DD_5C, table, ref) == is_sound);
    if (is_sound) {
        char number[16] = "";
        if (!kinds[kind].has_string || (kind == 0 && n > 0)) {
            snprintf(number, sizeof number, kind == 0 ? "_%u" : "%u", kind == 0 ? n - 1 : n);
        }
        char text[DD_LONGEST_EXPANSION + 64];
        snprintf(text, sizeof text, "%s%.*s%s", kinds[kind].prefix, DD_LONGEST_EXPANSION,
                 table.data + offset, number);
        text[DD_LONGEST_EXPANSION] = '\0';
        REQUIRE(strcmp(dd_expand_string_ref(DD_5C, table, ref).text, text) == 0);
    }
}

static void check_offsets(dd_bytes table)
{
    size_t start = 0;
    dd_random random = {seed_from(table)};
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
            REQUIRE(strcmp(dd_expand_string_ref(DD_5B, table, offset).text, expanded.text) == 0);
            check_template(table, offset, &random);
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
