/* Runs a reader on each file of the suite, and counts what it does. */
#include <stdlib.h>
#include <string.h>

#include "formats/totals.h"
#include "io/output.h"
#include "io/program.h"
#include "suite.h"

typedef enum {
    ACCEPTS,
    REFUSES,
    CRASHES,
    HANGS,
    MISREADS,
    OUTCOME_COUNT
} outcome;
typedef enum {
    HEALTHY,
    UNUSUAL,
    INVALID,
    COMPRESSED,
    GROUP_COUNT
} group;

static const char *const outcome_names[] = {"accepts", "refuses", "crashes", "hangs", "misreads"};
static const char *const group_names[] = {"healthy", "unusual", "invalid", "compressed"};

enum {
    DEFAULT_SECONDS = 10,
    SHELL_SIGNALS = 128, /* A shell reports a signal as this plus its number. */
    LAST_SIGNAL = 64
};

typedef struct {
    const arguments *args;
    double patience;
    bool tries_procreps;
    size_t counts[GROUP_COUNT][OUTCOME_COUNT];
    size_t files;
    size_t surprises;
} run;

static dd_bytes suite_bytes(const char *name)
{
    const suite_file *f = suite_files;
    while (f->file.name != NULL && strcmp(f->file.name, name) != 0) {
        f++;
    }
    return f->file.bytes;
}

static group group_of(const suite_file *f)
{
    if (strncmp(f->file.name, "valid/", strlen("valid/")) == 0) {
        return strcmp(f->finding, "-") == 0 ? HEALTHY : UNUSUAL;
    }
    return strcmp(f->finding, "compressed") == 0 ? COMPRESSED : INVALID;
}

static bool is_expected(const run *r, group g, outcome o)
{
    return o == ACCEPTS ? g != INVALID || given(r->args, OPT_LENIENT)
                        : o == REFUSES && g >= INVALID;
}

/* A Mercury program that aborts exits 1, as it does when it refuses a file. */
static bool has_aborted(const ending *end)
{
    return contains(end->errors, "Uncaught Mercury exception");
}

static outcome outcome_of(const arguments *args, const ending *end)
{
    if (end->how != EXITED || has_aborted(end)) {
        return end->how == TIMED_OUT ? HANGS : CRASHES;
    }
    const bool is_refusal =
        given(args, OPT_REFUSAL)
            ? args->refusals[end->number]
            : end->number <= SHELL_SIGNALS || end->number > SHELL_SIGNALS + LAST_SIGNAL;
    return end->number == 0 ? ACCEPTS : is_refusal ? REFUSES : CRASHES;
}

static phrase describe(const ending *end)
{
    phrase words = {"timed out"};
    if (end->how != TIMED_OUT) {
        snprintf(words.text, sizeof words.text, "%s %d",
                 end->how == SIGNALLED ? "signal"
                 : has_aborted(end)    ? "throws"
                                       : "exit",
                 end->number);
    }
    return words;
}

/* Each file has the other of a pair beside it, for a reader that looks for one. */
static ending run_reader(const run *r, named_file file)
{
    const int stem = (int)(strrchr(file.name, '.') - file.name);
    char *name = formatted("%.*s.%s", stem, file.name, r->tries_procreps ? "data" : "procrep");
    const named_file other = {
        name, suite_bytes(r->tries_procreps ? "beside/bodies.data" : "beside/empty.procrep")};
    const bool names_other = given(r->args, OPT_TRY_PAIRS);
    const ending end = run_program(
        r->args->files, (named_file[]){names_other ? other : file, names_other ? file : other},
        DD_PAIR_FILES, r->patience);
    free(name);
    return end;
}

static phrase check_totals(const char *name, dd_bytes printed)
{
    const char *start = strchr(name, '/');
    char *totals = formatted("totals%.*s.txt", (int)(strrchr(name, '.') - start), start);
    const phrase difference = difference_in_totals(printed, suite_bytes(totals));
    free(totals);
    return difference;
}

