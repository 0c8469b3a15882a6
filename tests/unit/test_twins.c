/* The search for equal items, against a comparison of every pair. */
#include "base/random.h"
#include "data/twins.h"
#include "support.h"

enum {
    MOST_ITEMS = 300
};

static uint64_t whole_value(const void *values, uint32_t nth)
{
    return ((const uint32_t *)values)[nth];
}

static uint64_t colliding(const void *values, uint32_t nth)
{
    return whole_value(values, nth) % 2;
}

static int compare_values(const void *values, uint32_t a, uint32_t b)
{
    return (int)whole_value(values, a) - (int)whole_value(values, b);
}

static dd_status check_twins(dd_task *task, const dd_items *items)
{
    uint32_t earlier[MOST_ITEMS] = {0}; /* From 1. */
    const dd_twins *twins = dd_find_twins(task, items);
    for (const dd_twins *t = twins; t != NULL && t->second != 0; t++) {
        assert_int_equal(earlier[t->second], 0);
        assert_true(t == twins || compare_values(items->context, t[-1].first, t->first) <= 0);
        earlier[t->second] = t->first + 1;
    }
    for (uint32_t i = 0; i < items->count; i++) {
        uint32_t last = i;
        while (last > 0 && compare_values(items->context, last - 1, i) != 0) {
            last--;
        }
        assert_int_equal(earlier[i], last);
    }
    return DD_OK;
}

static dd_status check(const dd_items *items)
{
    DD_RETURN_AS_TASK(NULL, NULL, check_twins(task, items));
}

TEST(each_item_is_paired_with_the_last_equal_one_whatever_the_hash)
{
    dd_random random = {1};
    uint32_t values[MOST_ITEMS];
    for (uint32_t count = 0; count <= MOST_ITEMS; count++) {
        for (uint32_t i = 0; i < count; i++) {
            values[i] = dd_below(&random, count % 2 == 0 ? count : count * count);
        }
        assert_int_equal(check(&(dd_items){values, count, whole_value, compare_values}), DD_OK);
        assert_int_equal(check(&(dd_items){values, count, colliding, compare_values}), DD_OK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_is_paired_with_the_last_equal_one_whatever_the_hash)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
