#include "formats/repair_report.h"

#include <string.h>

#include "formats/findings.h"

enum {
    MOST_LINES = 20
};

static const char for_mdprof[] =
    "mdprof needs a name that ends in .data, with the run's .procrep beside it under the same name";

static const char for_coverage_pages[] = "without the lost calls, mdprof's coverage pages and "
                                         "mdprof_create_feedback usually throw; this "
                                         "cures it: deepdata convert --coverage none";

static const char *const outcome_names[] = {[DD_WAS_VALID] = "valid",
                                            [DD_RESTORED] = "restored",
                                            [DD_MEASUREMENTS_UNCONFIRMED] = "unconfirmed",
                                            [DD_MEASUREMENTS_INTACT] = "measurements-intact",
                                            [DD_SHARE_MISSING] = "share-missing",
                                            [DD_SHARE_UNKNOWN] = "share-unknown"};

static double share_kept(const dd_repair_report *r)
{
    return r->call_seqs_total > 0 ? (double)r->call_seqs_kept / (double)r->call_seqs_total : 1;
}

static void print_rest(channel *stream, size_t count, const char *what)
{
    if (count > MOST_LINES) {
        print_to(stream, "and %zu more %s; --json lists them all\n", count - MOST_LINES, what);
    }
}

static void print_details(channel *stream, const input *in, const dd_repair_report *r)
{
    size_t per_code[DD_CODE_COUNT] = {0};
    size_t hidden = 0;
    for (size_t i = 0; i < r->action_count; i++) {
        const dd_action *a = &r->actions[i];
        if (per_code[a->code]++ >= MOST_LINES) {
            hidden++;
            continue;
        }
        print_to(stream, "%s:0x%zx: %s[%s]: %s", shown(in->name), a->offset,
                 a->lossy ? "lossy" : "exact", dd_describe(a->code)->name, a->text);
        print_to(stream, a->count > 1 ? " (%" PRIu64 " times)\n" : "\n", a->count);
    }
    print_rest(stream, MOST_LINES + hidden, "actions");
    for (size_t i = 0; i < r->skipped_count && i < MOST_LINES; i++) {
        const dd_place p = r->skipped[i];
        print_to(stream, "skipped 0x%zx to 0x%zx (%zu byte%s)\n", p.offset, p.offset + p.size,
                 p.size, plural(p.size));
    }
    print_rest(stream, r->skipped_count, "ranges");
    for (size_t i = 0; i < r->inferred_count && i < MOST_LINES; i++) {
        print_to(stream, "inferred %s: %s\n", r->inferred[i].name, r->inferred[i].evidence);
    }
    print_rest(stream, r->inferred_count, "inferred names");
}

/* Nothing is left to check the header against, so its word is given as that. */
static void print_missing_share(channel *stream, const dd_repair_report *r)
{
    const uint64_t missing = r->call_seqs_total - r->call_seqs_kept;
    const uint64_t hundredths = missing * 10000 / (r->call_seqs_total + (missing == 0));
    if (missing == 0) {
        print_to(stream, "some counts are lost, but no call_seqs");
        return;
    }
    print_to(stream,
             "by the header's word, which damage may have changed, %" PRIu64 " of %" PRIu64
             " call_seqs are missing",
             missing, r->call_seqs_total);
    print_to(stream, hundredths > 0 ? " (%.2f%% of the run)" : " (under 0.01%% of the run)",
             (double)hundredths / 100);
}

static void print_outcome(channel *stream, const dd_repair_report *r)
{

    static const char *const texts[] = {
        [DD_WAS_VALID] = "the input is valid, and is left as it is",
        [DD_RESTORED] = "restored exactly",
        [DD_MEASUREMENTS_UNCONFIRMED] =
            "unconfirmed: no measurement was found missing, but any count or name may have changed",
        [DD_MEASUREMENTS_INTACT] = "all measurements are intact",
        [DD_SHARE_MISSING] = "",
        [DD_SHARE_UNKNOWN] =
            "measurements are missing, and their share of the run cannot be known"};
    print_to(stream, "%s", texts[r->outcome]);
    if (r->outcome == DD_SHARE_MISSING) {
        print_missing_share(stream, r);
    }
    if (r->names_lost > 0) {
        print_to(stream, ", with %" PRIu64 " name%s unknown", r->names_lost, plural(r->names_lost));
    }
    print_to(stream, "\n");
}

static bool needs_other_name(const arguments *args)
{
    const char *ending =
        given(args, OPT_DRY_RUN) ? ".data" : strrchr(args->values[OPT_OUTPUT], '.');
    return ending == NULL || strcmp(ending, ".data") != 0;
}

static bool has_coverage_of_lost_calls(const dd_repair_report *r)
{
    return r->coverage != DD_NO_COVERAGE &&
           (r->outcome == DD_SHARE_MISSING || r->outcome == DD_SHARE_UNKNOWN);
}

