#include <stdlib.h>

#include "companion.h"
#include "findings.h"

/* How a procrep compares with its profile. */
typedef struct {
    dd_pairing pairing;
    dd_flow flow;
} comparison;

static void print_count(const dd_findings *findings, dd_severity severity)
{
    const uint64_t count = dd_count_findings(findings, severity);
    if (count > 0) {
        printf(", %" PRIu64 " %s%s", count, dd_severity_name(severity), plural(count));
    }
}

static void add_comparison_json(json_t *object, const comparison *pair)
{
    const dd_pairing *pairing = &pair->pairing;
    json_object_set_new(object, "resolved",
                        json_pack("{sI sI sI}", "procedures", (json_int_t)pairing->bodies,
                                  "call_sites", (json_int_t)pairing->sites, "coverage_points",
                                  (json_int_t)pairing->points));
    json_object_set_new(object, "flow",
                        json_pack("{sI sI ss*}", "checked", (json_int_t)pair->flow.checked,
                                  "skipped", (json_int_t)pair->flow.skipped, "exemption",
                                  pair->flow.exemption));
}

static void print_comparison(const comparison *pair)
{
    const dd_pairing *p = &pair->pairing;
    printf("; it matches the profile in %" PRIu64 " procedure%s, %" PRIu64
           " call site%s and %" PRIu64 " coverage point%s",
           p->bodies, plural(p->bodies), p->sites, plural(p->sites), p->points, plural(p->points));
    printf("; flow was checked in %" PRIu64 " context%s, and skipped in %" PRIu64,
           pair->flow.checked, plural(pair->flow.checked), pair->flow.skipped);
    if (pair->flow.exemption != NULL) {
        printf(", since %s", pair->flow.exemption);
    }
}

/* `pair` is NULL unless the file was checked against a profile. */
static exit_status print_verdict(const arguments *args, const input *in,
                                 const dd_findings *findings, const comparison *pair)
{
    const bool sound = dd_count_findings(findings, DD_ERROR) == 0;
    const bool valid =
        sound && (!given(args, OPT_STRICT) || dd_count_findings(findings, DD_WARNING) == 0);
    if (given(args, OPT_JSON)) {
        json_t *object = json_pack("{ss sb}", "file", shown(in->name), "valid", valid);
        add_findings_json(object, in, findings);
        if (pair != NULL) {
            add_comparison_json(object, pair);
        }
        print_json_line(stdout, object);
    } else {
        print_findings(stdout, in, findings);
        printf("%s: %s", shown(in->name), valid ? "valid" : sound ? "fails --strict" : "invalid");
        print_count(findings, DD_ERROR);
        print_count(findings, DD_WARNING);
        print_count(findings, DD_NOTE);
        if (pair == NULL && given(args, OPT_PAIR) && dd_is_procrep(in->bytes) && !is_damaged(in)) {
            fputs("; not compared, since the profile is not valid", stdout);
        } else if (pair != NULL && sound) {
            print_comparison(pair);
        }
        putchar('\n');
    }
    return valid ? EXIT_FINE : EXIT_INVALID;
}

/* A script that reads the lines gets one for each file, also where there is no answer. */
static exit_status no_verdict(const arguments *args, const char *name, const char *problem)
{
    if (given(args, OPT_JSON)) {
        print_json_line(stdout, json_pack("{ss sb s[] s{} ss}", "file", shown(name), "valid", false,
                                          "findings", "omitted", "error", problem));
    }
    return EXIT_NO_ANSWER;
}

static exit_status give_verdict(const arguments *args, const input *in, dd_status status,
                                dd_findings *findings, const comparison *pair)
{
    if (status == DD_TOO_LARGE) {
        print_findings(stderr, in, findings);
    }
    const dd_findings to_show = findings_for(in, findings);
    const exit_status result = exit_for(status, in->name) == EXIT_NO_ANSWER
                                   ? no_verdict(args, in->name, dd_status_text(status))
                                   : print_verdict(args, in, &to_show, pair);
    dd_findings_free(findings);
    return result;
}

static exit_status validate_file(const arguments *args, const char *path)
{
    input in;
    if (!read_input(args, path, &in)) {
        return no_verdict(args, path, in.stream.from.problem);
    }
    dd_findings findings;
    const dd_status status = (dd_is_procrep(in.bytes) ? dd_validate_procrep : dd_validate)(
        in.bytes, &findings, &args->library);
    const exit_status result = give_verdict(args, &in, status, &findings, NULL);
    free_input(&in);
    return result;
}

/* `profile` is NULL unless it is valid. */
static exit_status judge_procrep(const arguments *args, const input *in, const dd_profile *profile,
                                 comparison *pair)
{
    dd_findings findings;
    const dd_status status =
        profile != NULL
            ? dd_validate_pair(in->bytes, profile, &pair->pairing, &findings, &args->library)
            : dd_validate_procrep(in->bytes, &findings, &args->library);
    return give_verdict(args, in, status, &findings,
                        profile != NULL && !is_damaged(in) ? pair : NULL);
}

static exit_status judge_pair(const arguments *args, const input *data, const char *procrep_path)
{
    input procrep;
    const bool has_procrep = read_input(args, procrep_path, &procrep);
    const dd_bytes bodies = has_procrep && !is_damaged(&procrep) ? procrep.bytes : (dd_bytes){0};
    dd_findings findings = {0};
    dd_profile *profile = NULL;
    comparison pair;
    const dd_status status = is_damaged(data) ? DD_INVALID
                                              : dd_load_pair(data->bytes, bodies, &profile,
                                                             &pair.flow, &findings, &args->library);
    const exit_status own = give_verdict(args, data, status, &findings, NULL);
    const exit_status other = has_procrep
                                  ? judge_procrep(args, &procrep, profile, &pair)
                                  : no_verdict(args, procrep_path, procrep.stream.from.problem);
    dd_profile_free(profile);
    free_input(&procrep);
    return worse(own, other);
}

static exit_status validate_pair(const arguments *args, const char *path)
{
    static const char problem[] = "--pair needs a name that ends in .data, or in that and .gz, "
                                  ".xz, .zst or .bz2, to find the .procrep beside it";
    char *companion = procrep_beside(path);
    if (companion == NULL) {
        complain("%s: %s", shown(path), problem);
        return no_verdict(args, path, problem);
    }
    input in;
    const exit_status result = read_input(args, path, &in)
                                   ? judge_pair(args, &in, companion)
                                   : no_verdict(args, path, in.stream.from.problem);
    free(companion);
    free_input(&in);
    return result;
}

static exit_status validate(const arguments *args)
{
    exit_status worst = EXIT_FINE;
    for (size_t i = 0; i < args->file_count; i++) {
        worst = worse(worst, given(args, OPT_PAIR) ? validate_pair(args, args->files[i])
                                                   : validate_file(args, args->files[i]));
    }
    return worst;
}

const command validate_command = {
    .name = "validate",
    .run = validate,
    .operands = "FILE...",
    .least_files = 1,
    .most_files = SIZE_MAX,
    .options = OPT(STRICT) | OPT(PAIR) | OPT(JSON) | OPT(ALLOW) | OPT(MAX_REPEATS),
    .summary = "Check files, naming the byte and the cause of each fault.",
    .example = "deepdata validate --strict profiles/*.data",
};
