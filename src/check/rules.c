#include "check/rules.h"

#include "check/checker.h"
#include "data/open_calls.h"
#include "data/record_rules.h"
#include "data/writer.h"
#include "recover/recover.h"

/* Whether the walker's events tell all that the rules need. They do for a file in the runtime's
 * order that has all its PDs and CSDs, or that is only cut or holed, unless a clique is entered
 * twice. */
static bool events_suffice(const dd_reading *r, const dd_evidence *evidence)
{
    bool is_whole = true;
    bool is_only_short = r->gap_count > 0 || dd_sizes_unwritten(&r->stated);
    for (dd_kind kind = DD_CSD; kind <= DD_PD; kind += DD_PD - DD_CSD) {
        is_whole &= r->records[kind] == r->mentioned[kind];
    }
    for (size_t i = 0; i < r->gap_count; i++) {
        is_only_short &= r->gaps[i].cause == DD_TRUNCATED || r->gaps[i].cause == DD_MISSING_BYTES;
    }
    const bool is_as_stated = is_whole && r->gap_count == 0 &&
                              r->records[DD_CSD] == r->stated.sizes[DD_CSD] &&
                              r->records[DD_PD] == r->stated.sizes[DD_PD];
    return r->was_walked && !r->start_damaged && evidence->root_shape != 0 &&
           (is_as_stated || is_only_short) &&
           !(is_whole && evidence->search.cliques.further_calls.count > 0);
}

static void walk_store(dd_evidence *evidence, dd_task *task, const dd_reading *reading,
                       dd_profile *profile)
{
    for (size_t i = 0; reading != NULL && i < reading->faulty.count; i++) {
        const dd_ref ref = reading->faulty.items[i].ref;
        profile->marks[dd_ref_kind(ref)][dd_ref_row(ref)] |= DD_ODD;
    }
    dd_evidence_free(evidence);
    dd_walk_store(task, profile, DD_ODD, dd_begin_evidence(evidence, task, profile, true));
}

/* Where two runs are mixed, every rule is broken and none says more than the cause does. */
void dd_apply_rules(dd_finding_log *log, dd_checked *checked, dd_evidence *evidence)
{
    dd_reading *reading = &checked->reading;
    dd_checker c = dd_checker_for(log, reading, reading->profile);
    c.locator = dd_decoder_for(log->task, reading->input, &reading->profile->header);
    c.evidence = evidence;
    c.is_from_store = !events_suffice(reading, evidence);
    if (c.is_from_store) {
        walk_store(evidence, log->task, reading, reading->profile);
    }
    dd_end_evidence(evidence);
    dd_check_causes(&c);
    if (!dd_is_mixed(reading)) {
        dd_check_references(&c);
        dd_check_ids(&c);
        dd_check_graph(&c);
        dd_check_records(&c);
        dd_check_paths(&c);
        dd_check_sums(&c, reading->call_seqs, reading->quanta);
    }
    checked->suspects = c.suspects;
    checked->anything_missing = c.anything_missing;
    dd_evidence_free(evidence);
    dd_decoder_free(&c.locator);
    dd_free(c.css_owner);
    dd_free(c.csd_owner);
}

static void begin_listening(dd_reader *reader, dd_task *task, dd_bytes input,
                            const dd_header *header, dd_detail detail, dd_evidence *evidence)
{
    dd_begin_reading(reader, task, input, header, detail);
    reader->events.listener =
        dd_begin_evidence(evidence, task, reader->reading.profile, detail == DD_EVERYTHING);
    reader->reading.was_walked = header->root == 1;
}

/* A valid file is read by read/ alone. */
static dd_reading read_once(dd_task *task, dd_bytes input, dd_detail detail, dd_evidence *evidence)
{
    dd_header header;
    dd_reader reader;
    if (!dd_decode_header(input, &header, &(dd_fault){0}, NULL) || !dd_is_usual_header(&header)) {
        return dd_read_damaged_file(task, input, dd_with_references(detail), NULL);
    }
    begin_listening(&reader, task, input, &header,
                    header.root == 1 ? detail : dd_with_references(detail), evidence);
    return dd_read_on(&reader) || dd_read_if_complete(&reader)
               ? dd_end_reading(&reader)
               : dd_read_damaged_file(task, input, detail, &reader);
}

