/* Two builds are paired one to one and never wrongly, and their rows hold each cost once. The
 * target makes up both builds from the input's hash, so it knows the true pairs without parsing a
 * name. */
#include <stdio.h>

#include "data/label.h"
#include "generators/made_up.h"
#include "reference/reference.h"

enum {
    MOST_PROCS = 30
};

/* A procedure has one index in both builds. */
typedef struct {
    dd_label labels[MOST_PROCS];
    char names[MOST_PROCS][80];
    bool paired[MOST_PROCS];
    buffer file;
    dd_profile *profile;
} build;

/* Every number in a name rises with the index, but by steps that differ between the builds. */
static void make_build(build *b, const uint32_t *forms, uint32_t count, dd_random *random)
{
    static const char *const around[][2] = {{"lambda_a_m_", ""},
                                            {"lambda2_a_m_", ""},
                                            {"IntroducedFrom__pred__f__", "__1"},
                                            {"f__ho", ""},
                                            {"UnusedArgs__pred__g__ho", "__[1]_0"},
                                            {"loop_inv__pred__f__", "__1_0"}};
    dd_label shuffled[MOST_PROCS] = {{0}};
    for (uint32_t i = 0, number = 0; i < count; i++) {
        const char *const *form = around[forms[i] % DD_COUNT_OF(around)];
        number += 1 + dd_streak(random, 30);
        snprintf(b->names[i], sizeof b->names[i], "%s%" PRIu32 "%s", form[0], number, form[1]);
        b->labels[i] = (dd_label){.module = dd_bytes_of("a"),
                                  .def_module = dd_bytes_of("a"),
                                  .name = dd_bytes_of(b->names[i]),
                                  .arity = forms[i] % 5};
        const uint32_t other = dd_below(random, i + 1);
        shuffled[i] = shuffled[other];
        shuffled[other] = b->labels[i];
    }
    b->file = made_up_program(shuffled, count);
    REQUIRE(dd_load(bytes_of(b->file), &b->profile, NULL, NULL) == DD_OK);
}

static size_t claim(build *b, const dd_label *label)
{
    size_t i = 0;
    while (i < MOST_PROCS && dd_compare_labels(&b->labels[i], label) != 0) {
        i++;
    }
    REQUIRE(i < MOST_PROCS && !b->paired[i]);
    b->paired[i] = true;
    return i;
}

static void check_pair(void *context, const dd_label *before, const dd_label *after)
{
    build *builds = context;
    REQUIRE(dd_is_root_label(before) ? dd_is_root_label(after)
                                     : claim(&builds[0], before) == claim(&builds[1], after));
}

static void check_itself(void *context, const dd_label *before, const dd_label *after)
{
    (void)context;
    REQUIRE(before == after && !dd_is_placeholder(before));
}

static void check_rows(const dd_profile *before, const dd_profile *after, const dd_options *options)
{
    dd_build_rows rows;
    REQUIRE(dd_compare_builds(before, after, &rows, options) == DD_OK);
    for (size_t side = 0; side < 2; side++) {
        const uint64_t whole = rows.whole[side].of[DD_COST_CALL_SEQS];
        uint64_t own = 0;
        for (size_t i = 0; i < rows.count; i++) {
            const dd_build_row *row = &rows.items[i];
            const dd_tally *t = row->of[side];
            REQUIRE((t != NULL) == (row->procs[side] > 0) && row->is_sum == (row->source != NULL));
            REQUIRE(row->is_sum ? before != after && t != NULL : row->procs[side] <= 1);
            REQUIRE(t == NULL || t->total.of[DD_COST_CALL_SEQS] <= whole);
            own += t != NULL ? t->own.of[DD_COST_CALL_SEQS] : 0;
        }
        REQUIRE(own == whole);
    }
    dd_build_rows_free(&rows);
}

/* Whatever its names, each procedure of a profile is paired with itself. */
static void check_input(dd_bytes input, const dd_profile *other, const dd_options *options)
{
    dd_profile *profile = NULL;
    if (reference_check(input.data, input.size).valid) {
        REQUIRE(dd_load(input, &profile, NULL, NULL) == DD_OK);
        REQUIRE(dd_match_builds(profile, profile, check_itself, NULL, options) == DD_OK);
        check_rows(profile, profile, options);
        check_rows(profile, other, options);
    }
    dd_profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dd_random random = {seed_from((dd_bytes){data, size})};
    uint32_t forms[MOST_PROCS] = {0};
    const uint32_t count = dd_below(&random, MOST_PROCS + 1);
    for (uint32_t i = 0; i < count; i++) {
        forms[i] = dd_below(&random, 12);
    }
    build builds[2] = {{.profile = NULL}, {.profile = NULL}};
    make_build(&builds[0], forms, count, &random);
    make_build(&builds[1], forms, count, &random);
    const buffer run = made_up_run(&random);
    dd_profile *other = NULL;
    REQUIRE(dd_load(bytes_of(run), &other, NULL, NULL) == DD_OK);
    meter m;
    start_meter(&m, 4 * (size + run.size));
    REQUIRE(dd_match_builds(builds[0].profile, builds[1].profile, check_pair, builds, &m.options) ==
            DD_OK);
    check_input((dd_bytes){data, size}, other, &m.options);
    stop_meter(&m);
    for (size_t i = 0; i < 2; i++) {
        dd_profile_free(builds[i].profile);
        free(builds[i].file.data);
    }
    dd_profile_free(other);
    free(run.data);
    return 0;
}
