/* The one table of options, from which each command takes some. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

typedef struct {
    const char *name;
    char letter;
    const char *value; /* NULL for a flag. */
    const char *help;
} option_info;

static const option_info options[OPT_COUNT] = {
    [OPT_HELP] = {"help", 'h', NULL, "show this help"},
    [OPT_OUTPUT] = {"output", 'o', "OUT", "write to this file, or to standard output for -"},
    [OPT_CHECK] = {"check", 0, NULL, "only say whether each file is canonical already"},
    [OPT_DONOR] = {"donor", 0, "GOOD",
                   "take the names from another run of the executable; may be repeated"},
    [OPT_COPY] = {"copy", 0, "OTHER", "mend it from another copy of this file; may be repeated"},
    [OPT_CHECK_DONOR] = {"donor", 0, "GOOD",
                         "also check the names against another run of the executable"},
    [OPT_DRY_RUN] = {"dry-run", 0, NULL, "only report; -o is then not needed"},
    [OPT_TO] = {"to", 0, DD_FORMAT_CHOICES, "the version to write"},
    [OPT_DROP_COVERAGE] = {"coverage", 0, "none", "leave out all coverage points and counts"},
    [OPT_SEED] = {"seed", 0, "N", "decides the run (default 1)"},
    [OPT_MUTATION_SEED] = {"seed", 0, "N", "decides the changes (default 1)"},
    [OPT_MUTANTS] = {"count", 0, "N", "write N files, from --seed on, to the folder OUT"},
    [OPT_CHANGE_PAIR] = {"pair", 0, NULL, "take X.procrep too, and write one beside OUT"},
    [OPT_TEST] = {"test", 0, "PROGRAM", "keep it so that PROGRAM FILE exits 0"},
    [OPT_TIME_LIMIT] = {"timeout", 0, "SECONDS", "then stop, and write the best result so far"},
    [OPT_LENIENT] = {"lenient", 0, NULL, "let the reader accept invalid files"},
    [OPT_TOTALS] = {"totals", 0, NULL, "check the sums by procedure that the reader prints"},
    [OPT_REFUSAL] = {"refusal", 0, "STATUS", "any other failure is a crash; may be repeated"},
    [OPT_TIMEOUT] = {"timeout", 0, "SECONDS", "a longer run is a hang (default 10)"},
    [OPT_TRY_PROCREPS] = {"procrep", 0, NULL, "try the procreps, not the profiles"},
    [OPT_TRY_PAIRS] = {"pair", 0, NULL, "try the procreps, but name the profile beside each"},
    [OPT_ALL] = {"all", 0, NULL, "list every file, not only the failures"},
    [OPT_SUITE_FOLDER] = {"output", 'o', "FOLDER",
                          "write the suite there; READER is then optional"},
    [OPT_NODES] = {"nodes", 0, "N", "the number of call records (default 1000)"},
    [OPT_VERSION] = {"version", 0, DD_FORMAT_CHOICES, "the version to write (default 9)"},
    [OPT_COVERAGE] = {"coverage", 0, "MODE", "none, static or dynamic (the default)"},
    [OPT_PROCS] = {"procs", 0, "N", "the number of procedures (default: to suit --nodes)"},
    [OPT_PROGRAM_SEED] = {"program-seed", 0, "N",
                          "with --procs, decides the executable (default: --seed)"},
    [OPT_WRITE_PAIR] = {"pair", 0, NULL, "write X.procrep too, with counts that fit it"},
    [OPT_DIALECT] = {"dialect", 0, "5b|5c|6", "with --pair, the procrep's format (default 6)"},
    [OPT_RANK_BY] = {"by", 0, "METRIC",
                     "call_seqs (default), quanta, allocs, words, calls, contexts"},
    [OPT_TOTAL] = {"total", 0, NULL, "rank by total cost, not by own cost"},
    [OPT_SPREAD] = {"spread", 0, NULL, "show the least, mean and most of one context"},
    [OPT_GATE_BY] = {"by", 0, "METRIC[,METRIC]...",
                     "call_seqs (default), quanta, allocs, words; may be repeated"},
    [OPT_MAX_INCREASE] = {"max-increase", 0, "PERCENT", "fail if the whole grew by more than this"},
    [OPT_MAX_DECREASE] = {"max-decrease", 0, "PERCENT",
                          "give no verdict if the whole fell by more (default 90)"},
    [OPT_ROWS] = {"limit", 0, "N", "list N rows (default 25), or all for 0"},
    [OPT_MODULE] = {"module", 0, "NAME", "list only this module and those nested in it"},
    [OPT_MODULES] = {"modules", 0, NULL, "roll the procedures up by module"},
    [OPT_ROOT] = {"root", 0, "NAME",
                  "start at this procedure; module, arity, mode may be left off"},
    [OPT_GRAPH_DEPTH] = {"depth", 0, "N", "go at most N levels down"},
    [OPT_GRAPH_LIMIT] = {"limit", 0, "N",
                         "draw the N costliest contexts (default 40), or all for 0"},
    [OPT_GRAPH_FORMAT] = {"format", 0, "FORMAT", "dot (the default) or tree"},
    [OPT_MIN_SHARE] = {"min-share", 0, "PERCENT",
                       "leave out contexts below this share (default 0.5)"},
    [OPT_EXPORT_FORMAT] = {"format", 0, "FORMAT", "pprof, folded or callgrind"},
    [OPT_STACK_DEPTH] = {"depth", 0, "N", "cut stacks at N frames (default 128)"},
    [OPT_BY] = {"by", 0, "METRIC", "call_seqs (the default), quanta, allocs or words"},
    [OPT_PAIR] = {"pair", 0, NULL, "check each profile against the procrep beside it"},
    [OPT_PROCREP] = {"procrep", 0, "FILE", "with --pair, use this procrep for every profile"},
    [OPT_IGNORE] = {"ignore", 0, "WHAT[,WHAT]",
                    "quanta or program, which differ between any runs; may be repeated"},
    [OPT_SHOWN_ROWS] = {"limit", 0, "N", "list N rows of each table (default 0, which is all)"},
    [OPT_QUIET] = {"quiet", 'q', NULL, "print only what fails"},
    [OPT_VERDICT_FORMAT] = {"format", 0, "FORMAT", "text (the default), json, github or sarif"},
    [OPT_PROCEDURE] = {"proc", 0, "NAME", "in a procrep, list only this procedure"},
    [OPT_SHOWN_PROCEDURE] = {"proc", 0, "NAME",
                             "the procedure; module, arity and mode may be left off"},
    [OPT_ALLOW] = {"allow", 0, "CODE", "report this code as a note; may be repeated"},
    [OPT_MAX_INPUT] = {"max-input", 0, "N", "refuse contents of over N bytes (default 16 GiB)"},
    [OPT_JSON] = {"json", 0, NULL, "print one JSON object a line"},
    [OPT_MAX_REPEATS] = {"max-repeats", 0, "N", "show each code at most N times (default 10)"},
    [OPT_STRICT] = {"strict", 0, NULL, "fail on warnings too"},
};

