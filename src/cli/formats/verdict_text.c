/* Verdicts as text for people, and as lines of JSON. */
#include "formats/verdict.h"

static void print_count(const dd_findings *findings, dd_severity severity)
{
    const uint64_t count = dd_count_findings(findings, severity);
    if (count > 0) {
        print(", %" PRIu64 " %s%s", count, dd_severity_name(severity), plural(count));
    }
}

static void print_comparison(const comparison *pair, bool is_procrep)
{
    const dd_pairing *p = &pair->pairing;
    print("; it matches the %s in %" PRIu64 " procedure%s, %" PRIu64 " call site%s and %" PRIu64
          " coverage point%s",
          is_procrep ? "profile" : "procrep", p->bodies, plural(p->bodies), p->sites,
          plural(p->sites), p->points, plural(p->points));
    print("; flow was checked in %" PRIu64 " context%s, and skipped in %" PRIu64,
          pair->flow.checked, plural(pair->flow.checked), pair->flow.skipped);
    if (pair->flow.exemption != NULL) {
        print(", since %s", pair->flow.exemption);
    }
}

/* A file without an answer has had its complaint. */
static void add_text(const verdict *v, json_t *kept)
{
    (void)kept;
    if (v->problem != NULL) {
        return;
    }
    const bool is_sound = dd_count_findings(&v->findings, DD_ERROR) == 0;
    print_findings(standard_output, v->in, &v->findings);
    print("%s: %s", shown(v->name),
          v->status == EXIT_FINE ? "valid"
          : is_sound             ? "fails --strict"
                                 : "invalid");
    print_count(&v->findings, DD_ERROR);
    print_count(&v->findings, DD_WARNING);
    print_count(&v->findings, DD_NOTE);
    if (v->lacks_profile) {
        print("; not compared, since the profile is not valid");
    } else if (v->pair != NULL && is_sound) {
        print_comparison(v->pair, dd_is_procrep(v->in->bytes));
    }
    print("\n");
}

void print_tally(channel *stream, const tally *t)
{
    const uint64_t all = t->files[EXIT_FINE] + t->files[EXIT_INVALID] + t->files[EXIT_NO_ANSWER];
    if (!t->is_shown) {
        return;
    }
    flush_output();
    print_to(stream, "%" PRIu64 " file%s: %" PRIu64 " valid, %" PRIu64 " invalid", all, plural(all),
             t->files[EXIT_FINE], t->files[EXIT_INVALID]);
    if (t->files[EXIT_NO_ANSWER] > 0) {
        print_to(stream, ", %" PRIu64 " not checked", t->files[EXIT_NO_ANSWER]);
    }
    print_to(stream, "\n");
}

static void end_text(const tally *t, json_t *kept)
{
    (void)kept;
    print_tally(standard_output, t);
}

char *message_with_note(const verdict *v, const dd_finding *finding)
{
    const compression *packed = v->in->stream.packed;
    return packed != NULL ? formatted("%s (offsets are of the contents, unpacked from %s)",
                                      finding->message, packed->name)
                          : formatted("%s", finding->message);
}

static void add_comparison_json(json_t *object, const comparison *pair)
{
    const dd_pairing *p = &pair->pairing;
    json_object_set_new(object, "resolved",
                        json_pack("{sI sI sI}", "procedures", (json_int_t)p->bodies, "call_sites",
                                  (json_int_t)p->sites, "coverage_points", (json_int_t)p->points));
    json_object_set_new(object, "flow",
                        json_pack("{sI sI ss*}", "checked", (json_int_t)pair->flow.checked,
                                  "skipped", (json_int_t)pair->flow.skipped, "exemption",
                                  pair->flow.exemption));
}

/* A script that reads the lines gets one for each file, also where there is no answer. */
static void add_json(const verdict *v, json_t *kept)
{
    (void)kept;
    json_t *object = json_pack("{ss sb}", "file", shown(v->name), "valid", v->status == EXIT_FINE);
    if (v->problem != NULL) {
        json_object_update_new(
            object, json_pack("{s[] s{} ss}", "findings", "omitted", "error", shown(v->problem)));
    } else {
        add_findings_json(object, v->in, &v->findings);
    }
    if (v->pair != NULL) {
        add_comparison_json(object, v->pair);
    }
    print_json_line(standard_output, object);
}

/* Each line of standard output is about one file, so the tally goes elsewhere. */
static void end_json(const tally *t, json_t *kept)
{
    (void)kept;
    print_tally(standard_error, t);
}

const verdict_format text_format = {add_text, end_text};
const verdict_format json_format = {add_json, end_json};
