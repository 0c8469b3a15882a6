#include <stdlib.h>
#include <string.h>

#include "formats/findings.h"
#include "io/output.h"
#include "io/subject.h"

enum {
    MOST_MUTANTS = 1000000
};

static exit_status complain_of_pair(const subject *s)
{
    dd_profile *profile = NULL;
    if (load_profile(&s->args, &s->inputs[DD_PROFILE_FILE], &profile) == EXIT_FINE) {
        dd_findings findings;
        const dd_status status = dd_validate_pair(s->files[DD_PROCREP_FILE], profile,
                                                  &(dd_pairing){0}, &findings, &s->args.library);
        conclude_despite_errors(&s->inputs[DD_PROCREP_FILE], status, &findings);
    }
    dd_profile_free(profile);
    complain("%s: mutate --pair needs two valid files of one build", shown(s->inputs->name));
    return EXIT_INVALID;
}

static exit_status mutate_once(const subject *s, const dd_sink *sinks, void *context)
{
    const uint64_t *seed = context;
    if (s->is_pair) {
        const dd_status status = dd_mutate_pair(s->files, *seed, sinks, &s->args.library);
        return status == DD_INVALID ? complain_of_pair(s) : exit_for(status, s->inputs->name);
    }
    dd_findings findings;
    const dd_status status = dd_mutate(s->files[0], *seed, *sinks, &findings, &s->args.library);
    const exit_status result = conclude_despite_errors(s->inputs, status, &findings);
    if (status == DD_INVALID) {
        complain("%s: mutate needs a file that starts as a profile or a procrep does",
                 shown(s->inputs->name));
    }
    return result;
}

static exit_status mutate_subject(const subject *s)
{
    const char *out = s->args.values[OPT_OUTPUT];
    uint64_t seed = 1;
    uint64_t count = 0;
    if (!number_option(&s->args, OPT_MUTATION_SEED, 0, UINT64_MAX, &seed) ||
        !number_option(&s->args, OPT_MUTANTS, 1, MOST_MUTANTS, &count)) {
        return EXIT_NO_ANSWER;
    }
    if (count == 0) {
        return write_transformed(s, out, mutate_once, &seed);
    }
    if (strcmp(out, "-") == 0) {
        return complain_of_usage(&mutate_command, "with --count, OUT is a folder");
    }
    exit_status status = make_folder(out) ? EXIT_FINE : EXIT_NO_ANSWER;
    for (uint64_t done = 0; done < count && status == EXIT_FINE; done++, seed++) {
        char *name = formatted("%s/mutant-%" PRIu64 ".%s", out, seed,
                               dd_is_procrep(s->files[0]) ? "procrep" : "data");
        show_progress(NULL, "mutating", done, count);
        status = write_transformed(s, name, mutate_once, &seed);
        free(name);
    }
    clear_progress();
    return status;
}

static exit_status mutate(const arguments *args)
{
    return with_subject(args, mutate_subject);
}

const command mutate_command = {
    .name = "mutate",
    .run = mutate,
    .operands = "[--seed N] FILE -o OUT",
    .least_files = 1,
    .most_files = 1,
    .options = OPT(MUTATION_SEED) | OPT(MUTANTS) | OPT(CHANGE_PAIR) | OPT(OUTPUT),
    .required = OPT(OUTPUT),
    .summary = "Write a changed copy, valid or nearly so, to test a reader with.",
    .example = "deepdata mutate --seed 7 Deep.data -o test.data",
};
