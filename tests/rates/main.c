/* Prints what validate and repair get wrong in a fixed sample of random damage, with a column for
 * each family of damage. They are heuristic, so few figures are 0. `make repair-rates` compares the
 * table with expected.tsv, so that no change to them goes unseen. */
#include <inttypes.h>
#include <stdio.h>

#include "hook_search.h"
#include "measures.h"

enum {
    PROFILES = 600,
    LARGE_EVERY = 20, /* Some searches sample a file, or need ids and counts of several bytes. */
    NARROW_EVERY = 7  /* These have a word size of 4. */
};

static uint64_t counts[FAMILY_COUNT][MEASURE_COUNT];

static buffer generated(dd_recipe recipe)
{
    buffer file = {0};
    REQUIRE(dd_generate(&recipe, sink_into(&file), NULL) == DD_OK);
    return file;
}

static buffer healthy_profile(uint32_t number, subject *s)
{
    buffer file = numbered_profile(number, &s->recipe);
    s->has_distinct_calls = number % LARGE_EVERY != 0;
    if (!s->has_distinct_calls) {
        free(file.data);
        s->recipe.csds = 300 + 2 * number;
        s->recipe.procs += number / 8;
        file = generated(s->recipe);
    }
    return file;
}

static buffer other_build(const subject *s, dd_random *random)
{
    dd_recipe recipe = s->recipe;
    recipe.program_seed += dd_chance(random, 25);
    recipe.run_seed += 2;
    recipe.coverage = dd_chance(random, 25) ? dd_below(random, 3) : recipe.coverage;
    const buffer file = generated(recipe);
    linked_file f = link_file(bytes_of(file));
    for (uint32_t changes = 1 + dd_streak(random, 50); changes > 0; changes--) {
        const ref_string name = f.model.pss[dd_below(random, recipe.procs)].label.name;
        file.data[name.bytes - file.data] = 'Z';
    }
    reference_release(&f.model);
    return file;
}

static void measure_draw(const subject *s, size_t nth, dd_random *random)
{
    const family *f = &families[nth];
    allow_search(false);
    dd_profile *donor = NULL;
    if (f->has_donor) {
        dd_load(bytes_of(dd_chance(random, 60) ? s->other_run : s->other_build), &donor, NULL,
                NULL);
    }
    const buffer file = f->damage(s, random);
    allow_search(dd_chance(random, f->searched));
    measure_repair(counts[nth], s, bytes_of(file), donor);
    dd_profile_free(donor);
    free(file.data);
}

static void measure_profile(uint32_t number)
{
    dd_random random = {number};
    subject s;
    const buffer healthy = healthy_profile(number, &s);
    s.truth = link_file(bytes_of(healthy));
    if (number % NARROW_EVERY == 0) {
        healthy.data[s.truth.flags] = 4;
        s.truth.model.flags -= 4;
    }
    s.other_build = other_build(&s, &random);
    s.recipe.run_seed++;
    s.other_run = generated(s.recipe);
    for (size_t nth = 0; nth < FAMILY_COUNT; nth++) {
        for (unsigned i = 0; i < families[nth].draws; i++) {
            measure_draw(&s, nth, &random);
        }
    }
    reference_release(&s.truth.model);
    free(s.other_build.data);
    free(s.other_run.data);
    free(healthy.data);
}

int main(void)
{
#define TEXT(name, text) text,
    static const char *const names[] = {MEASURES(TEXT)};
    for (uint32_t number = 0; number < PROFILES; number++) {
        measure_profile(number);
    }
    for (size_t nth = 0; nth < FAMILY_COUNT; nth++) {
        printf("%s\t", families[nth].name);
    }
    puts("measure");
    for (measure m = 0; m < MEASURE_COUNT; m++) {
        for (size_t nth = 0; nth < FAMILY_COUNT; nth++) {
            printf("%" PRIu64 "\t", counts[nth][m]);
        }
        puts(names[m]);
    }
    return 0;
}