dd_reading dd_read_for_rules(dd_task *task, dd_bytes input, dd_detail detail, dd_evidence *evidence)
{
    const uint64_t budget = task->budget;
    dd_reading reading = read_once(task, input, detail, evidence);
    if (reading.profile->has_dynamics || events_suffice(&reading, evidence)) {
        return reading;
    }
    dd_reading_free(&reading);
    dd_evidence_free(evidence);
    task->budget = budget;
    return read_once(task, input, DD_REFERENCES, evidence);
}

bool dd_is_whole(dd_task *task, dd_bytes input)
{
    dd_header header;
    dd_reader reader;
    dd_evidence evidence;
    if (!dd_decode_header(input, &header, &(dd_fault){0}, NULL)) {
        return false;
    }
    begin_listening(&reader, task, input, &header, DD_STATICS_ONLY, &evidence);
    const bool is_read = dd_read_on(&reader);
    dd_checked checked = {.reading = dd_end_reading(&reader)};
    dd_finding_log log = {.task = task};
    const bool in_order =
        is_read && checked.reading.misfits == 0 && events_suffice(&checked.reading, &evidence);
    if (in_order) {
        dd_apply_rules(&log, &checked, &evidence);
    }
    const bool whole = in_order && dd_verdict(&log) == DD_OK &&
                       log.kept[DD_ZERO_COUNTER] + log.kept[DD_PADDED_NUMBER] == 0;
    dd_free(log.items);
    dd_evidence_free(&evidence);
    dd_reading_free(&checked.reading);
    return whole;
}

static bool statics_are_sound(dd_task *task, const dd_profile *p, dd_kind kind)
{
    dd_fetcher fetcher = {.task = task, .profile = p};
    bool sound = true;
    for (uint32_t row = 1; row <= dd_last(p, kind); row++) {
        dd_record record;
        dd_fetch(&fetcher, dd_ref_to(kind, row), &record);
        sound &= dd_is_sound(task, &p->header, &record);
    }
    return sound;
}

bool dd_model_is_valid(dd_task *task, dd_profile *profile)
{
    const dd_profile *p = profile;
    dd_finding_log log = {.task = task};
    dd_checker c = dd_checker_for(&log, NULL, profile);
    dd_evidence evidence = {0};
    c.evidence = &evidence;
    c.is_from_store = true;
    dd_inspector inspector = {.task = task, .header = &p->header};
    dd_open_calls open = dd_begin_open_calls(task, p);
    uint64_t sums[2] = {0, 0};
    profile->has_open_calls = false;
    dd_inspect_header(&inspector);
    walk_store(&evidence, task, NULL, profile);
    dd_end_evidence(&evidence);
    dd_check_references(&c);
    dd_check_graph(&c);
    dd_evidence_free(&evidence);
    bool valid =
        !inspector.error && statics_are_sound(task, p, DD_PS) && statics_are_sound(task, p, DD_CSS);
    for (uint32_t pd = 1; pd <= dd_last(p, DD_PD); pd++) {
        for (uint32_t i = p->pd[pd].entries.first; i < dd_run_end(p->pd[pd].entries); i++) {
            const dd_counters counters = dd_counters_at(p, i);
            dd_note_if_open(&open, &(dd_event){.caller = pd, .callee = dd_callee_at(p, i)},
                            &counters, dd_counting_at(p, pd, i, &counters));
            valid &= i == p->pd[pd].entries.first || p->entries[i - 1].slot < p->entries[i].slot ||
                     (p->entries[i - 1].slot == p->entries[i].slot &&
                      dd_slot_kind(p, pd, p->entries[i].slot) != DD_NORMAL);
            sums[0] += counters.of[DD_CALL_SEQS];
            sums[1] += counters.of[DD_QUANTA];
        }
    }
    profile->has_open_calls = dd_find_open_chain(&open);
    valid &= !open.any_misfit || profile->has_open_calls;
    dd_check_sums(&c, sums[0], sums[1]);
    for (dd_code code = 0; code < DD_CODE_COUNT; code++) {
        valid &= log.omitted[code] == 0 || dd_describe(code)->severity != DD_ERROR;
    }
    return valid;
}
