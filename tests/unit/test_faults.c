/* Each operation fails cleanly at its Nth allocation and its Nth write, for every N. */
#include <stdlib.h>

#include "support.h"

typedef struct {
    size_t allocations_left;
    size_t writes_left;
    size_t held;
    bool refused;
    buffer out;
} world;

static void *failing_resize(void *context, void *block, size_t old_size, size_t new_size)
{
    world *w = context;
    if (new_size > 0 && w->allocations_left-- == 0) {
        w->refused = true;
        return NULL;
    }
    w->held += new_size - old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, new_size);
}

static bool failing_write(void *context, dd_bytes bytes)
{
    world *w = context;
    assert_false(w->refused);
    w->refused = w->writes_left-- == 0;
    return !w->refused && sink_into(&w->out).write(&w->out, bytes);
}

typedef struct {
    dd_bytes input;
    dd_sink sink;
    dd_findings *findings;
    const dd_options *options;
    dd_header header;
    dd_status inner; /* Of a call from within a callback. */
} call;

static dd_status validate(call *c)
{
    return dd_validate(c->input, c->findings, c->options);
}

static dd_status roundtrip(call *c)
{
    return dd_roundtrip(c->input, &(dd_match){0}, c->findings, c->options);
}

static dd_status canonicalize(call *c)
{
    return dd_canonicalize(c->input, c->sink, c->findings, c->options);
}

static dd_status convert(call *c)
{
    return dd_convert(c->input, 8, c->sink, &(uint64_t){0}, c->findings, c->options);
}

static dd_status generate(call *c)
{
    const dd_recipe recipe = {.csds = (uint32_t)c->input.size / 30,
                              .procs = DD_FEWEST_PROCS,
                              .version = 9,
                              .coverage = DD_COVERAGE_BY_PD};
    return dd_generate(&recipe, c->sink, c->options);
}

static dd_status mutate(call *c)
{
    dd_status status = DD_OK;
    for (uint64_t seed = 0; seed < 6 && status == DD_OK; seed++) {
        status = dd_mutate(c->input, seed, c->sink, c->findings, c->options);
    }
    return status;
}

static dd_status with_profile(call *c, dd_status (*action)(call *, const dd_profile *))
{
    dd_profile *profile = NULL;
    dd_status status = dd_load(c->input, &profile, c->findings, c->options);
    assert_int_equal(profile != NULL, status == DD_OK);
    status = status == DD_OK ? action(c, profile) : status;
    dd_profile_free(profile);
    return status;
}

static dd_status write_loaded(call *c, const dd_profile *profile)
{
    return dd_write(profile, c->sink, c->options);
}

static dd_status rewrite(call *c)
{
    return with_profile(c, write_loaded);
}

static dd_status diff_loaded(call *c, const dd_profile *profile)
{
    const buffer file = read_file("corpus/valid/tiny.data");
    dd_profile *other = load(file);
    const dd_status status = dd_diff(profile, other, &(bool){false}, c->sink, c->options);
    dd_profile_free(other);
    free(file.data);
    return status;
}

static dd_status diff(call *c)
{
    return with_profile(c, diff_loaded);
}

static dd_status repair_with(call *c, const dd_profile *donor)
{
    dd_repair_report report;
    const dd_status status = dd_repair(c->input, donor, c->sink, &report, c->findings, c->options);
    dd_repair_report_free(&report);
    return status;
}

static dd_status repair(call *c)
{
    return repair_with(c, NULL);
}

static dd_status repair_with_donor(call *c)
{
    const buffer file = read_file("corpus/valid/sample.data");
    dd_profile *donor = load(file);
    const dd_status status = repair_with(c, donor);
    dd_profile_free(donor);
    free(file.data);
    return status;
}

static dd_status repair_with_copy(call *c)
{
    const dd_bytes copy = {c->input.data, c->input.size / 2};
    dd_repair_report report;
    const dd_status status =
        dd_repair_with(c->input, &(dd_witnesses){.copies = &copy, .copy_count = 1}, c->sink,
                       &report, c->findings, c->options);
    dd_repair_report_free(&report);
    return status;
}

static dd_status census(call *c)
{
    dd_census result;
    const dd_status status = dd_take_census(c->input, &result, c->findings, c->options);
    dd_census_free(&result);
    return status;
}

static dd_status tally_loaded(call *c, const dd_profile *profile)
{
    dd_tallies result;
    dd_status status = dd_tally_up(profile, false, &result, c->options);
    dd_tallies_free(&result);
    dd_build_rows rows = {0};
    status = status == DD_OK ? dd_compare_builds(profile, profile, &rows, c->options) : status;
    dd_build_rows_free(&rows);
    return status;
}

