#include <stdlib.h>

#include "companion.h"
#include "findings.h"

static void print_count(const dd_findings *findings, dd_severity severity)
{
    const uint64_t count = dd_count_findings(findings, severity);
    if (count > 0) {
        printf(", %" PRIu64 " %s%s", count, dd_severity_name(severity), plural(count));
    }
}

static json_t *pairing_json(const dd_pairing *pairing)
{
    return json_pack("{sI sI sI}", "procedures", (json_int_t)pairing->bodies, "call_sites",
                     (json_int_t)pairing->sites, "coverage_points", (json_int_t)pairing->points);
}

/* `pairing` is NULL unless the file was checked against a profile. */
static exit_status print_verdict(const arguments *args, const input *in,
                                 const dd_findings *findings, const dd_pairing *pairing)
{
    const bool sound = dd_count_findings(findings, DD_ERROR) == 0;
    const bool valid =
        sound && (!given(args, OPT_STRICT) || dd_count_findings(findings, DD_WARNING) == 0);
    if (given(args, OPT_JSON)) {
        json_t *object = json_pack("{ss sb}", "file", shown(in->name), "valid", valid);
        add_findings_json(object, in, findings);
        if (pairing != NULL) {
            json_object_set_new(object, "resolved", pairing_json(pairing));
        }
        print_json_line(stdout, object);
    } else {
        print_findings(stdout, in, findings);
        printf("%s: %s", shown(in->name), valid ? "valid" : sound ? "fails --strict" : "invalid");
        print_count(findings, DD_ERROR);
        print_count(findings, DD_WARNING);
        print_count(findings, DD_NOTE);
        if (pairing == NULL && given(args, OPT_PAIR) && dd_is_procrep(in->bytes) &&
            !is_damaged(in)) {
            fputs("; not compared, since the profile is not valid", stdout);
        } else if (pairing != NULL && sound) {
            printf("; it matches the profile in %" PRIu64 " procedures, %" PRIu64
                   " call sites and %" PRIu64 " coverage points",
                   pairing->bodies, pairing->sites, pairing->points);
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
                                dd_findings *findings, const dd_pairing *pairing)
{
    if (status == DD_TOO_LARGE) {
        print_findings(stderr, in, findings);
    }
    const dd_findings to_show = findings_for(in, findings);
    const exit_status result = exit_for(status, in->name) == EXIT_NO_ANSWER
                                   ? no_verdict(args, in->name, dd_status_text(status))
                                   : print_verdict(args, in, &to_show, pairing);
    dd_findings_free(findings);
    return result;
}

/* With --pair the file must be a procrep, and `profile` is its companion if that is valid. */
static exit_status validate_file(const arguments *args, const char *path, const dd_profile *profile)
{
    input in;
    if (!read_input(args, path, &in)) {
        return no_verdict(args, path, in.stream.from.problem);
    }
    dd_findings findings;
    dd_pairing pairing;
    const dd_options *options = &args->library;
    const dd_status status = profile != NULL
                                 ? dd_validate_pair(in.bytes, profile, &pairing, &findings, options)
                             : given(args, OPT_PAIR) || dd_is_procrep(in.bytes)
                                 ? dd_validate_procrep(in.bytes, &findings, options)
                                 : dd_validate(in.bytes, &findings, options);
    const bool compared = profile != NULL && !is_damaged(&in);
    const exit_status result =
        give_verdict(args, &in, status, &findings, compared ? &pairing : NULL);
    free_input(&in);
    return result;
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
    if (!read_input(args, path, &in)) {
        free(companion);
        return no_verdict(args, path, in.stream.from.problem);
    }
    dd_findings findings;
    dd_profile *profile = NULL;
    const dd_status status = load_input(args, &in, &profile, &findings);
    const exit_status own = give_verdict(args, &in, status, &findings, NULL);
    const exit_status result = worse(own, validate_file(args, companion, profile));
    free(companion);
    dd_profile_free(profile);
    free_input(&in);
    return result;
}

static exit_status validate(const arguments *args)
{
    exit_status worst = EXIT_FINE;
    for (size_t i = 0; i < args->file_count; i++) {
        worst = worse(worst, given(args, OPT_PAIR) ? validate_pair(args, args->files[i])
                                                   : validate_file(args, args->files[i], NULL));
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
