/* The public decoder, encoder and writer. */
#include <glob.h>
#include <stdlib.h>

#include "support.h"

typedef struct {
    dd_header header;
    buffer out;
} copier;

static bool copy_header(void *context, const dd_header *header, dd_padding padding)
{
    copier *c = context;
    c->header = *header;
    return dd_encode_header(header, padding, sink_into(&c->out), NULL) == DD_OK;
}

static bool copy_record(void *context, const dd_record *record, dd_padding padding)
{
    copier *c = context;
    assert_int_equal(record->place.offset, c->out.size);
    return dd_encode_record(&c->header, record, padding, sink_into(&c->out), NULL) == DD_OK;
}

TEST(whatever_decodes_encodes_to_the_same_bytes)
{
    glob_t found;
    assert_int_equal(glob("corpus/*valid/*.data", 0, NULL, &found), 0);
    size_t whole = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const buffer file = read_file(found.gl_pathv[i]);
        copier c = {0};
        const dd_status status =
            dd_decode(bytes_of(file), &(dd_visitor){copy_header, copy_record, &c}, NULL);
        assert_int_equal(status, c.out.size == file.size && file.size > 0 ? DD_OK : DD_INVALID);
        assert_memory_equal(c.out.data, file.data, c.out.size);
        whole += status == DD_OK;
        free(c.out.data);
        free(file.data);
    }
    assert_true(whole > 50);
    globfree(&found);
}

TEST(numbers_are_written_high_group_first)
{
    const dd_record record = {.kind = DD_CSD, .id = 202594363, .csd = {.callee = DD_MAX_NUMBER}};
    const uint8_t expected[] = {2,    0xe0, 0xcd, 0xb0, 0x3b, 0xff, 0xff, 0xff, 0xff,
                                0xff, 0xff, 0xff, 0xff, 0x7f, 0x80, 0x80, 0};
    buffer out = {0};
    assert_int_equal(dd_encode_record(&(dd_header){.version = 9}, &record,
                                      (dd_padding){(uint64_t[]){2, 2}, 2}, sink_into(&out), NULL),
                     DD_OK);
    assert_int_equal(out.size, sizeof expected);
    assert_memory_equal(out.data, expected, sizeof expected);
    free(out.data);
}

TEST(the_encoder_refuses_what_would_not_decode_again)
{
    const dd_header header = {.version = 9};
    const uint8_t normal[] = {DD_NORMAL};
    const dd_entry two[] = {{1, 0}, {2, 0}};
    const dd_record records[] = {
        {.kind = DD_CSD, .id = DD_MAX_NUMBER + 1},
        {.kind = DD_CSS, .css = {.kind = 5}},
        {.kind = DD_KIND_COUNT},
        {.kind = DD_PD, .pd = {.slots = normal, .slot_count = 1, .entries = two, .entry_count = 2}},
        {.kind = DD_PD, .pd = {.entries = two, .entry_count = 1}},
    };
    buffer out = {0};
    const dd_sink sink = sink_into(&out);
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        assert_int_equal(dd_encode_record(&header, &records[i], (dd_padding){0}, sink, NULL),
                         DD_BAD_ARGUMENT);
    }
    assert_int_equal(dd_encode_header(&(dd_header){.version = 7}, (dd_padding){0}, sink, NULL),
                     DD_BAD_ARGUMENT);
    assert_int_equal(dd_encode_header(&header, (dd_padding){(uint64_t[]){6}, 1}, sink, NULL),
                     DD_BAD_ARGUMENT);
    assert_int_equal(out.size, 0);
}

TEST(the_writer_keeps_order_and_numbering)
{
    const char *const paths[] = {"corpus/valid/backwards.data", "corpus/valid/awkward.data",
                                 "corpus/valid/static-coverage.data",
                                 "corpus/valid/version-8.data"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const buffer file = read_file(paths[i]);
        dd_profile *profile = load(file);
        buffer out = {0};
        assert_int_equal(dd_profile_header(profile)->sizes[DD_CSD], 12);
        assert_int_equal(dd_write(profile, sink_into(&out), NULL), DD_OK);
        assert_same_bytes(out, file);
        dd_profile_free(profile);
        free(out.data);
        free(file.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whatever_decodes_encodes_to_the_same_bytes),
        cmocka_unit_test(numbers_are_written_high_group_first),
        cmocka_unit_test(the_encoder_refuses_what_would_not_decode_again),
        cmocka_unit_test(the_writer_keeps_order_and_numbering),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
