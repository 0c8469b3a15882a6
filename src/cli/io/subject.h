/* What mutate and shrink work on: one file, or with --pair a profile and the procrep beside it. */
#ifndef CLI_IO_SUBJECT_H
#define CLI_IO_SUBJECT_H

#include "io/input.h"

typedef struct {
    arguments args; /* Its files are those of the subject, so that no output replaces either. */
    input inputs[DD_PAIR_FILES];
    dd_bytes files[DD_PAIR_FILES];
    bool is_pair;
} subject;

exit_status with_subject(const arguments *args, exit_status (*action)(const subject *s));

/* Writes to a sink for each of the subject's files, and returns the status to exit with. */
typedef exit_status transformation(const subject *s, const dd_sink *sinks, void *context);

/* Writes the result under `name`, and a pair's procrep beside that. */
exit_status write_transformed(const subject *s, const char *name, transformation *transform,
                              void *context);

#endif
