#include <stdlib.h>
#include <string.h>

#include "formats/verdict.h"
#include "io/folders.h"

typedef struct {
    const arguments *args;
    const verdict_format *format;
    json_t *kept;
    json_t *statuses; /* By path. A procrep may serve several profiles, and counts as one file. */
} validation;

static void give_verdict(const validation *run, const verdict *v)
{
    const json_int_t before = json_integer_value(json_object_get(run->statuses, v->name));
    json_object_set_new_nocheck(run->statuses, v->name,
                                json_integer(worse((exit_status)before, v->status)));
    if (v->status != EXIT_FINE || !given(run->args, OPT_QUIET)) {
        run->format->add(v, run->kept);
    }
}

static void give_no_answer(const validation *run, const char *name, const char *problem)
{
    give_verdict(run, &(verdict){.name = name, .status = EXIT_NO_ANSWER, .problem = problem});
}

static void refuse(const validation *run, const char *name, const char *problem)
{
    complain("%s: %s", shown(name), problem);
    give_no_answer(run, name, problem);
}

/* `v` has the input, and anything about the pair. This frees the findings. */
static void conclude_check(const validation *run, verdict v, dd_status status,
                           dd_findings *findings)
{
    v.name = v.in->name;
    v.findings = findings_for(v.in, findings);
    if (status == DD_TOO_LARGE && run->format != &github_format) {
        print_findings(standard_error, v.in, findings);
    }
    const bool fails =
        dd_count_findings(&v.findings, DD_ERROR) > 0 ||
        (given(run->args, OPT_STRICT) && dd_count_findings(&v.findings, DD_WARNING) > 0);
    v.status = fails ? EXIT_INVALID : EXIT_FINE;
    if (exit_for(status, v.name) == EXIT_NO_ANSWER) {
        give_no_answer(run, v.name, dd_status_text(status));
    } else {
        give_verdict(run, &v);
    }
    dd_findings_free(findings);
}

static void check_alone(const validation *run, const char *path)
{
    input in;
    if (!read_input(run->args, path, &in)) {
        give_no_answer(run, path, in.stream.from.problem);
        return;
    }
    dd_findings findings;
    const dd_status status = (dd_is_procrep(in.bytes) ? dd_validate_procrep : dd_validate)(
        in.bytes, &findings, &run->args->library);
    conclude_check(run, (verdict){.in = &in}, status, &findings);
    free_input(&in);
}

/* `profile` is NULL unless it is valid. */
static void check_procrep(const validation *run, const input *in, const dd_profile *profile,
                          comparison *pair)
{
    const dd_options *options = &run->args->library;
    dd_findings findings;
    const dd_status status =
        profile != NULL ? dd_validate_pair(in->bytes, profile, &pair->pairing, &findings, options)
                        : dd_validate_procrep(in->bytes, &findings, options);
    const verdict v = {.in = in,
                       .pair = profile != NULL && !is_damaged(in) ? pair : NULL,
                       .lacks_profile =
                           profile == NULL && !is_damaged(in) && dd_is_procrep(in->bytes)};
    conclude_check(run, v, status, &findings);
}

typedef bool input_reader(const arguments *args, const char *path, input *in);

static void check_both(const validation *run, const input *data, const char *procrep_path,
                       input_reader *read_procrep)
{
    input procrep;
    const bool could_complain = allow_complaints(false);
    const bool has_procrep = read_procrep(run->args, procrep_path, &procrep);
    allow_complaints(could_complain);
    const dd_bytes bodies = has_procrep && !is_damaged(&procrep) ? procrep.bytes : (dd_bytes){0};
    dd_findings findings = {0};
    dd_profile *profile = NULL;
    comparison pair;
    const dd_status status = is_damaged(data)
                                 ? DD_INVALID
                                 : dd_load_pair(data->bytes, bodies, &profile, &pair.flow,
                                                &findings, &run->args->library);
    conclude_check(run, (verdict){.in = data}, status, &findings);
    if (has_procrep) {
        check_procrep(run, &procrep, profile, &pair);
    } else {
        char *problem = formatted("--pair needs this procrep for %s, and cannot read it: %s",
                                  shown(data->name), procrep.stream.from.problem);
        refuse(run, procrep_path, problem);
        free(problem);
    }
    dd_profile_free(profile);
    free_input(&procrep);
}

static void check_pair(const validation *run, const char *path, const char *procrep_path,
                       input_reader *read_procrep)
{
    input data;
    if (procrep_path == NULL) {
        refuse(run, path,
               "--pair needs a profile whose name ends in .data, compressed or not, or starts "
               "with Deep.data, to find the procrep beside it; or name just the two files");
    } else if (read_input(run->args, path, &data)) {
        check_both(run, &data, procrep_path, read_procrep);
        free_input(&data);
    } else {
        give_no_answer(run, path, data.stream.from.problem);
    }
}

