/* Any recipe gives a healthy profile of the size and layout that it asks for, whose calls lead
 * where the runtime's would. Two runs of one program have the same procedures. A large profile has
 * the shape of a real one. */
#include "base/random.h"
#include "judged.h"

enum {
    CALL_SPECIAL = 1,
    CALL_METHOD = 3,
    MOST_TRAITS = 32,
    LARGE_ONE_IN = 200,
    LARGE_SEEDS = 8 /* They are few, so that each is known to give a usual shape. */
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
    const char *name;
    double share, cases, hits;
} trait;

typedef struct {
    ref_whole m;
    uint64_t *active; /* By PS: the PD that a call to it reuses. */
    uint64_t *again; /* By PS: its last PD that was called normally and leads back to its caller. */
    uint64_t *caller;           /* By PD. */
    size_t *depth;              /* By PD; 0 once it has returned. */
    size_t *low;                /* By PD: the least depth that it leads back to. */
    uint64_t pds, csds, quanta; /* So far in the run. */
    trait traits[MOST_TRAITS];
} judge;

/* Counts one case of something that holds in about this share of them. */
#define USUALLY(j, share, holds) count_case(j, #holds, share, holds)

static void count_case(judge *j, const char *name, double share, bool holds)
{
    trait *t = j->traits;
    while (t->name != NULL && t->name != name) {
        t++;
    }
    *t = (trait){name, share, t->cases + 1, t->hits + holds};
}

/* The rarer outcome may be off by a tenth, and by three standard deviations. */
static void require_usual_shares(const judge *j)
{
    for (const trait *t = j->traits; t->name != NULL; t++) {
        const double rarer = t->cases * (t->share < 0.5 ? t->share : 1 - t->share);
        const double error = t->hits - t->share * t->cases;
        const double excess = (error < 0 ? -error : error) - rarer / 10;
        if (excess > 0 && excess * excess > 9 * rarer) {
            property_failed(t->name, __FILE__, __LINE__);
        }
    }
}

/* A procedure is in its module's file, and its call sites follow it there. */
static void judge_proc(judge *j, const ref_ps *ps)
{
    const ref_source *own = &j->m.ps[ps->id];
    const bool is_main = ref_spells(ps->label.name, "main");
    REQUIRE(ref_spells(ps->label.module, "exception") ||
            (own->file.size == ps->label.module.size + strlen(".m") &&
             memcmp(own->file.bytes, ps->label.module.bytes, ps->label.module.size) == 0));
    REQUIRE(ps->label.arity >= 1 && ps->label.arity <= 5 && own->line < 2000);
    USUALLY(j, 0.1, ps->label.kind == LABEL_COMPILER_MADE);
    USUALLY(j, 0.65, ps->label.kind == LABEL_PREDICATE);
    USUALLY(j, 0.42, ps->csss.count >= 3);
    USUALLY(j, 0.39, ps->point_count >= 4);
    for (size_t slot = 0; slot < ps->csss.count; slot++) {
        const ref_css *css = &j->m.p.csss[ps->csss.items[slot] - 1];
        REQUIRE(strtoul((const char *)css->goal_path.bytes + 1, NULL, 10) == slot + 1);
        REQUIRE(j->m.css[css->id].line == own->line + 2 + slot);
        REQUIRE(!is_main || css->kind == slot % (CALL_CALLBACK + 1));
        USUALLY(j, 0.08, css->kind == CALL_SPECIAL);
        USUALLY(j, 0.05, css->kind == CALL_HIGHER_ORDER);
        USUALLY(j, 0.02, css->kind == CALL_METHOD);
        USUALLY(j, 0.01, css->kind == CALL_CALLBACK);
        USUALLY(j, 0.04, j->m.css[css->id].file.size > 0);
        USUALLY(j, 0.235, css->callee == ps->id);
    }
}

