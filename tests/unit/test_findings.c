/* Each file of the corpus draws exactly the finding that corpus/expected.tsv gives. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "data/label.h"
#include "data/store.h"
#include "support.h"

static void check_case(const char *name, dd_code code, size_t offset)
{
    char path[256];
    snprintf(path, sizeof path, "corpus/%s", name);
    const buffer file = read_file(path);
    dd_findings findings;
    const dd_status status = (strstr(name, ".procrep") != NULL ? dd_validate_procrep : dd_validate)(
        bytes_of(file), &findings, NULL);
    const dd_finding *first = findings.items;
    if (findings.count != (code != DD_CODE_COUNT) ||
        (findings.count > 0 && (first->code != code || first->place.offset != offset))) {
        fail_msg("%s: %zu findings: %s", name, findings.count,
                 findings.count > 0 ? first->message : "");
    }
    assert_int_equal(status, strncmp(name, "valid/", 6) == 0 ? DD_OK : DD_INVALID);
    dd_findings_free(&findings);
    free(file.data);
}

static void check_limit(void)
{
    const buffer file = read_file("corpus/valid/tiny.data");
    dd_findings findings;
    assert_int_equal(dd_validate(bytes_of(file), NULL, &(dd_options){.max_input = file.size}),
                     DD_OK);
    assert_int_equal(dd_validate(bytes_of(file), &findings, &(dd_options){.max_input = 100}),
                     DD_TOO_LARGE);
    assert_int_equal(findings.items[0].code, DD_OVER_LIMIT);
    assert_int_equal(findings.items[0].place.offset, 100);
    dd_findings_free(&findings);
    free(file.data);
}

enum {
    RING_START = 3,
    RING_LENGTH = 2000 /* The search for its order would exceed the budget. */
};

/* Stores a PD whose one slot calls `count` consecutive PDs, and also PD 2 if it is in the ring. */
static void store_pd(dd_task *task, dd_profile *p, uint32_t id, uint32_t first, uint32_t count)
{
    static const uint8_t slot = DD_CALLBACK;
    dd_entry *entries = dd_alloc(task, count + 1, sizeof *entries);
    dd_pd pd = {.ps = id == 1 ? 1 : 2, .slots = &slot, .slot_count = 1, .entries = entries};
    for (uint32_t i = 0; i < count + (id >= RING_START); i++) {
        const dd_record csd = {.kind = DD_CSD,
                               .id = dd_last(p, DD_CSD) + 1,
                               .csd = {i < count ? first + i : 2, 0, {1}, 0}};
        dd_store(task, p, &csd);
        entries[pd.entry_count++] = (dd_entry){csd.id, 0};
    }
    dd_store(task, p, &(dd_record){.kind = DD_PD, .id = id, .pd = pd});
}

/* The root calls PD 2, which calls every PD of a ring. */
static dd_status write_ring(dd_task *task, buffer *file)
{
    dd_profile *p = dd_new_profile(
        task,
        &(dd_header){.version = 9, .flags = 8, .ticks_per_second = 1, .user_quanta = 1, .root = 1},
        DD_EVERYTHING);
    store_pd(task, p, 1, 2, 1);
    store_pd(task, p, 2, RING_START, RING_LENGTH);
    for (uint32_t i = 0; i < RING_LENGTH; i++) {
        store_pd(task, p, RING_START + i, RING_START + (i + 1) % RING_LENGTH, 1);
    }
    for (uint64_t id = 1; id <= 2; id++) {
        const dd_label label = id == 1 ? dd_root_label() : (dd_label){.module = dd_bytes_of("m")};
        dd_store(task, p,
                 &(dd_record){.kind = DD_PS,
                              .id = id,
                              .ps = {.label = label, .sites = &id, .site_count = 1}});
        dd_store(task, p, &(dd_record){.kind = DD_CSS, .id = id, .css = {.kind = DD_CALLBACK}});
    }
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        p->header.sizes[kind] = dd_last(p, kind);
    }
    return dd_write(p, sink_into(file), NULL);
}

