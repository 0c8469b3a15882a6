#include "io/subject.h"

#include <stdlib.h>
#include <unistd.h>

#include "formats/findings.h"
#include "io/companion.h"
#include "io/output.h"

static exit_status read_subject(subject *s)
{
    for (size_t i = 0; i < s->args.file_count; i++) {
        input *in = &s->inputs[i];
        if (!(i == 0 ? read_input : read_found_input)(&s->args, s->args.files[i], in)) {
            return EXIT_NO_ANSWER;
        }
        if (is_damaged(in)) {
            return conclude(&s->args, in, DD_INVALID, &(dd_findings){0});
        }
        s->files[i] = in->bytes;
    }
    return EXIT_FINE;
}

exit_status with_subject(const arguments *args, exit_status (*action)(const subject *s))
{
    subject s = {*args, .is_pair = given(args, OPT_CHANGE_PAIR)};
    char *names[DD_PAIR_FILES] = {args->files[0],
                                  s.is_pair ? procrep_beside(args->files[0]) : NULL};
    if (s.is_pair && names[DD_PROCREP_FILE] == NULL) {
        return complain("%s: with --pair, FILE is the profile, and its name must end in .data",
                        args->command);
    }
    s.args.files = names;
    s.args.file_count = s.is_pair ? DD_PAIR_FILES : 1;
    exit_status status = read_subject(&s);
    status = status == EXIT_FINE ? action(&s) : status;
    for (size_t i = 0; i < DD_PAIR_FILES; i++) {
        free_input(&s.inputs[i]);
    }
    free(names[DD_PROCREP_FILE]);
    return status;
}

static exit_status write_first(const subject *s, const char *name, transformation *transform,
                               void *context, gathered *procrep)
{
    output out;
    if (!open_binary_output(&s->args, name, dd_is_procrep(s->files[0]) ? ANY_PROCREP : NO_PROCREP,
                            &out)) {
        return EXIT_NO_ANSWER;
    }
    return close_output(
        &out, transform(s, (dd_sink[]){sink_for(&out), sink_to_gather(procrep)}, context));
}

/* Only one output can be open at a time, so the procrep's is tried first, and written last. It
 * replaces a real procrep only together with that one's profile. */
exit_status write_transformed(const subject *s, const char *name, transformation *transform,
                              void *context)
{
    gathered procrep = {0};
    if (!s->is_pair) {
        return write_first(s, name, transform, context, &procrep);
    }
    char *beside = procrep_for_output(&s->args, name);
    const replacing may = access(name, F_OK) == 0 ? ANY_PROCREP : GENERATED_PROCREP;
    exit_status status = EXIT_NO_ANSWER;
    output probe;
    if (beside != NULL && open_binary_output(&s->args, beside, may, &probe)) {
        close_output(&probe, EXIT_NO_ANSWER);
        status = write_first(s, name, transform, context, &procrep);
    }
    if ((status == EXIT_FINE || status == EXIT_LOSSY) &&
        write_output(&s->args, beside, may, (dd_bytes){procrep.data, procrep.size}) != EXIT_FINE) {
        status = EXIT_NO_ANSWER;
    }
    free(procrep.data);
    free(beside);
    return status;
}