static void judge_call(judge *j, const ref_csd *csd, uint8_t kind, const ref_label *callee)
{
    const uint64_t *c = csd->counters;
    const uint64_t calls = (uint64_t)ref_port_sum(csd);
    REQUIRE(kind == CALL_SPECIAL ? callee->kind == LABEL_COMPILER_MADE : c[CALL_SEQS] > 0);
    REQUIRE(csd->id > 1 || ref_spells(callee->name, "main"));
    REQUIRE(c[WORDS] >= 2 * c[ALLOCS] && c[WORDS] <= 4 * c[ALLOCS]);
    REQUIRE(ref_spells(callee->name, "builtin_catch") ||
            (calls >= 1 && calls <= 12000 && c[ALLOCS] % calls == 0 && c[ALLOCS] <= 3 * calls));
    USUALLY(j, 0.33, calls == 1);
    USUALLY(j, 0.11, calls > 100);
    USUALLY(j, 0.11, c[FAILS] > 0);
    USUALLY(j, 0.02, c[REDOS] > 0);
    USUALLY(j, 0.006, c[QUANTA] > 0);
    USUALLY(j, 0.47, c[ALLOCS] > 0);
    USUALLY(j, 0.72, csd->callee > j->pds);
}

/* NOLINTBEGIN(misc-no-recursion): the runs are short. */
static void run_pd(judge *j, const ref_pd *pd);

/* A call reuses the PD of an active procedure, and a caller is not active during its higher-order
 * and method calls. Returns the least depth that the call leads back to. */
static size_t run_call(judge *j, const ref_pd *from, uint8_t kind, const ref_pd *to)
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
static void run_pd(judge *j, const ref_pd *pd)
{
    const ref_profile *p = &j->m.p;
    REQUIRE(pd->id == ++j->pds);
    j->active[pd->ps] = pd->id;
    for (const ref_slot *slot = pd->slots; slot < pd->slots + pd->slot_count; slot++) {
        USUALLY(j, 0.44, slot->csds.count > 0);
        for (size_t i = 0; i < slot->csds.count; i++) {
            REQUIRE(slot->csds.items[i] == ++j->csds);
        }
    }
    for (const ref_slot *slot = pd->slots; slot < pd->slots + pd->slot_count; slot++) {
        for (size_t i = 0; i < slot->csds.count; i++) {
            const ref_csd *csd = &p->csds[slot->csds.items[i] - 1];
            const ref_pd *callee = &p->pds[csd->callee - 1];
            j->quanta += csd->counters[QUANTA];
            judge_call(j, csd, slot->kind, &p->pss[callee->ps - 1].label);
            j->low[pd->id] = dd_min(run_call(j, pd, slot->kind, callee), j->low[pd->id]);
        }
    }
    j->active[pd->ps] = 0;
    j->depth[pd->id] = 0;
}
/* NOLINTEND(misc-no-recursion) */

static void require_simulated(dd_bytes file, bool is_large)
{
    judge j = {.m = model_of(file)};
    ref_profile *p = &j.m.p;
    j.active = reference_allocate(p, p->ps_count + 1, sizeof *j.active);
    j.again = reference_allocate(p, p->ps_count + 1, sizeof *j.again);
    j.caller = reference_allocate(p, p->pd_count + 1, sizeof *j.caller);
    j.depth = reference_allocate(p, p->pd_count + 1, sizeof *j.depth);
    j.low = reference_allocate(p, p->pd_count + 1, sizeof *j.low);
    for (size_t i = 1; i < p->ps_count; i++) {
        judge_proc(&j, &p->pss[i]);
    }
    run_pd(&j, &p->pds[p->root - 1]);
    REQUIRE(p->user_quanta == j.quanta + 1 && p->instrument_quanta == j.quanta / 2);
    if (is_large) {
        require_usual_shares(&j);
    }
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
    require_simulated(bytes_of(file), true);
    free(file.data);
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
    require_simulated(bytes_of(files[0]), false);
    require_same_program(&runs[0], &runs[1]);
    for (size_t i = 0; i < DD_COUNT_OF(runs); i++) {
        reference_release(&runs[i]);
        free(files[i].data);
    }
    if (dd_below(&random, LARGE_ONE_IN) == 0) {
        check_large(dd_below(&random, LARGE_SEEDS));
    }
    return 0;
}
