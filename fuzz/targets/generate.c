/* Any recipe gives a healthy profile of the size and layout that it asks for, as the runtime would
 * write it. Two runs of one program have the same procedures. */
#include "base/random.h"
#include "harness.h"
#include "reference/model.h"

static buffer generated(const dd_recipe *recipe)
{
    buffer out = {0};
    REQUIRE(dd_generate(recipe, sink_into(&out), NULL) == DD_OK);
    return out;
}

static void require_healthy(dd_bytes file, const dd_recipe *recipe)
{
    dd_findings findings;
    REQUIRE(reference_check(file.data, file.size).valid);
    REQUIRE(dd_validate(file, &findings, NULL) == DD_OK);
    REQUIRE(findings.count == (recipe->coverage == DD_COVERAGE_BY_PS));
    dd_findings_free(&findings);
}

static bool same_text(ref_string a, ref_string b)
{
    return dd_same_bytes((dd_bytes){a.bytes, a.size}, (dd_bytes){b.bytes, b.size});
}

/* The tables are in file order, and there the procedures' order depends only on the program. */
static void require_same_program(const ref_profile *a, const ref_profile *b)
{
    REQUIRE(a->ps_count == b->ps_count && a->css_count == b->css_count);
    for (size_t i = 0; i < a->ps_count; i++) {
        REQUIRE(same_text(a->pss[i].label.name, b->pss[i].label.name));
        REQUIRE(a->pss[i].csss.count == b->pss[i].csss.count);
    }
    for (size_t i = 0; i < a->css_count; i++) {
        REQUIRE(same_text(a->csss[i].goal_path, b->csss[i].goal_path));
    }
}

/* Each PD follows the first CSD that leads to it, and ids count up in order of first mention. */
static void require_runtime_order(const ref_profile *p)
{
    uint64_t next_csd = 1;
    uint64_t next_pd = 2;
    for (const ref_pd *pd = p->pds; pd < p->pds + p->pd_count; pd++) {
        REQUIRE(pd->id == (uint64_t)(pd - p->pds) + 1);
        for (size_t slot = 0; slot < pd->slot_count; slot++) {
            for (size_t i = 0; i < pd->slots[slot].csds.count; i++, next_csd++) {
                REQUIRE(pd->slots[slot].csds.items[i] == next_csd);
            }
        }
    }
    for (size_t i = 0; i < p->csd_count; i++) {
        REQUIRE(p->csds[i].callee <= next_pd);
        next_pd += p->csds[i].callee == next_pd;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dd_random random = {seed_from((dd_bytes){data, size})};
    dd_recipe recipe = {.program_seed = dd_random_bits(&random)};
    recipe.procs = DD_FEWEST_PROCS + dd_below(&random, dd_chance(&random, 90) ? 10 : 80);
    recipe.csds = dd_below(&random, 150);
    recipe.version = 8 + dd_below(&random, 2);
    recipe.coverage = (dd_coverage)dd_below(&random, DD_COVERAGE_BY_PD + 1);
    buffer files[2];
    ref_profile runs[2] = {{0}, {0}};
    for (size_t i = 0; i < DD_COUNT_OF(runs); i++) {
        recipe.run_seed = dd_random_bits(&random);
        files[i] = generated(&recipe);
        REQUIRE(reference_decode(&runs[i], files[i].data, files[i].size));
    }
    require_healthy(bytes_of(files[0]), &recipe);
    REQUIRE(runs->csd_count == recipe.csds && runs->ps_count == recipe.procs);
    REQUIRE(runs->version == recipe.version && runs->coverage == recipe.coverage);
    require_runtime_order(runs);
    require_same_program(&runs[0], &runs[1]);
    for (size_t i = 0; i < DD_COUNT_OF(runs); i++) {
        reference_release(&runs[i]);
        free(files[i].data);
    }
    return 0;
}
