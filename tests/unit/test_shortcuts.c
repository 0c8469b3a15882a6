/* A broken shortcut changes no result, so its work is counted. The linker's --wrap puts a counter
 * before the decoder of single records, which the quick reading loop does without. */
#include <stdlib.h>

#include "data/decoder.h"
#include "support.h"

enum {
    CALLS = 20000
};

__typeof__(dd_decode_record) real_decode __asm__("__real_dd_decode_record");
__typeof__(dd_decode_record) counted_decode __asm__("__wrap_dd_decode_record");

static size_t decoded;

bool counted_decode(dd_decoder *decoder, size_t offset, dd_record *record)
{
    decoded++;
    return real_decode(decoder, offset, record);
}

static void assert_read_quickly(dd_bytes file, dd_status verdict, size_t statics)
{
    decoded = 0;
    assert_int_equal(dd_validate(file, NULL, NULL), verdict);
    assert_in_range(decoded, 1, 2 * statics + CALLS / 10); /* Other records are decoded twice. */
}

TEST(calls_and_contexts_take_the_quick_loop)
{
    const buffer file = generated(1, CALLS);
    dd_profile *profile = load(file);
    const uint64_t *sizes = dd_profile_header(profile)->sizes;
    const size_t statics = (size_t)(sizes[DD_PS] + sizes[DD_CSS]);
    assert_read_quickly(bytes_of(file), DD_OK, statics);
    assert_read_quickly((dd_bytes){file.data, file.size / 2}, DD_INVALID, statics);
    dd_profile_free(profile);
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(calls_and_contexts_take_the_quick_loop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