static dd_status write_ring_as_task(buffer *file)
{
    DD_RETURN_AS_TASK(NULL, NULL, write_ring(task, file));
}

static void check_ambiguity(void)
{
    buffer file = {0};
    assert_int_equal(write_ring_as_task(&file), DD_OK);
    buffer out = {0};
    dd_findings findings;
    assert_int_equal(dd_canonicalize(bytes_of(file), sink_into(&out), &findings, NULL),
                     DD_AMBIGUOUS);
    assert_int_equal(findings.items[0].code, DD_AMBIGUOUS_ORDER);
    assert_memory_equal(file.data + findings.items[0].place.offset, ((uint8_t[]){DD_PD, 4}), 2);
    assert_int_equal(out.size, 0);
    dd_findings_free(&findings);
    free(file.data);
}

/* The sample's coverage points name a switch where the first body that has any has a conjunction.
 */
static void check_pair(void)
{
    const buffer data = read_file("corpus/valid/sample.data");
    const buffer bodies = read_file("corpus/valid/dialect-6.procrep");
    dd_profile *profile = load(data);
    dd_findings findings;
    assert_int_equal(dd_validate_pair(bytes_of(bodies), profile, &(dd_pairing){0}, &findings, NULL),
                     DD_INVALID);
    assert_int_equal(findings.items[0].code, DD_ANOTHER_BUILD);
    assert_memory_equal(bodies.data + findings.items[0].place.offset, "\1\0\0\0\6", 5);
    dd_findings_free(&findings);
    dd_profile_free(profile);
    free(data.data);
    free(bodies.data);
}

/* The bytes at the offset are given as they stand in the sample. */
static void check_pair_warning(dd_code code, const char *bytes)
{
    char path[80];
    snprintf(path, sizeof path, "corpus/pairs/%s.data", dd_describe(code)->name);
    const buffer data = read_file(path);
    snprintf(path, sizeof path, "corpus/pairs/%s.procrep", dd_describe(code)->name);
    const buffer bodies = read_file(path);
    dd_profile *profile = NULL;
    dd_findings findings;
    assert_int_equal(
        dd_load_pair(bytes_of(data), bytes_of(bodies), &profile, &(dd_flow){0}, &findings, NULL),
        DD_OK);
    assert_int_equal(findings.count, 1);
    assert_int_equal(findings.items[0].code, code);
    assert_memory_equal(data.data + findings.items[0].place.offset, bytes, strlen(bytes));
    dd_findings_free(&findings);
    dd_profile_free(profile);
    free(data.data);
    free(bodies.data);
}

static void check_wrong_file(void)
{
    const buffer file = read_file("corpus/valid/dialect-6.procrep");
    dd_findings findings;
    assert_int_equal(dd_validate(bytes_of(file), &findings, NULL), DD_INVALID);
    assert_int_equal(findings.items[0].code, DD_WRONG_FILE);
    assert_int_equal(findings.items[0].place.offset, strlen("Mercury deep profiler "));
    dd_findings_free(&findings);
    free(file.data);
}

static void check_donor(void)
{
    const buffer good = read_file("corpus/valid/sample.data");
    const buffer file = copy_of(good.data, good.size);
    size_t at = 0;
    while (memcmp(file.data + at, "\4main", 5) != 0) {
        at++;
    }
    file.data[at + 1] = 'l';
    dd_profile *donor = load(good);
    dd_findings findings;
    assert_int_equal(dd_validate_with_donor(bytes_of(file), donor, &findings, NULL), DD_INVALID);
    assert_int_equal(findings.items[0].code, DD_DONOR_MISMATCH);
    assert_int_equal(findings.items[0].place.offset, at);
    dd_findings_free(&findings);
    dd_profile_free(donor);
    free(file.data);
    free(good.data);
}

