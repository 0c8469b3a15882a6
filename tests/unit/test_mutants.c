/* What becomes of a real procrep, and of a pair, over many seeds. */
#include <stdlib.h>

#include "pair/pair.h"
#include "support.h"

enum {
    MUTANTS = 1000,
    QUICK_MODULES =
        5 /* These are enough for `make test`. `make exhaustive` takes the whole file. */
};

static dd_procrep decoded(dd_task *task, dd_bytes file, bool *is_valid)
{
    dd_finding_log log = {.task = task};
    const dd_procrep procrep = dd_check_procrep(&log, file);
    *is_valid = dd_verdict(&log) == DD_OK;
    return procrep;
}

/* The type of the last goal that starts at or before the first changed byte, block sizes aside; or
 * 0. */
static uint8_t goal_touched(const dd_procrep *p, dd_bytes old, dd_bytes mutant)
{
    const size_t first = dd_common_start(old, mutant);
    for (const dd_body *body = p->bodies; body < p->bodies + p->used.bodies; body++) {
        const size_t top = p->goals[body->goals.first].offset;
        if (body->offset <= first && first < body->end && top < mutant.size) {
            const size_t at = top + dd_common_start(dd_after(old, top), dd_after(mutant, top));
            uint32_t goal = dd_run_end(body->goals) - 1;
            while (p->goals[goal].offset > at) {
                goal--;
            }
            return at < body->end ? p->goals[goal].tag : 0;
        }
    }
    return 0;
}

static dd_status survey(dd_task *task, buffer file)
{
    bool is_valid = false;
    if (stride(2) > 1) {
        file.size = decoded(task, bytes_of(file), &is_valid).modules[QUICK_MODULES].offset;
        file.data[file.size - 1] = 0;
    }
    const dd_procrep original = decoded(task, bytes_of(file), &is_valid);
    assert_true(is_valid);
    int64_t had[GOAL_LAST + 1] = {0};
    for (uint32_t i = 0; i < original.used.goals; i++) {
        had[original.goals[i].tag]++;
    }
    size_t valid = 0;
    size_t touched[GOAL_LAST + 1] = {0};
    const void *mark = dd_alloc(task, 0, 1);
    for (uint64_t seed = 0; seed < MUTANTS; seed++) {
        buffer mutant = {0};
        assert_int_equal(dd_mutate(bytes_of(file), seed, sink_into(&mutant), NULL, NULL), DD_OK);
        const dd_procrep p = decoded(task, bytes_of(mutant), &is_valid);
        valid += is_valid;
        touched[is_valid ? goal_touched(&original, bytes_of(file), bytes_of(mutant)) : 0]++;
        for (uint32_t i = 0; i < p.used.goals && is_valid; i++) {
            touched[p.goals[i].tag] +=
                had[p.goals[i].tag] == 0; /* A type that it lacks must be brought in. */
        }
        dd_free_since(task, mark);
        free(mutant.data);
    }
    print_message("%zu of %d mutants of %zu bytes are valid\n", valid, MUTANTS, file.size);
    assert_in_range(valid, MUTANTS / 3, 2 * MUTANTS / 3);
    for (size_t tag = 1; tag <= GOAL_LAST; tag++) {
        assert_in_range(touched[tag], 1, MUTANTS);
    }
    return DD_OK;
}

static dd_status survey_as_task(buffer file)
{
    DD_RETURN_AS_TASK(NULL, NULL, survey(task, file));
}

TEST(about_half_are_valid_and_every_type_of_goal_is_touched)
{
    const buffer file = read_file(real_path("healthy/parse.procrep"));
    assert_int_equal(survey_as_task(file), DD_OK);
    free(file.data);
}

static bool differs(buffer a, buffer b)
{
    return !dd_same_bytes(bytes_of(a), bytes_of(b));
}

TEST(a_pair_stays_of_one_build_and_often_changes_in_both_files)
{
    const buffer data = read_file("corpus/releases/0.2.0/pair.data");
    const buffer procrep = read_file("corpus/releases/0.2.0/pair.procrep");
    size_t matching = 0;
    size_t both = 0;
    for (uint64_t seed = 0; seed < MUTANTS; seed++) {
        buffer out[DD_PAIR_FILES] = {{0}};
        assert_int_equal(dd_mutate_pair((dd_bytes[]){bytes_of(data), bytes_of(procrep)}, seed,
                                        (dd_sink[]){sink_into(&out[0]), sink_into(&out[1])}, NULL),
                         DD_OK);
        dd_profile *profile = NULL;
        if (dd_load(bytes_of(out[0]), &profile, NULL, NULL) == DD_OK &&
            dd_validate_procrep(bytes_of(out[1]), NULL, NULL) == DD_OK) {
            assert_int_equal(
                dd_validate_pair(bytes_of(out[1]), profile, &(dd_pairing){0}, NULL, NULL), DD_OK);
            matching++;
            both += differs(out[0], data) && differs(out[1], procrep);
        }
        dd_profile_free(profile);
        free(out[0].data);
        free(out[1].data);
    }
    print_message("%zu pairs are valid, and in %zu of them both files changed\n", matching, both);
    assert_in_range(matching, MUTANTS / 2, 9 * MUTANTS / 10);
    assert_in_range(both, MUTANTS / 4, MUTANTS);
    free(data.data);
    free(procrep.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(about_half_are_valid_and_every_type_of_goal_is_touched),
        cmocka_unit_test(a_pair_stays_of_one_build_and_often_changes_in_both_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
