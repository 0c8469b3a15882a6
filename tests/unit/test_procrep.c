#include <stdlib.h>

#include "support.h"

static const char *const samples[] = {"corpus/valid/dialect-5b.procrep",
                                      "corpus/valid/dialect-5c.procrep",
                                      "corpus/valid/dialect-6.procrep"};

TEST(every_proper_prefix_is_rejected_as_cut)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const buffer file = read_file(samples[i]);
        for (size_t size = 1; size < file.size; size++) {
            const buffer cut = copy_of(file.data, size);
            dd_findings findings;
            assert_int_equal(dd_validate_procrep(bytes_of(cut), &findings, NULL), DD_INVALID);
            assert_int_equal(findings.count, 1);
            assert_int_equal(findings.items[0].code, DD_TRUNCATED);
            dd_findings_free(&findings);
            free(cut.data);
        }
        free(file.data);
    }
}

TEST(a_flipped_bit_draws_few_findings_or_comes_back)
{
    const buffer file = read_file(samples[2]);
    for (size_t bit = 0; bit < 8 * file.size; bit += stride(7)) {
        file.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
        dd_findings findings;
        dd_match match;
        const dd_status status = dd_roundtrip_procrep(bytes_of(file), &match, &findings, NULL);
        assert_true(status == DD_INVALID || match.same);
        assert_in_range(findings.count, 0, 12);
        dd_findings_free(&findings);
        file.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_proper_prefix_is_rejected_as_cut),
        cmocka_unit_test(a_flipped_bit_draws_few_findings_or_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
