/* Input files are read whole into memory, and unpacked if they are compressed. They are not mapped,
 * because a mapped file that shrinks raises SIGBUS. */
#ifndef CLI_IO_INPUT_H
#define CLI_IO_INPUT_H

#include "io/contents.h"

typedef struct {
    const char *name; /* As given. */
    dd_bytes bytes;   /* The contents, or as much of them as came out of a damaged stream. */
    uint8_t *buffer;
    contents stream;
    dd_finding damage; /* Set if is_damaged. */
} input;

/* Whether the file is a compressed stream that is cut short, corrupt or followed by other bytes. */
static inline bool is_damaged(const input *in)
{
    return in->stream.from.fault == FAULT_DAMAGE;
}

static inline bool has_damage(const input *in, stream_damage damage)
{
    return is_damaged(in) && in->stream.damage == damage;
}

/* Reads a file, or standard input for "-". Complains and returns false if it cannot. A damaged
 * stream counts as read, so the caller must not let it pass. */
bool read_input(const arguments *args, const char *path, input *in);

/* Acts as read_input does, for a file that the user did not name. It never opens a pipe or a
 * device, since that may wait for ever. */
bool read_found_input(const arguments *args, const char *path, input *in);

/* Acts as one of those two does, but leaves its complaint in `in->stream.from.problem`. */
bool read_silently(const char *path, uint64_t limit, bool only_regular, input *in);

void free_input(input *in);

/* These two serve a caller that streams the contents. open_input opens `in->stream`, which is empty
 * if the file cannot be opened. close_input closes it and returns what read_input would. */
void open_input(const char *path, uint64_t limit, input *in);
bool close_input(input *in);

typedef exit_status input_action(const arguments *args, const input *in);

/* Reads each of the files in turn and passes it to `action`. The highest status wins. A damaged
 * stream is refused. */
exit_status for_each_input(const arguments *args, input_action *action);

/* Acts as for_each_input does, but passes a damaged stream to `action`, which must report the
 * damage. */
exit_status for_each_input_despite_damage(const arguments *args, input_action *action);

/* As dd_load, but a damaged stream is DD_INVALID. */
dd_status load_input(const arguments *args, const input *in, dd_profile **profile,
                     dd_findings *findings);

/* Loads a valid profile. For an invalid one, prints its findings on standard error. */
exit_status load_profile(const arguments *args, const input *in, dd_profile **profile);

#endif
