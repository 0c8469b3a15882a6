/* The file that -o names. It appears whole or not at all. */
#ifndef CLI_IO_OUTPUT_H
#define CLI_IO_OUTPUT_H

#include "cli.h"

typedef struct {
    const char *name; /* As given. */
    int fd;
    bool is_stdout;   /* If set, a report must go to standard error. */
    char *final_path; /* NULL for a stream, which is written in place. */
    int error;        /* The errno of the first write that failed. */
} output;

/* Opens OUT, or standard output if there is no -o. Complains and returns false if it cannot be
 * made, or is an input or a procrep. Only the one for text accepts a terminal. */
bool open_output(const arguments *args, output *out);
bool open_text_output(const arguments *args, output *out);

/* Which procreps an output may replace. */
typedef enum {
    NO_PROCREP,
    GENERATED_PROCREP,
    ANY_PROCREP
} replacing;

bool open_binary_output(const arguments *args, const char *name, replacing may, output *out);

dd_sink sink_for(output *out);

/* If `status` says that all was written, syncs the file and gives it its name. Otherwise, or if
 * that fails, leaves nothing behind. Returns the status to exit with. */
exit_status close_output(output *out, exit_status status);

/* Opens, writes and closes a binary output. */
exit_status write_output(const arguments *args, const char *name, replacing may, dd_bytes bytes);

/* Complains and returns false unless the folder now exists. */
bool make_folder(const char *path);

/* A sink for text on standard output, whose errors main reports. */
dd_sink stdout_sink(void);

#endif
