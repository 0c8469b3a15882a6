/* The versions differ only in each CSS's file name, so conversion copies every other byte. */
#include "base/output.h"
#include "check/validate.h"
#include "data/gaps.h"
#include "data/locate.h"
#include "deepdata/edit.h"

typedef struct {
    dd_bytes input;
    uint32_t version;
    dd_sink sink;
    uint64_t *lost;
    dd_findings *findings;
} convert_call;

static uint64_t count_own_file_names(const dd_profile *profile)
{
    uint64_t count = 0;
    for (uint32_t id = 1; id <= dd_last(profile, DD_PS); id++) {
        const dd_proc *proc = &profile->procs[id];
        for (uint32_t slot = 0; slot < proc->sites.count; slot++) {
            count += !dd_same_bytes(dd_file_of(proc, dd_site_of(profile, proc, slot)), proc->file);
        }
    }
    return count;
}

static void append_converted(dd_output *out, dd_bytes input, const dd_profile *profile)
{
    const bool adding = profile->header.version == 8;
    const dd_proc *root = dd_proc_of(profile, dd_root(profile));
    dd_reader reader = dd_reader_for(out->task, input, &profile->header, (dd_gaps){0});
    dd_append(out, dd_bytes_of(adding ? DD_DATA_MAGIC "9\n" : DD_DATA_MAGIC "8\n"));
    size_t copied = DD_FIRST_LINE_SIZE;
    dd_record record;
    while (dd_next_record(&reader, &record)) {
        if (record.kind != DD_CSS) {
            continue;
        }
        const dd_place place =
            dd_locate(&reader.decoder, record.place.offset, adding ? FIELD_LINE : FIELD_FILE, 0);
        dd_append(out, dd_slice(input, copied, place.offset));
        copied = place.offset + (adding ? 0 : place.size);
        if (adding) {
            /* The runtime spells out the root's file name, and no other that is its procedure's. */
            const bool is_roots = record.id == profile->site_ids[root->sites.first];
            dd_append_string(out, is_roots ? root->file : dd_bytes_of(""));
        }
    }
    dd_append(out, dd_after(input, copied));
}

static dd_status convert(dd_task *task, void *arguments)
{
    const convert_call *call = arguments;
    if (call->version != 8 && call->version != 9) {
        return DD_BAD_ARGUMENT;
    }
    dd_report report = {.task = task};
    dd_profile *profile = NULL;
    dd_check_data(&report, call->input, &profile);
    const dd_status verdict = dd_hand_over(&report, call->findings);
    if (verdict != DD_OK) {
        return verdict;
    }
    dd_output out = {.task = task, .sink = call->sink};
    if (profile->header.version == call->version) {
        dd_append(&out, call->input);
    } else {
        *call->lost = count_own_file_names(profile);
        append_converted(&out, call->input, profile);
    }
    dd_flush(&out);
    return DD_OK;
}

dd_status dd_convert(dd_bytes input, uint32_t version, dd_sink sink, uint64_t *lost,
                     dd_findings *findings, const dd_options *options)
{
    *lost = 0;
    return dd_task_run_reporting(options, convert,
                                 &(convert_call){input, version, sink, lost, findings}, findings);
}