static void try_file(run *r, const suite_file *f)
{
    const ending end = run_reader(r, f->file);
    const group g = group_of(f);
    outcome o = outcome_of(r->args, &end);
    phrase difference = {""};
    if (o == ACCEPTS && g < INVALID && given(r->args, OPT_TOTALS)) {
        difference = check_totals(f->file.name, end.output);
        o = difference.text[0] != '\0' ? MISREADS : o;
    }
    r->files++;
    r->counts[g][o]++;
    r->surprises += !is_expected(r, g, o);
    if (!is_expected(r, g, o) || given(r->args, OPT_ALL)) {
        print("%-5s%-9s%-11s%s%s%s\n", is_expected(r, g, o) ? "ok" : "FAIL", outcome_names[o],
              describe(&end).text, f->file.name, o == MISREADS ? ": " : "", difference.text);
        flush_output();
    }
}

static void print_table(const run *r)
{
    const outcome columns = given(r->args, OPT_TOTALS) ? OUTCOME_COUNT : MISREADS;
    print("%10s", "");
    for (outcome o = 0; o < columns; o++) {
        print("%9s", outcome_names[o]);
    }
    print("  expected\n");
    for (group g = 0; g < (r->tries_procreps ? COMPRESSED : GROUP_COUNT); g++) {
        print("%-10s", group_names[g]);
        for (outcome o = 0; o < columns; o++) {
            print("%9zu", r->counts[g][o]);
        }
        print("  %s\n", !is_expected(r, g, REFUSES)  ? "accepts"
                        : is_expected(r, g, ACCEPTS) ? "accepts or refuses"
                                                     : "refuses");
    }
    print("%zu of %zu files went as expected%s\n", r->files - r->surprises, r->files,
          r->tries_procreps || given(r->args, OPT_TOTALS) ? ""
                                                          : "; only --totals checks what was read");
}

/* A sanitizer's usual exit status would pass for a refusal. */
static void make_sanitizers_abort(void)
{
    static const char *const variables[] = {"ASAN_OPTIONS", "UBSAN_OPTIONS", "MSAN_OPTIONS"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *old = getenv(variables[i]);
        char *value = formatted("%s:halt_on_error=1:abort_on_error=1", old != NULL ? old : "");
        setenv(variables[i], value, true);
        free(value);
    }
}

static bool write_suite(const char *folder)
{
    bool fine = make_folder(folder);
    for (const suite_file *f = suite_files; f->file.name != NULL && fine; f++) {
        char *path = formatted("%s/%s", folder, f->file.name);
        char *parent = must(strndup(path, (size_t)(strrchr(path, '/') - path)));
        fine = make_folder(parent) &&
               write_output(&(arguments){0}, path, ANY_PROCREP, f->file.bytes) == EXIT_FINE;
        free(parent);
        free(path);
    }
    return fine;
}

static exit_status conformance(const arguments *args)
{
    run r = {args, DEFAULT_SECONDS,
             .tries_procreps = given(args, OPT_TRY_PROCREPS) || given(args, OPT_TRY_PAIRS)};
    if (args->file_count == 0 && !given(args, OPT_SUITE_FOLDER)) {
        return complain_of_usage(&conformance_command, "name the reader to run");
    }
    if (r.tries_procreps && given(args, OPT_TOTALS)) {
        return complain_of_usage(&conformance_command,
                                 "--totals is for the profiles, not the procreps");
    }
    if (!seconds_option(args, OPT_TIMEOUT, &r.patience) ||
        (given(args, OPT_SUITE_FOLDER) && !write_suite(args->values[OPT_SUITE_FOLDER]))) {
        return EXIT_NO_ANSWER;
    }
    if (args->file_count == 0) {
        return EXIT_FINE;
    }
    make_sanitizers_abort();
    for (const suite_file *f = suite_files; f->file.name != NULL; f++) {
        if (f->finding[0] != '\0' &&
            (strstr(f->file.name, ".procrep") != NULL) == r.tries_procreps) {
            try_file(&r, f);
        }
    }
    print_table(&r);
    return r.surprises > 0 ? EXIT_INVALID : EXIT_FINE;
}

const command conformance_command = {
    .name = "conformance",
    .run = conformance,
    .operands = "READER [ARG]...",
    .most_files = SIZE_MAX,
    .options = OPT(LENIENT) | OPT(TOTALS) | OPT(REFUSAL) | OPT(TIMEOUT) | OPT(TRY_PROCREPS) |
               OPT(TRY_PAIRS) | OPT(ALL) | OPT(SUITE_FOLDER),
    .summary = "Run a reader on small files whose verdicts and sums are known.",
    .example = "deepdata conformance --lenient mdprof_test --verify-profile",
    .runs_operands = true,
};
