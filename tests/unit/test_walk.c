#include <stdlib.h>

#include "support.h"

enum {
    CALLS = 3000
};

typedef struct {
    uint8_t entered[CALLS + 2];
    uint32_t open[CALLS + 2];
    uint32_t depth;
    uint64_t calls;
    uint64_t own;
    uint32_t stop_at;
} tour;

static dd_next enter(void *context, const dd_context *entered)
{
    tour *t = context;
    assert_int_equal(t->entered[entered->id]++, 0);
    assert_int_equal(entered->depth, t->depth);
    assert_int_equal(entered->parent, t->open[t->depth]);
    assert_true(entered->id == entered->head || entered->parent == entered->head);
    t->open[++t->depth] = entered->id;
    t->own += entered->own.of[DD_COST_CALL_SEQS];
    return entered->id == t->stop_at ? DD_STOP : DD_GO_ON;
}

static void call(void *context, const dd_context *caller, const dd_context_call *made)
{
    tour *t = context;
    assert_int_equal(caller->id, t->open[t->depth]);
    assert_true(!made->enters || t->entered[made->callee] == 0);
    t->calls++;
}

static void leave(void *context, uint32_t id)
{
    tour *t = context;
    assert_int_equal(id, t->open[t->depth--]);
}

TEST(each_context_and_call_is_visited_once)
{
    const buffer file = generated(3, CALLS);
    dd_profile *profile = load(file);
    const dd_header *header = dd_profile_header(profile);
    tour t = {0};
    assert_int_equal(dd_walk(profile, &(dd_walker){enter, call, leave, &t}, NULL), DD_OK);
    for (uint32_t id = 1; id <= header->sizes[DD_PD]; id++) {
        assert_int_equal(t.entered[id], 1);
    }
    assert_int_equal(t.calls, CALLS);
    assert_int_equal(t.own, header->call_seqs);
    assert_int_equal(t.depth, 0);

    t = (tour){.stop_at = 2};
    assert_int_equal(dd_walk(profile, &(dd_walker){enter, NULL, leave, &t}, NULL), DD_STOPPED);
    assert_int_equal(t.open[t.depth], 2);
    dd_profile_free(profile);
    free(file.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_context_and_call_is_visited_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