static void print_advice(channel *stream, const arguments *args, const dd_repair_report *r)
{
    if (r->names_lost > 0 && r->action_count > 0 && !given(args, OPT_DONOR)) {
        print_to(stream,
                 "--donor, with a healthy profile of any other run of this executable, can bring "
                 "names back\n");
    }
    if (r->action_count == 0 && r->names_lost > 0 && given(args, OPT_DONOR)) {
        print_to(stream, "the donor was not used: give it with the damaged original, not with a "
                         "repaired file\n");
    }
    if (has_coverage_of_lost_calls(r)) {
        print_to(stream, "%s %s -o plain.data\n", for_coverage_pages,
                 given(args, OPT_DRY_RUN) ? "OUT" : shown(args->values[OPT_OUTPUT]));
    }
    if (needs_other_name(args)) {
        print_to(stream, "%s\n", for_mdprof);
    }
}

static void print_text(channel *stream, const arguments *args, const input *in,
                       const dd_repair_report *r)
{
    if (r->action_count > 0) {
        print_offset_note(stream, in);
    }
    print_details(stream, in, r);
    if (r->missing_bytes > 0) {
        print_to(stream, "about %" PRIu64 " bytes were missing in mid-file\n", r->missing_bytes);
    }
    print_to(stream,
             "kept %" PRIu64 " context%s and %" PRIu64 " call record%s, with %" PRIu64
             " call_seqs\n",
             r->pds, plural(r->pds), r->csds, plural(r->csds), r->call_seqs_kept);
    print_to(stream,
             "names of the procedures that ran: %" PRIu64 " kept, %zu inferred, %" PRIu64 " lost\n",
             r->names_kept, r->inferred_count, r->names_lost);
    print_advice(stream, args, r);
    if (given(args, OPT_DRY_RUN)) {
        print_to(stream, "dry run, nothing written: ");
    } else {
        print_to(stream, "wrote %s: ", shown(args->values[OPT_OUTPUT]));
    }
    if (has_damage(in, STREAM_CORRUPT)) {
        print_to(stream, "the stream's checksum or coding shows that some byte is wrong; ");
    }
    print_outcome(stream, r);
}

static json_t *report_json(const arguments *args, const input *in, const dd_repair_report *r)
{
    json_t *actions = json_array();
    json_t *skipped = json_array();
    json_t *inferred = json_array();
    for (size_t i = 0; i < r->action_count; i++) {
        const dd_action *a = &r->actions[i];
        json_array_append_new(
            actions, json_pack("{ss sI sI sb ss}", "code", dd_describe(a->code)->name, "offset",
                               (json_int_t)a->offset, "count", (json_int_t)a->count, "lost",
                               a->lossy, "message", a->text));
    }
    for (size_t i = 0; i < r->skipped_count; i++) {
        json_array_append_new(skipped,
                              json_pack("{sI sI}", "offset", (json_int_t)r->skipped[i].offset,
                                        "size", (json_int_t)r->skipped[i].size));
    }
    for (size_t i = 0; i < r->inferred_count; i++) {
        json_array_append_new(inferred, json_pack("{ss ss}", "name", r->inferred[i].name,
                                                  "evidence", r->inferred[i].evidence));
    }
    json_t *object = json_pack(
        "{ss sb sb sb ss so so so s{sI sI sI sI sI sI sI so sI} ss}", "file", shown(in->name),
        "repaired", true, "written", !given(args, OPT_DRY_RUN), "lost", r->lossy, "outcome",
        outcome_names[r->outcome], "actions", actions, "skipped", skipped, "inferred", inferred,
        "summary", "contexts", (json_int_t)r->pds, "calls", (json_int_t)r->csds, "names_kept",
        (json_int_t)r->names_kept, "names_inferred", (json_int_t)r->inferred_count, "names_lost",
        (json_int_t)r->names_lost, "call_seqs_kept", (json_int_t)r->call_seqs_kept,
        "call_seqs_total", (json_int_t)r->call_seqs_total, "call_seqs_share",
        r->outcome == DD_SHARE_UNKNOWN ? json_null() : json_real(share_kept(r)), "missing_bytes",
        (json_int_t)r->missing_bytes, "advice", needs_other_name(args) ? for_mdprof : "");
    json_object_set_new(object, "coverage_advice",
                        json_string(has_coverage_of_lost_calls(r) ? for_coverage_pages : ""));
    add_offset_note_json(object, in);
    return object;
}

void print_repair_report(channel *stream, const arguments *args, const input *in,
                         const dd_repair_report *report)
{
    if (given(args, OPT_JSON)) {
        print_json_line(stream, report_json(args, in, report));
    } else {
        print_text(stream, args, in, report);
    }
}
