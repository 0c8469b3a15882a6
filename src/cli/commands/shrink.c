#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/companion.h"
#include "io/program.h"
#include "io/subject.h"

/* All but the last are in seconds. */
enum {
    FIRST_PATIENCE = 3600,
    LEAST_PATIENCE = 2,
    LOG_INTERVAL = 10, /* Between lines of progress, where standard error is no terminal. */
    SLOWDOWN = 10      /* A run may take this many times as long as the first. */
};

typedef struct {
    char *program; /* NULL without --test. */
    char *names[DD_PAIR_FILES];
    size_t file_count;
    double patience;  /* The first run, which is on the input, sets it. */
    uint64_t overdue; /* How many runs were ended for taking too long. */
    uint64_t trials;
    uint64_t bytes_left;
    double deadline; /* Or 0. */
    double next_line;
    bool must_stop;
} search;

static volatile sig_atomic_t caught_signal;

static void note_signal(int signal_number)
{
    caught_signal = signal_number;
}

/* A signal that is ignored, as under nohup, stays so. */
static void catch_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction current;
        if (sigaction(numbers[i], NULL, &current) == 0 && current.sa_handler != SIG_IGN) {
            sigaction(numbers[i],
                      &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
        }
    }
}

static bool program_accepts(void *context, const dd_bytes *files)
{
    search *s = context;
    named_file named[DD_PAIR_FILES];
    for (size_t i = 0; i < s->file_count; i++) {
        named[i] = (named_file){s->names[i], files[i]};
    }
    const ending end = run_program((char *[]){s->program, NULL}, named, s->file_count,
                                   s->patience > 0 ? s->patience : FIRST_PATIENCE);
    s->patience = s->patience > 0 ? s->patience : LEAST_PATIENCE + SLOWDOWN * end.seconds;
    s->overdue += end.how == TIMED_OUT;
    return end.how == EXITED && end.number == 0;
}

static bool program_accepts_one(void *context, dd_bytes file)
{
    return program_accepts(context, (dd_bytes[DD_PAIR_FILES]){file});
}

static void after_trial(void *context, const char *stage, uint64_t done, uint64_t total)
{
    search *s = context;
    if (stage == NULL) {
        clear_progress();
        return;
    }
    const double now = seconds_now();
    s->bytes_left = total - done;
    s->must_stop = caught_signal != 0 || (s->deadline > 0 && now >= s->deadline);
    char *line = formatted("%s bytes left after %s trials, down by", grouped(s->bytes_left).text,
                           grouped(++s->trials).text);
    show_progress(NULL, line, done, total);
    if (!is_terminal(standard_error) && now >= s->next_line && total > 0) {
        complain("%s %" PRIu64 "%%", line, done * 100 / total);
        s->next_line = now + LOG_INTERVAL;
    }
    free(line);
}

static bool print_left(void *context, dd_bytes text)
{
    (void)context;
    char *safe = escaped(text);
    clear_progress();
    /* A file whose text could not be listed must not be written. */
    const bool printed = print_to(standard_error, "text left: %s\n", safe) > 0;
    free(safe);
    return printed;
}

static exit_status complain_of_input(const subject *subj, const search *s)
{
    const char *name = subj->inputs->name;
    if (s->program == NULL) {
        return complain("%s has no finding to keep; say what to keep with --test PROGRAM",
                        shown(name));
    }
    return complain(
        "%s does not exit 0 on %s, so there is nothing to keep%s", shown(s->program), shown(name),
        subj->is_pair ? "" : "; if it needs both the profile and the procrep, pass --pair");
}

static exit_status run_search(const subject *subj, const dd_sink *sinks, void *context)
{
    search *s = context;
    dd_options options = subj->args.library;
    options.progress = (dd_progress){after_trial, s};
    options.cancel = &s->must_stop;
    const dd_sink left = {print_left, NULL};
    const bool has_test = s->program != NULL;
    catch_interrupts();
    const dd_status status =
        subj->is_pair
            ? dd_shrink_pair(subj->files, (dd_pair_predicate){has_test ? program_accepts : NULL, s},
                             sinks, left, &options)
            : dd_shrink(subj->files[0], (dd_predicate){has_test ? program_accepts_one : NULL, s},
                        *sinks, left, &options);
    if (s->overdue > 0) {
        complain("%s was stopped %" PRIu64 " time%s for taking too long", shown(s->program),
                 s->overdue, plural(s->overdue));
    }
    if (status == DD_CANCELLED) {
        complain("%s at %s bytes, and kept that; shrink the result to go on",
                 caught_signal != 0 ? "interrupted" : "out of time", grouped(s->bytes_left).text);
        return EXIT_LOSSY;
    }
    if (status == DD_BAD_ARGUMENT) {
        return caught_signal != 0 ? EXIT_NO_ANSWER : complain_of_input(subj, s);
    }
    return exit_for(status, subj->inputs->name);
}

/* Unlike a shell, this looks in the current folder first. */
static char *find_program(const char *name)
{
    struct stat status;
    const bool is_here =
        strchr(name, '/') == NULL && stat(name, &status) == 0 && S_ISREG(status.st_mode);
    return formatted("%s%s", is_here ? "./" : "", name);
}

static exit_status shrink_subject(const subject *subj)
{
    const arguments *args = &subj->args;
    search s = {.file_count = args->file_count, .next_line = seconds_now() + LOG_INTERVAL};
    if (!seconds_option(args, OPT_TIME_LIMIT, &s.deadline)) {
        return EXIT_NO_ANSWER;
    }
    s.deadline += s.deadline > 0 ? seconds_now() : 0;
    s.program = given(args, OPT_TEST) ? find_program(args->values[OPT_TEST]) : NULL;
    for (size_t i = 0; i < s.file_count; i++) {
        const char *standard = dd_is_procrep(subj->files[i]) ? "Deep.procrep" : "Deep.data";
        s.names[i] = unpacked_name(strcmp(args->files[i], "-") == 0 ? standard : args->files[i]);
    }
    const exit_status status = write_transformed(subj, args->values[OPT_OUTPUT], run_search, &s);
    free(s.program);
    free(s.names[DD_PROFILE_FILE]);
    free(s.names[DD_PROCREP_FILE]);
    if (caught_signal != 0 && status == EXIT_NO_ANSWER) {
        signal(caught_signal, SIG_DFL);
        raise(caught_signal);
    }
    return status;
}

static exit_status shrink(const arguments *args)
{
    return with_subject(args, shrink_subject);
}

const command shrink_command = {
    .name = "shrink",
    .run = shrink,
    .operands = "FILE -o OUT",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(OUTPUT) | OPT(CHANGE_PAIR) | OPT(TEST) | OPT(TIME_LIMIT),
    .required = OPT(OUTPUT),
    .summary = "Cut a troublesome file down to a small one without its names.",
    .example = "deepdata shrink Deep.data -o report.data",
};
