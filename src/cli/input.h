/* Input files, read whole into memory. They are not mapped, so one that shrinks is no signal. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "cli.h"

typedef struct {
    const char *name; /* As given. */
    dd_bytes bytes;
    uint8_t *buffer;
    char problem[160]; /* Why it could not be read. */
} input;

/* Reads a file, or standard input for "-". Complains and returns false if it cannot. */
bool read_input(const char *path, input *in);
void free_input(input *in);

/* Reads each of the files in turn and passes it to `action`. The highest status wins. */
exit_status for_each_input(const arguments *args,
                           exit_status (*action)(const arguments *args, const input *in));

/* Loads a valid profile. For an invalid one, prints its findings on standard error. */
exit_status load_profile(const arguments *args, const input *in, dd_profile **profile);

#endif
