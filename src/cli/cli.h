/* What the commands share: their arguments, their exit statuses and their way of complaining. */
#ifndef CLI_H
#define CLI_H

#include <inttypes.h>
#include <stdio.h>

#include "deepdata.h"
#include "io/streams.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* By dd_coverage. */
static const char *const coverage_names[] = {"none", "static", "dynamic", NULL};

typedef enum {
    EXIT_FINE,      /* Valid, the same, or written with nothing lost. */
    EXIT_INVALID,   /* Invalid, different, or beyond repair. */
    EXIT_NO_ANSWER, /* Usage, I/O, memory or a stated limit. */
    EXIT_LOSSY,     /* Written, but something was lost or may have changed. */
} exit_status;

typedef enum {
    OPT_HELP,
    OPT_OUTPUT,
    OPT_CHECK,
    OPT_DONOR,
    OPT_COPY,
    OPT_CHECK_DONOR,
    OPT_DRY_RUN,
    OPT_TO,
    OPT_DROP_COVERAGE,
    OPT_SEED,
    OPT_MUTATION_SEED,
    OPT_MUTANTS,
    OPT_CHANGE_PAIR,
    OPT_TEST,
    OPT_TIME_LIMIT,
    OPT_LENIENT,
    OPT_TOTALS,
    OPT_REFUSAL,
    OPT_TIMEOUT,
    OPT_TRY_PROCREPS,
    OPT_TRY_PAIRS,
    OPT_ALL,
    OPT_SUITE_FOLDER,
    OPT_NODES,
    OPT_VERSION,
    OPT_COVERAGE,
    OPT_PROCS,
    OPT_PROGRAM_SEED,
    OPT_WRITE_PAIR,
    OPT_DIALECT,
    OPT_RANK_BY,
    OPT_TOTAL,
    OPT_SPREAD,
    OPT_GATE_BY,
    OPT_MAX_INCREASE,
    OPT_MAX_DECREASE,
    OPT_ROWS,
    OPT_MODULE,
    OPT_MODULES,
    OPT_ROOT,
    OPT_GRAPH_DEPTH,
    OPT_GRAPH_LIMIT,
    OPT_GRAPH_FORMAT,
    OPT_MIN_SHARE,
    OPT_EXPORT_FORMAT,
    OPT_STACK_DEPTH,
    OPT_BY,
    OPT_PAIR,
    OPT_PROCREP,
    OPT_IGNORE,
    OPT_SHOWN_ROWS,
    OPT_QUIET,
    OPT_VERDICT_FORMAT,
    OPT_PROCEDURE,
    OPT_SHOWN_PROCEDURE,
    OPT_ALLOW,
    OPT_MAX_INPUT,
    OPT_JSON,
    OPT_MAX_REPEATS,
    OPT_STRICT,
    OPT_COUNT
} option_id;

_Static_assert(OPT_COUNT <= 64, "A command's options are the bits of one word.");
#define OPT(name) (UINT64_C(1) << OPT_##name)

enum {
    MOST_WITNESSES = 64
};

/* A file that is given with OPT_DONOR or OPT_COPY. */
typedef struct {
    const char *path;
    bool is_copy;
} witness;

typedef struct {
    const char *command;
    char **files;
    size_t file_count;
    const char *values[OPT_COUNT]; /* NULL if not given; "" for a flag. */
    bool allowed[DD_CODE_COUNT];
    bool refusals[UINT8_MAX + 1];       /* By exit status. */
    dd_metric metrics[DD_METRIC_COUNT]; /* Of OPT_GATE_BY, in the order given and each once. */
    size_t metric_count;                /* At least 1, since the default is call_seqs. */
    uint64_t ignored;                   /* The bits for OPT_IGNORE. */
    witness witnesses[MOST_WITNESSES];
    size_t witness_count;
    uint64_t max_input;
    dd_options library;
} arguments;

typedef struct {
    const char *name;
    exit_status (*run)(const arguments *args);
    const char *operands;
    size_t least_files;
    size_t most_files;
    uint64_t options;
    uint64_t required;
    const char *summary;
    const char *example;
    bool runs_operands; /* They are a command line, so the options end at the first. */
} command;

