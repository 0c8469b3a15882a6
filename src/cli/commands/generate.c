#include <stdlib.h>

#include "io/companion.h"
#include "io/output.h"

static bool read_recipe(const arguments *args, dd_recipe *recipe)
{
    uint64_t csds = 1000;
    uint64_t procs = 0;
    uint64_t version = 9;
    size_t coverage = DD_COVERAGE_BY_PD;
    size_t dialect = DD_PROCREP_6 - DD_PROCREP_5B;
    *recipe = (dd_recipe){.run_seed = 1};
    if (!number_option(args, OPT_SEED, 0, UINT64_MAX, &recipe->run_seed)) {
        return false;
    }
    recipe->program_seed = recipe->run_seed;
    const bool fine =
        number_option(args, OPT_PROGRAM_SEED, 0, UINT64_MAX, &recipe->program_seed) &&
        number_option(args, OPT_NODES, 0, 400000000, &csds) &&
        number_option(args, OPT_PROCS, DD_FEWEST_PROCS, 10000000, &procs) &&
        number_option(args, OPT_VERSION, DD_OLDEST_FORMAT, DD_NEWEST_FORMAT, &version) &&
        choice_option(args, OPT_COVERAGE, coverage_names, &coverage) &&
        choice_option(args, OPT_DIALECT, (const char *const[]){"5b", "5c", "6", NULL}, &dialect);
    recipe->procrep = given(args, OPT_WRITE_PAIR) ? DD_PROCREP_5B + dialect : DD_NO_PROCREP;
    recipe->csds = (uint32_t)csds;
    recipe->procs = (uint32_t)procs;
    recipe->version = (uint32_t)version;
    recipe->coverage = (dd_coverage)coverage;
    return fine;
}

static exit_status write_procrep(const arguments *args, const dd_recipe *recipe)
{
    char *name = procrep_for_output(args, args->values[OPT_OUTPUT]);
    output out;
    exit_status status = EXIT_NO_ANSWER;
    if (name != NULL && open_binary_output(args, name, GENERATED_PROCREP, &out)) {
        const dd_status made = dd_generate_procrep(recipe, sink_for(&out), &args->library);
        status = close_output(&out, exit_for(made, name));
    }
    free(name);
    return status;
}

static exit_status generate(const arguments *args)
{
    dd_recipe recipe;
    output out;
    if (given(args, OPT_DIALECT) && !given(args, OPT_WRITE_PAIR)) {
        return complain_of_usage(&generate_command, "--dialect needs --pair");
    }
    if (!read_recipe(args, &recipe) ||
        (given(args, OPT_WRITE_PAIR) && write_procrep(args, &recipe) != EXIT_FINE) ||
        !open_output(args, &out)) {
        return EXIT_NO_ANSWER;
    }
    const dd_status status = dd_generate(&recipe, sink_for(&out), &args->library);
    return close_output(&out, exit_for(status, out.name));
}

const command generate_command = {
    .name = "generate",
    .run = generate,
    .operands = "-o OUT",
    .options = OPT(OUTPUT) | OPT(SEED) | OPT(PROGRAM_SEED) | OPT(NODES) | OPT(PROCS) |
               OPT(VERSION) | OPT(COVERAGE) | OPT(WRITE_PAIR) | OPT(DIALECT),
    .required = OPT(OUTPUT),
    .summary = "Write a healthy profile from a seed, by simulating a run.",
    .example = "deepdata generate --seed 7 --nodes 100000 -o test.data",
};
