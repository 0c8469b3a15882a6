/* Runs the rules in order: what the file is, what befell it, each record, and the whole. */
#include "check/validate.h"

#include "check/identify.h"
#include "check/index.h"
#include "check/proof.h"
#include "check/rules.h"
#include "deepdata/check.h"

static bool check_start(dd_finding_log *log, dd_bytes input, dd_header *header)
{
    dd_fault fault;
    if (!dd_identify(log, input, &dd_data_file)) {
        return false;
    }
    if (dd_decode_header(input, header, &fault, NULL)) {
        return true;
    }
    if (fault.code == DD_COUNT_TOO_LARGE && fault.value <= UINT16_MAX) {
        fault.code = DD_TRUNCATED; /* A program name can be that long. */
    }
    dd_introduce(dd_add_fault(log, &fault), "in the header, ");
    return false;
}

/* Whether the file, read straight through, has each record that it speaks of exactly once. */
static bool is_complete(dd_task *task, dd_bytes input, const dd_header *header)
{
    dd_checker c = {.task = task, .input = input, .header = *header};
    dd_index x = dd_build_index(&c, (dd_gaps){0});
    bool complete = !x.undecodable && !x.doubled;
    for (dd_kind kind = DD_CSS; kind < DD_KIND_COUNT; kind++) {
        complete &= x.tables[kind].missing == 0 && x.tables[kind].defined >= header->sizes[kind];
    }
    dd_index_free(&x);
    return complete;
}

/* A first gap starts on the straight path, at the trouble or one record before it. */
static bool fails_to_decode(dd_task *task, dd_bytes input, const dd_header *header, size_t offset)
{
    dd_reader reader = dd_reader_for(task, input, header, (dd_gaps){0});
    dd_record record;
    reader.offset = offset;
    for (int tried = 0; tried < 2 && dd_next_record(&reader, &record); tried++) {
    }
    return reader.failed;
}

dd_gaps dd_find_damage(dd_task *task, dd_bytes input, const dd_header *header)
{
    const dd_gaps gaps = dd_find_gaps(task, input, header);
    const bool real = gaps.count > 0 && (fails_to_decode(task, input, header, gaps.items->start) ||
                                         !is_complete(task, input, header));
    return real ? gaps : (dd_gaps){0};
}

static bool correct_layout(dd_checker *c, dd_gaps gaps)
{
    const dd_header stated = c->header;
    if (!dd_find_layout(c->task, c->input, &c->header, gaps)) {
        return false;
    }
    c->locator = dd_decoder_for(c->task, c->input, &c->header);
    if (stated.version != c->header.version) {
        dd_add_finding(c->log, DD_WRONG_LAYOUT, (dd_place){DD_VERSION_OFFSET, 1},
                       "the header gives version %" PRIu32
                       ", but the records are in version %" PRIu32,
                       stated.version, c->header.version);
    } else {
        dd_blame(c, DD_WRONG_LAYOUT, (dd_spot){.field = FIELD_FLAGS},
                 "the header gives coverage mode %d, but the records are in mode %d",
                 dd_coverage_of(&stated), dd_coverage_of(&c->header));
    }
    return true;
}

static dd_index index_true_records(dd_checker *c)
{
    const dd_gaps gaps = dd_find_damage(c->task, c->input, &c->header);
    return dd_build_index(c, correct_layout(c, gaps) ? (dd_gaps){0} : gaps);
}

static void check_records(dd_index *x)
{
    dd_checker *c = x->checker;
    dd_reader reader = dd_reader_for(c->task, c->input, &c->header, x->gaps);
    reader.stage = "checking";
    dd_record record;
    while (dd_next_record(&reader, &record)) {
        dd_check_fields(c, &record);
        if (record.kind != DD_END && dd_check_ids(x, &record) && record.kind == DD_PD) {
            dd_check_shape(x, &record);
        }
    }
    if (reader.failed) {
        dd_add_finding(c->log, DD_DATA_AFTER_END, (dd_place){reader.offset, 1},
                       "an end token stands here, but more bytes follow");
    }
}

