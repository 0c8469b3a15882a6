/* Users pass a seed to each other in place of a file, so what a seed gives is pinned here. */
#include <stdlib.h>

#include "support.h"

static bool add_to_hash(void *context, dd_bytes bytes)
{
    uint64_t *hash = context;
    for (size_t i = 0; i < bytes.size; i++) {
        *hash = (*hash ^ bytes.data[i]) * UINT64_C(0x100000001b3); /* FNV-1a */
    }
    return true;
}

TEST(a_seed_gives_the_same_bytes_on_every_machine)
{
    static const struct {
        const char *path;
        uint64_t seeds, hash;
    } cases[] = {{"corpus/valid/sample.data", 2000, 0xf2d70b8fffa6eb86},
                 {"corpus/valid/twins.data", 500, 0x643182417fc73998},
                 {"corpus/valid/wide.data", 200, 0xc4cb99306e27649a},
                 {"corpus/valid/version-8.data", 200, 0xe8508d9d8ed2a6ec},
                 {"corpus/invalid/truncated.header.data", 200, 0x11c0f77eaa085d0b},
                 {"corpus/invalid/missing-bytes.data", 200, 0x9073636f0973b076}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const buffer file = read_file(cases[i].path);
        uint64_t hash = 0;
        for (uint64_t seed = 0; seed < cases[i].seeds; seed++) {
            assert_int_equal(
                dd_mutate(bytes_of(file), seed, (dd_sink){add_to_hash, &hash}, NULL, NULL), DD_OK);
        }
        assert_int_equal(hash, cases[i].hash);
        free(file.data);
    }
}

TEST(a_recipe_gives_the_same_bytes_on_every_machine)
{
    uint64_t hash = 0;
    for (uint32_t seed = 0; seed < 200; seed++) {
        const bool is_large = seed < 6;
        const dd_recipe recipe = {.program_seed = seed,
                                  .run_seed = seed,
                                  .procs = is_large ? 0 : DD_FEWEST_PROCS + seed % 50,
                                  .csds = is_large ? 3000 * seed : seed,
                                  .version = 8 + seed % 2,
                                  .coverage = (dd_coverage)(seed % 3)};
        assert_int_equal(dd_generate(&recipe, (dd_sink){add_to_hash, &hash}, NULL), DD_OK);
    }
    assert_int_equal(hash, 0xadcb7cae42b8a76c);
}

TEST(a_recipe_gives_the_same_pair_on_every_machine)
{
    uint64_t hash = 0;
    for (uint32_t seed = 0; seed < 90; seed++) {
        const dd_recipe recipe = {.program_seed = seed,
                                  .run_seed = seed,
                                  .procs = seed % 4 == 0 ? 0 : DD_FEWEST_PROCS + 5 * seed,
                                  .csds = seed * seed / 2,
                                  .version = 8 + seed % 2,
                                  .coverage = (dd_coverage)(seed % 3),
                                  .procrep = DD_PROCREP_5B + seed / 3 % 3};
        assert_int_equal(dd_generate(&recipe, (dd_sink){add_to_hash, &hash}, NULL), DD_OK);
        assert_int_equal(dd_generate_procrep(&recipe, (dd_sink){add_to_hash, &hash}, NULL), DD_OK);
    }
    assert_int_equal(hash, 0x6a4cacad870eb2d);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seed_gives_the_same_bytes_on_every_machine),
        cmocka_unit_test(a_recipe_gives_the_same_bytes_on_every_machine),
        cmocka_unit_test(a_recipe_gives_the_same_pair_on_every_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