static dd_status tally(call *c)
{
    return with_profile(c, tally_loaded);
}

static dd_status show_loaded(call *c, const dd_profile *profile)
{
    dd_candidates found;
    dd_procedure procedure = {0};
    dd_status status = dd_find_procedures(profile, "main", &found, c->options);
    if (status == DD_OK && found.naming == DD_NAMES_ONE) {
        status = dd_examine_procedure(profile, found.items[0].proc, DD_COST_WORDS, &procedure,
                                      c->options);
    }
    dd_procedure_free(&procedure);
    dd_candidates_free(&found);
    return status;
}

static dd_status show(call *c)
{
    return with_profile(c, show_loaded);
}

static dd_status graph(call *c)
{
    const dd_graph_query query = {.metric = DD_COST_CALL_SEQS, .depth = UINT32_MAX, .limit = 4};
    return dd_draw_graph(c->input, &query, c->sink, c->findings, c->options);
}

static dd_status export_loaded(call *c, const dd_profile *profile)
{
    uint32_t frames[DD_METRIC_COUNT];
    dd_status status = dd_deepest_stacks(profile, frames, c->options);
    if (status == DD_OK) {
        status = dd_export_folded(profile, DD_COST_CALL_SEQS, 5, c->sink, c->options);
    }
    if (status == DD_OK) {
        status = dd_export_pprof(profile, DD_COST_QUANTA, 5, c->sink, c->options);
    }
    return status == DD_OK ? dd_export_callgrind(profile, DD_COST_WORDS, c->sink, c->options)
                           : status;
}

static dd_status export_all(call *c)
{
    return with_profile(c, export_loaded);
}

static bool copy_header(void *context, const dd_header *header, dd_padding padding)
{
    call *c = context;
    c->header = *header;
    c->inner = dd_encode_header(header, padding, c->sink, c->options);
    return c->inner == DD_OK;
}

static bool copy_record(void *context, const dd_record *record, dd_padding padding)
{
    call *c = context;
    c->inner = dd_encode_record(&c->header, record, padding, c->sink, c->options);
    return c->inner == DD_OK;
}

static dd_status copy_records(call *c)
{
    const dd_status status =
        dd_decode(c->input, &(dd_visitor){copy_header, copy_record, c}, c->options);
    return status == DD_STOPPED ? c->inner : status;
}

static bool give_twice(void *context, const dd_profile **run)
{
    const dd_profile ***next = context;
    *run = *(*next)++;
    return true;
}

static dd_status merge_loaded(call *c, const dd_profile *profile)
{
    const dd_profile *runs[] = {profile, profile, NULL};
    const dd_profile **next = runs;
    return dd_merge((dd_runs){give_twice, &next}, c->sink, &(dd_merge_report){0}, c->options);
}

static dd_status merge(call *c)
{
    return with_profile(c, merge_loaded);
}

typedef dd_status operation(call *);

static operation *const operations[] = {validate,
                                        roundtrip,
                                        canonicalize,
                                        convert,
                                        generate,
                                        rewrite,
                                        diff,
                                        repair,
                                        repair_with_donor,
                                        repair_with_copy,
                                        copy_records,
                                        census,
                                        tally,
                                        graph,
                                        show,
                                        export_all,
                                        merge,
                                        mutate};

static dd_status attempt(operation *run, buffer file, world *w)
{
    dd_findings findings = {0};
    const dd_options options = {.allocator = {failing_resize, w}};
    const dd_status status = run(&(call){.input = bytes_of(file),
                                         .sink = {failing_write, w},
                                         .findings = &findings,
                                         .options = &options});
    dd_findings_free(&findings);
    assert_int_equal(w->held, 0);
    return status;
}

/* Returns how many failures it took for the operation to get through. */
static size_t fail_each(operation *run, buffer file, bool writes)
{
    world healthy = {.allocations_left = SIZE_MAX, .writes_left = SIZE_MAX};
    const dd_status expected = attempt(run, file, &healthy);
    size_t n = 0;
    for (bool refused = true; refused; n += refused) {
        world w = {.allocations_left = writes ? SIZE_MAX : n, .writes_left = writes ? n : SIZE_MAX};
        const dd_status status = attempt(run, file, &w);
        refused = w.refused;
        assert_int_equal(status, !refused ? expected : writes ? DD_STOPPED : DD_NO_MEMORY);
        assert_true(refused ? w.out.size <= healthy.out.size : w.out.size == healthy.out.size);
        assert_memory_equal(w.out.data, healthy.out.data, w.out.size);
        free(w.out.data);
    }
    free(healthy.out.data);
    return n;
}