enum {
    FIRST_LONG_OPTION = 256,
    MOST_REPEATS = 100000
};

/* Every command that needs a file reads it. */
static bool takes(const command *cmd, option_id id)
{
    return id == OPT_HELP || (id == OPT_MAX_INPUT && cmd->least_files > 0) ||
           (cmd->options >> id & 1) != 0;
}

void print_command_help(const command *cmd, channel *stream)
{
    print_to(stream, "Usage: deepdata %s [OPTION]... %s\n%s\n\nOptions:\n", cmd->name,
             cmd->operands, cmd->summary);
    for (option_id id = 0; id < OPT_COUNT; id++) {
        const option_info *o = &options[id];
        if (takes(cmd, id)) {
            const int width = (o->letter != 0 ? print_to(stream, "  -%c, ", o->letter)
                                              : print_to(stream, "      "));
            const int rest = print_to(stream, "--%s %s", o->name, o->value != NULL ? o->value : "");
            print_to(stream, "%*s%s\n", width + rest < 30 ? 30 - width - rest : 1, "", o->help);
        }
    }
    print_to(stream, "\nExample:\n  %s\n", cmd->example);
}

bool number_option(const arguments *args, option_id option, uint64_t least, uint64_t most,
                   uint64_t *value)
{
    const char *text = args->values[option];
    if (text == NULL) {
        return true;
    }
    char *end = NULL;
    errno = 0;
    *value = strtoumax(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end != '\0' || errno != 0 || *value < least ||
        *value > most) {
        complain("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                 options[option].name, least, most, shown(text));
        return false;
    }
    return true;
}

/* Reads digits that may have a fraction. Returns what follows them, or "?" if there are none. */
static const char *past_decimal(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && end == text + strspn(text, "0123456789.") ? end : "?";
}

bool percent_option(const arguments *args, option_id option, double *percent)
{
    const char *text = args->values[option];
    if (text == NULL) {
        return true;
    }
    const char *end = past_decimal(text, percent);
    if (*end != '\0' && strcmp(end, "%") != 0) {
        complain("--%s takes a percentage, such as 5 or 0.5, not '%s'", options[option].name,
                 shown(text));
        return false;
    }
    return true;
}

bool seconds_option(const arguments *args, option_id option, double *seconds)
{
    const char *text = args->values[option];
    if (text != NULL && (*past_decimal(text, seconds) != '\0' || *seconds <= 0)) {
        complain("--%s takes a number of seconds above 0, not '%s'", options[option].name,
                 shown(text));
        return false;
    }
    return true;
}

static bool choose(option_id option, const char *text, const char *const *names, size_t *choice)
{
    for (*choice = 0; names[*choice] != NULL; ++*choice) {
        if (strcmp(names[*choice], text) == 0) {
            return true;
        }
    }
    complain("--%s takes %s, not '%s'", options[option].name, list_of(names).text, shown(text));
    return false;
}

bool choice_option(const arguments *args, option_id option, const char *const *names,
                   size_t *choice)
{
    return !given(args, option) || choose(option, args->values[option], names, choice);
}

static bool choose_metric(const char *text, dd_metric *metric)
{
    const char *names[DD_METRIC_COUNT + 1] = {NULL};
    for (dd_metric each = 0; each < DD_METRIC_COUNT; each++) {
        names[each] = dd_metric_name(each);
    }
    size_t choice = 0;
    const bool fine = choose(OPT_BY, text, names, &choice);
    *metric = (dd_metric)choice;
    return fine;
}

bool metric_option(const arguments *args, dd_metric *metric)
{
    *metric = DD_COST_CALL_SEQS;
    return !given(args, OPT_BY) || choose_metric(args->values[OPT_BY], metric);
}

static bool add_metric(arguments *args, const char *name)
{
    dd_metric metric = DD_COST_CALL_SEQS;
    if (!choose_metric(name, &metric)) {
        return false;
    }
    for (size_t i = 0; i < args->metric_count; i++) {
        if (args->metrics[i] == metric) {
            return true;
        }
    }
    args->metrics[args->metric_count++] = metric;
    return true;
}

static bool add_ignored(arguments *args, const char *name)
{
    size_t choice = 0;
    const bool fine =
        choose(OPT_IGNORE, name, (const char *const[]){"quanta", "program", NULL}, &choice);
    args->ignored |= choice == 0 ? DD_IGNORE_QUANTA : DD_IGNORE_PROGRAM;
    return fine;
}

static bool add_each(arguments *args, const char *list, bool (*add)(arguments *, const char *))
{
    for (const char *at = list;; at++) {
        char *name = must(strndup(at, strcspn(at, ",")));
        const bool fine = add(args, name);
        at += strlen(name);
        free(name);
        if (!fine || *at == '\0') {
            return fine;
        }
    }
}

exit_status complain_of_usage(const command *cmd, const char *problem)
{
    return complain("%s: %s\nUsage: deepdata %s [OPTION]... %s\nFor example: %s", cmd->name,
                    problem, cmd->name, cmd->operands, cmd->example);
}

static bool allow(arguments *args, const char *name)
{
    const dd_code code = dd_code_named(name);
    if (code == DD_CODE_COUNT) {
        complain("--allow: there is no code '%s'; 'deepdata explain' lists them", shown(name));
        return false;
    }
    if (!dd_describe(code)->allowable) {
        complain("--allow: %s cannot be allowed, because it leaves no sound graph to work on; see "
                 "'deepdata explain %s'",
                 name, name);
        return false;
    }
    args->allowed[code] = true;
    return true;
}

static void describe_to_getopt(const command *cmd, struct option *longs, char *letters)
{
    if (cmd->runs_operands) {
        *letters++ = '+';
    }
    *letters++ = ':';
    for (option_id id = 0; id < OPT_COUNT; id++) {
        const option_info *o = &options[id];
        if (!takes(cmd, id)) {
            continue;
        }
        *longs++ = (struct option){o->name, o->value != NULL, NULL, FIRST_LONG_OPTION + (int)id};
        if (o->letter != 0) {
            *letters++ = o->letter;
        }
        if (o->letter != 0 && o->value != NULL) {
            *letters++ = ':';
        }
    }
}

static option_id option_for(const command *cmd, int found)
{
    option_id id = 0;
    while (id < OPT_COUNT && found != FIRST_LONG_OPTION + (int)id &&
           (found != options[id].letter || !takes(cmd, id))) {
        id++;
    }
    return id;
}

/* The values of a few options add up. A second value of any other would silently undo the first. */
static bool take_option(arguments *args, option_id id, const char *value)
{
    const bool is_repeated = options[id].value != NULL && given(args, id);
    args->values[id] = options[id].value != NULL ? value : "";
    if (id == OPT_ALLOW) {
        return allow(args, value);
    }
    if (id == OPT_REFUSAL) {
        uint64_t status = 0;
        return number_option(args, id, 1, UINT8_MAX, &status) && (args->refusals[status] = true);
    }
    if (id == OPT_GATE_BY || id == OPT_IGNORE) {
        return add_each(args, value, id == OPT_IGNORE ? add_ignored : add_metric);
    }
    if (id == OPT_DONOR || id == OPT_COPY) {
        if (args->witness_count == MOST_WITNESSES) {
            complain("%s: it takes at most %d donors and copies", args->command, MOST_WITNESSES);
            return false;
        }
        args->witnesses[args->witness_count++] = (witness){value, id == OPT_COPY};
        return true;
    }
    if (is_repeated) {
        complain("%s: --%s is given twice, and takes only one value", args->command,
                 options[id].name);
    }
    return !is_repeated;
}

static bool read_options(const command *cmd, int argc, char **argv, arguments *args)
{
    struct option longs[OPT_COUNT + 1] = {{0}};
    char letters[2 * OPT_COUNT + 3] = "";
    describe_to_getopt(cmd, longs, letters);
    for (int found = 0; (found = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        const option_id id = option_for(cmd, found);
        if (id == OPT_COUNT) {
            const char letter[] = {'-', (char)optopt, '\0'};
            const bool is_letter = optopt > 0 && optopt < FIRST_LONG_OPTION;
            complain("%s: %s '%s'; see 'deepdata %s --help'", cmd->name,
                     found == ':' ? "a value must follow" : "there is no option",
                     shown(is_letter ? letter : argv[optind - 1]), cmd->name);
            return false;
        }
        if (options[id].letter == 'o' && strncmp(optarg, "--", 2) == 0) {
            complain("%s: a file name must follow -o, not '%s'", cmd->name, shown(optarg));
            return false;
        }
        if (!take_option(args, id, optarg)) {
            return false;
        }
    }
    return true;
}

static bool check_operands(const command *cmd, const arguments *args)
{
    if (args->file_count < cmd->least_files || args->file_count > cmd->most_files) {
        complain_of_usage(cmd, args->file_count < cmd->least_files ? "a file name is missing"
                                                                   : "too many operands");
        return false;
    }
    for (option_id id = 0; id < OPT_COUNT; id++) {
        if ((cmd->required >> id & 1) != 0 && !given(args, id)) {
            phrase problem;
            snprintf(problem.text, sizeof problem.text, "--%s is missing", options[id].name);
            complain_of_usage(cmd, problem.text);
            return false;
        }
    }
    return true;
}

bool parse_arguments(const command *cmd, int argc, char **argv, arguments *args)
{
    *args = (arguments){.command = cmd->name, .max_input = DD_MAX_INPUT};
    args->library = (dd_options){
        .allocator.resize = resize_block, .allowed = args->allowed, .progress.show = show_progress};
    uint64_t repeats = 0;
    if (!read_options(cmd, argc, argv, args) ||
        !number_option(args, OPT_MAX_INPUT, 1, DD_MAX_INPUT, &args->max_input) ||
        !number_option(args, OPT_MAX_REPEATS, 1, MOST_REPEATS, &repeats)) {
        return false;
    }
    if (args->metric_count == 0) {
        args->metrics[args->metric_count++] = DD_COST_CALL_SEQS;
    }
    args->library.max_repeats = (size_t)repeats;
    args->files = argv + optind;
    args->file_count = (size_t)(argc - optind);
    return given(args, OPT_HELP) || check_operands(cmd, args);
}