TEST(every_code_is_triggered_at_its_offset)
{
    bool triggered[DD_CODE_COUNT + 1] = {false};
    FILE *list = fopen("corpus/expected.tsv", "r");
    assert_non_null(list);
    char name[128];
    char code[64];
    char offset[32];
    assert_non_null(fgets(name, sizeof name, list));
    assert_string_equal(name, "file\tfinding\toffset\n");
    while (fscanf(list, "%127s %63s %31s", name, code, offset) == 3) {
        assert_true(strcmp(code, "-") == 0 || dd_code_named(code) != DD_CODE_COUNT);
        check_case(name, dd_code_named(code), strtoul(offset, NULL, 10));
        triggered[dd_code_named(code)] = true;
    }
    fclose(list);
    check_limit();
    triggered[DD_OVER_LIMIT] = true;
    check_wrong_file();
    triggered[DD_WRONG_FILE] = true;
    check_donor();
    triggered[DD_DONOR_MISMATCH] = true;
    check_pair();
    triggered[DD_ANOTHER_BUILD] = true;
    check_pair_warning(DD_FLOW_MISMATCH, "\4");
    triggered[DD_FLOW_MISMATCH] = true;
    check_pair_warning(DD_DUPLICATE_GOAL_PATH, "\5s1-8;");
    triggered[DD_DUPLICATE_GOAL_PATH] = true;
    check_ambiguity();
    triggered[DD_AMBIGUOUS_ORDER] = true;
    triggered[DD_BAD_COMPRESSION] = true; /* Only the tool unpacks, and its tests draw this. */
    for (dd_code each = 0; each < dd_known_code_count(); each++) {
        if (!triggered[each]) {
            fail_msg("no test triggers %s", dd_describe(each)->name);
        }
    }
}

TEST(every_code_is_explained)
{
    for (dd_code code = 0; code < dd_known_code_count(); code++) {
        const dd_code_info *info = dd_describe(code);
        assert_int_equal(dd_code_named(info->name), code);
        assert_true(strlen(info->meaning) > 10 && strlen(info->cause) > 10);
        assert_true(strlen(info->mdprof) > 10 && strlen(info->remedy) > 10);
    }
    assert_null(dd_describe(DD_CODE_COUNT));
    assert_string_equal(dd_status_text(DD_NO_MEMORY), "out of memory");
    assert_string_equal(dd_status_text((dd_status)99), "unknown status");
}

TEST(a_finding_names_its_record_and_the_other_place)
{
    const buffer file = read_file("corpus/invalid/slot-kind-mismatch.data");
    dd_findings findings;
    assert_int_equal(dd_validate(bytes_of(file), &findings, NULL), DD_INVALID);
    const dd_finding *finding = findings.items;
    assert_int_equal(finding->kind, DD_PD);
    assert_int_equal(finding->id, 7);
    assert_string_equal(finding->procedure, "list.map/2-0");
    assert_int_equal(file.data[finding->place.offset], DD_METHOD);
    assert_int_equal(file.data[finding->other.offset], DD_HIGHER_ORDER);
    dd_findings_free(&findings);
    free(file.data);
}

static dd_status validate_allowing(const char *path, dd_code code)
{
    bool allowed[DD_CODE_COUNT] = {false};
    allowed[code] = true;
    const buffer file = read_file(path);
    const dd_status status = dd_validate(bytes_of(file), NULL, &(dd_options){.allowed = allowed});
    free(file.data);
    return status;
}

TEST(only_errors_that_leave_the_graph_sound_can_be_allowed)
{
    assert_int_equal(validate_allowing("corpus/invalid/call-seqs-sum.data", DD_CALL_SEQS_SUM),
                     DD_OK);
    assert_int_equal(validate_allowing("corpus/invalid/call-seqs-sum.data", DD_QUANTA_SUM),
                     DD_INVALID);
    assert_int_equal(validate_allowing("corpus/invalid/shared-csd.data", DD_SHARED_CSD),
                     DD_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_is_triggered_at_its_offset),
        cmocka_unit_test(every_code_is_explained),
        cmocka_unit_test(a_finding_names_its_record_and_the_other_place),
        cmocka_unit_test(only_errors_that_leave_the_graph_sound_can_be_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
