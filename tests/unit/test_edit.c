/* The generator, the canonical form and conversion, through the library. */
#include <stdlib.h>

#include "support.h"

static buffer canonical_form(buffer file)
{
    buffer out = {0};
    assert_int_equal(dd_canonicalize(bytes_of(file), sink_into(&out), NULL, NULL), DD_OK);
    return out;
}

static void assert_same_meaning(buffer a, buffer b, bool expected)
{
    dd_profile *x = load(a);
    dd_profile *y = load(b);
    buffer account = {0};
    bool same = !expected;
    assert_int_equal(dd_diff(x, y, &same, sink_into(&account), NULL), DD_OK);
    assert_int_equal(same, expected);
    assert_int_equal(account.size == 0, expected);
    free(account.data);
    dd_profile_free(x);
    dd_profile_free(y);
}

TEST(generated_profiles_are_healthy_and_have_a_canonical_form)
{
    buffer previous = generated(0, 0);
    for (uint32_t seed = 1; seed <= 120; seed++) {
        const dd_recipe recipe = {.program_seed = seed / 2,
                                  .run_seed = seed,
                                  .procs = seed % 5 == 0 ? DD_FEWEST_PROCS : 0,
                                  .csds = seed * seed / 8,
                                  .version = DD_OLDEST_FORMAT +
                                             seed % (DD_NEWEST_FORMAT - DD_OLDEST_FORMAT + 1),
                                  .coverage = seed % 3};
        buffer file = {0};
        assert_int_equal(dd_generate(&recipe, sink_into(&file), NULL), DD_OK);
        assert_int_equal(passes_strictly(bytes_of(file)), recipe.coverage != DD_COVERAGE_BY_PS);
        const buffer canonical = canonical_form(file);
        dd_match match;
        assert_int_equal(dd_check_canonical(bytes_of(canonical), &match, NULL, NULL), DD_OK);
        assert_true(match.same);
        assert_same_meaning(file, canonical, true);
        assert_same_meaning(file, previous, false);
        free(canonical.data);
        free(previous.data);
        previous = file;
    }
    free(previous.data);
}

TEST(impossible_requests_are_refused)
{
    buffer out = {0};
    uint64_t lost = 0;
    const dd_recipe recipes[] = {{.version = 7},
                                 {.version = 9, .procs = 3},
                                 {.version = 9, .coverage = 3},
                                 {.version = 9, .csds = UINT32_MAX},
                                 {.version = 9, .procs = UINT32_MAX}};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        assert_int_equal(dd_generate(&recipes[i], sink_into(&out), NULL), DD_BAD_ARGUMENT);
    }
    assert_int_equal(dd_convert(text_bytes(""), 10, sink_into(&out), &lost, NULL, NULL),
                     DD_BAD_ARGUMENT);
    assert_int_equal(out.size, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_profiles_are_healthy_and_have_a_canonical_form),
        cmocka_unit_test(impossible_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
