/* Any recipe gives a healthy profile of the size and layout that it asks for, whose calls lead
 * where the runtime's would. Two runs of one program have the same procedures. */
#include "base/random.h"
#include "data/format.h"
#include "oracles/models.h"

enum {
    CALL_METHOD = 3,
    LARGE_ONE_IN = 200
};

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

/* The tables are in file order, and there the procedures' order depends only on the program. */
static void require_same_program(const ref_profile *a, const ref_profile *b)
{
    REQUIRE(a->ps_count == b->ps_count && a->css_count == b->css_count);
    for (size_t i = 0; i < a->ps_count; i++) {
        REQUIRE(ref_same_string(a->pss[i].label.name, b->pss[i].label.name));
        REQUIRE(a->pss[i].csss.count == b->pss[i].csss.count);
    }
    for (size_t i = 0; i < a->css_count; i++) {
        REQUIRE(ref_same_string(a->csss[i].goal_path, b->csss[i].goal_path));
    }
}

typedef struct {
    ref_whole m;
    uint64_t *active; /* By PS: the PD that a call to it reuses. */
    uint64_t *again; /* By PS: its last PD that was called normally and leads back to its caller. */
    uint64_t *caller;   /* By PD. */
    size_t *depth;      /* By PD; 0 once it has returned. */
    size_t *low;        /* By PD: the least depth that it leads back to. */
    uint64_t pds, csds; /* So far in the run. */
} replayer;

/* NOLINTBEGIN(misc-no-recursion): the runs are short. */
static void run_pd(replayer *j, const ref_pd *pd);

/* A call reuses the PD of an active procedure, and a caller is not active during its higher-order
 * and method calls. Returns the least depth that the call leads back to. */
static size_t run_call(replayer *j, const ref_pd *from, uint8_t kind, const ref_pd *to)
{
    const uint64_t outermost = j->active[from->ps];
    const uint64_t again = j->again[to->ps];
    const size_t depth = j->depth[from->id];
    size_t low = 0;
    j->active[from->ps] = kind == CALL_HIGHER_ORDER || kind == CALL_METHOD ? 0 : outermost;
    if (j->active[to->ps] != 0) {
        REQUIRE(to->id == j->active[to->ps]);
        low = j->depth[to->id];
    } else if (kind == CALL_NORMAL && j->depth[j->caller[again]] > 0 &&
               j->caller[again] != from->id) {
        REQUIRE(to->id == again);
        low = j->low[again];
    } else {
        j->caller[to->id] = from->id;
        j->low[to->id] = j->depth[to->id] = depth + 1;
        run_pd(j, to);
        low = j->low[to->id];
        j->again[to->ps] = kind == CALL_NORMAL && low <= depth ? to->id : j->again[to->ps];
    }
    j->active[from->ps] = outermost;
    return low;
}

/* Ids count up in order of first mention. */
static void run_pd(replayer *j, const ref_pd *pd)
{
    const ref_profile *p = &j->m.p;
    REQUIRE(pd->id == ++j->pds);
    j->active[pd->ps] = pd->id;
    for (const ref_slot *slot = pd->slots; slot < pd->slots + pd->slot_count; slot++) {
        for (size_t i = 0; i < slot->csds.count; i++) {
            REQUIRE(slot->csds.items[i] == ++j->csds);
        }
    }
    for (const ref_slot *slot = pd->slots; slot < pd->slots + pd->slot_count; slot++) {
        for (size_t i = 0; i < slot->csds.count; i++) {
            const ref_csd *csd = &p->csds[slot->csds.items[i] - 1];
            const ref_pd *callee = &p->pds[csd->callee - 1];
            j->low[pd->id] = dd_min(run_call(j, pd, slot->kind, callee), j->low[pd->id]);
        }
    }
    j->active[pd->ps] = 0;
    j->depth[pd->id] = 0;
}
/* NOLINTEND(misc-no-recursion) */

static void require_simulated(dd_bytes file)
{
    replayer j = {.m = model_of(file)};
    ref_profile *p = &j.m.p;
    j.active = reference_allocate(p, p->ps_count + 1, sizeof *j.active);
    j.again = reference_allocate(p, p->ps_count + 1, sizeof *j.again);
    j.caller = reference_allocate(p, p->pd_count + 1, sizeof *j.caller);
    j.depth = reference_allocate(p, p->pd_count + 1, sizeof *j.depth);
    j.low = reference_allocate(p, p->pd_count + 1, sizeof *j.low);
    run_pd(&j, &p->pds[p->root - 1]);
    reference_release(p);
}

static void check_large(uint64_t seed)
{
    const dd_recipe recipe = {.program_seed = seed,
                              .run_seed = seed,
                              .procs = 1000,
                              .csds = 6000,
                              .version = 9,
                              .coverage = DD_COVERAGE_BY_PD};
    const buffer file = generated(&recipe);
    require_healthy(bytes_of(file), &recipe);
    require_simulated(bytes_of(file));
    free(file.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dd_random random = {seed_from((dd_bytes){data, size})};
    dd_recipe recipe = {.program_seed = dd_random_bits(&random)};
    recipe.procs = DD_FEWEST_PROCS + dd_below(&random, dd_chance(&random, 90) ? 10 : 80);
    recipe.csds = dd_below(&random, 150);
    recipe.version = DD_OLDEST_FORMAT + dd_below(&random, DD_VERSION_COUNT);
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
    require_simulated(bytes_of(files[0]));
    require_same_program(&runs[0], &runs[1]);
    for (size_t i = 0; i < DD_COUNT_OF(runs); i++) {
        reference_release(&runs[i]);
        free(files[i].data);
    }
    if (dd_below(&random, LARGE_ONE_IN) == 0) {
        check_large(dd_random_bits(&random));
    }
    return 0;
}
