#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

/* A heading starts the commands for one job. */
static const struct {
    const command *command;
    const char *heading;
} commands[] = {
    {&validate_command, "Check"},
    {&explain_command, NULL},
    {&repair_command, "Rescue"},
    {&dump_command, NULL},
    {&assemble_command, NULL},
    {&top_command, "Find what is slow"},
    {&show_command, NULL},
    {&compare_command, NULL},
    {&graph_command, NULL},
    {&export_command, NULL},
    {&stats_command, NULL},
    {&merge_command, "Rewrite"},
    {&convert_command, NULL},
    {&canonicalize_command, NULL},
    {&diff_command, NULL},
    {&roundtrip_command, NULL},
    {&generate_command, "Test a program that reads profiles"},
    {&mutate_command, NULL},
    {&shrink_command, NULL},
    {&conformance_command, NULL},
};

static void print_help(channel *stream)
{
    print_to(stream, "Usage: deepdata COMMAND [OPTION]... [FILE]...\n"
                     "Check, repair and inspect the files of Mercury's deep profiler.\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i].heading != NULL) {
            print_to(stream, "\n%s:\n", commands[i].heading);
        }
        print_to(stream, "  %-13s %s\n", commands[i].command->name, commands[i].command->summary);
    }
    print_to(
        stream,
        "\nA FILE or OUT of - is standard input or output.\n"
        "Exit status: 0 fine; 1 invalid or different; 2 no answer; 3 written, with loss or doubt.\n"
        "'deepdata COMMAND --help' shows a command's options and an example.\n"
        "docs/guide.md, which 'man deepdata' locates, walks through each job.\n");
}

static const command *command_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i].command->name, name) == 0) {
            return commands[i].command;
        }
    }
    return NULL;
}

enum {
    LONGEST_NAME = 16,
    MOST_TYPOS = 2
};

/* Levenshtein's distance. */
static size_t typos_between(const char *typed, const char *name)
{
    const size_t length = strlen(name);
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (; *typed != '\0'; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t replaced = diagonal + (*typed != name[j - 1]);
            const size_t moved = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replaced < moved ? replaced : moved;
        }
    }
    return row[length];
}

static exit_status complain_of_command(const char *word)
{
    const char *meant = NULL;
    size_t fewest = MOST_TYPOS + 1;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *name = commands[i].command->name;
        const bool begun = word[0] != '\0' && strncmp(name, word, strlen(word)) == 0;
        const size_t typos = begun ? 0 : typos_between(word, name);
        meant = typos < fewest ? name : meant;
        fewest = typos < fewest ? typos : fewest;
    }
    if (meant != NULL) {
        return complain("there is no command '%s'; did you mean '%s'?", shown(word), meant);
    }
    return complain(
        "there is no command '%s'; a command comes first, as in 'deepdata validate FILE', "
        "and 'deepdata --help' lists them",
        shown(word));
}

static exit_status run(const command *cmd, int argc, char **argv)
{
    arguments args;
    if (!parse_arguments(cmd, argc, argv, &args)) {
        return EXIT_NO_ANSWER;
    }
    if (given(&args, OPT_HELP)) {
        print_command_help(cmd, standard_output);
        return EXIT_FINE;
    }
    allow_progress(true);
    return cmd->run(&args);
}

static exit_status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(standard_error);
        return EXIT_NO_ANSWER;
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        const command *topic = argc > 2 ? command_named(argv[2]) : NULL;
        topic != NULL ? print_command_help(topic, standard_output) : print_help(standard_output);
        return EXIT_FINE;
    }
    if (strcmp(word, "--version") == 0) {
        print("%s\n", "deepdata " DD_VERSION);
        return EXIT_FINE;
    }
    const command *cmd = command_named(word);
    if (cmd == NULL) {
        return complain_of_command(word);
    }
    return run(cmd, argc - 1, argv + 1);
}

/* Jansson then never leaves a value out for lack of memory. */
static void *allocate_or_exit(size_t size)
{
    return must(malloc(size));
}

int main(int argc, char **argv)
{
    if (!prepare_standard_streams()) {
        return (int)complain("cannot reserve a closed standard descriptor: %s", strerror(errno));
    }
    /* These become errors from write, which are reported and cleaned up after. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    json_set_alloc_funcs(allocate_or_exit, free);
    const exit_status status = dispatch(argc, argv);
    const int error = flush_output();
    if (error != 0) {
        /* A reader such as head that has seen enough needs no message. */
        return error == EPIPE
                   ? EXIT_NO_ANSWER
                   : (int)complain("cannot write to standard output: %s", strerror(error));
    }
    return (int)status;
}
