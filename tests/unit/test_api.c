/* What lets a built program go on working with a later library, and cancelling a call. */
#include <stdlib.h>
#include <string.h>

#include "support.h"

TEST(the_library_gives_its_version)
{
    assert_string_equal(dd_version(), DD_VERSION);
}

TEST(a_number_out_of_range_has_no_name)
{
    const int beyond[] = {-1, DD_COUNTER_COUNT, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(beyond); i++) {
        assert_string_equal(dd_counter_name((dd_counter)beyond[i]), "unknown");
        assert_string_equal(dd_call_kind_name((dd_call_kind)beyond[i]), "unknown");
        assert_string_equal(dd_metric_name((dd_metric)beyond[i]), "unknown");
        assert_string_equal(dd_kind_name((dd_kind)beyond[i]), "unknown");
        assert_string_equal(dd_severity_name((dd_severity)beyond[i]), "unknown");
        assert_int_equal(dd_counter_bit((dd_counter)beyond[i]), 0);
    }
    assert_string_equal(dd_status_text((dd_status)-1), "unknown status");
    assert_null(dd_describe((dd_code)-1));
}

TEST(the_numbers_for_future_codes_can_be_described)
{
    for (dd_code code = 0; code < DD_CODE_COUNT; code++) {
        const bool unassigned = strcmp(dd_describe(code)->name, "unassigned") == 0;
        assert_int_equal(unassigned, code >= dd_known_code_count());
    }
    assert_int_equal(dd_code_named("unassigned"), DD_CODE_COUNT);
}

TEST(the_columns_of_a_code_agree_with_its_texts)
{
    for (dd_code code = 0; code < dd_known_code_count(); code++) {
        const dd_code_info *info = dd_describe(code);
        assert_int_equal(info->remedy_runs_tool, strstr(info->remedy, "deepdata ") != NULL);
        assert_true(!info->is_cause || (info->severity == DD_ERROR && !info->allowable));
    }
    assert_true(dd_describe(DD_TRUNCATED)->is_cause);
    assert_false(dd_describe(DD_UNDEFINED_ID)->is_cause);
}

typedef struct {
    size_t calls_left;
    bool cancel;
    bool ended;
} countdown;

static void count_down(void *context, const char *stage, uint64_t done, uint64_t total)
{
    countdown *c = context;
    (void)done;
    (void)total;
    c->ended = stage == NULL;
    if (stage != NULL) {
        assert_false(c->cancel);
        c->cancel = c->calls_left-- == 0;
    }
}

static dd_status roundtrip(dd_bytes input, const dd_options *options)
{
    return dd_roundtrip(input, &(dd_match){0}, NULL, options);
}

static dd_status repair_cut(dd_bytes input, const dd_options *options)
{
    buffer out = {0};
    dd_repair_report report;
    input.size -= input.size / 10;
    const dd_status status = dd_repair(input, NULL, sink_into(&out), &report, NULL, options);
    dd_repair_report_free(&report);
    free(out.data);
    return status;
}

/* Cancels at the first report of progress, then at the second, until the operation gets through. */
static void cancel_at_each_report(dd_status (*run)(dd_bytes, const dd_options *), buffer file)
{
    for (size_t nth = 0;; nth++) {
        countdown c = {.calls_left = nth};
        const dd_options options = {.progress = {count_down, &c}, .cancel = &c.cancel};
        const dd_status status = run(bytes_of(file), &options);
        assert_int_equal(status, c.cancel ? DD_CANCELLED : DD_OK);
        assert_true(c.ended);
        if (!c.cancel) {
            return;
        }
    }
}

TEST(the_progress_callback_can_cancel)
{
    const buffer file = generated(1, 40000);
    cancel_at_each_report(roundtrip, file);
    cancel_at_each_report(repair_cut, file);
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_gives_its_version),
        cmocka_unit_test(a_number_out_of_range_has_no_name),
        cmocka_unit_test(the_numbers_for_future_codes_can_be_described),
        cmocka_unit_test(the_columns_of_a_code_agree_with_its_texts),
        cmocka_unit_test(the_progress_callback_can_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
