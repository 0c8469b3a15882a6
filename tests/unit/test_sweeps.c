/* Cuts and flipped bits at every place in a file. */
#include <stdlib.h>

#include "support.h"

enum {
    HANDFUL = 6
};

static dd_code first_code_of_prefix(buffer file, size_t size)
{
    const buffer prefix = copy_of(file.data, size);
    dd_findings findings;
    assert_int_equal(dd_validate(bytes_of(prefix), &findings, NULL), DD_INVALID);
    const dd_code code = findings.items[0].code;
    if (dd_count_findings(&findings, DD_ERROR) > 1) {
        fail_msg("the cut at %zu also draws: %s", size, findings.items[1].message);
    }
    dd_findings_free(&findings);
    free(prefix.data);
    return code;
}

TEST(every_proper_prefix_is_named_as_cut)
{
    const char *const paths[] = {"corpus/valid/sample.data", "corpus/valid/version-8.data",
                                 "corpus/valid/no-coverage.data",
                                 "corpus/valid/static-coverage.data"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const buffer file = read_file(paths[i]);
        for (size_t size = 1; size < file.size; size++) {
            assert_int_equal(first_code_of_prefix(file, size), DD_TRUNCATED);
        }
        free(file.data);
    }
}

TEST(every_proper_prefix_in_another_order_is_rejected)
{
    const buffer file = read_file("corpus/valid/backwards.data");
    for (size_t size = 0; size < file.size; size++) {
        assert_int_equal(dd_validate((dd_bytes){file.data, size}, NULL, NULL), DD_INVALID);
    }
    free(file.data);
}

typedef struct {
    buffer file;
    size_t cuts;
} cut_sweep;

static bool skip_header(void *context, const dd_header *header, dd_padding padding)
{
    (void)context, (void)header, (void)padding;
    return true;
}

static bool cut_before(void *context, const dd_record *record, dd_padding padding)
{
    (void)padding;
    cut_sweep *sweep = context;
    if (sweep->cuts++ % stride(499) == 0 || record->place.offset + 100 > sweep->file.size) {
        first_code_of_prefix(sweep->file, record->place.offset);
    }
    return true;
}

TEST(every_cut_between_the_records_of_a_real_profile_is_rejected)
{
    cut_sweep sweep = {read_shared("healthy/mandelbrot.data"), 0};
    const dd_visitor visitor = {skip_header, cut_before, &sweep};
    assert_int_equal(dd_decode(bytes_of(sweep.file), &visitor, NULL), DD_OK);
    assert_int_equal(sweep.cuts, 30972);
    free(sweep.file.data);
}

static void flip(buffer file, size_t bit)
{
    file.data[bit / 8] ^= (uint8_t)(1U << bit % 8);
}

static bool pair_passes_strictly(buffer data, buffer procrep)
{
    dd_profile *profile = NULL;
    dd_findings findings;
    const bool passes = dd_load_pair(bytes_of(data), bytes_of(procrep), &profile, &(dd_flow){0},
                                     &findings, NULL) == DD_OK &&
                        dd_count_findings(&findings, DD_WARNING) == 0;
    dd_findings_free(&findings);
    dd_profile_free(profile);
    return passes;
}

TEST(most_flipped_bits_in_real_measurements_fail_strictly)
{
    const buffer file = read_shared("healthy/mandelbrot.data");
    const buffer procrep = read_shared("healthy/mandelbrot.procrep");
    size_t tried = 0;
    size_t caught = 0;
    size_t caught_as_pair = 0;
    for (size_t bit = (size_t)98 * 8; bit < (size_t)4802 * 8; bit += stride(131)) {
        flip(file, bit);
        const bool fails =
            dd_validate(bytes_of(file), NULL, NULL) != DD_OK || !passes_strictly(bytes_of(file));
        caught += fails;
        caught_as_pair += fails || !pair_passes_strictly(file, procrep);
        tried++;
        flip(file, bit);
    }
    print_message("%zu of %zu flips are caught, and %zu with the procrep\n", caught, tried,
                  caught_as_pair);
    assert_true(caught * 100 >= tried * 80 && caught_as_pair * 100 >= tried * 95);
    free(file.data);
    free(procrep.data);
}

TEST(one_flipped_bit_draws_a_handful_of_errors_at_most)
{
    const buffer file = read_file("corpus/valid/wide.data");
    for (size_t bit = 0; bit < file.size * 8; bit += stride(29)) {
        flip(file, bit);
        dd_findings findings;
        dd_validate(bytes_of(file), &findings, NULL);
        size_t errors = 0;
        while (errors < findings.count && findings.items[errors].severity == DD_ERROR) {
            errors++;
        }
        if (errors > HANDFUL) {
            fail_msg("bit %zu draws %zu errors", bit, errors);
        }
        dd_findings_free(&findings);
        flip(file, bit);
    }
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_proper_prefix_is_named_as_cut),
        cmocka_unit_test(every_proper_prefix_in_another_order_is_rejected),
        cmocka_unit_test(every_cut_between_the_records_of_a_real_profile_is_rejected),
        cmocka_unit_test(most_flipped_bits_in_real_measurements_fail_strictly),
        cmocka_unit_test(one_flipped_bit_draws_a_handful_of_errors_at_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