/* Two operands are a pair, whatever their names, unless they are both profiles or both procreps. */
static bool check_as_named_pair(const validation *run, const file_list *list)
{
    const listed_file *files = list->items;
    if (list->count != 2 || list->has_folder ||
        (files[0].role == files[1].role && files[0].role != ROLE_UNKNOWN)) {
        return false;
    }
    const bool is_reversed = files[0].role == ROLE_PROCREP || files[1].role == ROLE_PROFILE;
    check_pair(run, files[is_reversed].path, files[!is_reversed].path, read_input);
    return true;
}

/* One file can be named in many ways. The caller frees the result. */
static char *resolved_path(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved != NULL ? resolved : formatted("%s", path);
}

static void check_with_companion(const validation *run, const char *path, json_t *companions)
{
    char *companion = procrep_beside(path);
    check_pair(run, path, companion, read_found_input);
    char *resolved = resolved_path(companion != NULL ? companion : "");
    json_object_set_new_nocheck(companions, resolved, json_true());
    free(resolved);
    free(companion);
}

static void check_if_left_over(const validation *run, const listed_file *procrep,
                               const json_t *companions)
{
    char *resolved = resolved_path(procrep->path);
    const bool is_left_over = json_object_get(companions, resolved) == NULL;
    if (is_left_over && procrep->is_named) {
        refuse(run, procrep->path,
               "this is a procrep; give --pair its profile, which usually ends in .data");
    } else if (is_left_over) {
        check_alone(run, procrep->path);
    }
    free(resolved);
}

/* The procreps come last, since each is checked with its profile if it has one. */
static void check_pairs(const validation *run, const file_list *list)
{
    json_t *companions = json_object();
    for (const listed_file *file = list->items; file < list->items + list->count; file++) {
        if (file->problem != NULL) {
            refuse(run, file->path, file->problem);
        } else if (file->role != ROLE_PROCREP) {
            check_with_companion(run, file->path, companions);
        }
    }
    for (const listed_file *file = list->items; file < list->items + list->count; file++) {
        if (file->role == ROLE_PROCREP) {
            check_if_left_over(run, file, companions);
        }
    }
    json_decref(companions);
}

static void check_files(const validation *run, const file_list *list)
{
    if (!given(run->args, OPT_PAIR)) {
        for (const listed_file *file = list->items; file < list->items + list->count; file++) {
            file->problem != NULL ? refuse(run, file->path, file->problem)
                                  : check_alone(run, file->path);
        }
    } else if (!check_as_named_pair(run, list)) {
        check_pairs(run, list);
    }
}

static tally tally_of(const validation *run, const file_list *list)
{
    tally t = {.status = EXIT_FINE};
    for (void *at = json_object_iter(run->statuses); at != NULL;
         at = json_object_iter_next(run->statuses, at)) {
        const exit_status status = (exit_status)json_integer_value(json_object_iter_value(at));
        t.files[status]++;
        t.status = worse(t.status, status);
    }
    t.is_shown = list->has_folder && (t.status != EXIT_FINE || !given(run->args, OPT_QUIET));
    return t;
}

static const verdict_format *format_option(const arguments *args)
{
    static const char *const names[] = {"text", "json", "github", "sarif", NULL};
    static const verdict_format *const formats[] = {&text_format, &json_format, &github_format,
                                                    &sarif_format};
    size_t choice = given(args, OPT_JSON);
    if (!choice_option(args, OPT_VERDICT_FORMAT, names, &choice)) {
        return NULL;
    }
    if (given(args, OPT_JSON) && formats[choice] != &json_format) {
        complain_of_usage(&validate_command,
                          "--json means --format json, so give only one of them");
        return NULL;
    }
    return formats[choice];
}

static exit_status validate(const arguments *args)
{
    const verdict_format *format = format_option(args);
    if (format == NULL) {
        return EXIT_NO_ANSWER;
    }
    const validation run = {args, format, json_array(), json_object()};
    /* The annotations say the same. */
    allow_complaints(format != &github_format);
    file_list list = list_files(args);
    check_files(&run, &list);
    allow_complaints(true);
    const tally t = tally_of(&run, &list);
    format->end(&t, run.kept);
    free_file_list(&list);
    json_decref(run.kept);
    json_decref(run.statuses);
    return t.status;
}

const command validate_command = {
    .name = "validate",
    .run = validate,
    .operands = "FILE|FOLDER...",
    .least_files = 1,
    .most_files = SIZE_MAX,
    .options = OPT(STRICT) | OPT(PAIR) | OPT(QUIET) | OPT(VERDICT_FORMAT) | OPT(JSON) | OPT(ALLOW) |
               OPT(MAX_REPEATS),
    .summary = "Check files or folders, naming the byte and the cause of each fault.",
    .example = "deepdata validate --strict profiles/",
};