extern const command validate_command;
extern const command explain_command;
extern const command dump_command;
extern const command roundtrip_command;
extern const command assemble_command;
extern const command canonicalize_command;
extern const command merge_command;
extern const command convert_command;
extern const command diff_command;
extern const command repair_command;
extern const command generate_command;
extern const command mutate_command;
extern const command shrink_command;
extern const command conformance_command;
extern const command stats_command;
extern const command top_command;
extern const command show_command;
extern const command compare_command;
extern const command graph_command;
extern const command export_command;

static inline bool given(const arguments *args, option_id option)
{
    return args->values[option] != NULL;
}

static inline exit_status worse(exit_status a, exit_status b)
{
    return a > b ? a : b;
}

/* Returns the share that `part` is of `whole`, or 0 if `whole` is 0. */
static inline double share(uint64_t part, uint64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 0;
}

/* options.c: a function that returns false has already printed its complaint. */
bool parse_arguments(const command *cmd, int argc, char **argv, arguments *args);
bool number_option(const arguments *args, option_id option, uint64_t least, uint64_t most,
                   uint64_t *value);
/* `names` ends in NULL. Like number_option, this leaves the result alone if the option is absent.
 */
bool choice_option(const arguments *args, option_id option, const char *const *names,
                   size_t *choice);
/* Reads a percentage, which may have a fraction and a final "%". */
bool percent_option(const arguments *args, option_id option, double *percent);
/* Reads a time above 0, which may have a fraction. */
bool seconds_option(const arguments *args, option_id option, double *seconds);
/* Reads --by, whose default is call_seqs. */
bool metric_option(const arguments *args, dd_metric *metric);
exit_status complain_of_usage(const command *cmd, const char *problem);
void print_command_help(const command *cmd, channel *stream);

/* memory.c: a dd_allocator's function. */
void *resize_block(void *context, void *block, size_t old_size, size_t new_size);

/* progress.c: show_progress is the callback of a dd_progress. With a `total` of 0 it shows `done`
 * as a number of bytes. */
void allow_progress(bool allowed);
void show_progress(void *context, const char *stage, uint64_t done, uint64_t total);
void clear_progress(void);
double seconds_now(void);
/* While this is set, the calling thread neither shows progress nor clears it. */
void hide_progress_of_thread(bool hidden);

/* messages.c */

/* Prints "deepdata: ..." on standard error. Returns EXIT_NO_ANSWER. */
__attribute__((format(printf, 1, 2))) exit_status complain(const char *format, ...);

/* While this is false, complain prints nothing. */
void allow_complaints(bool allowed);

/* The exit status for a result, with a complaint about `name` unless findings explain it. */
exit_status exit_for(dd_status status, const char *name);

/* A new string, which the caller frees. */
__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);
__attribute__((format(printf, 1, 0))) char *formatted_list(const char *format, va_list values);

/* Bytes that a sink has gathered. The caller frees `data`. */
typedef struct {
    uint8_t *data;
    size_t size;
} gathered;

dd_sink sink_to_gather(gathered *bytes);

bool contains(dd_bytes bytes, const char *text);

/* Escaped copies, which the caller frees. */
char *escaped(dd_bytes bytes);
char *name_of(const dd_label *label);

/* An escaped copy of a path or argument, which lasts for the next three calls. */
const char *shown(const char *text);

/* Ends the program if an allocation failed. */
__attribute__((returns_nonnull)) void *must(void *allocation);

/* Acts as realloc does, for `count` items, and ends the program if that fails. */
void *resized_array(void *array, size_t count, size_t item_size);

typedef struct {
    char text[120];
} phrase;

/* A number with its digits in groups, as in "1,234,567". */
phrase grouped(uint64_t number);

/* Joins names that end in NULL as "a, b or c". */
phrase list_of(const char *const *names);

/* "s" unless `count` is 1. */
const char *plural(uint64_t count);

#endif