static dd_counting counting_of(const void *index, uint64_t csd)
{
    const dd_index *x = index;
    const size_t offset = dd_procedure_offset(x, DD_CSD, csd);
    dd_record callee;
    if (offset == 0 || !dd_decode_record(&x->checker->locator, offset, &callee)) {
        return DD_COUNTED_ORDINARILY;
    }
    return dd_counting_of(&callee.ps.label, x->tables[DD_CSD].items[csd].call_kind);
}

static void diagnose(dd_checker *c)
{
    dd_index index = index_true_records(c);
    c->counting_of = counting_of;
    c->index = &index;
    dd_check_header(c);
    dd_check_causes(&index);
    check_records(&index);
    dd_check_tables(&index);
    dd_check_graph(&index);
    dd_check_totals(c);
    dd_check_labels(c);
    dd_name_findings(c, dd_procedure_offset, &index);
    dd_index_free(&index);
    c->index = NULL;
}

static dd_profile *build_model(const dd_checker *c)
{
    dd_profile *profile = dd_new_profile(c->task, &c->header);
    dd_reader reader = dd_reader_for(c->task, c->input, &c->header, (dd_gaps){0});
    dd_record record;
    while (dd_next_record(&reader, &record)) {
        dd_store(c->task, profile, &record);
    }
    return profile;
}

static dd_checker checker_for(dd_finding_log *log, dd_bytes input, const dd_header *header)
{
    return (dd_checker){.task = log->task,
                        .input = input,
                        .header = *header,
                        .log = log,
                        .locator = dd_decoder_for(log->task, input, header)};
}

dd_status dd_check_the_long_way(dd_finding_log *log, dd_bytes input, dd_profile **profile)
{
    dd_header header;
    if (!check_start(log, input, &header)) {
        return dd_verdict(log);
    }
    dd_checker c = checker_for(log, input, &header);
    diagnose(&c);
    if (profile != NULL && dd_verdict(log) == DD_OK) {
        *profile = build_model(&c);
    }
    return dd_verdict(log);
}

bool dd_check_the_short_way(dd_finding_log *log, dd_bytes input, dd_profile **profile)
{
    dd_finding_log trial = {.task = log->task};
    dd_header header;
    if (!check_start(&trial, input, &header)) {
        return false;
    }
    dd_checker c = checker_for(&trial, input, &header);
    dd_profile *model = profile != NULL ? dd_new_profile(c.task, &header) : NULL;
    const bool proved = dd_prove(&c, model);
    if (proved) {
        *log = trial;
    }
    if (proved && profile != NULL && dd_verdict(log) == DD_OK) {
        *profile = model;
    } else {
        dd_profile_free(model);
    }
    return proved;
}

dd_status dd_check_data(dd_finding_log *log, dd_bytes input, dd_profile **profile)
{
    return dd_check_the_short_way(log, input, profile) ? dd_verdict(log)
                                                       : dd_check_the_long_way(log, input, profile);
}

bool dd_is_valid(dd_task *task, dd_bytes input)
{
    return dd_check_data(&(dd_finding_log){.task = task}, input, NULL) == DD_OK;
}

static dd_status load(dd_task *task, dd_bytes input, dd_profile **profile, dd_findings *findings)
{
    dd_finding_log log = {.task = task};
    dd_profile *loaded = NULL;
    dd_check_data(&log, input, profile != NULL ? &loaded : NULL);
    const dd_status verdict = dd_hand_over(&log, findings);
    if (loaded != NULL) {
        dd_keep_profile(loaded);
        *profile = loaded;
    }
    return verdict;
}

dd_status dd_validate(dd_bytes input, dd_findings *findings, const dd_options *options)
{
    DD_RETURN_AS_TASK(options, findings, load(task, input, NULL, findings));
}

dd_status dd_load(dd_bytes input, dd_profile **profile, dd_findings *findings,
                  const dd_options *options)
{
    *profile = NULL;
    DD_RETURN_AS_TASK(options, findings, load(task, input, profile, findings));
}
