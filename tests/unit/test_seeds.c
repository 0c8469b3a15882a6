/* One version gives the same bytes for a seed on every machine, so users can pass a seed in place
 * of a file. A change to the mutator may change the hash; a compiler may not. */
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
    const buffer file = read_file("corpus/valid/sample.data");
    uint64_t hash = 0;
    const dd_sink sink = {add_to_hash, &hash};
    for (uint32_t seed = 0; seed < 2000; seed++) {
        assert_int_equal(dd_mutate(bytes_of(file), seed, sink, NULL, NULL), DD_OK);
    }
    free(file.data);
    assert_int_equal(hash, 0x8699a4234ff7b4e6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seed_gives_the_same_bytes_on_every_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
