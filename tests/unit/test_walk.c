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

typedef struct {
    dd_context contexts[12]; /* Their pointers are stale. */
    dd_ports of_calls[12];   /* By callee. */
    uint64_t counts[12][3];
} notes;

static dd_next note_context(void *context, const dd_context *entered)
{
    notes *n = context;
    n->contexts[entered->id] = *entered;
    for (size_t i = 0; i < entered->point_count; i++) {
        const char path[] = {'s', (char)('1' + i), '-', '3', ';'};
        assert_int_equal(entered->points[i].goal_path.size, sizeof path);
        assert_memory_equal(entered->points[i].goal_path.data, path, sizeof path);
        assert_int_equal(entered->points[i].type, i % 2);
        n->counts[entered->id][i] = entered->points[i].count;
    }
    return DD_GO_ON;
}

static void note_call(void *context, const dd_context *caller, const dd_context_call *made)
{
    (void)caller;
    ((notes *)context)->of_calls[made->callee] = made->ports;
}

/* The contexts of the sample, as tests/samples.py lists them. */
enum {
    EVEN = 4,
    ODD = 5,
    MAP = 7,
    SECOND_LAMBDA = 9
};

static notes notes_on(const char *path)
{
    const buffer file = read_file(path);
    dd_profile *profile = load(file);
    notes n = {0};
    assert_int_equal(dd_walk(profile, &(dd_walker){note_context, note_call, NULL, &n}, NULL),
                     DD_OK);
    dd_profile_free(profile);
    free(file.data);
    return n;
}

TEST(a_head_has_its_own_total_and_its_cliques)
{
    const notes n = notes_on("corpus/valid/sample.data");
    assert_int_equal(n.contexts[EVEN].total.of[DD_COST_CALL_SEQS], 320);
    assert_int_equal(n.contexts[EVEN].clique_total.of[DD_COST_CALL_SEQS], 640);
    assert_int_equal(n.contexts[ODD].clique_total.of[DD_COST_CALL_SEQS], 320);
    assert_int_equal(n.contexts[MAP].total.of[DD_COST_CALL_SEQS], 80015);
}

TEST(contexts_and_calls_have_port_counts)
{
    const notes n = notes_on("corpus/valid/sample.data");
    const dd_ports right = {.exits = 7, .fails = 2, .redos = 3, .excps = 1};
    assert_memory_equal(&n.contexts[SECOND_LAMBDA].ports, &right, sizeof right);
    assert_memory_equal(&n.of_calls[SECOND_LAMBDA], &right, sizeof right);
    assert_int_equal(n.contexts[EVEN].ports.exits, 1 + 319);
    assert_int_equal(n.of_calls[EVEN].exits, 319);
}

TEST(coverage_counts_follow_the_mode)
{
    const uint64_t dynamic[] = {0, 1, 2};
    const uint64_t whole_procedure[] = {0, 3, 6};
    notes n = notes_on("corpus/valid/sample.data");
    assert_memory_equal(n.counts[MAP], dynamic, sizeof dynamic);
    n = notes_on("corpus/valid/static-coverage.data");
    assert_memory_equal(n.counts[MAP], whole_procedure, sizeof whole_procedure);
    n = notes_on("corpus/valid/no-coverage.data");
    assert_int_equal(n.contexts[MAP].point_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_context_and_call_is_visited_once),
        cmocka_unit_test(a_head_has_its_own_total_and_its_cliques),
        cmocka_unit_test(contexts_and_calls_have_port_counts),
        cmocka_unit_test(coverage_counts_follow_the_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
