#include "findings.h"

static void print_count(const dd_findings *findings, dd_severity severity)
{
    const uint64_t count = dd_count_findings(findings, severity);
    if (count > 0) {
        printf(", %" PRIu64 " %s%s", count, dd_severity_name(severity), plural(count));
    }
}

static exit_status print_verdict(const arguments *args, const input *in,
                                 const dd_findings *findings)
{
    const bool sound = dd_count_findings(findings, DD_ERROR) == 0;
    const bool valid =
        sound && (!given(args, OPT_STRICT) || dd_count_findings(findings, DD_WARNING) == 0);
    if (given(args, OPT_JSON)) {
        json_t *object = json_pack("{ss sb}", "file", shown(in->name), "valid", valid);
        add_findings_json(object, findings);
        print_json_line(stdout, object);
    } else {
        print_findings(stdout, in, findings);
        printf("%s: %s", shown(in->name), valid ? "valid" : sound ? "fails --strict" : "invalid");
        print_count(findings, DD_ERROR);
        print_count(findings, DD_WARNING);
        print_count(findings, DD_NOTE);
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
                                dd_findings *findings)
{
    const exit_status result = exit_for(status, in->name) == EXIT_NO_ANSWER
                                   ? no_verdict(args, in->name, dd_status_text(status))
                                   : print_verdict(args, in, findings);
    dd_findings_free(findings);
    return result;
}

static exit_status validate_file(const arguments *args, const char *path)
{
    input in;
    if (!read_input(path, &in)) {
        return no_verdict(args, path, in.problem);
    }
    dd_findings findings;
    const dd_status status = dd_validate(in.bytes, &findings, &args->library);
    const exit_status result = give_verdict(args, &in, status, &findings);
    free_input(&in);
    return result;
}

static exit_status validate(const arguments *args)
{
    exit_status worst = EXIT_FINE;
    for (size_t i = 0; i < args->file_count; i++) {
        worst = worse(worst, validate_file(args, args->files[i]));
    }
    return worst;
}

const command validate_command = {
    .name = "validate",
    .run = validate,
    .operands = "FILE...",
    .least_files = 1,
    .most_files = SIZE_MAX,
    .options = OPT(STRICT) | OPT(JSON) | OPT(ALLOW) | OPT(MAX_REPEATS),
    .summary = "Check files, naming the byte and the cause of each fault.",
    .example = "deepdata validate --strict profiles/*.data",
};