TEST(every_allocation_can_fail)
{
    const char *const paths[] = {
        "corpus/valid/awkward.data",
        "corpus/valid/twins.data",
        "corpus/valid/ring.data",
        "corpus/valid/padded-number.data",
        "corpus/invalid/missing-bytes.data",
        "corpus/invalid/writer-interrupted.data",
        "corpus/invalid/calls-mismatch.ports.data",
        "corpus/invalid/joined-files.data",
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const buffer file = read_file(paths[i]);
        for (size_t op = 0; op < COUNT_OF(operations); op++) {
            assert_true(fail_each(operations[op], file, false) > 0);
        }
        free(file.data);
    }
}

static dd_status list_procrep(call *c)
{
    return dd_list_procrep(c->input, NULL, c->sink, c->findings, c->options);
}

static dd_status roundtrip_procrep(call *c)
{
    return dd_roundtrip_procrep(c->input, &(dd_match){0}, c->findings, c->options);
}

static dd_status pair(call *c)
{
    const buffer file = read_file("corpus/valid/sample.data");
    dd_profile *profile = load(file);
    const dd_status status =
        dd_validate_pair(c->input, profile, &(dd_pairing){0}, c->findings, c->options);
    dd_profile_free(profile);
    free(file.data);
    return status;
}

static dd_status load_pair(call *c)
{
    const buffer bodies = read_file("corpus/pairs/flow-mismatch.procrep");
    dd_profile *profile = NULL;
    const dd_status status =
        dd_load_pair(c->input, bytes_of(bodies), &profile, &(dd_flow){0}, c->findings, c->options);
    dd_profile_free(profile);
    free(bodies.data);
    return status;
}

static dd_status generate_pair(call *c)
{
    const dd_recipe recipe = {.csds = 20, .version = 9, .procrep = DD_PROCREP_6};
    const dd_status status = dd_generate(&recipe, c->sink, c->options);
    return status == DD_OK ? dd_generate_procrep(&recipe, c->sink, c->options) : status;
}

TEST(so_can_those_for_flow)
{
    const buffer file = read_file("corpus/pairs/flow-mismatch.data");
    assert_true(fail_each(load_pair, file, false) > 0);
    assert_true(fail_each(generate_pair, file, false) > 0);
    assert_int_equal(fail_each(generate_pair, file, true), 2);
    free(file.data);
}

TEST(so_can_those_for_a_procrep)
{
    const buffer file = read_file("corpus/valid/dialect-5b.procrep");
    assert_true(fail_each(list_procrep, file, false) > 0);
    assert_true(fail_each(list_procrep, file, true) > 0);
    assert_true(fail_each(roundtrip_procrep, file, false) > 0);
    assert_true(fail_each(pair, file, false) > 0);
    assert_true(fail_each(mutate, file, false) > 0);
    free(file.data);
}

static dd_status shrink(call *c)
{
    return dd_shrink(c->input, (dd_predicate){0}, c->sink, c->sink, c->options);
}

/* A shrink makes so many calls that only a short file can have each of them fail. */
TEST(so_can_those_of_a_shrink)
{
    const buffer file = read_file("corpus/invalid/truncated.header.data");
    assert_true(fail_each(shrink, file, false) > 0);
    assert_int_equal(fail_each(shrink, file, true), 2);
    free(file.data);
}

TEST(every_write_can_fail)
{
    const buffer small = read_file("corpus/valid/sample.data");
    const buffer large = generated(1, 12000);
    for (size_t op = 0; op < COUNT_OF(operations); op++) {
        const bool writes = operations[op] != validate && operations[op] != roundtrip &&
                            operations[op] != census && operations[op] != tally &&
                            operations[op] != show;
        const size_t failures = fail_each(
            operations[op],
            operations[op] == copy_records || operations[op] == repair_with_donor ? small : large,
            true);
        assert_int_equal(failures > 0, writes);
    }
    free(small.data);
    free(large.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_allocation_can_fail), cmocka_unit_test(so_can_those_for_a_procrep),
        cmocka_unit_test(so_can_those_for_flow),     cmocka_unit_test(so_can_those_of_a_shrink),
        cmocka_unit_test(every_write_can_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
