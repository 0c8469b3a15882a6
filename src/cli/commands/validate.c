#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "checking.h"
#include "io/folders.h"
#include "witnesses.h"

typedef struct {
    const arguments *args;
    const verdict_format *format;
    const file_list *list;
    json_t *companions; /* The resolved paths of the procreps that were checked with a profile. */
    json_t *kept;
    json_t *statuses; /* By path. A procrep may serve several profiles, and counts as one file. */
    const dd_profile *donor; /* May be NULL, like the next. */
    const dd_bodies *bodies;
    bool *lacks_procrep; /* Some profile has none, which fails the run but is no file to count. */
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

/* `v` has anything about the pair. */
static void report(const validation *run, const checked_file *file, verdict v)
{
    if (!file->is_read) {
        refuse(run, file->in.name, file->in.stream.from.problem);
        return;
    }
    v.in = &file->in;
    v.name = v.in->name;
    v.findings = findings_for(v.in, &file->findings);
    if (file->status == DD_TOO_LARGE && run->format != &github_format) {
        print_findings(standard_error, v.in, &file->findings);
    }
    const bool fails =
        dd_count_findings(&v.findings, DD_ERROR) > 0 ||
        (given(run->args, OPT_STRICT) && dd_count_findings(&v.findings, DD_WARNING) > 0);
    v.status = fails ? EXIT_INVALID : EXIT_FINE;
    if (exit_for(file->status, v.name) == EXIT_NO_ANSWER) {
        give_no_answer(run, v.name, dd_status_text(file->status));
    } else {
        give_verdict(run, &v);
    }
}

static void report_procrep(const validation *run, const check_result *r)
{
    const input *in = &r->procrep.in;
    if (!r->procrep.is_read) {
        const bool is_absent = strcmp(in->name, "-") != 0 && access(in->name, F_OK) != 0;
        char *problem = formatted("--pair needs this procrep for %s, and cannot read it: %s%s",
                                  shown(r->file.in.name), in->stream.from.problem,
                                  is_absent ? "; --procrep FILE gives one for all runs" : "");
        refuse(run, in->name, problem);
        if (is_absent) {
            json_object_del(run->statuses, in->name);
            *run->lacks_procrep = true;
        }
        free(problem);
        return;
    }
    const verdict v = {.pair = r->is_compared && !is_damaged(in) ? &r->pair : NULL,
                       .lacks_profile =
                           !r->is_compared && !is_damaged(in) && dd_is_procrep(in->bytes)};
    report(run, &r->procrep, v);
}

static void check_and_report(const validation *run, check_request request, turn *own)
{
    check_result result;
    check_in_turn(run->args, request, own, &result);
    report(run, &result.file,
           (verdict){.pair = request.bodies != NULL && result.is_compared ? &result.pair : NULL});
    if (result.file.is_read && request.procrep_path != NULL) {
        report_procrep(run, &result);
    }
    free_check_result(&result);
}

static void refuse_in_turn(const validation *run, const char *name, const char *problem, turn *own)
{
    await_turn(own);
    refuse(run, name, problem);
}

static void check_alone(const void *context, size_t index, turn *own)
{
    const validation *run = context;
    const listed_file *file = &run->list->items[index];
    file->problem != NULL
        ? refuse_in_turn(run, file->path, file->problem, own)
        : check_and_report(
              run, (check_request){.path = file->path, .donor = run->donor, .bodies = run->bodies},
              own);
}

/* Two operands are a pair, whatever their names, unless they are both profiles or both procreps. */
static bool is_named_pair(const file_list *list)
{
    const listed_file *files = list->items;
    return list->count == 2 && !list->has_folder &&
           (files[0].role != files[1].role || files[0].role == ROLE_UNKNOWN);
}

static void check_named_pair(const void *context, size_t index, turn *own)
{
    const validation *run = context;
    const listed_file *files = &run->list->items[index];
    const bool is_reversed = files[0].role == ROLE_PROCREP || files[1].role == ROLE_PROFILE;
    check_and_report(
        run,
        (check_request){files[is_reversed].path, files[!is_reversed].path, .names_procrep = true},
        own);
}

/* One file can be named in many ways. The caller frees the result. */
static char *resolved_path(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved != NULL ? resolved : formatted("%s", path);
}

static void check_with_companion(const void *context, size_t index, turn *own)
{
    const validation *run = context;
    const listed_file *file = &run->list->items[index];
    char *companion = procrep_beside(file->path);
    if (file->problem != NULL) {
        refuse_in_turn(run, file->path, file->problem, own);
    } else if (companion == NULL) {
        refuse_in_turn(
            run, file->path,
            "--pair needs a profile whose name ends in .data, compressed or not, or starts "
            "with Deep.data, to find the procrep beside it; or name just the two files",
            own);
    } else {
        check_and_report(run, (check_request){file->path, .procrep_path = companion}, own);
        char *resolved = resolved_path(companion);
        json_object_set_new_nocheck(run->companions, resolved, json_true());
        free(resolved);
    }
    free(companion);
}

static void check_if_left_over(const void *context, size_t index, turn *own)
{
    const validation *run = context;
    const listed_file *procrep = &run->list->items[index];
    char *resolved = resolved_path(procrep->path);
    const bool is_left_over = json_object_get(run->companions, resolved) == NULL;
    if (is_left_over && procrep->is_named) {
        refuse_in_turn(run, procrep->path,
                       "this is a procrep; give --pair its profile, which usually ends in .data",
                       own);
    } else if (is_left_over) {
        check_alone(run, index, own);
    }
    free(resolved);
}

/* Runs a job for each procrep, or for each other file. A job with nothing to do would keep a
 * worker idle until its turn. */
static void check_part(validation run, bool of_procreps, job *work)
{
    file_list part = {.items = resized_array(NULL, run.list->count, sizeof(listed_file))};
    for (size_t i = 0; i < run.list->count; i++) {
        const listed_file *file = &run.list->items[i];
        const bool is_asked_for = file->is_named && given(run.args, OPT_PROCREP);
        if ((file->role == ROLE_PROCREP && !is_asked_for) == of_procreps) {
            part.items[part.count++] = *file;
        }
    }
    run.list = &part;
    run_in_order(part.count, work, &run);
    free(part.items);
}

/* The one procrep comes first. If it is no good, the profiles are still checked, each alone. The
 * procreps in a folder are passed over. */
static void check_with_one_procrep(validation run)
{
    checked_file procrep = {0};
    dd_bodies *bodies = NULL;
    procrep.is_read =
        read_silently(run.args->values[OPT_PROCREP], run.args->max_input, false, &procrep.in);
    if (procrep.is_read) {
        procrep.status =
            dd_load_procrep(procrep.in.bytes, &bodies, &procrep.findings, &run.args->library);
    }
    report(&run, &procrep, (verdict){0});
    run.bodies = is_damaged(&procrep.in) ? NULL : bodies;
    check_part(run, false, check_alone);
    dd_bodies_free(bodies);
    dd_findings_free(&procrep.findings);
    free_input(&procrep.in);
}

static void check_files(const validation *run)
{
    if (given(run->args, OPT_PROCREP)) {
        check_with_one_procrep(*run);
    } else if (!given(run->args, OPT_PAIR)) {
        run_in_order(run->list->count, check_alone, run);
    } else if (is_named_pair(run->list)) {
        run_in_order(1, check_named_pair, run);
    } else {
        /* The procreps come last, since each is checked with its profile if it has one. */
        check_part(*run, false, check_with_companion);
        check_part(*run, true, check_if_left_over);
    }
}

static tally tally_of(const validation *run, const file_list *list)
{
    tally t = {.status = *run->lacks_procrep ? EXIT_NO_ANSWER : EXIT_FINE};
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

static exit_status check_all(const arguments *args, const verdict_format *format,
                             const dd_profile *donor)
{
    /* The annotations say the same. */
    allow_complaints(format != &github_format);
    file_list list = list_files(args, given(args, OPT_PAIR));
    const validation run = {args,         format,        &list, json_object(),
                            json_array(), json_object(), donor, .lacks_procrep = &(bool){false}};
    check_files(&run);
    allow_complaints(true);
    const tally t = tally_of(&run, &list);
    format->end(&t, run.kept);
    free_file_list(&list);
    json_decref(run.companions);
    json_decref(run.kept);
    json_decref(run.statuses);
    return t.status;
}

static exit_status validate(const arguments *args)
{
    const verdict_format *format = format_option(args);
    if (format == NULL) {
        return EXIT_NO_ANSWER;
    }
    if (given(args, OPT_CHECK_DONOR) && given(args, OPT_PAIR)) {
        return complain_of_usage(&validate_command, "give --pair and --donor in separate runs");
    }
    if (given(args, OPT_PROCREP) && !given(args, OPT_PAIR)) {
        return complain_of_usage(&validate_command, "--procrep needs --pair");
    }
    input donor_file = {0};
    dd_profile *donor = NULL;
    if (given(args, OPT_CHECK_DONOR) &&
        !load_donor(args, args->values[OPT_CHECK_DONOR], &donor_file, &donor)) {
        return EXIT_NO_ANSWER;
    }
    const exit_status status = check_all(args, format, donor);
    dd_profile_free(donor);
    free_input(&donor_file);
    return status;
}

const command validate_command = {
    .name = "validate",
    .run = validate,
    .operands = "FILE|FOLDER...",
    .least_files = 1,
    .most_files = SIZE_MAX,
    .options = OPT(STRICT) | OPT(PAIR) | OPT(PROCREP) | OPT(CHECK_DONOR) | OPT(QUIET) |
               OPT(VERDICT_FORMAT) | OPT(JSON) | OPT(ALLOW) | OPT(MAX_REPEATS),
    .summary = "Check files or folders, naming the byte and the cause of each fault.",
    .example = "deepdata validate --strict profiles/",
};
